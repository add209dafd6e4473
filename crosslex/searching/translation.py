"""A query's concepts as weights on the features that one language's entries store."""

from typing import NamedTuple

import numpy as np

from crosslex.arrays import Array
from crosslex.ragged import Rows, find, largest, row_sums
from crosslex.topics.space import Vocabulary


class Matches(NamedTuple):
    """The features that some stored bags share with a query, bag by bag."""

    bounds: Array
    stored: Array  # each one's weight in its bag
    asked: Array  # and in each row of the query

    def cosines(self, rows: int | slice) -> Array:
        return row_sums(self.asked[rows] * self.stored, self.bounds)

    def coverage(self, row: int) -> Array:
        """The sum of the query's weights, whatever the bag's own."""
        return row_sums(self.asked[row], self.bounds)


class Translation:
    def __init__(self, vocabulary: Vocabulary, concepts: Array, weights: Array) -> None:
        """`concepts` are in order, and `weights` has one or more rows over them."""
        table = vocabulary.by_concept
        counts, positions = table.locate(concepts)
        reached = table.ids.take(positions)
        # The query's features have columns from 1: a known term that of the last concept to reach it.
        self._columns = np.zeros(len(vocabulary.terms) + 1, np.int32)
        self._columns[reached] = np.arange(1, len(reached) + 1, dtype=np.int32)
        columns, self._first_spelled = self._columns.take(reached).astype(np.intp), len(reached) + 1
        self._weights = np.empty((len(weights), self._first_spelled + len(concepts)), np.float32)
        self._weights[:, self._first_spelled :] = weights
        shares = weights.repeat(counts, axis=1) * table.values.take(positions)
        for row, own in zip(self._weights, shares, strict=True):
            row[: self._first_spelled] = np.bincount(columns, own, self._first_spelled)
        self._reached, self._concepts = reached, concepts

    def matches(self, features: Rows) -> Matches:
        columns = self._columns.take(features.ids, mode="clip")
        if len(spelled := (features.ids < 0).nonzero()[0]):
            places = find(self._concepts, ~features.ids.take(spelled))
            columns[spelled] = (places + self._first_spelled) * (places >= 0)
        shared = (columns > 0).nonzero()[0]
        asked = self._weights.take(columns.take(shared), axis=1)
        return Matches(shared.searchsorted(features.bounds), features.values.take(shared), asked)

    def strongest(self, count: int) -> tuple[Array, Array]:
        """The features worth looking up, as many known terms as spelled concepts, and their first weights."""
        known, spelled = self._weights[0, 1 : self._first_spelled], self._weights[0, self._first_spelled :]
        terms, concepts = largest(known, count), largest(spelled, count)
        features = np.concatenate([self._reached.take(terms), ~self._concepts.take(concepts)])
        weights = np.concatenate([known.take(terms), spelled.take(concepts)])
        return features[weights > 0], weights[weights > 0]
