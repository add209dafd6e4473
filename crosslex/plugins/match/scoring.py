"""The similarity of clauses to chapters: a matrix product of wholes and sentences, then the best of each."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from scipy.sparse import issparse

from crosslex.arrays import Array
from crosslex.plugins.match.method import Compare
from crosslex.plugins.match.spaces import Matrix, Space
from crosslex.plugins.match.texts import Fragment, Texts

# The weights of: whole clause with whole chapter, whole clause with the chapter's best sentence,
# the clause's best sentence with the whole chapter, and the best pair of sentences.
_WEIGHTS = {
    Compare.chapter: (1, 0, 0, 0),
    Compare.sentence: (0, 1, 0, 0),
    Compare.blend: (0.5, 0, 0.25, 0.25),
}
MOST_CELLS = 8_000_000  # of a product held at once


class Embedded(NamedTuple):
    texts: Texts
    vectors: Matrix
    common: Array  # the part of each vector that is taken away, along the pool's mean
    scale: Array  # what brings the rest back to its length


class Scores(NamedTuple):
    chapters: Array  # clause by chapter
    sentences: Array  # clause by each sentence of each chapter, by the clause's sentence that suits it best


class Scorer:
    """Compares clauses with the chapters of one language.

    `damping` shrinks the direction of the pool's mean, so that what all chapters say counts for less.
    """

    def __init__(self, space: Space, pool: Texts, compare: str, damping: float = 0) -> None:
        self._space, self._weights = space, _WEIGHTS[Compare(compare)]
        vectors = space.embed(pool)
        total = vectors[: pool.count].sum(axis=0)
        self._mean = total * ((1 - (1 - damping) ** 2) / max(total @ total, 1e-12)) ** 0.5
        self.pool = self._damped(pool, vectors)
        self._pool_columns = vectors.T.tocsr() if issparse(vectors) else vectors.T

    def embed(self, fragments: Sequence[Fragment], lang: str) -> Embedded:
        texts = Texts(fragments, lang)
        return self._damped(texts, self._space.embed(texts))

    def score(self, clauses: Embedded, chapters: Embedded) -> Scores:
        ours, theirs = clauses.texts, chapters.texts
        wholes = self._cosines(clauses, np.arange(ours.count), chapters)
        best = np.full_like(wholes, -1)
        owners = np.arange(ours.count).repeat(np.diff(ours.bounds))
        step = max(MOST_CELLS // wholes.shape[1], 1)
        for at in range(0, len(owners), step):
            rows, repeats = np.unique(ours.sentence_rows[at : at + step], return_inverse=True)
            cosines = self._cosines(clauses, rows, chapters)
            present, starts = np.unique(owners[at : at + step], return_index=True)
            for clause, own in zip(present, np.split(repeats, starts[1:]), strict=True):
                np.maximum(best[clause], cosines[own].max(axis=0), out=best[clause])
        sentences = best[:, theirs.sentence_rows]
        parts = (
            wholes[:, : theirs.count],
            np.maximum.reduceat(wholes[:, theirs.sentence_rows], theirs.bounds[:-1], axis=1),
            best[:, : theirs.count],
            np.maximum.reduceat(sentences, theirs.bounds[:-1], axis=1),
        )
        return Scores(np.average(parts, axis=0, weights=self._weights), sentences)

    def _damped(self, texts: Texts, vectors: Matrix) -> Embedded:
        common = (vectors @ self._mean).astype(np.float32)
        return Embedded(texts, vectors, common, (1 - common**2) ** -0.5)

    def _cosines(self, clauses: Embedded, rows: Array, chapters: Embedded) -> Array:
        product = clauses.vectors[rows] @ (
            self._pool_columns if chapters is self.pool else chapters.vectors.T
        )
        cosines: Array = product.toarray() if issparse(product) else product
        cosines -= np.outer(clauses.common[rows], chapters.common)
        cosines *= clauses.scale[rows, None]
        cosines *= chapters.scale
        return cosines
