"""The languages that can be indexed, and how to tell them apart."""

import re
from dataclasses import dataclass

import pycld2

from crosslex.errors import LanguageError


@dataclass(frozen=True)
class Language:
    name: str  # also its name in Snowball and in NLTK's stop words
    wordnet: str  # its ISO 639-3 code, which the Open Multilingual Wordnet uses
    aliases: tuple[str, ...] = ()
    compounds: bool = False  # whether it writes compounds as one word


LANGUAGES = {
    "en": Language("english", "eng"),
    "es": Language("spanish", "spa", ("español", "espanol", "castellano")),
    "fr": Language("french", "fra", ("fre", "français", "francais")),
    "pt": Language("portuguese", "por", ("português", "portugues")),
    "de": Language("german", "deu", ("ger", "deutsch"), compounds=True),
}

_SPELLINGS = {
    spelling: code
    for code, language in LANGUAGES.items()
    for spelling in (code, language.name, language.wordnet, *language.aliases)
}
_NOT_WORDS = re.compile(r"[\W\d_]+")
_SAMPLE_SLICES, _SLICE_CHARACTERS = 4, 1000


def language_code(spelling: str) -> str:
    """The two-letter code for `EN`, `eng`, `pt-BR` or `Spanish`. An unknown language keeps its own tag."""
    tag = re.split("[-_]", spelling.strip().lower())[0]
    return _SPELLINGS.get(tag, tag)


def supported_language(spelling: str) -> str:
    code = language_code(spelling)
    if code not in LANGUAGES:
        raise LanguageError(f"The language '{spelling}' is not supported; use one of {', '.join(LANGUAGES)}.")
    return code


def detect_language(text: str) -> str | None:
    """The code of the text's language, supported or not; None where the text does not show it."""
    # Slices from all over, since a title page or an annex may be in another language.
    step = max(len(text) // _SAMPLE_SLICES, _SLICE_CHARACTERS)
    sample = " ".join(text[start : start + _SLICE_CHARACTERS] for start in range(0, len(text), step))
    reliable, _, guesses = pycld2.detect(_NOT_WORDS.sub(" ", sample), isPlainText=True)
    code: str = guesses[0][1]
    return language_code(code) if reliable and code != "un" else None
