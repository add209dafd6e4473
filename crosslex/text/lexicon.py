"""The shipped tables: stems to WordNet 3.0 synsets, and stop words."""

import gzip
from bisect import bisect_left
from functools import cache
from pathlib import Path

from crosslex.arrays import Array, map_file, unpack
from crosslex.ragged import Table
from crosslex.text.stems import fold, spelling_concept, stemmer

FOLDER = Path(__file__).parent / "lexicons"


class Lexicon:
    """One language's table. A stem or a word is known by its `spelling_concept`, a synset by its number."""

    def __init__(self, lang: str) -> None:
        arrays, notes = unpack(map_file(FOLDER / f"{lang}.lexicon"))
        self.lang = lang
        self.version: str = notes["version"]
        self.senses = Table(arrays["stems"], arrays["bounds"], arrays["synsets"])
        self._lemmas = arrays["lemmas"].data
        self._stop_words = frozenset(notes["stop_words"]) | frozenset(map(fold, notes["stop_words"]))

    def is_stop_word(self, word: str) -> bool:
        """With or without its accents; but an accent can make a word of its own, as in `maïs`."""
        return word.casefold() in self._stop_words

    def is_lemma(self, word: str) -> bool:
        key = spelling_concept(fold(word))
        position = bisect_left(self._lemmas, key)
        return position < len(self._lemmas) and self._lemmas[position] == key

    def synsets(self, word: str) -> Array:
        """The synsets of all lemmas that share the word's stem."""
        return self.senses.row(spelling_concept(stemmer(self.lang)(fold(word))))


@cache
def lexicon(lang: str) -> Lexicon:
    return Lexicon(lang)


@cache
def synset_names() -> list[str]:
    """NLTK's name for each synset number, such as `cod.n.02`."""
    return gzip.decompress((FOLDER / "synsets.txt.gz").read_bytes()).decode().split()


def part_of_speech(synset: int) -> str:
    """`n` noun, `v` verb, `a` or `s` adjective, `r` adverb."""
    return synset_names()[synset].rsplit(".", 2)[1]
