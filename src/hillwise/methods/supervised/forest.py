"""Boosted trees, which a model holds as the bytes of XGBoost's own format."""

from typing import Any

import numpy as np
import xgboost

from hillwise.core.errors import InputError
from hillwise.learning.model import Arrays
from hillwise.methods.supervised.options import Boosting
from hillwise.methods.supervised.table import Layout, Predictor

PART = 1000  # trees


class Forest:
    """Without trees it predicts 0. It is a sum of parts, as XGBoost takes long to write out many trees at once."""

    def __init__(self, options: Boosting, inputs: int, weights: Arrays | None = None, threads: int = 1) -> None:
        self.parts: list[Any] = []
        self.written: list[bytes] = []
        """The parts before the last, which no longer grow."""
        self.most = options.trees
        self.settings = {"max_depth": options.depth, "eta": options.rate, "nthread": threads}
        if weights is None:
            return
        try:
            written = [part.tobytes() for part in np.split(weights["trees"], weights["ends"]) if len(part)]
            self.parts = [xgboost.Booster(self.settings, model_file=bytearray(part)) for part in written]
        except (KeyError, TypeError, xgboost.core.XGBoostError):
            raise InputError("the model is damaged: it holds no trees that XGBoost can read") from None
        self.written = written[:-1]
        if any(part.num_features() != inputs for part in self.parts):
            raise InputError("the model's weights do not fit this problem and these options")

    def __len__(self) -> int:
        return sum(part.num_boosted_rounds() for part in self.parts)

    @property
    def full(self) -> bool:
        return len(self) >= self.most

    def show(self, rows: np.ndarray, labels: np.ndarray | None = None) -> None:
        """Set what the next trees are grown on."""
        self.rows, self.outputs = rows, 1 if labels is None else labels.shape[1]
        self.margin = sum(part.inplace_predict(rows) for part in self.parts[:-1]) if self.written else None
        self.matrix = xgboost.DMatrix(rows, labels, base_margin=self.margin, nthread=self.settings["nthread"])

    def grow(self, objective: Any = None) -> None:
        """Add a tree for each output. The objective gives two derivatives of the loss; the default is least squares."""
        if self.parts and self.parts[-1].num_boosted_rounds() * self.outputs >= PART:
            self.written.append(bytes(self.parts[-1].save_raw("ubj")))
            self.margin = self.parts[-1].inplace_predict(self.rows) + (0 if self.margin is None else self.margin)
            self.matrix.set_base_margin(self.margin)
        if len(self.parts) == len(self.written):
            self.parts.append(xgboost.Booster(self.settings | {"base_score": 0}, [self.matrix]))
        self.parts[-1].update(self.matrix, len(self), objective)

    def predict(self, rows: np.ndarray) -> Any:
        return sum(part.inplace_predict(rows) for part in self.parts)

    def arrays(self) -> Arrays:
        written = [*self.written, *(part.save_raw("ubj") for part in self.parts[-1:])]
        ends = np.cumsum([0, *map(len, written)])
        return {"trees": np.frombuffer(b"".join(written), np.uint8), "ends": ends}


class ForestPredictor(Predictor):
    """A regression for each output."""

    def __init__(self, options: Boosting, layout: Layout, threads: int) -> None:
        self.options, self.layout, self.threads = options, layout, threads
        self.forest = Forest(options, layout.width, None, threads)
        self.shown = 0

    @property
    def finished(self) -> bool:
        return self.forest.full

    def fit(self, inputs: np.ndarray, outputs: np.ndarray, rng: np.random.Generator) -> int:
        if self.shown != len(inputs):
            self.forest.show(self.layout.scaled(inputs), self.layout.scaled(outputs))
            self.shown = len(inputs)
        self.forest.grow()
        return len(inputs)

    def predict(self, inputs: np.ndarray) -> np.ndarray:
        scaled = np.zeros(inputs.shape) + self.forest.predict(self.layout.scaled(inputs))
        return self.layout.rounded(scaled)

    def arrays(self) -> Arrays:
        return self.forest.arrays()

    def load(self, weights: Arrays) -> None:
        self.forest, self.shown = Forest(self.options, self.layout.width, weights, self.threads), 0
