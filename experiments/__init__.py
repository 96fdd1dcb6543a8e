"""Studies and benchmarks, each run from a file in configs/."""
