"""Each adapter states one job as a problem for the solver, and reads its solution."""
