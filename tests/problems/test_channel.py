"""Channel routing, against wires painted on a grid and against enumeration."""

import itertools
import json
from collections import defaultdict

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import hillwise as hw
from hillwise.core.random import Random
from hillwise.problems.channel.left_edge import left_edge

DOGLEGS = st.sampled_from(["none", "pins"])


def channels(columns, nets):
    pairs = st.lists(st.tuples(*[st.integers(0, nets)] * 2), min_size=columns // 2, max_size=columns)
    return st.builds(lambda pairs, doglegs: hw.Channel(*zip(*pairs, strict=True), doglegs), pairs, DOGLEGS)


def wires_are_apart(channel, rows):
    """Paint both layers cell by cell. No cell may hold two nets."""
    cells, floor = defaultdict(set), max((row[3] for row in rows), default=0) + 1
    for net, first, last, track in rows:
        for column in range(first, last + 1):
            cells["across", column, track].add(net)
            for pins, edge in ((channel.top, 0), (channel.bottom, floor)):
                for level in range(min(edge, track), max(edge, track) + 1) if pins[column - 1] == net else ():
                    cells["down", column, level].add(net)
    return all(len(nets) == 1 for nets in cells.values())


def fewest_tracks(channel):
    """None if there is no routing."""
    n = len(channel.net)
    for tracks in range(n + 1):
        if any(not any(channel.violation(np.array(x, int))) for x in itertools.product(range(tracks), repeat=n)):
            return tracks
    return None


def test_nets_are_cut_at_their_pins_or_kept_whole():
    top, bottom = [7, 0, 7, 3, 0, 9], [0, 3, 7, 0, 7, 0]
    for doglegs, pieces in (("pins", [[3, 2, 4], [7, 1, 3], [7, 3, 5]]), ("none", [[3, 2, 4], [7, 1, 5]])):
        assert [row[:3] for row in hw.solve(hw.Channel(top, bottom, doglegs)).solution] == pieces


@given(channels(9, 4), st.integers(0, 1000))
def test_the_referee_agrees_with_painted_wires(channel, seed):
    rng = np.random.default_rng(seed)
    for x in [channel.greedy(), *(channel.space().sample(rng) for _ in range(30))]:
        rows = channel.label(x)
        assert hw.verify(channel, rows).feasible == wires_are_apart(channel, rows)
        assert hw.verify(channel, rows).value == len({row[3] for row in rows})


@given(channels(6, 3).filter(lambda channel: len(channel.net) <= 5))
def test_proofs_and_bounds_agree_with_enumeration(channel):
    best, result = fewest_tracks(channel), hw.solve(channel, "exact", evaluations=10_000, workers=1)
    assert (result.value, result.status) == (best, "infeasible" if best is None else "optimal")
    assert bool(channel.cycle) == (best is None)
    if best is not None:
        assert max(channel.density, channel.longest_path) <= channel.best_possible() <= best


@pytest.mark.parametrize("doglegs", ["none", "pins"])
def test_no_annealing_beats_a_proof_and_most_meet_it(doglegs):
    leads = []
    for channel in hw.read("channel", "random:columns=24,spread=8,count=30", doglegs=doglegs):
        proof, search = (hw.solve(channel, method, evaluations=50_000, workers=1) for method in ("exact", "anneal"))
        assert proof.status == "optimal"
        assert wires_are_apart(channel, proof.solution)
        leads.append(search.value - proof.value)
    assert min(leads) == 0
    assert sum(leads) <= 2


@pytest.mark.parametrize("doglegs", ["none", "pins"])
def test_a_move_is_allowed_just_if_some_order_of_the_tracks_is_feasible(doglegs):
    (channel,) = hw.read("channel", "random:columns=12,spread=2,seed=2", doglegs=doglegs)
    state, n, rng, seen = channel.to_state(channel.greedy()), len(channel.net), Random(99), set()
    for _ in range(150):
        move, x = channel.pick(state, rng), channel.from_state(state)
        piece, other, moved = move % n, move // n % n, x.copy()
        moved[piece], moved[other] = x[other], x[piece if move >= n * n else other]
        if x[piece] != x[other]:
            orders = itertools.permutations(range(x.max() + 1))
            possible = any(not any(channel.violation(np.array(order)[moved])) for order in orders)
            assert np.isfinite(channel.delta(state, move)) == possible
            seen.add(possible)
            if possible:
                channel.apply(state, move)
    assert seen == {False, True}


@pytest.mark.parametrize("doglegs", ["none", "pins"])
def test_features_after_a_move_are_those_of_the_next_state(doglegs):
    (channel,) = hw.read("channel", "random:columns=30,spread=6", doglegs=doglegs)
    state, rng = channel.to_state(channel.initial(None)), Random(7)
    foretold, found = np.zeros((2, len(channel.state_feature_names)))
    channel.state_features(state, foretold)
    assert foretold[:2] * channel.least == pytest.approx([len(channel.net), channel.longest_path])
    for _ in range(1500):
        if np.isfinite(channel.delta(state, move := channel.pick(state, rng))):
            channel.features_after(state, move, foretold)
            channel.apply(state, move)
            channel.state_features(channel.to_state(channel.from_state(state)), found)
            assert foretold == pytest.approx(found, abs=1e-9)
            assert channel.violation(channel.from_state(state)) == (0, 0)


def test_a_cycle_is_named_with_its_columns():
    top, bottom = [1, 0, 2, 3], [2, 2, 3, 1]
    result = hw.solve(hw.Channel(top, bottom, "none"))
    assert (result.status, result.solution) == ("infeasible", None)
    assert result.nearest.broken == [
        "nets 1, 2, 3 form a cycle (1 above 2 in column 1, 2 above 3 in column 3, 3 above 1 in column 4), "
        "so the channel cannot be routed; with doglegs=pins it can"
    ]
    assert hw.solve(hw.Channel(top, bottom)).status == "optimal"
    for method in ("greedy", "anneal"):
        assert hw.solve(hw.Channel(top, bottom, "none"), method).nearest.broken == result.nearest.broken


@pytest.mark.parametrize("pins", [[], [0, 0], [1, 2]])
@pytest.mark.parametrize("method", ["auto", "anneal"])
def test_a_channel_without_horizontal_wires_needs_no_track(pins, method):
    result = hw.solve(channel := hw.Channel(pins, pins), method, evaluations=10)
    assert (result.value, result.solution, hw.verify(channel, []).value) == (0, [], 0)


@pytest.mark.parametrize(
    ("rows", "complaint"),
    [
        ([[1, 1, 4, 1], [2, 2, 3, 2]], None),
        ([[1, 1, 4, 5], [2, 2, 3, 90]], None),
        ([[1, 1, 4, 2], [2, 2, 3, 1]], "net 1 must lie above net 2 in column 2"),
        ([[1, 1, 2, 1], [1, 2, 4, 2], [2, 2, 3, 2]], "nets 2 and 1 meet on track 2 in column 2"),
        ([[1, 1, 2, 1], [2, 2, 3, 2]], "net 1 has no wire from column 2"),
        ([[1, 1, 3, 1], [1, 3, 4, 1], [2, 2, 3, 2]], "not from column 1 to 3"),
        ([[1, 1, 4, 1], [1, 2, 4, 1], [2, 2, 3, 2]], "net 1 has two wires from column 2"),
        ([[1, 1, 4, 0], [2, 2, 3, 2]], "tracks count from 1"),
        ([[1, 1, 4]], "rows of four whole numbers"),
        ("wires", "rows of four whole numbers"),
    ],
)
def test_verify_says_what_is_wrong_with_a_routing(rows, complaint):
    verdict = hw.verify(hw.Channel([1, 1, 0, 1], [0, 2, 2, 0]), rows)
    assert complaint in verdict.broken[0] if complaint else (verdict.broken, verdict.value) == ([], 2)


@pytest.mark.parametrize(
    ("arguments", "complaint"),
    [
        (([1, 1], [0]), "top has 2 pins and bottom 1"),
        (([1, -1], [0, 0]), "top must be a list"),
        (([1, 1], [0, 0.5]), "bottom must be a list"),
        (([1], [1], "pin"), "did you mean 'pins'"),
        (([0] * 100_001, [0] * 100_001), "too many columns"),
    ],
)
def test_bad_pins_are_refused(arguments, complaint):
    with pytest.raises(hw.InputError, match=complaint):
        hw.Channel(*arguments)


def test_the_picture_shows_pins_wires_and_joins():
    channel = hw.Channel([1, 2, 0, 3], [0, 1, 2, 3])
    assert channel.draw(np.array([1, 0])).split("\n") == ["   1 2   3", " 1 | +-+ |", " 2 +-+ | |", "     1 2 3"]


def test_generated_channels_have_no_cycle_and_survive_a_file(tmp_path):
    for channel in hw.read("channel", "random:columns=1-200,count=10", doglegs="none"):
        (path := tmp_path / "channel.txt").write_text(channel.write()[1])
        (again,) = hw.read("channel", path, doglegs="none")
        assert not channel.cycle
        assert hw.verify(again, json.loads(json.dumps(channel.label(channel.greedy())))).feasible


@pytest.mark.parametrize(("doglegs", "tracks", "bound"), [("none", 27, 27), ("pins", 20, 19)])
def test_deutschs_channel(data, doglegs, tracks, bound):
    (channel,) = hw.read("channel", data / "channel" / "Deutsch_difficult.txt", doglegs=doglegs)
    result = hw.solve(channel, evaluations=200_000, workers=1)
    assert (channel.density, result.value, result.bound) == (19, tracks, bound)
    assert wires_are_apart(channel, result.solution)


@given(channels(14, 6))
def test_the_left_edge_rule_routes_whatever_has_no_cycle(channel):
    if not channel.cycle:
        assert wires_are_apart(channel, channel.label(left_edge(channel.pieces)))


def test_a_routing_does_not_depend_on_its_pauses(monkeypatch):
    (channel,) = hw.read("channel", "random:columns=300")
    whole = channel.greedy()
    monkeypatch.setattr("hillwise.problems.channel.filling.STRETCH", 0)
    assert sum(draft is None for draft in channel.drafts()) >= channel.least
    assert hw.solve(channel, "greedy", evaluations=1).x.tolist() == whole.tolist()
