"""The judged acts as the index holds them: what a network learns from, and what `search` scores them."""

from collections.abc import Sequence
from functools import cached_property, lru_cache

import numpy as np
from scipy.sparse import csr_array, vstack

from crosslex.arrays import Array
from crosslex.entries import Part, act_number
from crosslex.errors import QueryError
from crosslex.options import Candidates, Filters
from crosslex.plugins.refine.concepts import ConceptVectors, cells, expansion
from crosslex.plugins.refine.judging import ids_of
from crosslex.plugins.refine.network import fit
from crosslex.plugins.refine.records import Judgement, Recipe
from crosslex.plugins.refine.refiner import Refiner, baseline, fingerprint
from crosslex.ragged import find, largest
from crosslex.searching.query import Query
from crosslex.searching.ranking import Request, rank_entries
from crosslex.searching.searcher import Searcher
from crosslex.stores.base import View
from crosslex.topics.geometry import gram_matrix
from crosslex.topics.model import Model

MOST_CONCEPTS = 16_384
REMEMBERED_QUERIES = 256
MEASURED_REFERENCES = 50  # for their length


class JudgedActs:
    def __init__(
        self,
        view: View,
        model: Model,
        judged: Sequence[Judgement],
        recipe: Recipe,
        words: ConceptVectors | None,
    ) -> None:
        self._view, self._model, self._recipe, self._words = view, model, recipe, words
        self._ids = sorted(ids_of(judged), key=act_number)
        self._acts = np.array([act_number(id) for id in self._ids])
        numbers = {id: number for number, id in enumerate(self._ids)}
        self.pairs = np.array([(numbers[judgement.a], numbers[judgement.b]) for judgement in judged])
        self.similar = np.array([judgement.similar for judgement in judged])
        self._query = lru_cache(REMEMBERED_QUERIES)(self._new_query)

        space, embeddings, bags, owners = model.space, [], [], []
        wholes = view.entries({Part(lang, False): self._acts for lang in sorted(view.counts())})
        for (lang, _), entries in sorted(wholes.items()):
            entries, vocabulary = entries.take(np.argsort(entries.acts)), space.vocabulary(lang)
            embeddings.append(baseline(space, lang, entries.vectors, entries.features, words))
            bags.append(
                cells(entries.features, vocabulary, space.concepts) @ expansion(vocabulary, space.concepts)
            )
            owners.append(find(self._acts, entries.acts))
        self._embeddings, self._owners = np.concatenate(embeddings), np.concatenate(owners)
        matrix = vstack(bags, format="csr")
        weights = matrix.power(2).sum(axis=0)
        kept = np.sort(largest(weights, min(MOST_CONCEPTS, max(int((weights > 0).sum()), 1))))
        self._concepts, self._bags = space.concepts[kept], matrix[:, kept]
        self._gram = gram_matrix(self._bags)

    def refiner(self, trained: Array) -> Refiner:
        """A network that learns from the pairs with these numbers, and from no other document."""
        acts, pairs = np.unique(self.pairs[trained], return_inverse=True)
        rows = np.flatnonzero(np.isin(self._owners, acts))
        owners, axes = acts.searchsorted(self._owners[rows]), self._axes(self._embeddings[rows])
        shares = (1 / np.bincount(owners)[owners]).astype(np.float32)
        editions = csr_array((shares, (owners, np.arange(len(rows)))))
        parts, layers = fit(
            self._embeddings[rows] @ axes,
            self._gram[np.ix_(rows, rows)],
            editions,
            pairs.reshape(-1, 2),
            self.similar[trained],
            self._recipe.layers,
        )
        return Refiner(
            model=fingerprint(self._model),
            length=self._length,
            words=self._words,
            axes=axes,
            shifts=ConceptVectors(self._concepts, self._bags[rows].T @ parts),
            layers=layers,
        )

    def scores(self, tested: Array, refiner: Refiner) -> Array:
        """For these pairs, what `search --id A` scores B: a row without the refiner, and a row with it."""
        scores, languages = np.zeros((2, len(tested))), list(self._view.counts())
        references, candidates = self.pairs[tested].T
        for reference in np.unique(references).tolist():
            if not (query := self._query(reference)):
                continue
            places = np.flatnonzero(references == reference)
            acts = self._acts[candidates[places]]
            found = self._view.entries(
                {Part(lang, kind): acts for lang in languages for kind in (False, True)}
            )
            for row, rerankers in zip(scores, ([], [refiner]), strict=True):
                request = Request(
                    languages=languages,
                    filters=Filters(),
                    count=len(acts),
                    method=Candidates.exact,
                    rerank=True,
                    rerankers=rerankers,
                )
                ranked = {near.act: near.score for near in rank_entries(query, request, found)}
                row[places] = [ranked.get(act, 0) for act in acts.tolist()]
        return scores

    def _new_query(self, act: int) -> Query | None:
        """None for an act of nothing but stop words."""
        try:
            return Searcher(dict).query(self._view, None, None, self._ids[act], None)
        except QueryError:
            return None

    @cached_property
    def _length(self) -> float:
        queries = map(self._query, np.unique(self.pairs[:, 0])[:MEASURED_REFERENCES].tolist())
        return float(np.median([query.length if query else 1 for query in queries]))

    def _axes(self, embeddings: Array) -> Array:
        """The identity or, for fewer dimensions, the principal axes."""
        width, wanted = embeddings.shape[1], self._recipe.dimensions
        if wanted is None or wanted >= width:
            return np.eye(width, dtype=np.float32)
        return np.linalg.eigh(embeddings.T @ embeddings)[1][:, -wanted:]
