"""The benchmarks of run/bench."""
