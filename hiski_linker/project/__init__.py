"""A store as a project: decisions, explanations, the queue and the report."""
