"""The concept space, in which texts of all languages meet.

A text is a weighted bag of its own terms. Terms expand to concepts, and concepts project to a dense
vector. Both steps are linear, so the index stores the small bag and a query is translated to meet it.
"""

from dataclasses import dataclass, field, replace
from functools import cached_property

import numpy as np

from crosslex.arrays import Array
from crosslex.ragged import Rows, Table, bounds_of, find, numbered, stable_order, values_at
from crosslex.text.terms import Concepts, concepts_of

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
        if not len(self.translations.keys):
            return concepts_of(terms, lang)
        counts, positions = self.translations.locate(terms)
        learned = (
            np.arange(len(terms)).repeat(counts),
            self.translations.ids.take(positions),
            self.translations.values.take(positions),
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


class Expansion:
    """Some distinct terms of one language, and their concepts."""

    def __init__(self, space: Space, lang: str, terms: Array, known: Array) -> None:
        """`known` is each term's place in the vocabulary, or -1."""
        self.space, self.terms, self.known = space, terms, known
        # The term at each of `rows` has the concept at that of `columns`.
        self.rows, ids, self.weights = space.vocabulary(lang).concepts_of(terms, lang)
        self.concepts, self.columns = numbered(ids)
        self._modelled = find(space.concepts, self.concepts)

    @cached_property
    def by_term(self) -> Rows:
        order = stable_order(self.rows.astype(np.int32))
        bounds = bounds_of(np.bincount(self.rows, minlength=len(self.terms)))
        return Rows(bounds, self.columns.take(order), self.weights.take(order))

    def lengths(self) -> Array:
        """Of each term in concept space."""
        return np.sqrt(np.bincount(self.rows, self.weights**2, len(self.terms)), dtype=np.float32)

    def rarities(self) -> Array:
        """The mean idf of each term's concepts. One that no language has shown counts little."""
        modelled = self._modelled.take(self.columns)
        shares = self.weights**2 * np.where(modelled >= 0, 1, 0.1)
        rarities = values_at(self.space.rarities, modelled, self.space.rarities.max(initial=1))
        return (np.bincount(self.rows, shares * rarities) / np.bincount(self.rows, shares)).astype(np.float32)

    def spread(self, bags: Rows) -> Rows:
        """From each bag's weights on the terms to those on the concepts."""
        if len(bags) != 1:
            product = bags.matrix(len(self.terms)) @ self.by_term.matrix(len(self.concepts))
            return Rows(product.indptr, product.indices, product.data)
        shares = np.bincount(bags.ids, bags.values, len(self.terms)).take(self.rows) * self.weights
        weights = np.bincount(self.columns, shares, len(self.concepts)).astype(np.float32)
        return Rows(np.array([0, len(weights)]), np.arange(len(weights)), weights)

    def project(self, bags: Rows) -> Array:
        """Many texts share their terms, so each term is projected once; a lone text is quicker the other way."""
        projection = self.space.projection
        if len(bags) == 1:
            columns = (self._modelled >= 0).nonzero()[0]
            rows = projection.take(self._modelled.take(columns), axis=0)
            return (self.spread(bags).values.take(columns) @ rows)[None]
        modelled = replace(self.by_term, ids=self._modelled.take(self.by_term.ids))
        of_terms = modelled.select((modelled.ids >= 0).nonzero()[0]).matrix(len(projection)) @ projection
        return bags.matrix(len(self.terms)) @ of_terms

    def features(self) -> Rows:
        """Each term as the index stores it.

        A known term is its place in the vocabulary, from 1. Any other is spelled out as its concepts,
        each as the negative number ~concept, so that what the model never saw can still be found.
        """
        count = len(self.terms)
        as_terms = Rows(np.arange(count + 1), (self.known + 1).astype(np.int32), np.ones(count, np.float32))
        as_concepts = Rows(self.by_term.bounds, ~self.concepts.take(self.by_term.ids), self.by_term.values)
        return Rows.join([as_terms, as_concepts]).take(np.arange(count) + count * (self.known < 0))
