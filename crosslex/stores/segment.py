"""A segment: some entries of one part and the means to search them. It is written once and memory-mapped."""

from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np

from crosslex.arrays import Array
from crosslex.entries import Entries
from crosslex.options import Candidates
from crosslex.ragged import Table, bounds_of, distinct, largest, row_numbers, spans
from crosslex.stores.base import Probe
from crosslex.stores.cells import Cells, Reach
from crosslex.topics.hierarchy import Sketch, jaccard, level_sizes, mean_jaccard
from crosslex.topics.space import TINY

SCANNED_WHOLE = 8000  # entries; a larger segment has cells
FEWEST_SCANNED = 6  # times `limit`, however far a segment's cells are
FILTERED_EFFORT = 16  # times the square root of a segment's entries, where a filter leaves under half
POSTINGS_READ = 20_000
JACCARD_SURPLUS = 10  # how many times `limit` the hierarchy passes on to the vectors
TREE_DIMENSIONS = 24
_POSTING_SCALE = 180  # a weight as a byte is enough to choose candidates
_ROWS_AT_ONCE = 1024  # so that they stay in the processor's cache as floats


class Allowed(NamedTuple):
    """The rows that are neither deleted nor filtered out, in both forms."""

    mask: Array
    rows: Array


@dataclass(frozen=True)
class Segment:
    entries: Entries  # cell by cell
    scales: Array  # what gives each direction unit length
    cells: Cells
    by_act: Table
    by_feature: Table
    by_code: Table
    level_sizes: Array

    @classmethod
    def of(cls, entries: Entries, levels: int) -> "Segment":
        cells = Cells(np.zeros((0, 0), np.float32), bounds_of([]))
        # So that neither cells nor ties depend on the order in which the documents came.
        order = np.lexsort((entries.spans[:, 0], entries.acts))
        if len(entries) > SCANNED_WHOLE:
            cells, by_cell = Cells.of(entries.directions.take(order, axis=0))
            order = order.take(by_cell)
        entries = entries.take(order)
        squares = np.einsum("ij,ij->i", entries.directions, entries.directions, dtype=np.float32)
        weights = np.minimum(entries.features.values * _POSTING_SCALE + 1, 255).astype(np.uint8)
        codes = entries.hierarchies
        return cls(
            entries,
            1 / np.maximum(np.sqrt(squares), TINY),
            cells,
            Table.of_pairs(entries.acts, np.arange(len(entries), dtype=np.int32)),
            replace(entries.features, values=weights).inverted(),
            codes.inverted(),
            level_sizes(row_numbers(codes.bounds), codes.values, len(entries), levels),
        )

    def rows_of(self, acts: Array) -> Array:
        return self.by_act.ids.take(self.by_act.locate(acts)[1])

    def candidates(self, probe: Probe, allowed: Allowed | None, reach: Reach | None) -> Array:
        """The rows that a probe selects, each once. With a `reach`, only the nearest cells are scanned."""
        if len(self.entries if allowed is None else allowed.rows) <= probe.limit:
            return np.arange(len(self.entries)) if allowed is None else allowed.rows
        if probe.method == Candidates.kdtree:
            nearest = self._from_tree(probe, allowed)
        elif not probe.rerank:
            nearest = self._by_hierarchy(probe, allowed, probe.limit)
        elif probe.method == Candidates.postings:
            nearest = self._by_vector(
                probe, self._by_hierarchy(probe, allowed, JACCARD_SURPLUS * probe.limit)
            )
        elif reach:
            nearest = self._by_vector(probe, self._within(reach, probe, allowed))
        elif allowed is None and not self.cells:
            nearest = largest(self.entries.vectors @ probe.vector, probe.limit)
        else:
            nearest = self._by_vector(probe, allowed.rows if allowed else np.arange(len(self.entries)))
        if not len(probe.features):
            return nearest
        return distinct(np.concatenate([nearest, self._by_features(probe, allowed)]))

    def _by_vector(self, probe: Probe, rows: Array) -> Array:
        scores = np.empty(len(rows), np.float32)
        for start in range(0, len(rows), _ROWS_AT_ONCE):
            directions = self.entries.directions.take(rows[start : start + _ROWS_AT_ONCE], axis=0)
            directions.astype(np.float32).dot(probe.vector, out=scores[start : start + _ROWS_AT_ONCE])
        return rows.take(largest(scores * self.scales.take(rows), probe.limit))

    def _within(self, reach: Reach, probe: Probe, allowed: Allowed | None) -> Array:
        fewest = FEWEST_SCANNED * probe.limit
        if allowed and len(allowed.rows) < len(self.entries) // 2:
            fewest = max(fewest, int(FILTERED_EFFORT * len(self.entries) ** 0.5))
            if len(allowed.rows) <= fewest:
                return allowed.rows
        return self.cells.nearest_rows(reach, fewest, allowed.rows if allowed else None)

    def _by_hierarchy(self, probe: Probe, allowed: Allowed | None, limit: int) -> Array:
        if probe.method == Candidates.exact:
            return _best(jaccard(probe.hierarchy, self.entries.hierarchies, probe.levels), allowed, limit)
        counts, positions = self.by_code.locate(probe.hierarchy.ids)
        shared_from = np.maximum(self.by_code.values[positions], probe.hierarchy.values.repeat(counts))
        shared = level_sizes(self.by_code.ids[positions], shared_from, len(self.entries), probe.levels)
        return _best(mean_jaccard(shared, self.level_sizes, probe.hierarchy), allowed, limit)

    def _from_tree(self, probe: Probe, allowed: Allowed | None) -> Array:
        tree = self._tree if probe.rerank else self._hierarchy_tree
        point = probe.vector[:TREE_DIMENSIONS] if probe.rerank else self._sketch.points(probe.hierarchy)[0]
        count = probe.limit
        while True:
            count = min(count, len(self.entries))
            rows = np.atleast_1d(tree.query(point, count)[1])
            rows = rows[allowed.mask[rows]] if allowed else rows
            if len(rows) >= probe.limit or count == len(self.entries):
                return rows[: probe.limit]
            count *= 4

    @cached_property
    def _tree(self) -> Any:
        from scipy.spatial import KDTree

        return KDTree(self.entries.directions[:, :TREE_DIMENSIONS] * self.scales[:, None])

    @cached_property
    def _hierarchy_tree(self) -> Any:
        from scipy.spatial import KDTree

        return KDTree(self._sketch.points(self.entries.hierarchies))

    @cached_property
    def _sketch(self) -> Sketch:
        return Sketch(self.entries.hierarchies, self.level_sizes.shape[1], TREE_DIMENSIONS)

    def _by_features(self, probe: Probe, allowed: Allowed | None) -> Array:
        """The rows that share most of the strongest features, reading the shortest postings first."""
        starts, lengths = self.by_feature.extents(probe.features)
        read = (lengths / probe.weights).argsort(kind="stable")
        read = read[: lengths.take(read).cumsum().searchsorted(POSTINGS_READ) + 1]
        positions = spans(starts.take(read), lengths := lengths.take(read))
        shares = self.by_feature.values.take(positions) * probe.weights.take(read).repeat(lengths)
        scores = np.zeros(len(self.entries), np.float32)
        np.add.at(scores, self.by_feature.ids.take(positions), shares)
        return _best(scores, allowed, probe.limit)


def _best(scores: Array, allowed: Allowed | None, limit: int) -> Array:
    """The allowed rows with the highest scores above zero."""
    rows = (scores > 0 if allowed is None else (scores > 0) & allowed.mask).nonzero()[0]
    return rows.take(largest(scores.take(rows), limit))
