"""Each figure in docs/results.md comes from one of these. Run one as `python -m benchmarks.NAME`."""
