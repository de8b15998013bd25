"""Optional dependencies, imported on use."""

from importlib import import_module
from types import ModuleType

from hiski_linker.errors import LinkerError


def require(module: str, extra: str, purpose: str) -> ModuleType:
    """Import `module`, or say which extra brings it."""
    try:
        return import_module(module)
    except ImportError as error:
        raise LinkerError(
            f"{purpose} needs the '{extra}' extra. In the hiski-linker folder, run: "
            f'pip install ".[{extra}]"'
        ) from error
