"""Rows of uneven length in flat arrays.

SciPy is kept for indexing. A query touches a few hundred rows: for so few it spends longer on its checks than on
the work, and importing it takes longer than a hundred queries. For the same reason this code prefers an array's
methods to NumPy's functions, which wrap them.
"""

from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Self

import numpy as np

from crosslex.arrays import Array

if TYPE_CHECKING:
    from scipy.sparse import csr_array

_MANY = 20_000  # items or rows: from here on, a method that takes longer to set up is the quicker


def bounds_of(lengths: Array | list[int]) -> Array:
    """Where each row starts, and the last one ends."""
    bounds = np.zeros(len(lengths) + 1, np.int64)
    if len(lengths):
        np.add.accumulate(lengths, out=bounds[1:])
    return bounds


def lengths_of(bounds: Array) -> Array:
    return bounds[1:] - bounds[:-1]


def spans(starts: Array, lengths: Array) -> Array:
    """All positions from each start on, one span after another."""
    positions = (starts + lengths - lengths.cumsum()).repeat(lengths)
    positions += np.arange(len(positions))
    return positions


def row_numbers(bounds: Array) -> Array:
    """The row of each item."""
    return np.arange(len(bounds) - 1).repeat(lengths_of(bounds))


def row_sums(values: Array, bounds: Array) -> Array:
    """Along the last axis."""
    filled = (bounds[:-1] < bounds[1:]).nonzero()[0]
    if len(filled) == len(bounds) - 1:
        return np.add.reduceat(values, bounds[:-1], axis=-1)
    sums = np.zeros((*values.shape[:-1], len(bounds) - 1), values.dtype)
    sums[..., filled] = np.add.reduceat(values, bounds[filled], axis=-1)
    return sums


def run_bounds(ordered: Array) -> Array:
    """Where each run of equal values starts, and the last one ends."""
    changes = np.empty(len(ordered) + 1, bool)
    changes[0] = changes[-1] = True
    np.not_equal(ordered[1:], ordered[:-1], out=changes[1:-1])
    return changes.nonzero()[0]


def run_starts(ordered: Array) -> Array:
    return run_bounds(ordered)[:-1]


def stable_order(keys: Array) -> Array:
    if keys.itemsize > 4:
        return keys.argsort(kind="stable")
    # Sorting keys with their positions packed in is several times as fast as a stable argsort.
    packed = keys.astype(np.int64)
    packed <<= 32
    packed |= np.arange(len(keys))
    packed.sort()
    packed &= 0xFFFFFFFF
    return packed


def distinct(values: Array) -> Array:
    """As `np.unique`, in a fraction of its time."""
    ordered = np.sort(values)
    return ordered.take(run_starts(ordered))


def numbered(values: Array) -> tuple[Array, Array]:
    """The distinct values in order, and each value's place among them."""
    if len(values) > _MANY:
        return (ordered := distinct(values)), _hashed_places(ordered, values)
    order = values.argsort() if values.itemsize > 4 else stable_order(values)
    bounds, places = run_bounds(ordered := values.take(order)), np.empty_like(order)
    places[order] = row_numbers(bounds)
    return ordered.take(bounds[:-1]), places


def _hashed_places(ordered: Array, values: Array) -> Array:
    """Terms and concepts are hashes, so their low bits alone tell nearly all of them apart. The rest are sought."""
    mask = (16 << len(ordered).bit_length()) - 1
    table = np.empty(mask + 1, np.int32)
    table[ordered & mask] = np.arange(len(ordered), dtype=np.int32)
    places = table.take(values & mask).astype(np.intp)
    collided = (ordered.take(places) != values).nonzero()[0]
    places[collided] = ordered.searchsorted(values.take(collided))
    return places


def find(ordered: Array, wanted: Array) -> Array:
    """The position of each wanted value in an ordered array, or -1."""
    if not len(ordered):
        return np.full(len(wanted), -1)
    positions = ordered.searchsorted(wanted.astype(ordered.dtype, copy=False))
    positions[ordered.take(positions, mode="clip") != wanted] = -1
    return positions


def values_at(values: Array, positions: Array, missing: float = 0) -> Array:
    """The values at the positions that `find` gave."""
    found = values.take(positions) if len(values) else np.empty(len(positions), values.dtype)
    found[positions < 0] = missing
    return found


def largest(scores: Array, count: int) -> Array:
    """The positions of the `count` largest scores, in no order."""
    if len(scores) <= count:
        return np.arange(len(scores))
    return scores.argpartition(-count)[len(scores) - count :]


@dataclass(frozen=True)
class Rows:
    """Rows of ids, each id with a value."""

    bounds: Array
    ids: Array
    values: Array

    def __len__(self) -> int:
        return len(self.bounds) - 1

    def take(self, rows: Array) -> "Rows":
        if len(rows) > _MANY:  # SciPy copies whole rows, and never looks at their ids
            taken = self.matrix(1)[rows]
            return Rows(
                taken.indptr.astype(np.int64), taken.indices.astype(self.ids.dtype, copy=False), taken.data
            )
        starts = self.bounds.take(rows)
        lengths = self.bounds[1:].take(rows) - starts
        positions = spans(starts, lengths)
        return Rows(bounds_of(lengths), self.ids.take(positions), self.values.take(positions))

    def select(self, items: Array) -> "Rows":
        """The same rows with only the items at these positions, which are in order."""
        return Rows(items.searchsorted(self.bounds), self.ids.take(items), self.values.take(items))

    def divided(self, divisors: Array) -> "Rows":
        """Each row's values over its divisor."""
        return Rows(self.bounds, self.ids, self.values / divisors.repeat(lengths_of(self.bounds)))

    def matrix(self, width: int) -> "csr_array":
        from scipy.sparse import csr_array

        bounds = self.bounds.astype(self.ids.dtype)  # or SciPy would copy the ids to widen them
        return csr_array((self.values, self.ids, bounds), shape=(len(self), width))

    @staticmethod
    def join(parts: Sequence["Rows"]) -> "Rows":
        return Rows(
            bounds_of(np.concatenate([lengths_of(part.bounds) for part in parts])),
            np.concatenate([part.ids for part in parts]),
            np.concatenate([part.values for part in parts]),
        )

    def inverted(self) -> "Table":
        """The rows that hold each id. Values are bytes, and rows fewer than 2**24: one sort moves all three."""
        packed = self.ids.astype(np.int64)
        packed <<= 32
        packed |= (np.arange(len(self), dtype=np.uint32) << 8).repeat(lengths_of(self.bounds))
        packed |= self.values
        packed.sort()
        rows, values = (packed.astype(np.uint32) >> 8).view(np.int32), packed.astype(self.values.dtype)
        packed >>= 32
        bounds = run_bounds(packed)
        return Table(packed.take(bounds[:-1]).astype(self.ids.dtype), bounds, rows, values)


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
        bounds = run_bounds(keys := keys.take(order))
        values = np.zeros(0, np.float32) if values is None else values.take(order)
        return cls(keys.take(bounds[:-1]), bounds, ids.take(order), values)

    def extents(self, keys: Array) -> tuple[Array, Array]:
        """Where each key's row starts, and its length: 0 for an unknown key."""
        rows = find(self.keys, keys)
        starts = self.bounds.take(rows)
        return starts, np.maximum(self.bounds.take(rows + 1) - starts, 0)

    def locate(self, keys: Array) -> tuple[Array, Array]:
        """The length of each key's row, and the positions of all their items."""
        starts, lengths = self.extents(keys)
        return lengths, spans(starts, lengths)

    def row(self, key: int) -> Array:
        position = self.keys.searchsorted(self.keys.dtype.type(key))
        if position == len(self.keys) or self.keys[position] != key:
            return self.ids[:0]
        return self.ids[self.bounds[position] : self.bounds[position + 1]]
