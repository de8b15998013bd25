"""Dataclasses of arrays as folders that are memory-mapped. Loading one runs no code."""

import json
from dataclasses import fields, is_dataclass
from pathlib import Path
from typing import Any, get_args, get_origin, get_type_hints

import numpy as np

_LAYOUT = "layout.json"


def save(value: Any, folder: Path) -> None:
    def stored(part: Any, name: str) -> Any:
        if isinstance(part, np.ndarray):
            np.save(folder / f"{name}.npy", part, allow_pickle=False)
            return name
        if is_dataclass(part):
            return {f.name: stored(getattr(part, f.name), f"{name}.{f.name}") for f in fields(part)}
        if isinstance(part, tuple):
            return [stored(item, f"{name}.{number}") for number, item in enumerate(part)]
        return part

    (folder / _LAYOUT).write_text(json.dumps(stored(value, "gazetteer")), "utf-8")


def load(kind: Any, folder: Path) -> Any:
    def loaded(hint: Any, part: Any) -> Any:
        if isinstance(part, str):
            return np.asarray(np.load(folder / f"{Path(part).name}.npy", "r", allow_pickle=False))
        if get_origin(hint) is tuple:
            return tuple(loaded(get_args(hint)[0], item) for item in part)
        if isinstance(part, dict):
            hints = get_type_hints(hint)
            return hint(**{name: loaded(hints[name], item) for name, item in part.items()})
        return part

    return loaded(kind, json.loads((folder / _LAYOUT).read_bytes()))
