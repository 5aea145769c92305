"""Combinatorial optimisation at native speed, from a plain Python class, with every answer checked."""

import importlib
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from hillwise.public import *  # noqa: F403


def __getattr__(name: str) -> Any:
    """The names of `public`, loaded on first use so that the command line starts at once."""
    if name.startswith("__") and name != "__all__":
        raise AttributeError(name)
    public = importlib.import_module("hillwise.public")
    return [name for name in dir(public) if not name.startswith("_")] if name == "__all__" else getattr(public, name)


def __dir__() -> list[str]:
    return __getattr__("__all__")
