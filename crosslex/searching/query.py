"""A query as the model sees it."""

from collections.abc import Mapping
from functools import cached_property

import numpy as np

from crosslex.arrays import Array
from crosslex.documents import MAX_DOCUMENT_CHARACTERS
from crosslex.errors import QueryError
from crosslex.ragged import Rows, find
from crosslex.text.guess import guess_language
from crosslex.text.terms import FAMILY_SHIFT, NAME, SPELLING_MASK, terms_of, with_own_number
from crosslex.topics.hierarchy import as_rows
from crosslex.topics.model import Model
from crosslex.topics.space import Batch, Translation

# Between these numbers of terms, a query turns from keywords into a clause, and from a clause into a document.
KEYWORDS, CLAUSE, DOCUMENT = 4, 40, 400
MOST_KEYWORDS = 6
FEW_NUMBERS = 0.05  # about one number's weight: sharing one alone proves little
EXACT_SPELLING = 2.0  # the extra weight on a keyword's own spelling


class Query:
    def __init__(self, model: Model, text: str, lang: str) -> None:
        self.model, self.text, self.lang = model, text, lang
        terms = with_own_number(terms_of(text, lang))
        if not len(terms):
            cause = "has only stop words and signs" if text.strip() else "is empty"
            raise QueryError(f"The query {cause}; give some words that say what you are looking for.")
        self.length = len(terms)
        self.batch = Batch(model.space, lang, [terms])
        self.bag, concepts = self.batch.bags()
        (self.vector,), (self.profile,) = self.batch.project(self.bag)
        self.is_recognised = self.batch.has_known_word
        self._concepts = self._emphasised(concepts.toarray()[0], self.bag.indices, self.bag.data)
        self._translations: dict[str, Translation] = {}
        self._keyword_translations: dict[str, list[Translation]] = {}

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
        """Empty for a text of which the model knows nothing, since every topic is as near as any other."""
        if not (self.is_recognised and self.vector.any()):
            return as_rows([[]])
        return self.model.hierarchies(self.vector[None], self.batch, self.batch.bounds)

    def check_recognised(self) -> None:
        """For a query that got no answer: raises if that is the query's fault."""
        if not self.is_recognised:
            raise QueryError(
                "No word of the query is in the lexicon or the index; check its spelling and --lang."
            )

    def translation(self, lang: str) -> Translation:
        if lang not in self._translations:
            self._translations[lang] = Translation(self.model.space.vocabulary(lang), *self._concepts)
        return self._translations[lang]

    def cosines(self, lang: str, features: Rows) -> Array:
        """The cosine in concept space with each stored bag.

        Keywords are matched one by one, with diminishing returns: a little of each beats much of one.
        """
        if not 1 < self.bag.nnz <= MOST_KEYWORDS:
            return self.translation(lang).cosines(features)
        if lang not in self._keyword_translations:
            vocabulary = self.model.space.vocabulary(lang)
            self._keyword_translations[lang] = [Translation(vocabulary, *own) for own in self._keywords]
        matches = np.array([keyword.cosines(features) for keyword in self._keyword_translations[lang]])
        return (np.sqrt(matches) * self.bag.data[:, None]).sum(axis=0) ** 2 / self.bag.data.sum()

    def shared_numbers(self, lang: str, features: Rows) -> Array:
        """The share of the query's numbers, citations and codes that each stored bag has too."""
        terms = self.batch.terms[self.bag.indices]
        chosen = np.flatnonzero(terms >> FAMILY_SHIFT <= NAME)
        spellings, first = np.unique(terms[chosen] & SPELLING_MASK, return_index=True)
        weights = self.bag.data[chosen[first]]
        present = Rows(features.bounds, features.ids, np.ones(len(features.ids), np.float32))
        found = Translation(self.model.space.vocabulary(lang), spellings, weights).cosines(present)
        return (found / (weights.sum() + FEW_NUMBERS)).clip(0, 1)

    @cached_property
    def _keywords(self) -> list[tuple[Array, Array]]:
        expansion = self.batch.expansion.toarray()
        return [self._emphasised(expansion[term], term, 1) for term in self.bag.indices]

    def _emphasised(self, weights: Array, terms: Array, term_weights: Array | int) -> tuple[Array, Array]:
        """These terms' concepts and weights, with more on exact spellings the shorter the query is."""
        spellings = self.batch.concepts.searchsorted(self.batch.terms[terms] & SPELLING_MASK)
        weights[spellings] += EXACT_SPELLING * self.brevity * term_weights
        if not self.is_recognised:
            # First letters alone would match gibberish with anything. A name may still match exactly.
            weights[np.setdiff1d(np.arange(len(weights)), spellings)] = 0
        return self.batch.concepts[weights > 0], weights[weights > 0]


def language_of(text: str, model: Model, counts: Mapping[str, int]) -> str:
    """The query's language. Where its words leave it open, the collection's own words and sizes decide."""

    def familiarity(lang: str) -> float:
        if lang not in counts:
            return 0
        known: Array = find(model.space.vocabulary(lang).terms, terms_of(text[:2000], lang)) >= 0
        # "de la" is Spanish stop words, not two English abbreviations; but "war" alone is not German.
        share = known.mean() if len(known) else 1.5 if len(text.split(maxsplit=1)) > 1 else 0.7
        return 0.9 * float(share) + 0.1 * counts[lang] / sum(counts.values())

    return guess_language(text, familiarity)


def check_size(text: str) -> None:
    if len(text) > MAX_DOCUMENT_CHARACTERS:
        raise QueryError(
            f"The query is longer than the limit of {MAX_DOCUMENT_CHARACTERS:,} characters; split it."
        )
