"""Words to stems. Case, accents and spelling reforms make no difference."""

import re
import threading
import unicodedata
import zlib
from collections.abc import Callable
from functools import cache

import Stemmer

from crosslex.text.languages import LANGUAGES

# Concepts are numbered below 2**31: synsets first, then hashes of spellings.
FIRST_SPELLING = 1 << 17
_ACCENTS = re.compile("[\u0300-\u036f]")


def fold(word: str) -> str:
    """The word in lower case, without accents or ligatures."""
    if word.isascii():
        return word.lower()
    return (
        _ACCENTS.sub("", unicodedata.normalize("NFKD", word)).casefold().replace("œ", "oe").replace("æ", "ae")
    )


@cache
def stemmer(lang: str) -> Callable[[str], str]:
    """A function from a folded word to its stem."""
    snowball = Stemmer.Stemmer(LANGUAGES[lang].name, 0)
    respellings = [(re.compile(pattern), spelling) for pattern, spelling in LANGUAGES[lang].respellings]
    needs_respelling = re.compile("|".join(pattern.pattern for pattern, _ in respellings)).search
    lock = threading.Lock()  # a Snowball stemmer has state

    def stem(word: str) -> str:
        if needs_respelling(word):
            for pattern, spelling in respellings:
                word = pattern.sub(spelling, word)
        with lock:
            return fold(snowball.stemWord(word))

    return stem


def spelling_concept(spelling: str) -> int:
    """The concept "written this way", the same in every language."""
    return FIRST_SPELLING + zlib.crc32(spelling.encode()) % (2**31 - 2 * FIRST_SPELLING)
