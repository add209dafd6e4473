"""The words of a norm, and the stems of those that carry its content."""

import re
import unicodedata
from functools import lru_cache
from pathlib import Path

import Stemmer

WORD = re.compile(r"\d+(?:[.,]\d+)*|[^\W\d_]+(?:['’][^\W\d_]+)?")


def word_set(words: str) -> frozenset[str]:
    return frozenset(words.split())


DETERMINERS = word_set(
    "a an the this these those each every any all such said no neither either both its their"
)
SUBORDINATORS = word_set(
    """if unless when whenever where whether while once until as that which who whom whose whereby because
    although though provided whereas what how should"""
)
LINKS = SUBORDINATORS | word_set(
    """and or but nor then than so of to in on at by for from with without within into upon under over
    before after during between against through per via about except including notwithstanding"""
)
_FUNCTION_WORDS = (DETERMINERS | LINKS) - {"before", "after"} | word_set(
    """shall will must may can cannot could would might ought not never be is are was were been being has
    have had do does did it they them he she his her we us our you your there also only however hereby
    herein hereof hereto hereunder thereof thereto therein therefor further furthermore addition
    additionally other"""
)
# Clause numbers and cross-references say where something stands, not how much of it is due.
NUMBERING = re.compile(
    r"""^\W*(?:\d+(?:\.\d+)*[.)]?\s+)+(?-i:(?![a-z])) | (?<!\w)\((?:[a-z]|[ivx]+)\) | (?<![\d.])\d\d?(?:\.\d\d?){2,}\b
    | \b(?:section|article|paragraph|clause|art\.)s?\s+\d+(?:\.\d+)*""",
    re.IGNORECASE | re.VERBOSE,
)


def plain(text: str) -> str:
    """The text on one line, without ligatures or curly apostrophes."""
    return " ".join(unicodedata.normalize("NFKC", text).replace("’", "'").split())


def words(text: str) -> list[str]:
    return WORD.findall(plain(text).lower())


def without_numbering(text: str) -> str:
    return plain(NUMBERING.sub(" ", text))


@lru_cache(maxsize=100_000)
def stem(word: str) -> str:
    return Stemmer.Stemmer("english").stemWord(word)


_GROUPS = Path(__file__).with_name("synonyms.txt").read_text("utf-8").splitlines()[1:]
_SYNONYMS = {stem(word): stem(group[0]) for group in map(str.split, _GROUPS) for word in group}


def named_words(text: str) -> list[str]:
    """The words, with the `A` of `Product A` told from the article."""
    return words(re.sub(r"(?<=[a-z] )A\b", "Aa", text))


@lru_cache(maxsize=100_000)
def term(word: str) -> str:
    """The stem that stands for a word and its synonyms; empty for a word without content."""
    return "" if word in _FUNCTION_WORDS else _SYNONYMS.get(stem(word), stem(word))


def content_stems(text: str) -> list[str]:
    return list(filter(None, map(term, named_words(text))))
