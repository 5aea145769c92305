"""The deep Q-network, on the orderings of diagrams and on steps and moves."""

import numpy as np
import pytest

import hillwise as hw
from examples.auction import Auction
from hillwise.core.task import Task
from hillwise.methods.diagram.game import OrderingView, network_bounds
from hillwise.methods.policy.arena import Arena

torch = pytest.importorskip("torch")

SMALL = {"mis": "ba:n=12-16,m=3", "maxcut": "ba:n=12-16,m=3", Auction: "random:bids=14,goods=8"}


def trained(instances, learn, evaluations, **options):
    return hw.train(instances, learn, "dqn", evaluations=evaluations, workers=1, device="cpu", **options)


@pytest.mark.parametrize("kind", ["relaxed", "restricted"])
@pytest.mark.parametrize("problem", ["mis", Auction])
def test_lanes_that_share_a_compiler_earn_what_separate_processes_do(problem, kind):
    (instance,), rng = hw.read(problem, SMALL[problem]), np.random.default_rng(0)
    arena = Arena(OrderingView(kind, shows=True, width=3), [Task(instance)], 1, 4)
    processes, board = [hw.Ordering(instance, 3, kind, compiled=False) for _ in range(4)], arena.board
    arena.seat([0])
    arena.begin(rng)
    positions = arena.game(0).blueprint.positions()
    while arena.playing:
        board.choices[:] = rng.integers(board.counts.clip(1))
        expected = np.zeros(4)
        for lane, process in enumerate(processes):
            offered = positions[board.elements[lane, : board.counts[lane]]]
            assert sorted(offered) == process.allowed.nonzero()[0].tolist()
            assert board.features[lane, : len(offered), :5] == pytest.approx(process.features[offered, :5], abs=1e-5)
            expected[lane] = 0 if process.done else process.step(offered[board.choices[lane]])
        arena.advance()
        assert board.rewards == pytest.approx(expected)
    assert abs(board.values) == pytest.approx([process.bound for process in processes])


def test_sparse_and_dense_wiring_give_the_same_signals_and_gradients(monkeypatch):
    from hillwise.methods.neural import graph
    from hillwise.methods.neural.inputs import Scene, Steps
    from hillwise.methods.neural.wiring import Dense

    torch.manual_seed(0)
    links = (torch.randn(2, 9, 9) * (torch.rand(2, 9, 9) < 0.4)).triu(1)
    scene, reader = Scene(torch.randn(2, 9, 1), torch.ones(2, 9, dtype=bool), links + links.mT), graph.Graph(1, 8, 3, 2)
    elements, counts = torch.rand(2, 3, 2, 9).argsort(-1)[..., :5], torch.randint(6, (2, 3, 2))
    open_ = (torch.rand(2, 3, 2, 9) < 0.5).scatter(-1, elements, True)
    blank = Steps(*[None] * len(Steps._fields))
    steps, reader.among_candidates = blank._replace(elements=elements, counts=counts, open=open_), True

    def figures():
        signals, summary, _ = reader(reader.encode(scene), steps, ())
        signals = signals * steps.mask()[..., None]
        loss = signals.square().sum() + summary.square().sum()
        return signals, summary, *torch.autograd.grad(loss, list(reader.parameters()))

    sparse = figures()
    monkeypatch.setattr(graph, "_wiring", lambda tensor: Dense)
    torch.testing.assert_close(sparse, figures(), atol=1e-4, rtol=1e-4)


@pytest.mark.parametrize(("kind", "sign"), [("relaxed", -1), ("restricted", 1)])
def test_a_learned_ordering_beats_its_untrained_self_and_a_random_one_on_unseen_graphs(kind, sign):
    model = trained(hw.read("mis", "ba:n=25,m=3,count=100,seed=1"), kind, 10_000, validation_width=2)
    unseen = hw.read("mis", "ba:n=25,m=3,count=40,seed=2")
    learned, untrained = (network_bounds(each, unseen, 2).mean() for each in (model, model.untrained()))
    random = np.mean([getattr(hw.bound(graph, 2, "random"), kind) for graph in unseen])
    assert sign * learned > max(sign * untrained, sign * random)


@pytest.mark.parametrize(
    ("problem", "kind", "options"),
    [("mis", "restricted", {"features": True}), ("maxcut", "relaxed", {}), (Auction, "relaxed", {"network": "mlp"})],
)
def test_bounds_and_sketches_follow_the_network_and_hold_the_optimum(problem, kind, options):
    instances = hw.read(problem, f"{SMALL[problem]},count=5")
    model = trained(instances, kind, 1000, **options)
    for instance, played in zip(instances, network_bounds(model, instances, 3), strict=True):
        bounds = hw.bound(instance, 3, model=model)
        assert getattr(bounds, kind) == played
        assert bounds.restricted <= hw.bound(instance, 2**14).relaxed <= bounds.relaxed
    drawn = {sketch.kind: sketch for sketch in hw.sketches(instances[-1], 3, model=model)}
    assert drawn[kind].layers[-1][0].value == played


@pytest.mark.parametrize("learn", ["relaxed", "steps"])
def test_training_resumes_exactly_from_a_file(learn, tmp_path):
    instances, out = hw.read("mis", "ba:n=14,m=3,count=12"), tmp_path / "model.safetensors"
    options = {"batch": 2, "episodes": 4, "updates": 2, "sample": 16}
    done = trained(instances, learn, 400, out=out, **options).training["evaluations"]
    resumed = trained(instances, learn, 1, out=out, resume=True)
    whole = trained(instances, learn, done + 1, **options)
    assert resumed.checkpoint["counts"][0] > 2
    np.testing.assert_equal(resumed.checkpoint, whole.checkpoint)


def test_what_an_ordering_cannot_do_is_refused():
    graphs = hw.read("mis", "ba:n=12,m=3,count=3")
    with pytest.raises(hw.InputError, match="too slow for the many diagrams"):
        hw.solve(graphs[0], model=trained(graphs, "relaxed", 1))
    with pytest.raises(hw.InputError, match="is_open"):
        trained(hw.read("knapsack", "uniform:n=8"), "relaxed", 1)
    with pytest.raises(hw.InputError, match="width is that of a diagram"):
        trained(graphs, "steps", 1, width=2)


@pytest.mark.parametrize(("problem", "family"), [("sort", "random:n=3-6"), ("tsp", "uniform:n=10")])
def test_a_policy_beats_its_untrained_self_on_unseen_instances(problem, family):
    model = trained(hw.read(problem, f"{family},count=100,seed=1"), "steps", 30_000)
    unseen = hw.read(problem, f"{family},count=40,seed=2")
    learned, untrained = (
        sum(hw.solve(instance, "greedy", model=each, starts=1, workers=1).value for instance in unseen)
        for each in (model, model.untrained())
    )
    assert learned < untrained
