"""Dataclasses of arrays as a file that is memory-mapped. Loading one runs no code."""

import json
import threading
from dataclasses import fields, is_dataclass, replace
from pathlib import Path
from typing import Any, get_args, get_origin, get_type_hints

import numpy as np

from hiski_linker.names.texts import Kept

_LAYOUT, _ARRAYS = "layout.json", "arrays.bin"
_ALIGNMENT = 64


class Writer:
    """Writes arrays as they are made, so that they need never all be in memory."""

    def __init__(self, folder: Path) -> None:
        self._folder, self._lock = folder, threading.Lock()
        self._start_of: dict[int, tuple[int, np.ndarray]] = {}  # the array keeps its id its own

    def keep(self, value: Kept) -> Kept:
        """An equal value, whose arrays are in the file."""
        part: Any = value
        if isinstance(part, np.ndarray):
            part = part if id(part) in self._start_of else self._written(part)
        elif isinstance(part, tuple):
            part = tuple(map(self.keep, part))
        elif is_dataclass(part) and not isinstance(part, type):
            part = replace(part, **{f.name: self.keep(getattr(part, f.name)) for f in fields(part)})
        kept: Kept = part
        return kept

    def finish(self, value: Any) -> None:
        """Make the folder one from which `load` gives this value."""
        (self._folder / _LAYOUT).write_text(json.dumps(self._layout(self.keep(value))), "utf-8")

    def _layout(self, part: Any) -> Any:
        if isinstance(part, np.ndarray):
            return [self._start_of[id(part)][0], part.nbytes, part.dtype.str, part.shape]
        if is_dataclass(part):
            return {f.name: self._layout(getattr(part, f.name)) for f in fields(part)}
        return [*map(self._layout, part)] if isinstance(part, tuple) else part

    def _written(self, array: np.ndarray) -> np.ndarray:
        path = self._folder / _ARRAYS
        with self._lock, path.open("ab") as file:
            file.write(bytes(-file.tell() % _ALIGNMENT))
            start = file.tell()
            file.write(np.ascontiguousarray(array).reshape(-1).view(np.uint8).data)
        if array.size:
            array = np.asarray(np.memmap(path, array.dtype, "r", start, array.shape))
        self._start_of[id(array)] = start, array
        return array


def load(kind: Any, folder: Path) -> Any:
    content = np.asarray(np.memmap(folder / _ARRAYS, np.uint8, "r"))

    def loaded(hint: Any, part: Any) -> Any:
        if get_origin(hint) is tuple:
            return tuple(loaded(get_args(hint)[0], item) for item in part)
        if isinstance(part, list):
            start, size, dtype, shape = part
            return content[start : start + size].view(dtype).reshape(shape)
        if isinstance(part, dict):
            hints = get_type_hints(hint)
            return hint(**{name: loaded(hints[name], item) for name, item in part.items()})
        return part

    return loaded(kind, json.loads((folder / _LAYOUT).read_bytes()))
