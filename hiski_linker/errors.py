"""Errors that a user can put right. Each message names the cause and the remedy."""


class LinkerError(Exception):
    """The base of every error that hiski-linker raises on purpose."""


class InputError(LinkerError):
    """A file, table or option cannot be used as given."""


class StoreError(LinkerError):
    """The store cannot be opened, read or written."""
