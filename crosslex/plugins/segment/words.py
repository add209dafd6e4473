"""What one word says about the gaps beside it: its look, and its habits in raw text."""

import re
import unicodedata
from bisect import bisect
from collections import Counter
from collections.abc import Iterable
from typing import NamedTuple

_LOOKALIKES = str.maketrans("“”„«»‘’‚–—‑°ª●·▪◦123456789", '"""""' + "'''---ºº••••" + "0" * 9)
_ORDINARY = re.compile("(?![ivx]+$)[A-Za-z][a-zà-öø-ÿąćęłńśźż]{2,39}")
_RUNS = re.compile(r"(.)\1\1+")
_CORE = re.compile(r"[^\W_](?:.*[^\W_])?")
_ROMAN = re.compile(r"\b(?:[IVX]+|[ivx]{2,})\b")
# In a shape: (a), 1.º, iv), 12.3, a bullet, or a page as law reports mark it, *744.
_LABEL = re.compile(r"[(\[]?(?:0+|I+|i+|A|aa?)(?:\.(?:0+|a))*\.?[º)\].]-?|0+(?:\.0+)+|[-•§]+|\*0+")
_STOP = re.compile(r"""[.!?…]["')\]]*(?:\[[\d*]+\])?$""")
_USE = re.compile(
    r"""\b (?P<inside> (?<=[a-zà-ÿ,][ ]) )?
    (?P<word> [^\W\d_]+ (?:\.[^\W\d_]+)* )
    (?P<stop> \. (?=(?P<runs_on> , | [ ][a-zà-ÿ]{2} | [ ]\d+[ ,] )?) )?""",
    re.VERBOSE,
)
_LONGEST = 40
_SIZES = (1, 2, 3, 4, 5, 7, 10)


class Word(NamedTuple):
    text: str  # with one kind of digit, quote and dash
    core: str  # lower case, without the punctuation around it
    shape: str  # "(Art.12)" is "(Aaa.00)"
    head: str  # the shape's first two characters
    tail: str  # its last two
    last: str  # its last one
    size: int
    habit: str
    label: bool  # could number a list item or a page
    stops: bool  # ends as a sentence does
    plain: bool  # a lower-case word, such as citations and headings lack


class _Shapes(dict[int, str]):
    def __missing__(self, point: int) -> str:
        character = chr(point)
        self[point] = "A" if character.isupper() else "a" if character.isalpha() else character
        return self[point]


_SHAPES = _Shapes({ord("º"): "º"})


def describe(token: str, habits: dict[str, str]) -> Word:
    if _ORDINARY.fullmatch(token):
        return _ordinary(token, habits)
    if len(token) > _LONGEST:
        token = token[: _LONGEST // 2] + token[-_LONGEST // 2 :]
    text = unicodedata.normalize("NFC", token).translate(_LOOKALIKES)
    core = found[0] if (found := _CORE.search(text)) else ""
    shape = text.translate(_SHAPES)
    for numeral in _ROMAN.finditer(text):
        marks = ("I" if numeral[0].isupper() else "i") * len(numeral[0])
        shape = shape[: numeral.start()] + marks + shape[numeral.end() :]
    label = not text.isalpha() and _LABEL.fullmatch(shape) is not None and "000" not in shape[:3]
    shape = _RUNS.sub(lambda run: run[1] * 2, shape)
    lower, size = core.lower(), bisect(_SIZES, len(core))
    habit = habits.get(lower, "") if core[:1].isalpha() else "-"
    stops = _STOP.search(shape) is not None
    plain = core.islower() and len(core) > 1 and "." not in core and not label
    return Word(text, lower, shape, shape[:2], shape[-2:], shape[-1:], size, habit, label, stops, plain)


def _ordinary(token: str, habits: dict[str, str]) -> Word:
    """Most words need none of the patterns above."""
    lower, size = token.lower(), bisect(_SIZES, len(token))
    plain = lower == token
    shape = "aa" if plain else "Aaa"
    return Word(token, lower, shape, shape[:2], "aa", "a", size, habits.get(lower, ""), False, False, plain)


def learn_habits(texts: Iterable[str], most: int = 40_000) -> dict[str, str]:
    """Grade common words, without labels, in three digits.

    How often a full stop follows the word; how often the sentence then plainly runs on, which marks an
    abbreviation; and how often it has a capital in mid-sentence, which marks a name.
    """
    seen, stopped, ran_on, inside, capital = (Counter[str]() for _ in range(5))
    for text in texts:
        for use in _USE.finditer(text):
            word = use["word"].lower()
            seen[word] += 1
            if use["stop"]:
                stopped[word] += 1
                ran_on[word] += use["runs_on"] is not None
            if use["inside"] is not None:
                inside[word] += 1
                capital[word] += use["word"][0].isupper()
    shares = (stopped, seen), (ran_on, stopped), (capital, inside)
    return {
        word: "".join(_grade(part[word], whole[word]) for part, whole in shares)
        for word, count in seen.most_common(most)
        if count >= 4
    }


def _grade(part: int, whole: int) -> str:
    return str(bisect((0.03, 0.3, 0.8), part / whole)) if whole >= 3 else "?"
