"""Text to terms, and terms to the concepts that they stand for in every language.

A term is one integer. Its low 31 bits are the concept of its own spelling. The bits above are its
family: for a word the concept of its first letters, which cognates share; for anything else its kind.
"""

import re
import unicodedata
from collections.abc import Iterator, Sequence
from functools import cache, lru_cache
from typing import NamedTuple

import numpy as np

from crosslex.arrays import Array
from crosslex.text.languages import LANGUAGES
from crosslex.text.lexicon import lexicon
from crosslex.text.stems import fold, spelling_concept, stemmer
from crosslex.text.tokens import Tokens

NUMBER, CITATION, NAME = 1, 2, 3
FAMILY_SHIFT = 31
SPELLING_MASK = (1 << FAMILY_SHIFT) - 1

PREFIX_LETTERS = 5
PREFIX_WEIGHT = 0.45
SPELLING_WEIGHT = 0.3
UNLISTED_SPELLING_WEIGHT = 0.6  # a word that WordNet lacks is often a name

_TOKEN = re.compile(r"[0-9]+(?:[/\u2010\u2011-][0-9]+)+|[^\W_](?:[^\W_]|[\u0300-\u036f\xad])*")
_NUMERAL = re.compile(r"([0-9]+(?:\W[0-9]+)*)(?:[oae]|er|st|nd|rd|th|eme)?")
_NOT_DIGIT = re.compile(r"\D")
_REMEMBERED_PARTS = 30_000  # of tokens such as l'article or 45°12
_NAMING_TERMS = 8
_LONGEST_WORD = 64
_SHORTEST_COMPOUND_PART = 4


class Word(NamedTuple):
    text: str
    start: int
    end: int
    term: int


class Concepts(NamedTuple):
    """A sparse matrix: the term at each of `rows` stands for that concept with that weight."""

    rows: Array
    ids: Array
    weights: Array


def terms_of(text: str, lang: str) -> Array:
    """The text's terms in order, without stop words."""
    return terms_of_each([text], lang)[0]


def terms_of_each(texts: Sequence[str], lang: str) -> list[Array]:
    return _tokens(lang).of_texts(texts)


def with_own_number(terms: Array) -> Array:
    """For the terms that start a document or a query.

    A citation in the first few terms is an act's own number. It gives one more term, so that a query for
    `2016/679` finds that act before those that cite it.
    """
    citations = [term for term in terms[:_NAMING_TERMS].tolist() if term >> FAMILY_SHIFT == CITATION]
    return np.concatenate([[special_term(NAME, f"act {citations[0]}")], terms]) if citations else terms


def words_of(text: str, lang: str) -> Iterator[Word]:
    """The same terms, each with the word that gave it. Slower."""
    tokens = _tokens(lang)
    for match in _TOKEN.finditer(text):
        for term in tokens.of_word(match[0]):
            yield Word(match[0], match.start(), match.end(), term)


def special_term(kind: int, spelling: str) -> int:
    return kind << FAMILY_SHIFT | spelling_concept(spelling)


def concepts_of(terms: Array, lang: str) -> Concepts:
    """Each term's own spelling and, for a word, its first letters and its n synsets at n^-0.5 each.

    The spellings come first, in the order of the terms.
    """
    spellings, families = terms & SPELLING_MASK, terms >> FAMILY_SHIFT
    words = (families > NAME).nonzero()[0]
    senses = lexicon(lang).senses
    counts, positions = senses.locate(spellings.take(words))
    own = np.ones(len(terms) + len(words), np.float32)
    own[words] = np.where(counts, SPELLING_WEIGHT, UNLISTED_SPELLING_WEIGHT)
    own[len(terms) :] = PREFIX_WEIGHT
    return Concepts(
        np.concatenate([np.arange(len(terms)), words, words.repeat(counts)]),
        np.concatenate([spellings, families.take(words), senses.ids.take(positions)], dtype=np.int32),
        np.concatenate([own, 1 / np.sqrt(counts.repeat(counts), dtype=np.float32)]),
    )


class _Analyser:
    def __init__(self, lang: str) -> None:
        self._lexicon, self._stem = lexicon(lang), stemmer(lang)
        self._endings = LANGUAGES[lang].compound_endings
        self._analyse_part = lru_cache(_REMEMBERED_PARTS)(self._analyse)

    def __call__(self, token: str) -> list[int]:
        if token.isalnum():
            return self._analyse(token)
        analyse = self._analyse_part if len(token) <= _LONGEST_WORD else self._analyse
        return [term for word in _TOKEN.findall(token) for term in analyse(word)]

    def _analyse(self, word: str) -> list[int]:
        if not word.isascii():
            word = unicodedata.normalize("NFKC", word.replace("\xad", ""))
        if not 1 < len(word) <= _LONGEST_WORD or self._lexicon.is_stop_word(word):
            return []
        word = fold(word)
        if word.isalpha():
            return [self._word_term(word), *map(self._word_term, self._compound_parts(word))]
        if numeral := _NUMERAL.fullmatch(word):
            numbers = [part.lstrip("0") for part in _NOT_DIGIT.split(numeral[1])]
            return [special_term(CITATION if len(numbers) == 2 else NUMBER, "/".join(numbers))]
        return [special_term(NAME, word)]

    def _word_term(self, word: str) -> int:
        stem = self._stem(word)
        return spelling_concept(f"{stem[:PREFIX_LETTERS]}-") << FAMILY_SHIFT | spelling_concept(stem)

    def _compound_parts(self, word: str) -> list[str]:
        """The parts of a word that the lexicon lacks, cut where most of it is lemmas."""
        if not self._endings or len(word) < 2 * _SHORTEST_COMPOUND_PART or len(self._lexicon.synsets(word)):
            return []
        cuts = range(_SHORTEST_COMPOUND_PART, len(word) - _SHORTEST_COMPOUND_PART + 1)
        splits = [(cut, self._lemma(word[:cut]), self._lemma(word[cut:])) for cut in cuts]
        cut, head, tail = max(splits, key=lambda split: len(split[1] + split[2]))
        if len(head + tail) <= _SHORTEST_COMPOUND_PART:  # so short a lemma is found by chance
            return []
        sides = (word[:cut], head), (word[cut:], tail)
        return [
            part
            for side, lemma in sides
            for part in ([lemma] if lemma else self._compound_parts(side) or [side])
        ]

    def _lemma(self, part: str) -> str:
        """A part without its linking letters or ending, as in Kündigung-s-frist-en; empty if it is no lemma."""
        forms = (part.removesuffix(ending) for ending in self._endings if part.endswith(ending))
        return next(
            (form for form in forms if len(form) >= _SHORTEST_COMPOUND_PART and self._lexicon.is_lemma(form)),
            "",
        )


@cache
def _tokens(lang: str) -> Tokens:
    return Tokens(_Analyser(lang))
