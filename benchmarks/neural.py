"""Deep RL. `python -m benchmarks.neural cuda [CITIES ...]` runs the table for a GPU alone."""

import sys
import time

import numpy as np

import hillwise as hw
from benchmarks import harness

TOURS = {"method": "actor-critic", "baseline": "shared", "device": "cpu"}
POMO = TOURS | {"network": "attention", "units": 128, "layers": 6, "features": False, "batch": 64, "rate": 1e-4}
CUDA = {"device": "cuda", "graphs": True}
SMALL_POMO = {"embed_dim": 64, "num_encoder_layers": 2, "num_heads": 4, "feedforward_hidden": 256, "rate": 1e-3}


def trained(problem, family, **options):
    """On one thread, with the code loaded beforehand. Returns the model and the processor's seconds."""
    limits = {name: options.pop(name) for name in ("seconds", "evaluations") if name in options}
    hw.train(hw.read(problem, f"{family},seed=9")[:2], evaluations=1, workers=1, **options | {"batch": 1})
    instances, began = hw.read(problem, f"{family},seed=1"), time.process_time()
    return hw.train(instances, **{"workers": 1} | limits | options), time.process_time() - began


def values(model, instances, **options):
    return np.array([hw.solve(one, "greedy", model=model, seconds=600, **options).value for one in instances], float)


def gap(found, best):
    return float(100 * (found / best - 1).mean())


def sorting():
    short, long = (hw.read("sort", f"random:n={n},below=1000,count={k},seed=2") for n, k in (("2-10", 2000), (50, 200)))
    parts = [{"network": "mlp"}, {"network": "pointer"}]
    settings = [{"method": method, **part} for part in parts for method in ("dqn", "actor-critic", "ppo")]
    for options in [*settings, {"method": "ppo", "network": "pointer", "features": False}]:
        family = "random:n=2-10,below=1000,count=2000"
        model, seconds = trained("sort", family, evaluations=300_000, device="cpu", **options)
        shares = [100 * float((values(model, arrays) == 0).mean()) for arrays in (short, long)]
        network = options["network"] + " alone" * ("features" in options)
        yield options["method"], network, seconds, *(f"{share:.2f}" for share in shares)


def small_tours():
    points = np.random.default_rng(1234).random((1000, 20, 2))
    tours = [hw.TSP(points=cities) for cities in points]
    best = np.array([hw.solve(tour, "exact", seconds=60, workers=1).value for tour in tours])
    bare = {"network": "attention", "features": False}
    for name, options, seconds in [("mlp", {}, 15), ("mlp", {}, 60), ("attention, coordinates alone", bare, 60)]:
        model, _ = trained("tsp", "uniform:n=20,count=2000", seconds=seconds, **TOURS | options)
        if seconds == 15:
            yield "hillwise, untrained (nearest neighbour)", 0, gap(values(model.untrained(), tours, starts=20), best)
        yield f"hillwise, {name}", seconds, gap(values(model, tours, starts=20), best)
    if harness.installed("rl4co"):
        from benchmarks.neural_peers import Pomo

        (peer := Pomo(20, **SMALL_POMO)).train(seconds=60)
        yield "RL4CO POMO, 2 layers of 64", 60, gap(peer.lengths(points), best)


def large_tours():
    imitation = {"method": "mlp", "teacher": "climb", "teacher_evaluations": 1000, "device": "cpu"}
    trainings = [
        trained("tsp", "uniform:n=20-50,count=1000", evaluations=1_500_000, **imitation),
        trained("tsp", "uniform:n=50,count=500", evaluations=2_000_000, **TOURS),
    ]
    yield "CPU seconds of training", *(round(seconds) for _, seconds in trainings), None, None
    models = [*(model for model, _ in trainings), trainings[0][0].untrained()]
    files = [(name, *hw.read("tsp", source), value) for name, source, value in harness.known("tsp")]
    cases = [(name, [tour], best) for name, tour, best in files if tour.cities.metric in ("EUC_2D", "CEIL_2D")]
    cases = [case for case in cases if case[1][0].n <= 1002]
    cases.append(("Mean of these", [tours[0] for _, tours, _ in cases], np.array([best for *_, best in cases])))
    for n in (200, 1000):
        tours = hw.read("tsp", f"uniform:n={n},count=10,seed=2")
        best = np.array([hw.solve(tour, "climb", evaluations=200 * n, workers=1).value for tour in tours])
        cases.append((f"10 uniform of {n}, against `climb`", tours, best))
    for name, tours, best in cases:
        edges = np.array([hw.solve(tour, "greedy").value for tour in tours])
        yield name, *(gap(values(model, tours), best) for model in models), gap(edges, best)


def ppo_speed(n=10, steps=300_000):
    from benchmarks.neural_peers import maskable_ppo

    for units in (32, 64):
        options = {"units": units, "batch": 64, "episodes": 4, "epochs": 2, "parts": 2, "device": "cpu"}
        model, _ = trained("sort", f"random:n={n},count=80", method="ppo", evaluations=steps, **options)
        ours = model.training["evaluations"] / model.training["seconds"]
        same, own = (maskable_ppo(n, units, steps // 3, 256 * n, 2, 2, same) for same in (True, False))
        yield units, round(ours), round(same), ours / same, round(own)


def pomo_speed(sizes, batches):
    """Both learn from equally many instances, and are then judged on 200 others by the best of all starts."""
    from benchmarks.neural_peers import Pomo

    for n in sizes:
        points, options = np.random.default_rng(0).random((200, n, 2)), POMO | CUDA | {"episodes": n}
        hw.train(hw.read("tsp", f"uniform:n={n},count=80,seed=9"), evaluations=1, **options)
        instances, marks = hw.read("tsp", f"uniform:n={n},count=2000,seed=1"), [(time.perf_counter(), 0)]
        model = hw.train(
            instances,
            evaluations=batches * 64 * n * n - 1,
            callback=lambda progress, marks=marks, n=n: marks.append(
                (time.perf_counter(), progress.evaluations / n**2)
            ),
            **options,
        )
        spans = [np.subtract(marks[-1], mark) for mark in (marks[len(marks) // 2], marks[0])]
        later, whole = (seen / seconds for seconds, seen in spans)
        length = float(values(model, [hw.TSP(points=cities) for cities in points], starts=n).mean())
        Pomo(n, "cuda").train(instances=128)
        theirs = (peer := Pomo(n, "cuda")).train(instances=64 * batches)
        speeds = round(theirs), round(whole), whole / theirs, round(later), later / theirs
        yield n, *speeds, f"{peer.lengths(points).mean():.3f}", f"{length:.3f}"


def gpu(*sizes, batches=500):
    import torch

    header = ["Cities", "RL4CO", "hillwise, whole run", "Ratio", "hillwise, second half", "Ratio"]
    title = f"POMO on an {torch.cuda.get_device_name()}: instances a second, and tours after {64 * batches:,}"
    rows = pomo_speed(sizes or (20, 50, 100), batches)
    harness.table(title, [*header, "Length, RL4CO", "Length, hillwise"], rows)


def main():
    import torch

    torch.set_num_threads(1)
    header = ["Trainer", "Network", "CPU seconds", "2-10 numbers", "50 numbers"]
    harness.table("Sorting: percent of unseen arrays sorted exactly", header, sorting())
    harness.table("20-city tours: best of 20 starts", ["Policy", "Trained, s", "Gap, %"], small_tours())
    header = ["Instance", "`mlp`, imitating `climb`", "`actor-critic`", "Untrained (nearest neighbour)", "Greedy edges"]
    harness.table("Policies trained on up to 50 cities: gap of one rollout, %", header, large_tours())
    if harness.installed("sb3_contrib"):
        header = ["Units", "hillwise", "MaskablePPO, the same MLP", "Ratio", "MaskablePPO, its own MLP"]
        harness.table("PPO: steps a second on sorting ten numbers", header, ppo_speed())
    if torch.cuda.is_available():
        gpu()


if __name__ == "__main__":
    gpu(*map(int, sys.argv[2:])) if sys.argv[1:2] == ["cuda"] else main()
