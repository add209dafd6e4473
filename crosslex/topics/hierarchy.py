"""Topic hierarchies: weights are hashed into levels of relevance, which Jaccard similarity compares.

Hierarchies are `Rows`: each id is a code (a shared topic or a synset) and its value is the first level that
has it. Levels are cumulative, so a code at level 0 is in all of them.
"""

from collections.abc import Callable, Iterable
from typing import TYPE_CHECKING

import numpy as np

from crosslex.arrays import Array
from crosslex.ragged import Rows, bounds_of, find, row_numbers
from crosslex.settings import Hashing
from crosslex.topics.space import unit_rows

if TYPE_CHECKING:
    from scipy.sparse import csr_array

Levels = list[list[int]]  # the topics that enter at each level


def threshold_levels(weights: Array, levels: int) -> Levels:
    """With step = 1 / ((L + 1) T): level 0 is from L steps up, level i from L - i steps to L - i + 1."""
    steps = np.floor(np.round(weights * (levels + 1) * len(weights), 9))
    return _grouped((levels - steps).clip(0), levels)


def centroid_levels(weights: Array, levels: int) -> Levels:
    """One-dimensional k-means with L + 1 clusters, solved exactly; the lowest is dropped."""
    values, ranks, counts = np.unique(-weights, return_inverse=True, return_counts=True)
    size, total = bounds_of(counts), np.append(0, np.cumsum(values * counts))
    members = size[None, :] - size[:, None]
    # Minimising the squared error is maximising the sum over clusters of total^2 / size.
    gain = np.where(members > 0, (total[None, :] - total[:, None]) ** 2 / members.clip(1), -np.inf)
    best, choices = gain[0], []
    for _ in range(min(levels, len(values) - 1)):
        choices.append((best[:, None] + gain).argmax(axis=0))
        best = (best[:, None] + gain).max(axis=0)
    cuts = [len(values)]
    for choice in reversed(choices):
        cuts.insert(0, choice[cuts[0]])
    return _above_the_lowest(np.searchsorted(cuts, ranks, side="right"), levels)


def density_levels(weights: Array, levels: int) -> Levels:
    """Cut the ordered weights wherever a gap exceeds their sample variance, and keep the top L groups."""
    order = np.argsort(-weights, kind="stable")
    variance = weights.var(ddof=1) if len(weights) > 1 else 0
    groups = np.zeros(len(weights), int)
    groups[order[1:]] = np.cumsum(-np.diff(weights[order]) > variance)
    return _above_the_lowest(groups, levels)


HASHINGS: dict[str, Callable[[Array, int], Levels]] = {
    Hashing.threshold: threshold_levels,
    Hashing.centroid: centroid_levels,
    Hashing.density: density_levels,
}


def _above_the_lowest(groups: Array, levels: int) -> Levels:
    """The lowest group is the tail of topics that the text is not about. A lone topic is no tail."""
    return _grouped(np.where(groups == groups.max(), levels, groups) if len(groups) > 1 else groups, levels)


def _grouped(groups: Array, levels: int) -> Levels:
    return [np.flatnonzero(groups == level).tolist() for level in range(levels)]


def as_rows(hierarchies: Iterable[Levels]) -> Rows:
    rows = [
        {code: level for level, codes in reversed(list(enumerate(hierarchy))) for code in codes}
        for hierarchy in hierarchies
    ]
    return Rows(
        bounds_of([len(row) for row in rows]),
        np.array([code for row in rows for code in row], np.int32),
        np.array([level for row in rows for level in row.values()], np.int8),
    )


def top_levels(hierarchies: Rows) -> Rows:
    return hierarchies.select(np.flatnonzero(hierarchies.values == 0))


def level_sizes(rows: Array, first_levels: Array, count: int, levels: int) -> Array:
    """How many codes each of `count` rows has at each level, given each code's row and first level."""
    entering = np.bincount(rows.astype(np.int64) * levels + first_levels, minlength=count * levels)
    return entering.reshape(count, levels).cumsum(axis=1, dtype=np.int32)


def mean_jaccard(shared: Array, sizes: Array, query: Rows) -> Array:
    """The summed Jaccard similarity over the levels, divided by their number."""
    own = level_sizes(row_numbers(query.bounds), query.values, 1, sizes.shape[1])
    return (shared / (sizes + own - shared).clip(1)).mean(axis=1, dtype=np.float32)


def jaccard(query: Rows, hierarchies: Rows, levels: int) -> Array:
    """The similarity of one hierarchy to each of many."""
    order, rows = np.argsort(query.ids), row_numbers(hierarchies.bounds)
    places = find(query.ids[order], hierarchies.ids)
    both = places >= 0
    shared_from = np.maximum(query.values[order][places[both]], hierarchies.values[both])
    shared = level_sizes(rows[both], shared_from, len(hierarchies), levels)
    return mean_jaccard(shared, level_sizes(rows, hierarchies.values, len(hierarchies), levels), query)


class Sketch:
    """Hierarchies as points for a k-d tree, which lie near one another where their Jaccard similarity is high.

    A code weighs more the earlier its level. The points are these weights on their leading components.
    """

    def __init__(self, hierarchies: Rows, levels: int, dimensions: int) -> None:
        self._codes, self._levels = np.unique(hierarchies.ids), levels
        weights = self._weights(hierarchies)
        basis = np.random.default_rng(0).standard_normal((len(self._codes), dimensions), np.float32)
        for _ in range(4):
            basis = np.linalg.qr(weights.T @ (weights @ basis))[0]
        self._basis = np.pad(basis, [(0, 0), (0, dimensions - basis.shape[1])])

    def points(self, hierarchies: Rows) -> Array:
        return unit_rows(self._weights(hierarchies) @ self._basis)

    def _weights(self, hierarchies: Rows) -> "csr_array":
        rows, columns = row_numbers(hierarchies.bounds), find(self._codes, hierarchies.ids)
        shares = 1 / level_sizes(rows, hierarchies.values, len(hierarchies), self._levels).clip(1)
        weights = np.sqrt(shares[:, ::-1].cumsum(axis=1)[:, ::-1][rows, hierarchies.values], dtype=np.float32)
        known = Rows(hierarchies.bounds, columns, weights).select(np.flatnonzero(columns >= 0))
        return known.matrix(len(self._codes))
