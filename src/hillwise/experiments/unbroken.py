"""`solve` and `train` for experiments. Ctrl-C raises here, since a run that it cut short must not count as whole."""

from typing import Any

from hillwise.api import solve as solving
from hillwise.api import train as training
from hillwise.core.result import Result
from hillwise.learning.model import Model


def solve(*arguments: Any, **keywords: Any) -> Result:
    result = solving.solve(*arguments, **keywords)
    if result.stop == "interrupt":
        raise KeyboardInterrupt
    return result


def train(*arguments: Any, **keywords: Any) -> Model:
    model = training.train(*arguments, **keywords)
    if model.training["interrupted"]:
        raise KeyboardInterrupt
    return model
