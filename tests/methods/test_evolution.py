"""Neuro-evolution: es, ga and neat as trainers and as methods, and NEAT's population by itself."""

import dataclasses
import multiprocessing
import signal
from concurrent.futures import ProcessPoolExecutor
from dataclasses import dataclass
from functools import cache

import networkx as nx
import numpy as np
import pytest

import hillwise as hw
from benchmarks.evolution import xor_generations
from hillwise.core.task import Task
from hillwise.methods.evolution.episodes import Job, Outcome, Player
from hillwise.methods.evolution.neat import Population
from hillwise.methods.evolution.neat.genomes import ENABLED, INNOVATION, OUTPUT, SOURCE, TARGET
from hillwise.methods.evolution.networks import Networks
from hillwise.methods.evolution.training import fitness
from hillwise.methods.policy.arena import View

FAMILIES = {"sort": "random:n=2-10", "knapsack": "correlated:n=30", "mis": "er:n=60,p=0.15", "maxcut": "er:n=60,p=0.15"}
each_method = pytest.mark.parametrize("method", ["es", "ga", "neat"])


@dataclass
class Bits:
    size: int = 8
    sense = "max"

    def space(self):
        return hw.Binary(self.size)

    def objective(self, x):
        return x.sum()


@cache
def instances(problem, seed=0, count=60):
    return hw.read(problem, f"{FAMILIES[problem]},count={count},seed={seed}")


@cache
def trained(problem, method, evaluations=300_000, learn="steps"):
    return hw.train(instances(problem, count=150), learn, method, evaluations=evaluations, workers=1)


def values(problem, model=None, method="greedy", **options):
    unseen = instances(problem, seed=1)
    return np.array([hw.solve(one, method, model=model, evaluations=10**6, **options).value for one in unseen])


def same(first, second):
    return first.keys() == second.keys() and all(np.array_equal(first[name], second[name]) for name in first)


@each_method
def test_sorting_is_learned_from_random_weights(method):
    model = trained("sort", method)
    assert model.features == ["progress", "data 1"]
    assert (values("sort", model) == 0).all()
    assert hw.solve(hw.Sort(np.arange(50)[::-1] * 1e6), "greedy", model=model).value == 0
    assert np.count_nonzero(model.initial["weights"]) == len(model.initial["weights"])


@each_method
@pytest.mark.parametrize("problem", ["knapsack", "mis"])
def test_a_policy_starts_as_the_greedy_rule_and_ends_ahead_of_it(problem, method):
    model, rule = trained(problem, method), values(problem)
    assert (values(problem, model.untrained()) == rule).all()
    lead = values(problem, model) - rule
    assert lead.mean() > 2 * lead.std() / np.sqrt(len(lead))


def test_the_rules_to_beat_are_the_strong_ones():
    for knapsack, value in zip(instances("knapsack", seed=1), values("knapsack"), strict=True):
        room, total = knapsack.capacity, 0
        for item in np.argsort(knapsack.weights / knapsack.values):
            if knapsack.weights[item] <= room:
                room, total = room - knapsack.weights[item], total + knapsack.values[item]
        assert value == total
    for seed in range(10):
        problem = hw.IndependentSet(graph := nx.gnp_random_graph(40, 0.2, seed))
        value, size, order = hw.solve(problem, "greedy").value, 0, problem.conflicts.vertices.tolist()
        while graph:
            vertex = min(filter(graph.has_node, order), key=graph.degree)
            graph.remove_nodes_from([vertex, *graph[vertex]])
            size += 1
        assert value == size


def test_a_policy_for_moves_beats_its_untrained_self():
    model = trained("maxcut", "es", 6_000_000, "moves")
    assert values("maxcut", model).mean() > values("maxcut", model.untrained()).mean()


@each_method
def test_the_decoders_choose_as_the_training_did(method):
    model = trained("mis", method)
    network = Networks.saved(model.weights, len(model.features))
    players = [Player(View(), Task(graph), network) for graph in instances("mis", seed=1)]
    played = [player.complete(Job(0, network), lambda: False).gains[0] for player in players]
    assert played == values("mis", model).tolist() == values("mis", model, "beam", width=1).tolist()


@each_method
def test_as_a_method_it_goes_on_from_a_model_and_keeps_its_limit(method):
    model, graph = trained("mis", method), instances("mis", seed=1)[0]
    for evaluations in (100, 1234, 20_001):
        result = hw.solve(graph, method, model=model, evaluations=evaluations)
        assert result.evaluations == evaluations
        assert result.value >= hw.solve(graph, "greedy", model=model).value


@each_method
@pytest.mark.parametrize(("problem", "learn"), [("mis", "steps"), ("maxcut", "moves")])
def test_a_search_does_not_depend_on_how_it_is_cut(problem, learn, method):
    options = {"es": hw.EvolutionStrategies, "ga": hw.GeneticAlgorithm, "neat": hw.NEAT}[method]
    ends = []
    for stride in (60_000, 37):
        task = Task(instances(problem)[0])
        search = options(learn=learn, population=4, batch=1).start(task, np.random.default_rng(0), 0)
        for limit in [*range(stride, 60_000, stride), 60_000]:
            search.advance(limit)
            assert search.training.player.evaluations <= limit
        ends.append(search.training.checkpoint() | {"x": search.best(None).x})
    assert ends[0]["generations"] > 0
    assert same(*ends)


@pytest.mark.parametrize("method", ["ga", "neat"])
def test_a_population_of_six_resumes_exactly_and_never_loses_its_best(method, tmp_path):
    def generation(**options):
        return hw.train(Bits(), "steps", method, evaluations=1, seed=3, population=6, out=file, **options)

    def population(model):
        saved, network = model.checkpoint, Networks.saved(model.weights, len(model.features))
        if method == "ga":
            return network.weighted(saved["members"])._replace(scaling=saved["scaling"])
        links = (saved[f"link {name}"] for name in ("sources", "targets", "counts", "weights"))
        return Networks(*links, saved["scaling"], nodes=200)

    file, bests = tmp_path / "model.safetensors", []
    for resume in (False, True, True, True):
        model = generation(resume=resume)
        members = population(model)
        assert len(members.weights) == 6
        bests.append(Player(View(), Task(Bits()), members).complete(Job(0, members), lambda: False).gains.max())
    whole = hw.train(Bits(), "steps", method, evaluations=model.training["evaluations"], seed=3, population=6)
    assert whole.checkpoint["generations"] == 4
    assert same(whole.checkpoint, hw.load(file).checkpoint)
    assert bests == sorted(bests)
    assert hw.solve(Bits(), method, evaluations=10_000, seed=3, population=6).value == 8


@each_method
@pytest.mark.parametrize(("problem", "learn"), [("mis", "steps"), ("maxcut", "moves")])
def test_resuming_gives_the_same_run_with_any_number_of_workers(problem, learn, method, tmp_path):
    options = {"population": 20, "batch": 5, "seed": 3}
    model = hw.train(instances(problem, count=5), learn, method, evaluations=1, workers=2, **options)
    for workers in (1, 3, 2):
        model.save(tmp_path / "model")
        model = hw.train(
            instances(problem, count=5), evaluations=1, workers=workers, resume=hw.load(tmp_path / "model")
        )
    spent = model.training["evaluations"]
    whole = hw.train(instances(problem, count=5), learn, method, evaluations=spent, workers=1, **options)
    assert whole.training["evaluations"] == spent
    assert same(whole.checkpoint, model.checkpoint)


def test_processes_give_the_same_model_as_one_thread():
    with ProcessPoolExecutor(1, multiprocessing.get_context("spawn")) as executor:
        for problem, learn, method in [("mis", "steps", "neat"), ("maxcut", "moves", "es"), ("sort", "steps", "ga")]:
            near, far = (
                hw.train(instances(problem, count=8), learn, method, evaluations=50_000, batch=4, population=8, **more)
                for more in ({"workers": 1}, {"workers": 2, "executor": executor})
            )
            assert same(near.checkpoint, far.checkpoint)
            assert same(near.weights, far.weights)


@each_method
def test_ctrl_c_gives_up_a_generation_and_changes_nothing(method):
    def interrupt(progress):
        if progress.evaluations:
            signal.raise_signal(signal.SIGINT)

    cut = hw.train(instances("mis"), "steps", method, evaluations=300_000, callback=interrupt)
    whole = hw.train(instances("mis"), "steps", method, evaluations=cut.training["evaluations"])
    assert cut.training["interrupted"]
    assert cut.training["evaluations"] < 300_000
    assert same(cut.checkpoint, whole.checkpoint)


def test_a_dead_end_ranks_below_every_solution_and_an_early_one_lowest():
    outcome = Outcome(np.array([-7.0, 100, -5, 200]), np.array([0, 1, 0, 4]), None, None, 0)
    assert fitness(outcome).argsort().tolist() == [3, 1, 0, 2]


@cache
def grown():
    population, rng = Population(3, 2, size=40, new_node=0.5), np.random.default_rng(0)
    for _ in range(60):
        population.reproduce(population.genomes.lengths[:40] + 10 * rng.random(40))
    return population


def test_a_network_computes_what_its_genes_say():
    population, rows = grown(), np.random.default_rng(1).integers(-8, 8, (6, 3)) / 4
    genomes, outputs = population.genomes, population(rows)
    assert genomes.lengths[:40].min() > 30
    for member in range(40):
        genes, graph = genomes.genes[member, : genomes.lengths[member]], nx.DiGraph()
        graph.add_nodes_from([OUTPUT, OUTPUT + 1])
        for gene, weight in zip(genes, genomes.weights[member], strict=False):
            if gene[ENABLED]:
                graph.add_edge(gene[SOURCE], gene[TARGET], weight=weight)
        value = {0: rows[:, 0], 1: rows[:, 1], 2: rows[:, 2], 3: np.ones(6)}
        for node in nx.topological_sort(graph):
            total = sum((w * value[source] for source, _, w in graph.in_edges(node, "weight")), np.zeros(6))
            value.setdefault(node, total if node >= OUTPUT else total.clip(0))
        assert outputs[member] == pytest.approx(np.column_stack([value[OUTPUT], value[OUTPUT + 1]]))


def test_an_innovation_number_means_one_link_in_every_genome():
    genomes, links = grown().genomes, {}
    for genes, length in zip(genomes.genes, genomes.lengths, strict=True):
        assert (np.diff(genes[:length, INNOVATION]) > 0).all()
        assert len(np.unique(genes[:length, [SOURCE, TARGET]], axis=0)) == length
        for gene in genes[:length].tolist():
            assert links.setdefault(gene[INNOVATION], gene[1:3]) == gene[1:3]
    assert 4 <= len(set(grown().species)) <= 16  # it aims at 8


def test_a_child_has_its_mothers_genes_with_weights_from_both_parents():
    population = Population(8, size=3)
    genomes, breeding = population.genomes, population.breeding
    genomes.remove(1, 0)
    genomes.remove(2, 8)
    genomes.weights[1], genomes.weights[2] = 1, 2
    breeding.rng.seed = 123_456_789_012
    breeding.cross(0, 1, 2)
    assert genomes.genes[0, : genomes.lengths[0], INNOVATION].tolist() == list(range(1, 9))
    assert (set(genomes.weights[0, :7]), genomes.weights[0, 7]) == ({1, 2}, 1)
    assert genomes.distance(1, 2) == pytest.approx(2 + 0.4)


def test_neat_solves_xor_which_needs_a_hidden_node():
    assert max(map(xor_generations, range(5))) < 50


def test_what_does_not_fit_gets_a_clear_error():
    model, graphs = trained("mis", "es"), instances("mis")

    def damaged(**weights):
        return lambda: hw.solve(graphs[0], "greedy", model=dataclasses.replace(model, weights=model.weights | weights))

    for attempt, message in [
        (damaged(sources=model.weights["sources"] + 1000), "damaged"),
        (damaged(targets=model.weights["targets"][::-1]), "damaged"),
        (damaged(weights=model.weights["weights"] * np.nan), "damaged"),
        (damaged(scaling=np.ones((2, 3))), "damaged"),
        (lambda: hw.solve(graphs[0], "es", model=model, units=2), "units must stay"),
        (lambda: hw.train(graphs, resume=model, units=2), "cannot change"),
        (lambda: hw.train(graphs, "steps", "es", population=7), "must be even"),
        (lambda: hw.train(graphs, "steps", "es", population=4096, batch=1024), "at most"),
        (lambda: hw.train(graphs, "steps", "es", width=5), "width is for"),
        (lambda: hw.train(graphs, "relaxed", "es", units=5), "units is for"),
        (lambda: hw.train(graphs, "relaxed", "neat"), "steps or moves"),
        (lambda: hw.NEAT(new_node=2), "new_node"),
        (lambda: grown()([[1, 2]]), "rows of 3"),
        (lambda: grown().reproduce([np.nan] * 40), "NaN"),
    ]:
        with pytest.raises(hw.InputError, match=message):
            attempt()
