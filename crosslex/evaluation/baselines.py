"""What crosslex is compared with. Each has the best setting that was found for it."""

import time
from collections.abc import Callable
from typing import Any

import numpy as np
from scipy.sparse import csr_array, diags_array

from crosslex.arrays import Array
from crosslex.evaluation.embedding import embed
from crosslex.evaluation.engine import Engine, scanning
from crosslex.evaluation.pools import Case, Pool, Ranker
from crosslex.evaluation.systems import System
from crosslex.ragged import bounds_of, row_numbers
from crosslex.text.terms import SPELLING_MASK, terms_of
from crosslex.topics.space import TINY, idf, unit_rows

FEWEST_TO_CENTRE = 10


class Random(Engine):
    def build(self) -> float:
        return 0.0

    def ranker(self, system: System, pool: Pool) -> Ranker:
        random = np.random.default_rng(0)
        return scanning(pool, lambda rows: lambda case: random.random(len(rows)))


class _Vectors(Engine):
    """The cosine between unit vectors, one for each of the task's documents."""

    vectors: Any

    def ranker(self, system: System, pool: Pool) -> Ranker:
        places = {(document.id, document.lang): row for row, document in enumerate(self.task.documents)}
        vectors = self.vectors[[places[document.id, document.lang] for document in pool.documents]]
        return scanning(pool, lambda rows: self._scorer(vectors, vectors[rows]))

    def _scorer(self, queries: Any, hits: Any) -> Callable[[Case], Array]:
        return lambda case: hits @ queries[case.row]

    def _languages(self) -> list[Array]:
        """A mask of each language's documents."""
        languages = np.array([document.lang for document in self.task.documents])
        return [languages == lang for lang in np.unique(languages)]


class TfIdf(_Vectors):
    """Stems, numbers and citations, with no bridge: languages meet only where they spell alike."""

    def build(self) -> float:
        start = time.process_time()
        bags = [
            np.unique(
                terms_of(f"{document.title}\n{document.text}", document.lang) & SPELLING_MASK,
                return_counts=True,
            )
            for document in self.task.documents
        ]
        stems, counts = map(np.concatenate, zip(*bags, strict=True))
        distinct, columns = np.unique(stems, return_inverse=True)
        bounds = bounds_of([len(own) for own, _ in bags])
        weights, spread = np.log1p(counts), np.zeros(len(distinct), int)
        for members in (languages := self._languages()):
            own = members[row_numbers(bounds)]
            frequencies = np.bincount(columns[own], minlength=len(distinct))
            weights[own] *= idf(frequencies, members.sum())[columns[own]]
            spread += frequencies > 0
        # A stem of one language matches nothing abroad, and would only shrink the rest of its document.
        weights *= spread[columns] >= min(2, len(languages))
        matrix = csr_array((weights, columns, bounds), shape=(len(bags), len(distinct)))
        matrix.eliminate_zeros()
        self.vectors = diags_array(1 / np.sqrt(matrix.power(2).sum(axis=1)).clip(TINY)) @ matrix
        seconds = time.process_time() - start
        self.query_seconds = seconds / len(bags)
        return seconds

    def _scorer(self, queries: Any, hits: Any) -> Callable[[Case], Array]:
        postings = hits.T.tocsr()

        def score(case: Case) -> Array:
            cosines = (queries[[case.row]] @ postings).toarray()[0]
            return np.where(cosines > 0, cosines, -np.inf)

        return score


class Encoder(_Vectors):
    """A sentence-transformers model on each document's beginning, less the mean vector of its language."""

    def build(self) -> float:
        vectors, seconds, self.megabytes = embed(self.recipe.encoder, self.task.documents, self.cache)
        for members in self._languages():
            if members.sum() >= FEWEST_TO_CENTRE:
                vectors[members] -= vectors[members].mean(axis=0)
        self.vectors, self.query_seconds = unit_rows(vectors), seconds / len(vectors)
        return seconds
