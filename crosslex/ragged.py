"""Rows of uneven length in flat arrays.

A query touches a few hundred rows, and for so few SciPy spends longer on its checks than on the work.
"""

from collections.abc import Sequence
from dataclasses import dataclass, field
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


def row_numbers(bounds: Array) -> Array:
    """The row of each item."""
    return np.arange(len(bounds) - 1).repeat(bounds[1:] - bounds[:-1])


def row_sums(values: Array, bounds: Array) -> Array:
    filled = bounds[:-1] < bounds[1:]
    sums = np.zeros(len(filled), values.dtype)
    sums[filled] = np.add.reduceat(values, bounds[:-1][filled])
    return sums


def run_starts(ordered: Array) -> Array:
    """Where each run of equal values starts."""
    changes = np.ones(len(ordered), bool)
    np.not_equal(ordered[1:], ordered[:-1], out=changes[1:])
    return changes.nonzero()[0]


def stable_order(keys: Array) -> Array:
    if keys.itemsize > 4:
        return np.argsort(keys, kind="stable")
    # Sorting keys with their positions packed in is several times as fast as a stable argsort.
    packed = keys.astype(np.int64) << 32 | np.arange(len(keys))
    packed.sort()
    return packed & 0xFFFFFFFF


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
    return np.argpartition(scores, -count)[len(scores) - count :]


@dataclass(frozen=True)
class Rows:
    """Rows of ids, each id with a value."""

    bounds: Array
    ids: Array
    values: Array

    def __len__(self) -> int:
        return len(self.bounds) - 1

    def take(self, rows: Array) -> "Rows":
        starts = self.bounds[rows]
        lengths = self.bounds[rows + 1] - starts
        positions = spans(starts, lengths)
        return Rows(bounds_of(lengths), self.ids[positions], self.values[positions])

    @staticmethod
    def join(parts: Sequence["Rows"]) -> "Rows":
        return Rows(
            bounds_of(np.concatenate([np.diff(part.bounds) for part in parts])),
            np.concatenate([part.ids for part in parts]),
            np.concatenate([part.values for part in parts]),
        )

    def inverted(self) -> "Table":
        """The rows that hold each id."""
        return Table.of_pairs(self.ids, row_numbers(self.bounds).astype(np.int32), self.values)


@dataclass(frozen=True)
class Table:
    """A row of ids, with or without values, under each of some ordered keys."""

    keys: Array = field(default_factory=lambda: np.zeros(0, np.int64))
    bounds: Array = field(default_factory=lambda: np.zeros(1, np.int64))
    ids: Array = field(default_factory=lambda: np.zeros(0, np.int32))
    values: Array = field(default_factory=lambda: np.zeros(0, np.float32))

    @classmethod
    def of_pairs(cls, keys: Array, ids: Array, values: Array | None = None) -> Self:
        order = stable_order(keys)
        keys = keys[order]
        starts = run_starts(keys)
        values = np.zeros(0, np.float32) if values is None else values[order]
        return cls(keys[starts], np.append(starts, len(keys)), ids[order], values)

    def extents(self, keys: Array) -> tuple[Array, Array]:
        """Where each key's row starts, and its length: 0 for an unknown key."""
        rows = find(self.keys, keys)
        starts = self.bounds[rows]
        return starts, np.where(rows >= 0, self.bounds[rows + 1] - starts, 0)

    def locate(self, keys: Array) -> tuple[Array, Array]:
        """The length of each key's row, and the positions of all their items."""
        starts, lengths = self.extents(keys)
        return lengths, spans(starts, lengths)

    def row(self, key: int) -> Array:
        position = self.keys.searchsorted(self.keys.dtype.type(key))
        if position == len(self.keys) or self.keys[position] != key:
            return self.ids[:0]
        return self.ids[self.bounds[position] : self.bounds[position + 1]]
