"""Boosted trees, which a model holds as the bytes of XGBoost's own format."""

from typing import Any

import numpy as np
import xgboost

from hillwise.core.errors import InputError
from hillwise.learning.model import Arrays
from hillwise.methods.supervised.options import Boosting
from hillwise.methods.supervised.table import Layout, Predictor


class Forest:
    """Without trees it predicts 0."""

    def __init__(self, options: Boosting, inputs: int, weights: Arrays | None = None, threads: int = 1) -> None:
        self.booster: Any = None
        self.most = options.trees
        self.settings = {"max_depth": options.depth, "eta": options.rate, "nthread": threads}
        if weights is None:
            return
        try:
            if len(raw := weights["trees"]):
                self.booster = xgboost.Booster(self.settings, model_file=bytearray(raw.tobytes()))
        except (KeyError, xgboost.core.XGBoostError):
            raise InputError("the model is damaged: it holds no trees that XGBoost can read") from None
        if self.booster is not None and self.booster.num_features() != inputs:
            raise InputError("the model's weights do not fit this problem and these options")

    def __len__(self) -> int:
        return self.booster.num_boosted_rounds() if self.booster is not None else 0

    @property
    def full(self) -> bool:
        return len(self) >= self.most

    def matrix(self, rows: np.ndarray, labels: np.ndarray | None = None) -> Any:
        return xgboost.DMatrix(rows, labels, nthread=self.settings["nthread"])

    def grow(self, matrix: Any, objective: Any = None) -> None:
        """Add a tree for each output. The objective gives two derivatives of the loss; the default is least squares."""
        if self.booster is None:
            self.booster = xgboost.Booster(self.settings | {"base_score": 0}, [matrix])
        self.booster.update(matrix, len(self), objective)

    def predict(self, rows: np.ndarray) -> Any:
        return self.booster.inplace_predict(rows) if self.booster is not None else 0.0

    def arrays(self) -> Arrays:
        return {
            "trees": np.frombuffer(bytes(self.booster.save_raw("ubj")) if self.booster is not None else b"", np.uint8)
        }


class ForestPredictor(Predictor):
    """A regression for each output."""

    def __init__(self, options: Boosting, layout: Layout, threads: int) -> None:
        self.options, self.layout, self.threads = options, layout, threads
        self.forest = Forest(options, layout.width, None, threads)
        self.matrix: Any = None

    @property
    def finished(self) -> bool:
        return self.forest.full

    def fit(self, inputs: np.ndarray, outputs: np.ndarray, rng: np.random.Generator) -> int:
        if self.matrix is None or self.matrix.num_row() != len(inputs):
            self.matrix = self.forest.matrix(self.layout.scaled(inputs), self.layout.scaled(outputs))
        self.forest.grow(self.matrix)
        return len(inputs)

    def predict(self, inputs: np.ndarray) -> np.ndarray:
        scaled = np.zeros(inputs.shape) + self.forest.predict(self.layout.scaled(inputs))
        return self.layout.rounded(scaled)

    def arrays(self) -> Arrays:
        return self.forest.arrays()

    def load(self, weights: Arrays) -> None:
        self.forest = Forest(self.options, self.layout.width, weights, self.threads)
