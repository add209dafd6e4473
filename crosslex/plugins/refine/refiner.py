"""A trained network, as the re-ranker that `search` calls."""

import hashlib
from dataclasses import dataclass

import numpy as np

from crosslex.arrays import Array
from crosslex.entries import Entries, Part
from crosslex.plugins.refine.concepts import ConceptVectors
from crosslex.plugins.refine.network import forward
from crosslex.ragged import Rows
from crosslex.searching.query import Query
from crosslex.topics.model import Model
from crosslex.topics.space import Space, unit_rows

REFINED_SHARE = 0.8  # of a score; the plain score has the rest
# Judgements of whole acts say little about keywords. Between these shares of the judged references' length,
# refinement rises from nothing to its full share.
TOO_SHORT, LONG_ENOUGH = 1 / 8, 1 / 2


def fingerprint(model: Model) -> str:
    """Every row of the projection depends on the whole training, so a few tell one model from another."""
    space = model.space
    sizes = [space.projection.shape, *(len(known.terms) for known in space.vocabularies.values())]
    rows = space.projection[:: max(len(space.projection) // 8, 1)]
    return hashlib.sha256(repr(sizes).encode() + rows.tobytes()).hexdigest()


def baseline(space: Space, lang: str, vectors: Array, features: Rows, words: ConceptVectors | None) -> Array:
    """The embeddings that are refined: the index's own `vectors`, or the weighted means of word vectors."""
    return unit_rows(words.sums(space, lang, features)) if words else vectors


@dataclass(frozen=True, kw_only=True)
class Refiner:
    model: str  # the fingerprint of the only model that it suits
    length: float  # of the median reference, in terms
    words: ConceptVectors | None
    axes: Array  # from the baseline to the refined dimensions
    shifts: ConceptVectors
    layers: Array

    def embed(self, space: Space, lang: str, vectors: Array, features: Rows) -> Array:
        sums = baseline(space, lang, vectors, features, self.words) @ self.axes
        return unit_rows(forward(sums + self.shifts.sums(space, lang, features), list(self.layers))[0])

    def __call__(self, query: Query, part: Part, entries: Entries, scores: Array) -> Array:
        """A blend of two similarities that are both 1 for a text and itself, which so stays its best match."""
        limits = np.log([TOO_SHORT, LONG_ENOUGH])
        share = np.interp(np.log(query.length / self.length), limits, [0, REFINED_SHARE])
        model = query.model
        if not share or fingerprint(model) != self.model:
            return scores
        if self.words and not {query.lang, part.lang} <= model.space.vocabularies.keys():
            return scores  # word vectors know the collection's language alone
        (own,) = self.embed(model.space, query.lang, query.vector[None], query.bag.features())
        cosines = (self.embed(model.space, part.lang, entries.vectors, entries.features) * own).sum(axis=1)
        refined = cosines.clip(0, 1) ** model.exponents.get(query.lang, {}).get(part.lang, 1)
        return np.where(scores > 0, scores + float(share) * (refined - scores), 0)
