"""A tour in braille characters, each of which holds 2 by 4 dots."""

import numpy as np

from hillwise.formats.cities import Cities

COLUMNS, ROWS = 70, 20
BLANK = 0x2800
DOTS = np.array([[0x01, 0x08], [0x02, 0x10], [0x04, 0x20], [0x40, 0x80]])


def as_chart(cities: Cities) -> np.ndarray:
    """The points seen from above, with north up."""
    if cities.points is None:
        return np.zeros((0, 2))
    first, second = cities.points.T[:2]
    on_globe = cities.metric in ("GEO", "HAVERSINE")
    return np.column_stack([second * np.cos(np.radians(first.mean())), first] if on_globe else [first, second])


def draw_loop(chart: np.ndarray) -> str:
    """The closed line through (n, 2) points."""
    plane = chart * (1, -1)
    plane = plane - plane.min(axis=0)
    dots = np.rint(plane / ((plane.max(axis=0) / (2 * COLUMNS - 1, 4 * ROWS - 1)).max() or 1)).astype(np.int64)
    legs = np.unique(np.column_stack([dots, np.roll(dots, -1, axis=0) - dots]), axis=0)
    steps = np.abs(legs[:, 2:]).max(axis=1)
    width, height = dots.max(axis=0) // (2, 4) + 1
    canvas = np.zeros((4 * height, 2 * width), bool)
    for step in range(steps.max() + 1):
        legs, steps = legs[steps >= step], steps[steps >= step]
        x, y = np.rint(legs[:, :2] + legs[:, 2:] * step / np.maximum(steps, 1)[:, None]).astype(np.int64).T
        canvas[y, x] = True
    codes = (canvas.reshape(height, 4, width, 2) * DOTS[:, None]).sum(axis=(1, 3))
    return "\n".join("".join(chr(BLANK + code) if code else " " for code in row).rstrip() for row in codes.tolist())
