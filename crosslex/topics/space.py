"""The concept space, in which texts of all languages meet.

A text is a weighted bag of its own terms. Terms expand to concepts, and concepts project to a dense
vector. Both steps are linear, so the index stores the small bag and a query is translated to meet it.
"""

from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import cached_property

import numpy as np
from scipy.sparse import csr_array

from crosslex.arrays import Array
from crosslex.ragged import (
    Rows,
    Table,
    bounds_of,
    find,
    largest,
    row_numbers,
    row_sums,
    run_starts,
    stable_order,
    values_at,
)
from crosslex.text.phrases import with_phrases
from crosslex.text.stems import FIRST_SPELLING
from crosslex.text.terms import CITATION, FAMILY_SHIFT, NUMBER, Concepts, concepts_of

# An act says what it is about first: its first 45 terms, its first 550 and all of them count alike.
ZONE_ENDS = (45, 550)
ZONE_WEIGHTS = (0.28, 0.37, 0.35)
MOST_TERMS = 300
RARITY_POWER = 0.8
NUMBER_WEIGHT, CITATION_WEIGHT = 0.3, 0.8
# A language's own counts outweigh what its concepts suggest once it has this many documents.
TRUSTED_DOCUMENTS = 10
OVERLAP = 1.07  # how much longer a passage is in concept space than if its terms shared no concept
TINY = 1e-9


@dataclass(frozen=True)
class Vocabulary:
    """What the training sample showed of one language. The default knows nothing, and still works."""

    documents: int = 0
    terms: Array = field(default_factory=lambda: np.zeros(0, np.int64))
    frequencies: Array = field(default_factory=lambda: np.zeros(0, np.float32))  # in documents
    burstiness: Array = field(default_factory=lambda: np.zeros(0, np.float32))
    phrases: Table = field(default_factory=Table)
    translations: Table = field(default_factory=Table)  # term -> concepts learned from the collection
    by_concept: Table = field(default_factory=Table)  # concept -> the features of the terms that have it

    def concepts_of(self, terms: Array, lang: str) -> Concepts:
        counts, positions = self.translations.locate(terms)
        learned = (
            np.arange(len(terms)).repeat(counts),
            self.translations.ids[positions],
            self.translations.values[positions],
        )
        return Concepts(*map(np.concatenate, zip(concepts_of(terms, lang), learned, strict=True)))


@dataclass(frozen=True)
class Space:
    vocabularies: dict[str, Vocabulary]
    concepts: Array  # the weightiest of the sample, in order
    rarities: Array  # the idf of each
    projection: Array  # a row for each: its part in a text's vector, then in its profile
    dimensions: int  # of the vector

    def vocabulary(self, lang: str) -> Vocabulary:
        return self.vocabularies.get(lang) or Vocabulary()


def idf(frequencies: Array | float, documents: int) -> Array:
    return np.log((documents + 1) / (np.minimum(frequencies, documents) + 0.5), dtype=np.float32)


def unit_rows(vectors: Array) -> Array:
    return vectors / np.maximum(np.sqrt(np.einsum("ij,ij->i", vectors, vectors)), TINY)[:, None]


class Batch:
    """Some texts of one language. A text gets the same bag alone as in any batch."""

    def __init__(self, space: Space, lang: str, texts: Sequence[Array]) -> None:
        self.space, self.lang, self.vocabulary = space, lang, space.vocabulary(lang)
        bounds = bounds_of([len(terms) for terms in texts])
        self.running_terms, self.bounds = with_phrases(np.concatenate(texts), bounds, self.vocabulary.phrases)
        self.terms, self._columns = np.unique(self.running_terms, return_inverse=True)
        self._known = find(self.vocabulary.terms, self.terms)

        rows, ids, weights = self.vocabulary.concepts_of(self.terms, lang)
        order = stable_order(rows.astype(np.int32))
        self.concepts, columns = np.unique(ids[order], return_inverse=True)
        row_bounds = bounds_of(np.bincount(rows, minlength=len(self.terms)))
        shape = len(self.terms), len(self.concepts)
        self.expansion = csr_array((weights[order], columns, row_bounds), shape=shape)
        self._modelled = find(space.concepts, self.concepts)

    @property
    def has_known_word(self) -> bool:
        """Whether the lexicon or the vocabulary has any of the terms."""
        return bool((self.concepts[:1] < FIRST_SPELLING).any() or (self._known >= 0).any())

    def bags(self, bounds: Array | None = None) -> tuple[csr_array, csr_array]:
        """Term weights and concept weights for each text, or each run of terms within `bounds`.

        They are scaled so that the concept weights have unit length.
        """
        terms = self._weighted(self.bounds if bounds is None else bounds, zoned=True)
        concepts = terms @ self.expansion
        lengths = _lengths(concepts.data, concepts.indptr)
        for matrix in terms, concepts:
            matrix.data /= lengths.repeat(np.diff(matrix.indptr))
        return terms, concepts

    def passage_bags(self) -> csr_array:
        """Term weights without zones. Passages are many, so their length is estimated, not expanded."""
        terms = self._weighted(self.bounds, zoned=False)
        expanded = terms.data * _lengths(self.expansion.data, self.expansion.indptr)[terms.indices]
        terms.data /= (OVERLAP * _lengths(expanded, terms.indptr)).repeat(np.diff(terms.indptr))
        return terms

    def _weighted(self, bounds: Array, zoned: bool) -> csr_array:
        width, rows = len(self.terms), row_numbers(bounds)
        cells = (rows * width + self._columns) << 2
        if zoned:
            places = np.arange(len(rows)) - bounds[rows]
            cells += np.searchsorted(ZONE_ENDS, places, side="right")
        cells.sort()
        starts = run_starts(cells >> 2)
        rows, columns = np.divmod(cells[starts] >> 2, max(width, 1))
        row_bounds = rows.searchsorted(np.arange(len(bounds)))
        weights, term_weights = np.zeros(len(starts), np.float32), self.weights[columns]
        for zone, share in enumerate(ZONE_WEIGHTS if zoned else (1,)):
            counts = row_sums(((cells & 3) <= zone).astype(np.float32), np.append(starts, len(cells)))
            part = np.sqrt(counts) * term_weights
            weights += part * (share / _lengths(part, row_bounds))[rows]
        for row in np.flatnonzero(np.diff(row_bounds) > MOST_TERMS):
            bag = weights[row_bounds[row] : row_bounds[row + 1]]
            bag[bag < np.partition(bag, -MOST_TERMS)[-MOST_TERMS]] = 0
        terms = csr_array((weights, columns, row_bounds), shape=(len(bounds) - 1, width))
        terms.eliminate_zeros()
        return terms

    @cached_property
    def weights(self) -> Array:
        """Each term's idf, raised where it comes in bursts, as words of substance do."""
        vocabulary = self.vocabulary
        own = idf(values_at(vocabulary.frequencies, self._known, 1), vocabulary.documents)
        trust = vocabulary.documents / (vocabulary.documents + TRUSTED_DOCUMENTS)
        rarity = trust * own + (1 - trust) * self._rarity_of_concepts()
        kinds = self.terms >> FAMILY_SHIFT
        factors = values_at(vocabulary.burstiness, self._known, 1)
        factors[kinds == NUMBER] *= NUMBER_WEIGHT
        factors[kinds == CITATION] *= CITATION_WEIGHT
        return rarity**RARITY_POWER * factors

    def _rarity_of_concepts(self) -> Array:
        """The mean idf of a term's concepts. One that no language has shown counts little."""
        bounds, modelled = self.expansion.indptr, self._modelled[self.expansion.indices]
        shares = self.expansion.data**2 * np.where(modelled >= 0, 1, 0.1).astype(np.float32)
        rarities = values_at(self.space.rarities, modelled, self.space.rarities.max(initial=1))
        return row_sums(shares * rarities, bounds) / row_sums(shares, bounds)

    def project(self, bags: csr_array) -> tuple[Array, Array]:
        """Each bag's unit vector, and its profile."""
        modelled = self._modelled[self.expansion.indices]
        weights = np.where(modelled >= 0, self.expansion.data, 0)
        shape = len(self.terms), len(self.space.projection)
        expansion = csr_array((weights, modelled.clip(0), self.expansion.indptr), shape=shape)
        # Many texts share their terms, so each term is projected once; a lone text is quicker the other way.
        if bags.shape[0] == 1:
            projected = (bags @ expansion) @ self.space.projection
        else:
            projected = bags @ (expansion @ self.space.projection)
        return unit_rows(projected[:, : self.space.dimensions]), projected[:, self.space.dimensions :]

    def features(self, bags: csr_array) -> Rows:
        """Bags as the index stores them.

        A known term is its place in the vocabulary, from 1. Any other is spelled out as its concepts,
        each as the negative number ~concept, so that what the model never saw can still be found.
        """
        of_terms = self._features.take(bags.indices)
        weights = of_terms.values * bags.data.repeat(np.diff(of_terms.bounds))
        return Rows(of_terms.bounds[bags.indptr], of_terms.ids, weights.astype(np.float16))

    @cached_property
    def _features(self) -> Rows:
        count = len(self.terms)
        as_terms = Rows(np.arange(count + 1), (self._known + 1).astype(np.int32), np.ones(count, np.float32))
        as_concepts = Rows(self.expansion.indptr, ~self.concepts[self.expansion.indices], self.expansion.data)
        return Rows.join([as_terms, as_concepts]).take(np.arange(count) + count * (self._known < 0))


class Translation:
    """A query's concepts as weights on one language's features."""

    def __init__(self, vocabulary: Vocabulary, concepts: Array, weights: Array) -> None:
        """`concepts` are in order."""
        self._concepts, self._weights = concepts, weights
        table = vocabulary.by_concept
        counts, positions = table.locate(concepts)
        reached = table.ids[positions]
        shares = table.values[positions] * weights.repeat(counts)
        self._known = np.bincount(reached, shares, len(vocabulary.terms) + 1).astype(np.float32)

    def cosines(self, features: Rows) -> Array:
        """The cosine in concept space between the query and each stored bag."""
        weights = self._known.take(features.ids, mode="clip")
        spelled = np.flatnonzero(features.ids < 0)
        weights[spelled] = values_at(self._weights, find(self._concepts, ~features.ids[spelled]))
        return row_sums(weights * features.values, features.bounds)

    def strongest(self, count: int) -> tuple[Array, Array]:
        """The features worth looking up and their weights, strongest first."""
        known = np.flatnonzero(self._known > 0)
        known, spelled = known[largest(self._known[known], count)], largest(self._weights, count)
        features = np.concatenate([known, ~self._concepts[spelled]], dtype=np.int32)
        weights = np.concatenate([self._known[known], self._weights[spelled]])
        order = np.argsort(-weights, kind="stable")
        return features[order], weights[order]


def _lengths(values: Array, bounds: Array) -> Array:
    return np.maximum(np.sqrt(row_sums(values * values, bounds)), TINY)
