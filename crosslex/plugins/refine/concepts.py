"""From the features that the index stores to concepts, and to sums of a vector for each concept."""

import numpy as np
from scipy.sparse import csr_array, eye_array, vstack

from crosslex.arrays import Array
from crosslex.ragged import Rows, bounds_of, find
from crosslex.topics.space import Space, Vocabulary


def cells(features: Rows, vocabulary: Vocabulary, concepts: Array) -> csr_array:
    """Stored bags as a matrix. Its columns are nothing, then the vocabulary's terms, then `concepts`."""
    columns, first_concept = features.ids.copy(), len(vocabulary.terms) + 1
    spelled = np.flatnonzero(columns < 0)
    places = find(concepts, ~columns[spelled])
    columns[spelled] = np.where(places >= 0, first_concept + places, 0)
    shape = len(features), first_concept + len(concepts)
    return csr_array((features.values.copy(), columns, features.bounds), shape=shape)


def expansion(vocabulary: Vocabulary, concepts: Array) -> csr_array:
    """For each column of `cells`, its weights on `concepts`."""
    table = vocabulary.by_concept
    counts, positions = table.locate(concepts)
    shape = len(concepts), len(vocabulary.terms) + 1
    terms = csr_array((table.values[positions], table.ids[positions], bounds_of(counts)), shape=shape)
    return vstack([terms.T, eye_array(len(concepts), dtype=np.float32)], format="csr")


class ConceptVectors:
    """A vector for each of some concepts, which are in order. It serves one space."""

    def __init__(self, concepts: Array, vectors: Array) -> None:
        self.concepts, self.vectors = concepts, vectors
        self._by_language: dict[str, Array] = {}

    def sums(self, space: Space, lang: str, features: Rows) -> Array:
        """For each bag, the weighted sum of its concepts' vectors."""
        vocabulary = space.vocabulary(lang)
        if lang not in self._by_language:
            vectors = self.vectors.astype(np.float32, copy=False)
            self._by_language[lang] = expansion(vocabulary, self.concepts) @ vectors
        return cells(features, vocabulary, self.concepts) @ self._by_language[lang]
