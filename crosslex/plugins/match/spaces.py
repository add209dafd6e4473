"""Vector spaces of weighted features. Weights come from the pool alone, so no clause affects another."""

from collections.abc import Sequence
from typing import Any, Protocol

import numpy as np
from scipy.sparse import csr_array, eye_array, hstack

from crosslex.plugins.match.features import Features, as_matrix, scaled, stems, unit_rows
from crosslex.plugins.match.texts import Texts, analyser, inverse_frequency
from crosslex.text.terms import concepts_of

Matrix = Any  # dense or sparse

_UNTRANSLATED = 0.02  # the weight of having no translation, which a faint likeness must compete with


class Space(Protocol):
    def embed(self, texts: Texts) -> Matrix:
        """A vector for each row of `texts.sums`, no longer than 1."""


class FeatureSpace:
    """Sublinear tf-idf over one kind of feature."""

    def __init__(self, pool: Texts, features: Features) -> None:
        words, counts = pool.words
        found = features(words, pool.lang)
        self._features, self._known = features, np.unique(found.ids)
        self._pool, self._pool_words = pool, as_matrix(found, len(words), self._known)
        self._chapters = counts[: pool.count] @ self._pool_words
        self._idf = inverse_frequency(self._chapters)

    def embed(self, texts: Texts) -> csr_array:
        words, counts = texts.words
        weights = counts @ (self._pool_words if texts is self._pool else self._spread(words, texts.lang))
        # 1 + log(count) from a count of one on; the fractions that a translation leaves stay as they are.
        weights.data = np.minimum(weights.data, 1) + np.log(np.maximum(weights.data, 1))
        weights.data *= self._idf.take(weights.indices, mode="clip")
        # Features that the pool lacks count towards a vector's length, and match nothing.
        return unit_rows(weights)[:, : len(self._known)]

    def _spread(self, words: Sequence[str], lang: str) -> csr_array:
        return as_matrix(self._features(words, lang), len(words), self._known)


class TranslatedSpace(FeatureSpace):
    """The pool's stems. A foreign stem is shared out among those with its synsets or its first letters.

    Translating into the words that the pool really uses settles most ambiguity, and gives each its true idf.
    """

    def __init__(self, pool: Texts) -> None:
        super().__init__(pool, stems)
        concepts = concepts_of(self._known, analyser(pool.lang))
        self._concepts = np.unique(concepts.ids)
        self._meanings = unit_rows(as_matrix(concepts, len(self._known), self._concepts)).T.tocsr()
        self._usualness = np.sqrt(np.bincount(self._chapters.indices), dtype=np.float32)

    def _spread(self, words: Sequence[str], lang: str) -> csr_array:
        if lang == self._pool.lang:
            return super()._spread(words, lang)
        found = stems(words, lang)
        foreign = np.unique(found.ids)
        meanings = unit_rows(as_matrix(concepts_of(foreign, analyser(lang)), len(foreign), self._concepts))
        shares = meanings[:, : len(self._concepts)] @ self._meanings
        shares.data = shares.data**2 * self._usualness[shares.indices]
        untranslated = eye_array(len(foreign), dtype=np.float32, format="csr") * _UNTRANSLATED
        shares = hstack([shares, untranslated], "csr")
        return as_matrix(found, len(words), foreign) @ scaled(shares, 1 / shares.sum(axis=1))


class JoinedSpace:
    """Several spaces side by side: the cosine is the mean of theirs."""

    def __init__(self, *spaces: FeatureSpace) -> None:
        self._spaces = spaces

    def embed(self, texts: Texts) -> csr_array:
        return hstack([space.embed(texts) for space in self._spaces], "csr") * len(self._spaces) ** -0.5
