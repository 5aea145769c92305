"""Libraries that only some methods need."""

import importlib
import time

from hillwise.core.bridge import compile_clock
from hillwise.core.errors import InputError

EXTRAS = {"torch": "neural", "xgboost": "boosting", "gymnasium": "gym", "distributed": "cluster"}


def require_extra(module: str, user: str) -> None:
    """Import a module, which no time limit counts, or say how to install it."""
    began, library = time.perf_counter(), module.partition(".")[0]
    try:
        importlib.import_module(module)
    except ModuleNotFoundError as error:
        if error.name not in (library, module):
            raise
        raise InputError(f"{user} needs {library}: pip install 'hillwise[{EXTRAS[library]}]'") from None
    compile_clock.seconds += time.perf_counter() - began
