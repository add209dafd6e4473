"""Exact distances from one topic distribution to each row of a matrix. Hierarchies approximate them."""

from collections.abc import Callable

import numpy as np
from scipy.special import rel_entr

from crosslex.arrays import Array


def kullback_leibler(p: Array, rows: Array) -> Array:
    """KL(P, Q) = sum of p log(p / q), in nats."""
    return rel_entr(p, rows).sum(axis=-1)


def jensen_shannon(p: Array, rows: Array) -> Array:
    """JS(P, Q) = KL(P, M) / 2 + KL(Q, M) / 2, where M = (P + Q) / 2."""
    middle = (p + rows) / 2
    return ((kullback_leibler(p, middle) + kullback_leibler(rows, middle)) / 2).clip(0)


def hellinger(p: Array, rows: Array) -> Array:
    """The paper's form, sum of (sqrt p - sqrt q)^2: twice the square of the usual one, and in the same order."""
    return np.square(np.sqrt(p) - np.sqrt(rows)).sum(axis=-1)


def s2jsd(p: Array, rows: Array) -> Array:
    """sqrt(2 JS(P, Q)): a metric, in the same order as Jensen-Shannon."""
    return np.sqrt(2 * jensen_shannon(p, rows))


DISTANCES: dict[str, Callable[[Array, Array], Array]] = {
    "kl": kullback_leibler,
    "js": jensen_shannon,
    "hellinger": hellinger,
    "s2jsd": s2jsd,
}
