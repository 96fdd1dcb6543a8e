"""Tools that work on any method: sweeps, intervals, sensitivity and axioms."""
