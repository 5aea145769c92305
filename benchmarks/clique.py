"""Seconds to prove a maximum clique, beside CP-SAT, didppy and networkx."""

import math
import multiprocessing

import numpy as np

import hillwise as hw
from benchmarks.harness import installed, known, median_seconds, runs, table, timed

PATIENCE = 10  # seconds for a peer
UNTUNED = ["er:n=150,p=0.7,seed=7", "er:n=400,p=0.4,seed=7"]


def adjacency(problem):
    joined = np.zeros((len(problem.graph),) * 2, bool)
    joined[problem.tails, problem.neighbours] = True
    return joined, problem.graph.vertex_weights.tolist()


def cp_sat(joined, weights):
    from ortools.sat.python import cp_model

    model, solver = cp_model.CpModel(), cp_model.CpSolver()
    chosen = [model.new_bool_var("") for _ in weights]
    for u, v in np.argwhere(np.triu(~joined, 1)):
        model.add_at_most_one(chosen[u], chosen[v])
    model.maximize(cp_model.LinearExpr.weighted_sum(chosen, weights))
    solver.parameters.num_workers = 1
    return lambda: solver.solve(model) == cp_model.OPTIMAL and solver.objective_value


def didppy(joined, weights):
    import didppy as dp

    order = np.argsort(joined.sum(1), kind="stable")
    joined, weights, n = joined[np.ix_(order, order)], [weights[v] for v in order], len(weights)
    model = dp.Model(maximize=True)
    vertex = model.add_object_type(number=n)
    left = model.add_set_var(object_type=vertex, target=list(range(n)))
    at = model.add_element_var(object_type=vertex, target=0)
    around = model.add_set_table([np.flatnonzero(row).tolist() for row in joined], object_type=vertex)
    weight = model.add_int_table(weights)
    model.add_base_case([left.is_empty()])
    take = [(left, left & around[at]), (at, at + 1)]
    cost = dp.IntExpr.state_cost()
    model.add_transition(dp.Transition("take", weight[at] + cost, [left.contains(at)], take))
    model.add_transition(dp.Transition("leave", cost, [], [(left, left.remove(at)), (at, at + 1)]))
    model.add_dual_bound(weight[left])
    return lambda: dp.CABS(model, quiet=True).search().cost


def networkx(joined, weights):
    import networkx as nx

    graph = nx.from_numpy_array(joined)
    nx.set_node_attributes(graph, dict(enumerate(weights)), "weight")
    return lambda: nx.max_weight_clique(graph)[1]


def _work(peer, source, pipe):
    prove = peer(*adjacency(*hw.read("clique", source)))
    pipe.send("built")
    pipe.send(timed(prove))


def peer_seconds(peer, source, value):
    """In a process of its own, which can be ended. Building the model is not timed."""
    ours, theirs = multiprocessing.Pipe()
    process = multiprocessing.get_context("spawn").Process(target=_work, args=(peer, source, theirs))
    process.start()
    theirs.close()
    ours.recv()
    found, seconds = ours.recv() if ours.poll(PATIENCE) else (value, math.inf)
    process.kill()
    process.join()
    assert found == value, (peer.__name__, found, value)
    return seconds


def rows():
    peers = {"ortools": cp_sat, "didppy": didppy, "networkx": networkx}
    files = [(name, source) for name, source, _ in known("clique") if name != "brock200_2.clq.b"]
    for name, source in files + [(family, family) for family in UNTUNED]:
        results = runs("clique", source)
        ours = median_seconds(results)
        theirs = [peer_seconds(peer, source, results[0].value) if installed(m) else None for m, peer in peers.items()]
        fastest = min(filter(None, theirs), default=None)
        ratio = fastest and f"{'over ' * (fastest > PATIENCE)}{min(fastest, PATIENCE) / ours:.0f}x"
        yield name, ours, *(f"over {PATIENCE}" if s == math.inf else s for s in theirs), ratio


def main():
    table("Clique: seconds to a proof", ["Graph", "hillwise", "CP-SAT", "didppy", "networkx", "Ratio"], rows())
