"""What crosslex is compared with. Each has the best setting that was found for it."""

import time
from collections.abc import Callable
from typing import Any

import numpy as np
from scipy.sparse import csr_array, diags_array

from crosslex.arrays import Array
from crosslex.documents import Document
from crosslex.evaluation.embedding import embed
from crosslex.evaluation.engine import Engine, scanning
from crosslex.evaluation.pools import Case, Pool, Ranker
from crosslex.evaluation.systems import System
from crosslex.ragged import bounds_of
from crosslex.text.terms import FAMILY_SHIFT, NAME, SPELLING_MASK, terms_of
from crosslex.topics.learning import FEWEST_TO_CENTRE
from crosslex.topics.space import TINY, idf, unit_rows

OPENING = 600  # terms, which count as much as the whole text


class Random(Engine):
    def build(self) -> float:
        return 0.0

    def ranker(self, system: System, pool: Pool) -> Ranker:
        random = np.random.default_rng(0)
        return scanning(pool, lambda rows: lambda case: random.random(len(rows)))


class _Centred(Engine):
    """The cosine between unit vectors, once each has lost the mean of its language.

    The means are kept apart, so that sparse vectors stay sparse.
    """

    def _keep(self, vectors: Any, seconds: float) -> float:
        languages = np.unique([document.lang for document in self.task.documents], return_inverse=True)[1]
        sizes = np.bincount(languages)
        means = (
            (languages == np.arange(len(sizes))[:, None]) * (sizes >= FEWEST_TO_CENTRE)[:, None]
        ) @ vectors
        means /= sizes[:, None]
        self._vectors, self._languages, self._to_means = vectors, languages, vectors @ means.T
        # Each centred vector's dot product with each mean, and its length.
        self._offsets = self._to_means - (means @ means.T)[languages]
        own = np.arange(len(languages)), languages
        self._lengths = np.sqrt((1 - self._to_means[own] - self._offsets[own]).clip(TINY))
        self.query_seconds = seconds / len(languages)
        return seconds

    def ranker(self, system: System, pool: Pool) -> Ranker:
        places = {(document.id, document.lang): row for row, document in enumerate(self.task.documents)}
        members = np.array([places[document.id, document.lang] for document in pool.documents])

        def scorer(rows: Array) -> Callable[[Case], Array]:
            hits = members[rows]
            dot = self._dot_products(self._vectors[hits])

            def score(case: Case) -> Array:
                query = members[case.row]
                means = (
                    self._to_means[query, self._languages[hits]] + self._offsets[hits, self._languages[query]]
                )
                return (dot(query) - means) / self._lengths[hits]

            return score

        return scanning(pool, scorer)

    def _dot_products(self, hits: Any) -> Callable[[int], Array]:
        return lambda query: hits @ self._vectors[query]


class TfIdf(_Centred):
    """Stems, numbers and citations, with no bridge: languages meet only where they spell alike."""

    def build(self) -> float:
        start = time.process_time()
        bags = list(map(self._bag, self.task.documents))
        stems, weights = map(np.concatenate, zip(*bags, strict=True))
        _, columns, frequencies = np.unique(stems, return_inverse=True, return_counts=True)
        weights *= idf(frequencies, len(bags))[columns]
        bounds = bounds_of([len(own) for own, _ in bags])
        matrix = csr_array((weights, columns, bounds), shape=(len(bags), len(frequencies)))
        matrix = diags_array(1 / np.sqrt(matrix.power(2).sum(axis=1)).clip(TINY)) @ matrix
        return self._keep(matrix, time.process_time() - start)

    def _dot_products(self, hits: Any) -> Callable[[int], Array]:
        postings = hits.T.tocsr()
        return lambda query: (self._vectors[query : query + 1] @ postings).toarray()[0]

    def _bag(self, document: Document) -> tuple[Array, Array]:
        terms = terms_of(f"{document.title}\n{document.text}", document.lang)
        terms = terms[terms >> FAMILY_SHIFT > NAME] if self.recipe.words_only else terms
        distinct, places, counts = np.unique(terms & SPELLING_MASK, return_inverse=True, return_counts=True)
        zones = np.log1p([np.bincount(places[:OPENING], minlength=len(distinct)), counts])
        return distinct, unit_rows(zones).sum(axis=0)


class Encoder(_Centred):
    """A sentence-transformers model, on as much of each document's beginning as it takes."""

    def build(self) -> float:
        vectors, seconds, self.megabytes = embed(self.recipe.encoder, self.task.documents, self.cache)
        return self._keep(np.ascontiguousarray(vectors), seconds)
