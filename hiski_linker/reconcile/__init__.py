"""A service for OpenRefine and other clients of the Reconciliation API 0.2."""
