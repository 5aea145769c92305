"""neat-python, with the settings of its own XOR example."""

import math
import random
import tempfile
from configparser import ConfigParser
from pathlib import Path

import neat


def _figure(name, mean, spread, power, rate, replace):
    names = ("init_mean", "init_stdev", "mutate_power", "mutate_rate", "replace_rate", "min_value", "max_value")
    figures = zip(names, (mean, spread, power, rate, replace, -30, 30), strict=True)
    return {f"{name}_{key}": value for key, value in figures} | {f"{name}_init_type": "gaussian"}


def _choice(name, only):
    return {f"{name}_default": only, f"{name}_options": only, f"{name}_mutate_rate": 0}


def configuration(inputs, outputs, enough):
    genome = _figure("bias", 0, 1, 0.5, 0.7, 0.1) | _figure("weight", 0, 1, 0.5, 0.8, 0.1)
    genome |= _figure("response", 1, 0, 0, 0, 0) | _choice("activation", "sigmoid") | _choice("aggregation", "sum")
    genome |= {"num_inputs": inputs, "num_outputs": outputs, "num_hidden": 0}
    genome |= {"feed_forward": True, "initial_connection": "full"}
    genome |= {"compatibility_disjoint_coefficient": 1, "compatibility_weight_coefficient": 0.5}
    genome |= {"conn_add_prob": 0.5, "conn_delete_prob": 0.5, "node_add_prob": 0.2, "node_delete_prob": 0.2}
    genome |= {"enabled_default": True, "enabled_mutate_rate": 0.01}
    genome |= {"enabled_rate_to_true_add": 0, "enabled_rate_to_false_add": 0}
    genome |= {"single_structural_mutation": False, "structural_mutation_surer": "default"}
    ending = {"fitness_criterion": "max", "fitness_threshold": enough, "no_fitness_termination": False}
    sections = {
        "NEAT": {"pop_size": 150, "reset_on_extinction": False} | ending,
        "DefaultGenome": genome,
        "DefaultSpeciesSet": {"compatibility_threshold": 3},
        "DefaultStagnation": {"species_fitness_func": "max", "max_stagnation": 20, "species_elitism": 2},
        "DefaultReproduction": {"elitism": 2, "survival_threshold": 0.2, "min_species_size": 2},
    }
    (parser := ConfigParser()).read_dict(sections)
    with tempfile.TemporaryDirectory() as folder:
        with (path := Path(folder, "config")).open("w") as file:
            parser.write(file)
        kinds = neat.DefaultGenome, neat.DefaultReproduction, neat.DefaultSpeciesSet, neat.DefaultStagnation
        return neat.Config(*kinds, str(path))


def run(inputs, outputs, fitness, generations, enough=math.inf, seed=0):
    """Returns the number of generations scored. `fitness` is given a network, as a function of its inputs."""
    scored = 0

    def score(genomes, config):
        nonlocal scored
        scored += 1
        for _, genome in genomes:
            genome.fitness = fitness(neat.nn.FeedForwardNetwork.create(genome, config).activate)

    random.seed(seed)
    neat.Population(configuration(inputs, outputs, enough)).run(score, generations)
    return scored
