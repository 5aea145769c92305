"""Speed beside the peers. Run `python -m benchmarks [SUITE...]` on an idle machine."""
