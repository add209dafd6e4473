"""More to learn from: raw text labelled by its layout, and labelled text in other layouts."""

import re
from bisect import bisect
from dataclasses import replace
from itertools import accumulate
from random import Random

from crosslex.plugins.segment.labels import Labelled
from crosslex.plugins.segment.language_model import tidy

_LABEL = r"(?:\(?\w{1,3}\)|\d+(?:\.\d+)*\.|\d+(?:\.\d+)+|[-•])"
_OPENING = rf"""["“„«]?[A-ZÀ-ÝĄĆŁŚŹŻ]|{_LABEL}[ \n][A-ZÀ-Ý"“(]"""
_SURE_ENDS = (
    re.compile(rf"""[\w)]{{2}}["”»)]?\.["”»)]?(?=\n(?:{_OPENING}|{_LABEL} ))"""),  # a paragraph
    re.compile(rf"(?<=\.\n)(?:{_LABEL} )?[A-ZÀ-Ý][^\n.;:]{{2,60}}\w(?=\n(?:{_OPENING}))"),  # a heading
    re.compile(
        rf"^{_LABEL} [^\n;]{{3,200}}\w\b(?<! and)(?<! or)(?=\n{_LABEL} )", re.MULTILINE
    ),  # a bare item
    re.compile(rf":(?=\n{_LABEL} )"),  # the lead-in to a list
)
_SURE_RUNS_ON = (
    re.compile(rf"\S(?= (?!{_LABEL} )[a-zà-ÿ])"),  # before a small letter
    re.compile(r"[a-z]\.(?= \d+[a-z]?,? (?:§|[a-z]))"),  # an abbreviation before its number
    re.compile(r"(?:\w|\w{4}\))(?= )"),  # after a bare word or number
    re.compile(rf"[;,](?: and| or)?(?=\n{_LABEL} )"),  # a list that is one sentence
)


def from_layout(raw: str, lang: str) -> Labelled:
    """Label the gaps that a text with a paragraph a line leaves no doubt about."""
    text = tidy(raw)
    ends = {match.end() for pattern in _SURE_ENDS for match in pattern.finditer(text)}
    runs_on = {match.end() for pattern in _SURE_RUNS_ON for match in pattern.finditer(text)}
    labels = {match.end() for match in re.finditer(rf"^(?:{_LABEL}|\d+)", text, re.MULTILINE)}
    gaps = {match.end() for match in re.finditer(r"\S(?=\s)|[.;:\]-]", text)}
    return Labelled(text, lang, frozenset(ends), frozenset((gaps - runs_on | labels) - ends))


def varied(document: Labelled, chance: Random, most: int = 10_000) -> Labelled:
    """A stretch of a document in a layout drawn at random."""
    paragraph_break = chance.choice([" ", "\n\n", "\n", "\n"])
    width = chance.randint(55, 125) if paragraph_break != " " and chance.random() < 0.7 else most
    first = chance.randint(0, max(len(document.text) - most, 0))
    stretch = relaid(document, paragraph_break, width, slice(first, first + most))
    # Legal texts hold too few questions and exclamations to learn them from.
    text = re.sub(
        r"(?<=[a-z]{4})\.",
        lambda stop: chance.choice("?!") if stop.end() in stretch.ends and chance.random() < 0.06 else ".",
        stretch.text,
    )
    # Forgetting the language now and then teaches the model to cope with one that it does not know.
    return replace(stretch, text=text, lang=stretch.lang if chance.random() < 0.75 else "")


def relaid(document: Labelled, paragraph_break: str, width: int, stretch: slice = slice(0, None)) -> Labelled:
    """The same words and labels, wrapped at `width`, with other white space between the paragraphs."""
    first, parts = stretch.start, re.split(r"(\s+)", document.text[stretch])
    old = list(accumulate(map(len, parts), initial=first))
    column = len(parts[0])
    for gap in range(1, len(parts), 2):
        may_end = old[gap] in document.ends or old[gap] in document.unsure
        is_paragraph = "\n" in parts[gap] and (may_end or re.fullmatch(_LABEL, parts[gap + 1]))
        is_full = column + len(parts[gap + 1]) >= width
        parts[gap] = paragraph_break if is_paragraph else "\n" if is_full else " "
        column = len(parts[gap + 1]) + (column + 1 if parts[gap] == " " else 0)
    new = list(accumulate(map(len, parts), initial=0))

    def moved(offsets: frozenset[int]) -> frozenset[int]:
        inside = ((at, bisect(old, at - 1) - 1) for at in offsets if first < at <= old[-1])
        return frozenset(new[part] + at - old[part] for at, part in inside)

    return Labelled("".join(parts), document.lang, moved(document.ends), moved(document.unsure))
