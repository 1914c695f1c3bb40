"""Inputs with a known right answer, and ways to score them, which tests and benchmarks share."""
