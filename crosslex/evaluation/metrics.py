"""The measures of one ranking, and their uncertainty over many."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from crosslex.arrays import Array

RESAMPLES = 2000


def precision(relevant: Sequence[bool], k: int) -> float:
    """The relevant hits among the first k, divided by k however few hits there are."""
    return sum(relevant[:k]) / k


def ndcg(relevant: Sequence[bool], possible: int, k: int) -> float:
    """The sum of 1 / log2(1 + rank) over the relevant hits, divided by that of a perfect ranking."""
    gains = 1 / np.log2(np.arange(2, k + 2))
    return float(gains[np.flatnonzero(relevant[:k])].sum() / gains[:possible].sum()) if possible else 0.0


def b_cubed(cluster: Array, true_cluster: Array) -> tuple[float, float, float]:
    """The precision, recall and F1 of one document's cluster. Both clusters are masks over the pool."""
    if not (shared := np.count_nonzero(cluster & true_cluster)):
        return 0.0, 0.0, 0.0
    found, true = np.count_nonzero(cluster), np.count_nonzero(true_cluster)
    return float(shared / found), float(shared / true), float(2 * shared / (found + true))


@dataclass(frozen=True)
class Estimate:
    """A mean and its 95% confidence interval."""

    value: float
    low: float
    high: float

    def __str__(self) -> str:
        return f"{self.value:.3f} [{self.low:.3f}, {self.high:.3f}]"


def bootstrap(values: Array, acts: Sequence[str]) -> Estimate:
    """The mean of one value a query. Whole acts are resampled, since their editions rise and fall together."""
    groups = np.unique(acts, return_inverse=True)[1]
    sums, counts = np.bincount(groups, values), np.bincount(groups)
    random = np.random.default_rng(0)
    draws = (random.integers(len(sums), size=len(sums)) for _ in range(RESAMPLES))
    low, high = np.quantile([sums[drawn].sum() / counts[drawn].sum() for drawn in draws], [0.025, 0.975])
    return Estimate(float(np.mean(values)), float(low), float(high))
