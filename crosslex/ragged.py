"""Rows of uneven length in flat arrays.

A query touches a few hundred rows, and for so few SciPy spends longer on its checks than on the work.
"""

from dataclasses import dataclass
from typing import Self

import numpy as np

from crosslex.arrays import Array


def bounds_of(lengths: Array | list[int]) -> Array:
    """Where each row starts, and the last one ends."""
    bounds = np.zeros(len(lengths) + 1, np.int64)
    np.cumsum(lengths, out=bounds[1:])
    return bounds


def spans(starts: Array, lengths: Array) -> Array:
    """All positions from each start on, one span after another."""
    bounds = bounds_of(lengths)
    return np.repeat(starts - bounds[:-1], lengths) + np.arange(bounds[-1])


def take_rows(bounds: Array, rows: Array) -> tuple[Array, Array]:
    """The lengths of these rows, and the positions of their items."""
    starts = bounds[rows]
    lengths = bounds[rows + 1] - starts
    return lengths, spans(starts, lengths)


def row_sums(values: Array, bounds: Array) -> Array:
    filled = bounds[:-1] < bounds[1:]
    sums = np.zeros(len(filled), values.dtype)
    sums[filled] = np.add.reduceat(values, bounds[:-1][filled])
    return sums


def find(ordered: Array, wanted: Array) -> Array:
    """The position of each wanted value in an ordered array, or -1."""
    if not len(ordered):
        return np.full(len(wanted), -1)
    positions = ordered.searchsorted(wanted.astype(ordered.dtype, copy=False))
    return np.where(ordered.take(positions, mode="clip") == wanted, positions, -1)


def values_at(values: Array, positions: Array, missing: float = 0) -> Array:
    """The values at the positions that `find` gave."""
    if not len(values):
        return np.full(len(positions), missing, values.dtype)
    return np.where(positions >= 0, values[positions], values.dtype.type(missing))


def largest(scores: Array, count: int) -> Array:
    """The positions of the `count` largest scores, in no order."""
    if len(scores) <= count:
        return np.arange(len(scores))
    return np.argpartition(scores, -count)[-count:]


@dataclass(frozen=True)
class Table:
    """A row of values under each of some ordered keys."""

    keys: Array
    bounds: Array
    values: Array

    @classmethod
    def of_pairs(cls, keys: Array, values: Array) -> Self:
        distinct, lengths = np.unique(keys, return_counts=True)
        return cls(distinct, bounds_of(lengths), values[np.argsort(keys, kind="stable")])

    def locate(self, keys: Array) -> tuple[Array, Array]:
        """The length of each key's row (0 for an unknown key), and the positions of their values."""
        rows = find(self.keys, keys)
        starts = self.bounds[rows]
        lengths = np.where(rows >= 0, self.bounds[rows + 1] - starts, 0)
        return lengths, spans(starts, lengths)

    def row(self, key: int) -> Array:
        position = self.keys.searchsorted(self.keys.dtype.type(key))
        if position == len(self.keys) or self.keys[position] != key:
            return self.values[:0]
        return self.values[self.bounds[position] : self.bounds[position + 1]]
