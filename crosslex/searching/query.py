"""A query as the model sees it."""

import math
from collections.abc import Mapping
from functools import cached_property

import numpy as np

from crosslex.arrays import Array
from crosslex.documents import MAX_DOCUMENT_CHARACTERS
from crosslex.entries import directions_of
from crosslex.errors import QueryError
from crosslex.ragged import Rows, find
from crosslex.searching.translation import Matches, Translation
from crosslex.text.guess import guess_language
from crosslex.text.stems import FIRST_SPELLING
from crosslex.text.terms import FAMILY_SHIFT, NAME, terms_of, with_own_number
from crosslex.topics.bags import Batch
from crosslex.topics.hierarchy import as_rows
from crosslex.topics.labels import Likely
from crosslex.topics.model import Model
from crosslex.topics.space import unit_rows

# Between these numbers of terms, a query turns from keywords into a clause, and from a clause into a document.
KEYWORDS, CLAUSE, DOCUMENT = 4, 40, 400
MOST_KEYWORDS = 6
FEW_NUMBERS = 0.05  # about one number's weight: sharing one alone proves little
EXACT_SPELLING = 2.0  # the extra weight on a keyword's own spelling


class Query:
    """`brevity` is 1 for keywords and falls to 0 for a clause; from there `wholeness` rises to 1 for a document."""

    def __init__(self, model: Model, text: str, lang: str) -> None:
        self.model, self.text, self.lang = model, text, lang
        terms = with_own_number(terms_of(text, lang))
        if not len(terms):
            cause = "has only stop words and signs" if text.strip() else "is empty"
            raise QueryError(f"The query {cause}; give some words that say what you are looking for.")
        self.length = len(terms)
        self.brevity = 1 - _progress(self.length, KEYWORDS, CLAUSE)
        self.wholeness = _progress(self.length, CLAUSE, DOCUMENT)
        self.batch = Batch(model.space, lang, [terms])
        self.bag = self.batch.bags()
        self.terms, self.weights = self.bag.expansion.terms, self.bag.terms.values
        self._exact_vectors, (self.profile,) = self.bag.project()
        # Rounded as an entry's is, so that a document is its own best match.
        (self.vector,) = unit_rows(directions_of(self._exact_vectors).astype(np.float32))
        has_synset = (self.bag.expansion.concepts[:1] < FIRST_SPELLING).any()
        self.is_recognised = bool(has_synset or (self.batch.known >= 0).any())
        self._has_keywords = 1 < len(self.terms) <= MOST_KEYWORDS
        self._translations: dict[str, Translation] = {}

    @cached_property
    def hierarchy(self) -> Rows:
        """Empty for a text of which the model knows nothing, since every topic is as near as any other."""
        if not (self.is_recognised and self.vector.any()):
            return as_rows([[]])
        return self.model.hierarchies(self._exact_vectors, self.batch, self.batch.bounds)

    @cached_property
    def labels(self) -> Likely | None:
        labels = self.model.labels
        return labels.likely(self.vector, self.profile) if len(labels.rates) else None

    def check_recognised(self) -> None:
        """For a query that got no answer: raises if that is the query's fault."""
        if not self.is_recognised:
            raise QueryError(
                "No word of the query is in the lexicon or the index; check its spelling and --lang."
            )

    def translation(self, lang: str) -> Translation:
        if lang not in self._translations:
            vocabulary, concepts = self.model.space.vocabulary(lang), self.bag.expansion.concepts
            self._translations[lang] = Translation(vocabulary, concepts, self._concept_weights)
        return self._translations[lang]

    def cosines(self, matches: Matches) -> Array:
        """The cosine in concept space with each stored bag.

        Keywords are matched one by one, with diminishing returns: a little of each beats much of one.
        """
        if not self._has_keywords:
            return matches.cosines(0)
        return (self.weights @ np.sqrt(matches.cosines(slice(2, None)))) ** 2 / self.weights.sum()

    def shared_numbers(self, matches: Matches) -> Array:
        """The share of the query's numbers, citations and codes that each stored bag has too."""
        return np.minimum(matches.coverage(1), 1)

    @cached_property
    def _concept_weights(self) -> Array:
        """A row for the whole query, one for its numbers, and then one for each keyword."""
        expansion = self.bag.expansion
        spellings = expansion.columns[: len(self.terms)]
        rows = np.zeros((2 + self._has_keywords * len(self.terms), len(expansion.concepts)), np.float32)
        # First letters alone would match gibberish with anything. A name may still match exactly.
        usable = slice(None if self.is_recognised else len(self.terms))
        rows[0, expansion.columns[usable]] = self.bag.concepts().values.take(expansion.columns[usable])
        rows[0, spellings] += EXACT_SPELLING * self.brevity * self.weights

        numbers = self.weights * (self.terms >> FAMILY_SHIFT <= NAME)
        rows[1, spellings] = numbers / (numbers.sum() + FEW_NUMBERS)
        if self._has_keywords:
            np.add.at(
                rows[2:], (expansion.rows[usable], expansion.columns[usable]), expansion.weights[usable]
            )
            rows[np.arange(2, len(rows)), spellings] += EXACT_SPELLING * self.brevity
        return rows


def _progress(length: int, start: int, end: int) -> float:
    """From 0 at `start` to 1 at `end`, on a logarithmic scale."""
    return min(max(math.log(length / start) / math.log(end / start), 0), 1)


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
