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
    # Patterns and replacements, applied to a word without accents before it is stemmed. They join
    # spellings of one word, and give back the accents by which Snowball knows a suffix.
    respellings: tuple[tuple[str, str], ...] = ()
    content_words: tuple[str, ...] = ()  # NLTK's stop words that carry meaning in law
    cognates: tuple[str, ...] = ()  # wordnets that lend their synsets to stems which its own lacks
    compound_endings: tuple[str, ...] = ()  # what may follow a part, if it writes compounds as one word


LANGUAGES = {
    "en": Language("english", "eng", respellings=((r"(?<=...)is(e[ds]?|ing|ations?)$", r"iz\1"),)),
    "es": Language(
        "spanish",
        "spa",
        aliases=("español", "espanol", "castellano"),
        respellings=((r"(?<!c)iones$", "ion"),),
        content_words=("estado", "estados", "sentido"),
        cognates=("glg", "cat", "por"),
    ),
    "fr": Language(
        "french",
        "fra",
        aliases=("fre", "français", "francais"),
        respellings=((r"ite(?=s?$)", "ité"), (r"ee(?=s?$)", "ée"), (r"iere(?=s?$)", "ière")),
        content_words=("avions",),
    ),
    "pt": Language(
        "portuguese",
        "por",
        aliases=("português", "portugues"),
        respellings=(
            (r"(?<=[aeiou])c(?=[ct][aeiou])|(?<=[eo])p(?=[ct][aeio])", ""),  # the reform of 1990
            (r"c(ao|oes)$", "ção"),
            (r"(?<=.)(ao|oes)$", "ão"),
            (r"encias?$", "ência"),
            (r"ancias?$", "ância"),
            (r"ave(l|is)$", "ável"),
            (r"ive(l|is)$", "ível"),
            (r"(?<=..)ais$", "al"),
            (r"ns$", "m"),
        ),
        cognates=("glg", "spa"),
    ),
    "de": Language(
        "german",
        "deu",
        aliases=("ger", "deutsch"),
        compound_endings=("", "s", "n", "e", "en", "es", "er", "se"),
    ),
}

_SPELLINGS = {
    spelling: code
    for code, language in LANGUAGES.items()
    for spelling in (code, language.name, language.wordnet, *language.aliases)
}
_NOT_WORDS = re.compile(r"[\W\d_]+")
_NOT_GALICIAN = {"es": re.compile(r"(?i)\b(?:y|el|la|los|las|del)\b"), "pt": re.compile("(?i)[ãõç]")}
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
    # Each word once: a line such as "[Abrogé, 2014, ch. 20]" fifty times over would sway the detector.
    words = dict.fromkeys(_NOT_WORDS.sub(" ", sample).split())
    reliable, _, guesses = pycld2.detect(" ".join(words), isPlainText=True)
    code: str = guesses[0][1]
    if code == "gl":  # as it calls one Spanish paragraph in fifty
        telltales = {lang: len(pattern.findall(sample)) for lang, pattern in _NOT_GALICIAN.items()}
        if 30 * max(telltales.values()) > len(sample.split()):
            code = max(telltales, key=telltales.__getitem__)
    return language_code(code) if reliable and code != "un" else None
