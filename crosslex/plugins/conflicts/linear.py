"""A linear model over named features."""

from collections.abc import Mapping
from dataclasses import dataclass


@dataclass(frozen=True)
class Linear:
    weights: Mapping[str, float]
    bias: float

    def __call__(self, features: Mapping[str, float]) -> float:
        return self.bias + sum(self.weights.get(name, 0) * value for name, value in features.items())
