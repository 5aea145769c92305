"""Speed beside the peers. Run `python -m benchmarks [SUITE[.TABLE]...]` on an idle machine."""
