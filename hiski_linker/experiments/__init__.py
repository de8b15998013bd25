"""The paper's experiments. Each module's `run` gives an `Outcome`: tables and figures."""
