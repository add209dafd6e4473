"""A query as the model sees it."""

from collections.abc import Mapping
from functools import cached_property

import numpy as np

from crosslex.arrays import Array
from crosslex.documents import MAX_DOCUMENT_CHARACTERS
from crosslex.errors import QueryError
from crosslex.ragged import Rows, find
from crosslex.text.guess import guess_language
from crosslex.text.terms import SPELLING_MASK, terms_of
from crosslex.topics.model import Model
from crosslex.topics.space import Batch, Translation

# Between these numbers of terms, a query turns from keywords into a clause, and from a clause into a document.
KEYWORDS, CLAUSE, DOCUMENT = 4, 40, 400
EXACT_SPELLING = 1.0  # the extra weight on a keyword's own spelling


class Query:
    def __init__(self, model: Model, text: str, lang: str) -> None:
        self.model, self.text, self.lang = model, text, lang
        terms = terms_of(text, lang)
        if not len(terms):
            cause = "has only stop words and signs" if text.strip() else "is empty"
            raise QueryError(f"The query {cause}; give some words that say what you are looking for.")
        self.length = len(terms)
        self.batch = Batch(model.space, lang, [terms])
        self.bag, concepts = self.batch.bags()
        (self.vector,), (self.profile,) = self.batch.project(self.bag)
        weights = concepts.toarray()[0]
        spellings = self.batch.concepts.searchsorted(self.batch.terms[self.bag.indices] & SPELLING_MASK)
        weights[spellings] += EXACT_SPELLING * self.brevity * self.bag.data
        self.is_recognised = self.batch.has_known_word
        if not self.is_recognised:
            # First letters alone would match gibberish with anything. A name may still match exactly.
            weights[np.setdiff1d(np.arange(len(weights)), spellings)] = 0
        self._concepts, self._weights = self.batch.concepts[weights > 0], weights[weights > 0]
        self._translations: dict[str, Translation] = {}

    @cached_property
    def brevity(self) -> float:
        """1 for keywords, falling to 0 for a clause."""
        return float(np.interp(np.log(self.length), np.log([KEYWORDS, CLAUSE]), [1, 0]))

    @cached_property
    def wholeness(self) -> float:
        """0 for a clause, rising to 1 for a document."""
        return float(np.interp(np.log(self.length), np.log([CLAUSE, DOCUMENT]), [0, 1]))

    @cached_property
    def hierarchy(self) -> Rows:
        return self.model.hierarchies(self.vector[None], self.batch, self.batch.bounds)

    def translation(self, lang: str) -> Translation:
        if lang not in self._translations:
            self._translations[lang] = Translation(
                self.model.space.vocabulary(lang), self._concepts, self._weights
            )
        return self._translations[lang]


def language_of(text: str, model: Model, counts: Mapping[str, int]) -> str:
    """The query's language. Where its words leave it open, the collection's own words and sizes decide."""

    def familiarity(lang: str) -> float:
        if lang not in counts:
            return 0
        known: Array = find(model.space.vocabulary(lang).terms, terms_of(text[:2000], lang)) >= 0
        return 0.9 * known.sum() / max(len(known), 1) + 0.1 * counts[lang] / sum(counts.values())

    return guess_language(text, familiarity)


def check_size(text: str) -> None:
    if len(text) > MAX_DOCUMENT_CHARACTERS:
        raise QueryError(
            f"The query is longer than the limit of {MAX_DOCUMENT_CHARACTERS:,} characters; split it."
        )
