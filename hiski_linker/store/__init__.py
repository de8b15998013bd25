"""The store: one project's gazetteers, latest results and decisions, in a SQL database."""

from hiski_linker.store.store import Store, open_store

__all__ = ["Store", "open_store"]
