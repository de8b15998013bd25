"""The default method. Start at `run`; `fit` has its rounds, and `graph` its geography."""
