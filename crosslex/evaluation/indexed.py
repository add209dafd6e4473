"""The models of crosslex, measured as users get them: through `Index`."""

import time
from collections.abc import Callable
from functools import cached_property
from typing import Any

import numpy as np

from crosslex.arrays import Array
from crosslex.documents import Document
from crosslex.entries import Part, act_number
from crosslex.errors import QueryError
from crosslex.evaluation.engine import Engine, scanning
from crosslex.evaluation.pools import HITS, Annotations, Case, Pool, Ranker
from crosslex.evaluation.protocols import POOL_KEY
from crosslex.evaluation.systems import System
from crosslex.index import Index
from crosslex.stores.base import read_from
from crosslex.text.terms import terms_of
from crosslex.topics.distances import DISTANCES
from crosslex.topics.model import Model

SMOOTHING = 0.01  # the share of a distribution that is spread evenly, so that Kullback-Leibler stays finite


def index_ranker(index: Index, pool: Pool, **options: Any) -> Ranker:
    """`Index.search` with these options, in an index of `Task.given`. A refused query finds nothing."""
    options |= {"where": {POOL_KEY: pool.name}, "k": HITS}

    def rank(case: Case) -> list[str]:
        try:
            return [hit.id for hit in index.search(case.query, languages=case.language, **options)]
        except QueryError:
            return []

    return rank


class Indexed(Engine):
    def build(self) -> float:
        documents, unseen = self.task.given(self.recipe.labels), self.task.unseen
        start = time.process_time()
        seen = [document for document in documents if document.id not in unseen]
        self.index = Index.build(
            seen, self.folder, thesaurus=self.recipe.thesaurus, **vars(self.recipe.settings)
        )
        if unseen:
            self.index.add([document for document in documents if document.id in unseen], retrain=False)
        return time.process_time() - start

    def ranker(self, system: System, pool: Pool) -> Ranker:
        if not system.distance:
            return index_ranker(self.index, pool, rerank=system.rerank, candidates=system.candidates)
        # An index stores no distributions, so these references read its model instead of searching it.
        distance = DISTANCES[system.distance]
        distributions = np.array([self._distribution(document) for document in pool.documents], np.float32)

        def scorer(rows: Array) -> Callable[[Case], Array]:
            hits = distributions[rows]
            return lambda case: -distance(distributions[case.row], hits)

        return scanning(pool, scorer)

    def annotations(self, pool: Pool) -> Annotations:
        """All codes of each document's hierarchy."""
        acts = np.unique([act_number(document.id) for document in pool.documents])
        found = read_from(
            self.index.store, lambda view: view.entries({Part(lang, False): acts for lang in view.counts()})
        )
        codes = {
            (act, lang): own.tolist()
            for (lang, _), entries in found.items()
            for act, own in zip(
                entries.acts.tolist(),
                np.split(entries.hierarchies.ids, entries.hierarchies.bounds[1:-1]),
                strict=True,
            )
        }
        return [codes.get((act_number(document.id), document.lang), []) for document in pool.documents]

    def _distribution(self, document: Document) -> Array:
        """Over the shared topics. In `lda` there are none, so each topic spreads its weight over its synsets."""
        shares = self._shares.get(document.lang)
        weights = np.zeros(next(iter(self._shares.values())).shape[1])
        if shares is not None:
            terms = terms_of(f"{document.title}\n{document.text}", document.lang)
            weights = self._model.alignment.topics[document.lang].mixture(terms) @ shares
        weights += SMOOTHING / len(weights)
        return weights / weights.sum()

    @cached_property
    def _shares(self) -> dict[str, Array]:
        """For each language, a row a topic and a column a code."""
        codes = {
            lang: [self._model.codes(topic, lang) for topic in range(len(topics.words))]
            for lang, topics in self._model.alignment.topics.items()
        }
        columns = np.unique([code for rows in codes.values() for row in rows for code in row])
        return {
            lang: np.array([np.isin(columns, row) / max(len(row), 1) for row in rows])
            for lang, rows in codes.items()
        }

    @cached_property
    def _model(self) -> Model:
        model = read_from(self.index.store, lambda view: view.model())
        assert model
        return model
