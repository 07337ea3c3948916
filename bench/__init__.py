"""Benchmarks for the figures in docs/. Run `python -m bench --help` in the repository root."""
