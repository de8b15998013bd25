"""Link the villages of archival records to a gazetteer, and locate any other linked items."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

from hiski_linker.errors import InputError, LinkerError, StoreError

if TYPE_CHECKING:
    from hiski_linker.api.link import link, locate_parishes
    from hiski_linker.api.photos import locate_photos
    from hiski_linker.api.project import Project
    from hiski_linker.api.result import Result
    from hiski_linker.api.solve import solve
    from hiski_linker.api.users import locate_users

__all__ = [
    "InputError",
    "LinkerError",
    "Project",
    "Result",
    "StoreError",
    "link",
    "locate_parishes",
    "locate_photos",
    "locate_users",
    "solve",
]

# Imported on use, so that `hiski-linker --help` does not wait for NumPy and Polars.
_MODULES = {
    "link": "link",
    "locate_parishes": "link",
    "locate_photos": "photos",
    "locate_users": "users",
    "solve": "solve",
    "Project": "project",
    "Result": "result",
}


def __getattr__(name: str) -> Any:
    if name not in _MODULES:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return getattr(import_module(f"{__name__}.api.{_MODULES[name]}"), name)
