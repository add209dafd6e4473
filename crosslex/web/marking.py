"""Highlights: a query's word and the hits' words for the same concept share a colour."""

from collections import Counter
from collections.abc import Iterable, Mapping
from typing import NamedTuple

from crosslex.results import Concept, Hit
from crosslex.text.terms import terms_of, words_of

COLOURS = 8
_FAINT = 0.2  # of the strongest pair's share
_LEAD_IN = 60  # characters before an excerpt's first highlight


class Piece(NamedTuple):
    text: str
    meaning: str = ""  # the query's word, if the piece is highlighted


class Marker:
    """Finds words in any of their inflections."""

    def __init__(self, meanings: Mapping[str, str], lang: str) -> None:
        self._lang = lang
        self._meanings = {
            term: meaning for word, meaning in meanings.items() for term in terms_of(word, lang)[:1].tolist()
        }

    @classmethod
    def of_hit(cls, hit: Hit) -> "Marker":
        return cls({pair.hit_word: pair.query_word for pair in reversed(pairs_of(hit))}, hit.lang)

    def pieces(self, text: str) -> list[Piece]:
        pieces: list[Piece] = []
        position = 0
        for start, end, meaning in self._spans(text):
            pieces += Piece(text[position:start]), Piece(text[start:end], meaning)
            position = end
        return [*pieces, Piece(text[position:])]

    def excerpt(self, text: str, width: int) -> str:
        """About `width` characters, where most of the meanings are."""
        if len(text) <= width:
            return text
        spans = self._spans(text)

        def worth(start: int) -> tuple[int, int]:
            return len({own for at, end, own in spans if start <= at and end <= start + width - 20}), -start

        lines = [text.rfind("\n", 0, at) + 1 for at, _, _ in spans]
        start = max([0, *lines], key=worth)
        within = max(
            (text.find(" ", max(at - _LEAD_IN, 0), at) + 1 for at, _, _ in spans), key=worth, default=0
        )
        start = within if worth(within)[0] > worth(start)[0] else start
        rest = text[start:]
        shown = rest if len(rest) <= width else f"{rest[:width].rsplit(maxsplit=1)[0]} …"
        return f"… {shown}" if start and text[start - 1] != "\n" else shown

    def _spans(self, text: str) -> list[tuple[int, int, str]]:
        if not self._meanings:
            return []
        # A compound has several terms at one place.
        found = {
            (word.start, word.end): self._meanings[word.term]
            for word in words_of(text, self._lang)
            if word.term in self._meanings
        }
        return [(*span, meaning) for span, meaning in found.items()]


def pairs_of(hit: Hit) -> list[Concept]:
    """The concepts that a hit shares with the query, and then the citations."""
    if not hit.explanation:
        return []
    # A faint pair without a synset often has only its first letters in common, and would puzzle the reader.
    least = _FAINT * max((concept.share for concept in hit.explanation.concepts), default=0)
    concepts = [concept for concept in hit.explanation.concepts if concept.synset or concept.share >= least]
    named = {concept.query_word for concept in concepts}
    return [*concepts, *(Concept(own, own, None, 0) for own in hit.explanation.citations if own not in named)]


def colours_of(hits: Iterable[Hit]) -> dict[str, int]:
    """By the query's word. The weightiest words have a colour each, and the rest share the last."""
    weights: Counter[str] = Counter()
    for hit in hits:
        weights.update({pair.query_word: pair.share for pair in pairs_of(hit)})
    return {word: min(rank, COLOURS - 1) for rank, (word, _) in enumerate(weights.most_common())}
