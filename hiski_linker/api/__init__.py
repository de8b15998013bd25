"""The public calls. They join files, the store and the adapters."""
