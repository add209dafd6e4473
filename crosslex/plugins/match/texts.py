"""Clauses and chapters as sentences, and sentences as words."""

from collections import defaultdict
from collections.abc import Sequence
from functools import cached_property, lru_cache
from itertools import chain, count
from typing import NamedTuple, Self

import numpy as np
from scipy.sparse import csr_array, vstack

from crosslex.arrays import Array
from crosslex.documents import Document
from crosslex.plugins.match.results import WORD
from crosslex.plugins.segment import segment
from crosslex.ragged import bounds_of
from crosslex.text.languages import LANGUAGES
from crosslex.text.lexicon import lexicon, part_of_speech

_NOUN_SHARE = 0.5  # of a stem's senses


class Fragment(NamedTuple):
    title: str
    sentences: tuple[str, ...]

    @classmethod
    def of(cls, document: Document) -> Self:
        text = document.text
        sentences = tuple(text[start:end] for start, end in segment(text, document.lang))
        return cls("" if document.title == text else document.title, sentences or ("",))

    def nouns(self, lang: str) -> "Fragment":
        return Fragment(_nouns(self.title, lang), tuple(_nouns(text, lang) for text in self.sentences))


class Texts:
    """Fragments in one language, as sums of their distinct strings.

    `sums` has a row for each whole fragment, then one for each distinct sentence together with its title.
    """

    def __init__(self, fragments: Sequence[Fragment], lang: str) -> None:
        self.lang, self.count = lang, len(fragments)
        strings: dict[str, int] = defaultdict(count().__next__)
        wholes = [[strings[text] for text in (title, *sentences)] for title, sentences in fragments]
        pairs: dict[tuple[int, int], int] = defaultdict(count(self.count).__next__)
        self.sentence_rows = np.array([pairs[title, at] for title, *sentences in wholes for at in sentences])
        self.bounds = bounds_of([len(sentences) for _, sentences in fragments])
        self.strings = list(strings)
        self.sums = vstack([_counts(wholes, len(strings)), _counts(list(pairs), len(strings))], "csr")

    @cached_property
    def words(self) -> tuple[list[str], csr_array]:
        """The distinct words in lower case, and their counts in each row of `sums`."""
        words: dict[str, int] = defaultdict(count().__next__)
        rows = [list(map(words.__getitem__, WORD.findall(text.lower()))) for text in self.strings]
        return list(words), self.sums @ _counts(rows, len(words))


def analyser(lang: str) -> str:
    """The language whose stemmer and lexicon read this one. English finds the numbers and cognates of any."""
    return lang if lang in LANGUAGES else "en"


def inverse_frequency(counts: csr_array) -> Array:
    """Each column's smoothed idf, and last that of a column in no row."""
    frequency = np.bincount(counts.indices, minlength=counts.shape[1] + 1)
    return (np.log((counts.shape[0] + 1) / (frequency + 1)) + 1).astype(np.float32)


def _counts(rows: Sequence[Sequence[int]], width: int) -> csr_array:
    columns = np.fromiter(chain.from_iterable(rows), np.int32)
    bounds = bounds_of(list(map(len, rows)))
    return csr_array((np.ones(len(columns), np.float32), columns, bounds), (len(rows), width))


def _nouns(sentence: str, lang: str) -> str:
    words = [word for word in WORD.findall(sentence) if word.isalpha()]
    if lang == "de":  # a capital marks a noun, except on the first word
        kept = (word for at, word in enumerate(words) if word[0].isupper() and (at or _is_noun(word, lang)))
        return " ".join(kept)
    return " ".join(word for word in words if _is_noun(word, analyser(lang)))


@lru_cache(100_000)
def _is_noun(word: str, lang: str) -> bool:
    """Words that the lexicon lacks are mostly names and terms of art."""
    kinds = [part_of_speech(synset) for synset in lexicon(lang).synsets(word)]
    return not lexicon(lang).is_stop_word(word) and kinds.count("n") >= _NOUN_SHARE * len(kinds)
