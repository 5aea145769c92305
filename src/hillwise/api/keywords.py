"""The options of a problem's `read` and `generate`, as users type them."""

import contextlib
import inspect
from collections.abc import Callable
from typing import Any

from hillwise.core.errors import InputError, unknown_name


def parameters(hook: Callable) -> dict[str, Any]:
    """Those after the first, with their defaults. One that takes any keyword is called `**`."""
    found = list(inspect.signature(hook).parameters.values())[1:]
    return {"**" if p.kind is p.VAR_KEYWORD else p.name: p.default for p in found}


def require_options(options: dict[str, Any], known: dict[str, Any], of: str) -> None:
    for name in options:
        if name not in known and "**" not in known:
            raise unknown_name(f"option of {of}", name, known)
    for name, default in known.items():
        if default is inspect.Parameter.empty and name != "**" and name not in options:
            raise InputError(f"{of} needs a value for {name}")


def parse_value(text: str) -> Any:
    """What a user means by the text after `=`: a number, a truth value, None, or the text itself."""
    for kind in (int, float):
        with contextlib.suppress(ValueError):
            if any(character.isdigit() for character in text):
                return kind(text)
    return {"true": True, "false": False, "null": None}.get(text.lower(), text)
