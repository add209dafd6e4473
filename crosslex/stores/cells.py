"""A large segment is clustered into cells, so that a query scans only the nearest."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from crosslex.arrays import Array
from crosslex.ragged import bounds_of, lengths_of, spans, stable_order
from crosslex.topics.geometry import cluster, nearest_centres
from crosslex.topics.space import unit_rows

CELL_SIZE = 160
SAMPLED_A_CELL, ROUNDS = 24, 5
EFFORT = 9  # a query scans about this many times the square root of the index's entries


class Reach(NamedTuple):
    """How near each of a segment's cells is to a query, and how near one must be to rank among all segments."""

    closeness: Array
    least: float


@dataclass(frozen=True)
class Cells:
    centres: Array
    bounds: Array

    @classmethod
    def of(cls, directions: Array) -> tuple["Cells", Array]:
        """The cells, and the order of the rows that puts each cell's together."""
        count = len(directions) // CELL_SIZE
        chosen = np.random.default_rng(0).permutation(len(directions))[: SAMPLED_A_CELL * count]
        sample = unit_rows(directions[chosen].astype(np.float32))
        centres = cluster(sample, sample[:count], ROUNDS)
        cells = nearest_centres(directions, centres, 1)[:, 0].astype(np.int32)
        return cls(centres, bounds_of(np.bincount(cells, None, len(centres)))), stable_order(cells)

    def __len__(self) -> int:
        return len(self.centres)

    def nearest_rows(self, reach: Reach, fewest: int, allowed: Array | None) -> Array:
        """The rows of the cells within reach, and of further ones until there are enough. Both are `allowed`."""
        bounds = self.bounds if allowed is None else allowed.searchsorted(self.bounds)
        sizes, cells = lengths_of(bounds), (reach.closeness >= reach.least).nonzero()[0]
        if sizes.take(cells).sum() < fewest:
            cells = (-reach.closeness).argsort()
            cells = cells[: sizes.take(cells).cumsum().searchsorted(fewest) + 1]
        places = spans(bounds.take(cells), sizes.take(cells))
        return places if allowed is None else allowed.take(places)


def reaches(searched: Sequence[Cells], vector: Array, entries: int) -> list[Reach]:
    """The segments share one effort, so that it goes where the query's neighbours are.

    `entries` are those of every language. A query in only some has fewer centres and segments to visit, and its
    neighbours may be foreign and so more scattered: it looks up to twice as far.
    """
    closeness = [cells.centres @ vector for cells in searched]
    together = np.concatenate(closeness)
    effort = EFFORT * (2 - len(together) * CELL_SIZE / entries)
    count = min(int(effort * entries**0.5 / CELL_SIZE) + 1, len(together))
    together.partition(-count)
    return [Reach(own, together[-count]) for own in closeness]
