"""The built-in problems. They use the hooks of `core.protocol` and nothing else, as a user's class would."""

import pkgutil

PROBLEMS = {
    "maxcut": "hillwise.problems.maxcut:MaxCut",
    "mis": "hillwise.problems.vertex_sets:IndependentSet",
    "clique": "hillwise.problems.vertex_sets:Clique",
    "knapsack": "hillwise.problems.knapsack:Knapsack",
    "binpack": "hillwise.problems.binpack:BinPacking",
    "tsp": "hillwise.problems.tsp:TSP",
    "hp": "hillwise.problems.hp:HP",
    "hp3d": "hillwise.problems.hp:HP3D",
    "channel": "hillwise.problems.channel:Channel",
    "ranking": "hillwise.problems.ranking:Ranking",
    "trap": "hillwise.problems.trap:Trap",
    "sort": "hillwise.problems.sort:Sort",
}


def built_in(name: str) -> type:
    return pkgutil.resolve_name(PROBLEMS[name])
