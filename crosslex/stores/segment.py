"""A segment: some entries of one part and the means to search them. It is written once and memory-mapped."""

from dataclasses import dataclass
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np

from crosslex.arrays import Array
from crosslex.entries import Entries
from crosslex.options import Candidates
from crosslex.ragged import Table, bounds_of, largest, row_numbers, spans, stable_order
from crosslex.stores.base import Probe
from crosslex.topics.geometry import cluster, nearest_centres
from crosslex.topics.hierarchy import Sketch, jaccard, level_sizes, mean_jaccard

SCANNED_WHOLE = 8000  # entries; a larger segment is clustered into cells, and only the nearest are scanned
CELL_SIZE = 160
EFFORT = 16  # a query scans this many times the square root of a segment's entries
POSTINGS_READ = 20_000
JACCARD_SURPLUS = 10  # how many times `limit` the hierarchy passes on to the vectors
TREE_DIMENSIONS = 24


class Allowed(NamedTuple):
    """The rows that are neither deleted nor filtered out, in both forms."""

    mask: Array
    rows: Array


@dataclass(frozen=True)
class Segment:
    entries: Entries  # cell by cell
    centres: Array
    cell_bounds: Array
    by_act: Table
    by_feature: Table
    by_code: Table
    level_sizes: Array

    @classmethod
    def of(cls, entries: Entries, levels: int) -> "Segment":
        centres, cell_bounds = entries.vectors[:0], bounds_of([])
        if len(entries) > SCANNED_WHOLE:
            count = len(entries) // CELL_SIZE
            sample = entries.vectors[np.random.default_rng(0).permutation(len(entries))[: 24 * count]]
            centres = cluster(sample, sample[:count], 5)
            cells = nearest_centres(entries.vectors, centres, 1)[:, 0].astype(np.int32)
            entries, cell_bounds = (
                entries.take(stable_order(cells)),
                bounds_of(np.bincount(cells, None, len(centres))),
            )
        codes = entries.hierarchies
        return cls(
            entries,
            centres,
            cell_bounds,
            Table.of_pairs(entries.acts, np.arange(len(entries), dtype=np.int32)),
            entries.features.inverted(),
            codes.inverted(),
            level_sizes(row_numbers(codes.bounds), codes.values, len(entries), levels),
        )

    def rows_of(self, acts: Array) -> Array:
        return self.by_act.ids[self.by_act.locate(acts)[1]]

    def candidates(self, probe: Probe, allowed: Allowed | None) -> Array:
        """The rows that a probe selects, each once."""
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
        elif probe.method == Candidates.auto and len(self.centres):
            nearest = self._from_cells(probe, allowed)
        else:
            nearest = self._scan(probe, allowed)
        return np.union1d(nearest, self._by_features(probe, allowed))

    def _scan(self, probe: Probe, allowed: Allowed | None) -> Array:
        if allowed and len(allowed.rows) < len(self.entries) // 4:
            return self._by_vector(probe, allowed.rows)
        return _best(self.entries.vectors @ probe.vector + 2, allowed, probe.limit)

    def _by_vector(self, probe: Probe, rows: Array) -> Array:
        return rows[largest(self.entries.vectors.take(rows, axis=0) @ probe.vector, probe.limit)]

    def _from_cells(self, probe: Probe, allowed: Allowed | None) -> Array:
        """Scans the nearest cells, until they hold enough rows that are allowed."""
        wanted = max(int(EFFORT * len(self.entries) ** 0.5), 20 * probe.limit)
        if allowed and len(allowed.rows) <= 2 * wanted:
            return self._by_vector(probe, allowed.rows)
        cells = np.argsort(self.centres @ -probe.vector)
        starts, ends = self.cell_bounds[cells], self.cell_bounds[cells + 1]
        sparse = allowed is not None and len(allowed.rows) < len(self.entries) // 2
        if allowed:
            sizes = np.diff(allowed.rows.searchsorted(self.cell_bounds))[cells]
        count = int(np.cumsum(sizes if allowed else ends - starts).searchsorted(wanted)) + 1
        starts, ends = starts[:count], ends[:count]
        rows = spans(starts, ends - starts)
        if allowed and sparse:
            return self._by_vector(probe, rows[allowed.mask[rows]])
        vectors, extents = self.entries.vectors, zip(starts.tolist(), ends.tolist(), strict=True)
        scores = np.concatenate([vectors[start:end] @ probe.vector for start, end in extents])
        if allowed:
            scores, rows = scores[allowed.mask[rows]], rows[allowed.mask[rows]]
        return rows[largest(scores, probe.limit)]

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

        return KDTree(self.entries.vectors[:, :TREE_DIMENSIONS])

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
        order = np.argsort(lengths / probe.weights, kind="stable")
        read = order[np.cumsum(lengths[order]) - lengths[order] < POSTINGS_READ]
        positions = spans(starts[read], lengths[read])
        shares = self.by_feature.values[positions] * probe.weights[read].repeat(lengths[read])
        return _best(np.bincount(self.by_feature.ids[positions], shares), allowed, probe.limit)


def _best(scores: Array, allowed: Allowed | None, limit: int) -> Array:
    """The allowed rows with the highest scores above zero."""
    rows = np.flatnonzero(scores > 0 if allowed is None else (scores > 0) & allowed.mask[: len(scores)])
    return rows[largest(scores[rows], limit)]
