"""The records behind a store's last run, read again."""

from typing import TYPE_CHECKING

from hiski_linker.errors import InputError
from hiski_linker.runs.inputs import Inputs, read_inputs
from hiski_linker.runs.options import Request
from hiski_linker.runs.remembered import recall

if TYPE_CHECKING:
    from hiski_linker.store import Store


def read_again(store: "Store") -> Inputs:
    """The files as they are now, read with the options that the store remembers."""
    paths = store.remembered().options.get("records")
    if not paths or None in paths:
        raise InputError(
            f"{store.location.label} does not know the files of its records. "
            "Run link on them again with --store."
        )
    recalled = recall(store, {})
    return read_inputs(Request.of(paths, None, recalled.under({})), recalled)
