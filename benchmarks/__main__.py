import importlib
import logging
import subprocess
import sys

from benchmarks.harness import DATA

SUITES = ["maxcut", "clique", "knapsack", "hp", "tsp", "binpack", "overhead", "diagrams", "rl"]
SUITES += ["channel", "ranking", "value", "blackbox", "evolution", "neural", "orderings"]
SUITES += ["examples", "learning", "cluster", "files"]
FORKING = ["survey", "trainers"]  # each needs a process of its own, and has its own arguments

if not DATA.is_dir():
    sys.exit(f"The public instances are not in {DATA}. Set HILLWISE_DATA to their folder.")
if unknown := {name.partition(".")[0] for name in sys.argv[1:]} - {*SUITES, *FORKING}:
    sys.exit(f"Unknown suite {unknown.pop()}; choose from {', '.join(SUITES + FORKING)}.")
logging.getLogger("hillwise").setLevel(logging.ERROR)
for name in sys.argv[1:] or SUITES + FORKING:
    suite, _, table = name.partition(".")
    if suite in FORKING:
        subprocess.run([sys.executable, "-m", f"benchmarks.{suite}"], check=True)
    else:
        getattr(importlib.import_module(f"benchmarks.{suite}"), table or "main")()
