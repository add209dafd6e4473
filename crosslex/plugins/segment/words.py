"""What one word says about the gaps beside it: its look, and its habits in raw text."""

import re
import unicodedata
from bisect import bisect
from collections import Counter
from collections.abc import Iterable
from typing import NamedTuple

_LOOKALIKES = str.maketrans("“”„«»‘’‚–—‑°ª●·▪◦23456789" + "1", '"""""' + "'''---ºº••••" + "0" * 9)
_RUNS = re.compile(r"(.)\1{2,}")
_CORE = re.compile(r"[^\W_](?:.*[^\W_])?")
_ROMAN = re.compile(r"\b(?:[IVX]+|[ivx]{2,})\b")
_LABEL = re.compile(
    r"[(\[]?(?:[0I]{1,2}|[aAi]|aa)(?:\.(?:0{1,2}|a))*\.?[º)\].]-?|0{1,2}(?:\.0{1,2})+|[-•§]+|\*0+"
)
_STOP = re.compile(r"""[.!?…]["')\]]*(?:\[[\d*]+\])?$""")
_LONGEST = 40


class Word(NamedTuple):
    text: str  # with one kind of digit, quote and dash
    core: str  # lower case, without the punctuation around it
    shape: str  # "(Art.12)" is "(Aaa.00)"
    head: str  # how the shape starts
    tail: str  # how it ends
    size: int
    habit: str
    label: bool  # could number a list item or a page
    stops: bool  # ends as a sentence does
    plain: bool  # a lower-case word, such as citations and headings lack


def describe(token: str, habits: dict[str, str]) -> Word:
    if len(token) > _LONGEST:
        token = token[: _LONGEST // 2] + token[-_LONGEST // 2 :]
    text = unicodedata.normalize("NFC", token).translate(_LOOKALIKES)
    core = found[0] if (found := _CORE.search(text)) else ""
    cased = ("A" if c.isupper() else "a" if c.isalpha() and c != "º" else c for c in text)
    shape = "".join(cased)
    for numeral in _ROMAN.finditer(text):
        mark = "I" if numeral[0].isupper() else "i"
        shape = shape[: numeral.start()] + mark * len(numeral[0]) + shape[numeral.end() :]
    label = _LABEL.fullmatch(re.sub("([Ii])+", r"\1", shape)) is not None
    shape = _RUNS.sub(r"\1\1", shape)
    return Word(
        text=text,
        core=core.lower(),
        shape=shape,
        head=shape[:2],
        tail=shape[-2:],
        size=bisect((1, 2, 3, 4, 5, 7, 10), len(core)),
        habit=habits.get(core.lower(), "") if core[:1].isalpha() else "-",
        label=label,
        stops=_STOP.search(text) is not None,
        plain=core.islower() and len(core) > 1 and "." not in core,
    )


def learn_habits(texts: Iterable[str], most: int = 40_000) -> dict[str, str]:
    """Grade common words, without labels, in three digits.

    How often a full stop follows the word; how often the sentence then plainly runs on, which marks an
    abbreviation; and how often it has a capital in mid-sentence, which marks a name.
    """
    seen, stopped, ran_on, inside, capital = (Counter[str]() for _ in range(5))
    pattern = re.compile(
        r"(?:(?<=[a-zà-ÿ,] )|(?P<opens>))\b(?P<word>[^\W\d_]+(?:\.[^\W\d_]+)*)(?P<stop>\.(?=(?P<on>,| [a-zà-ÿ]{2}| \d+[ ,])?))?"
    )
    for text in texts:
        for match in pattern.finditer(text):
            word = match["word"].lower()
            seen[word] += 1
            if match["stop"]:
                stopped[word] += 1
                ran_on[word] += match["on"] is not None
            if match["opens"] is None:
                inside[word] += 1
                capital[word] += match["word"][0].isupper()
    return {
        word: _grade(stopped[word], count)
        + _grade(ran_on[word], stopped[word])
        + _grade(capital[word], inside[word])
        for word, count in seen.most_common(most)
        if count >= 4
    }


def _grade(part: int, whole: int) -> str:
    return str(bisect((0.03, 0.3, 0.8), part / whole)) if whole >= 3 else "?"
