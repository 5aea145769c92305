import importlib
import logging
import sys

from benchmarks.harness import DATA

SUITES = ["maxcut", "clique", "knapsack", "hp", "tsp", "binpack", "overhead", "diagrams", "rl"]
SUITES += ["channel", "ranking", "value", "blackbox", "evolution", "neural", "orderings"]
SUITES += ["examples", "learning", "cluster"]

if not DATA.is_dir():
    sys.exit(f"The public instances are not in {DATA}. Set HILLWISE_DATA to their folder.")
if unknown := set(sys.argv[1:]) - set(SUITES):
    sys.exit(f"Unknown suite {unknown.pop()}; choose from {', '.join(SUITES)}.")
logging.getLogger("hillwise").setLevel(logging.ERROR)
for suite in sys.argv[1:] or SUITES:
    importlib.import_module(f"benchmarks.{suite}").main()
