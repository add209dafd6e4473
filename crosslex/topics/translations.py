"""Learns from the collection itself the translations that WordNet lacks.

Documents of two languages that are each other's nearest neighbours are about the same thing, whether or not
they are translations. Two words that fall in the same such pairs get a new concept of their own.
"""

from itertools import combinations
from typing import NamedTuple

import numpy as np
from scipy.sparse import csr_array

from crosslex.arrays import Array
from crosslex.ragged import Table, largest
from crosslex.text.stems import spelling_concept
from crosslex.text.terms import FAMILY_SHIFT, NAME
from crosslex.topics.space import TINY

FEWEST_PAIRS = 20
MOST_WORDS = 5000
LEAST_AGREEMENT = 0.5


class Side(NamedTuple):
    """One language's documents: their rows in the similarity matrix, and their bags over `terms`."""

    rows: slice
    bags: csr_array
    terms: Array


def learn_translations(sides: dict[str, Side], similarities: Array) -> dict[str, Table]:
    """For each language, a table from a term to its new concepts."""
    found: dict[str, list[tuple[Array, Array, Array]]] = {lang: [] for lang in sides}
    for (lang, one), (other_lang, other) in combinations(sides.items(), 2):
        rows, other_rows, closeness = _mutual_best(similarities[one.rows, other.rows])
        if len(rows) < FEWEST_PAIRS:
            continue
        words, occurrences = _occurrences(one, rows, closeness)
        other_words, other_occurrences = _occurrences(other, other_rows, closeness)
        if not len(words) or not len(other_words):
            continue
        chosen, other_chosen, agreement = _mutual_best(occurrences @ other_occurrences.T.toarray())
        agreed = agreement > LEAST_AGREEMENT
        terms, other_terms = words[chosen[agreed]], other_words[other_chosen[agreed]]
        concepts = np.array([spelling_concept(f"{lang} {other_lang} {term}") for term in terms], np.int32)
        weights = agreement[agreed] / (len(sides) - 1) ** 0.5
        found[lang].append((terms, concepts, weights))
        found[other_lang].append((other_terms, concepts, weights))
    return {
        lang: Table.of_pairs(*map(np.concatenate, zip(*parts, strict=True)))
        for lang, parts in found.items()
        if parts
    }


def _mutual_best(scores: Array) -> tuple[Array, Array, Array]:
    """The rows and columns that are each other's best, and their scores."""
    columns, best = scores.argmax(axis=1), scores.max(axis=1)
    rows = np.flatnonzero((best == scores.max(axis=0)[columns]) & (best > 0))
    columns, first = np.unique(columns[rows], return_index=True)
    return rows[first], columns, best[rows[first]]


def _occurrences(side: Side, rows: Array, closeness: Array) -> tuple[Array, csr_array]:
    """The words that two or more of these documents have, each with a unit vector over the documents."""
    by_term = csr_array(side.bags[rows].multiply(closeness[:, None]).T)
    words = np.flatnonzero((np.diff(by_term.indptr) >= 2) & (side.terms >> FAMILY_SHIFT > NAME))
    lengths = np.sqrt(by_term.power(2).sum(axis=1))
    words = np.sort(words[largest(lengths[words], MOST_WORDS)])
    return side.terms[words], csr_array(by_term[words].multiply(1 / lengths[words, None].clip(TINY)))
