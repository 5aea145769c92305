"""Draws the README's picture: python docs/pictures/make.py"""

from pathlib import Path

from matplotlib.figure import Figure
from PIL import Image

import hillwise as hw

RUNS = [
    ("tsp", "uniform:n=200", "climb", 100_000),
    ("hp", "random:n=40", "temper", 1_000_000),
    ("channel", "random:columns=24,spread=6", "greedy", 1000),
]

figure, path = Figure(figsize=(11, 3.7), layout="constrained"), Path(__file__).with_name("solutions.png")
for axis, (name, family, method, evaluations) in zip(figure.subplots(1, len(RUNS)), RUNS, strict=True):
    (problem,) = hw.read(name, family)
    result = hw.solve(problem, method, evaluations=evaluations, workers=1)
    result.plot(axis).set_title(f"{name}: {result.value:.4g}")
figure.savefig(path, dpi=110)
Image.open(path).convert("RGB").quantize(128, Image.Quantize.MAXCOVERAGE, dither=Image.Dither.NONE).save(path)
