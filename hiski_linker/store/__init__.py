"""The store: one project's gazetteers, latest results and decisions, in a SQL database."""

from hiski_linker.store.memory import Remembered
from hiski_linker.store.store import Store, open_store

__all__ = ["Remembered", "Store", "open_store"]
