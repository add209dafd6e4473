"""The segmenter's sentences, mended for contracts: list items get their lead-in, and run-ons are parted."""

import re
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import pairwise

from crosslex.plugins.conflicts.deontic import MODAL_PHRASE, read_directives
from crosslex.plugins.conflicts.words import DETERMINERS, LINKS, SUBORDINATORS, WORD, plain, word_set
from crosslex.plugins.segment import segment

_OPENERS = DETERMINERS | word_set(
    """if unless when where once in on upon within after before during except notwithstanding subject
    although furthermore there it nothing"""
)
_JOINERS = LINKS | DETERMINERS | word_set("event case extent time agree agrees is are be not")
ITEM = re.compile(r"(?:\(?(?:[a-zA-Z]|[ivx]+|\d+(?:\.\d+)*)(?:\.?\)|\.)|\d+(?:\.\d+)+|[-•*–·▪])\s+")
_LETTER = re.compile(r"\(?(?:[a-zA-Z]|[ivx]+|\d)\)")
_LEAD_IN_END = re.compile(r"(?:[:—–-]|\b(?:shall|must|may|will|not|to))$")
_TOKEN = re.compile(r"\S+")
_MODAL = re.compile(r"\s+(?:shall|will|must|may|can|cannot|should|is|agrees)\b")
_NAME = re.compile(r"[A-Z][\w&/-]*(?: [A-Z][\w&/-]*){0,3}")
_CLOSED = re.compile(r"""[.?!;:]["”’)\]]*$""")
_ENDS_ITEM = re.compile(r"(?:(?:[A-Za-z]{4}(?<!arts)|\d\.\d|\))\.|;(?:\s(?:and|or))?)$")
_FORM_FIELD = re.compile(r"\w+ ?:")  # as `By:` in a block of signatures
_WRAP_WIDTHS = range(50, 121)
_FEWEST_WORDS = 4
_LONGEST_PART = 1500


@dataclass(frozen=True)
class Clause:
    start: int
    end: int
    line: int
    lead_in: str = ""  # `The Supplier shall not:`, for the items that follow it


def split_clauses(text: str) -> list[Clause]:
    text = re.sub(r"\r(?!\n)", "\n", text)
    sentences = _rejoined(text, segment(text, lang="en"))
    parties = _frequent_parties([plain(text[start:end]) for start, end in sentences])
    clauses: list[Clause] = []
    lead_in, line, counted = "", 1, 0
    for start, end in (part for span in sentences for part in _parts(text, *span, parties)):
        sentence = plain(text[start:end])
        line, counted = line + text.count("\n", counted, start), start
        if lead_in and _continues(sentence):
            if not clauses[-1].lead_in:
                clauses.pop()  # the lead-in says nothing without its items
            clauses.append(Clause(start, end, line, lead_in))
        else:
            clauses.append(Clause(start, end, line))
            lead_in = sentence if _LEAD_IN_END.search(sentence) and MODAL_PHRASE.search(sentence) else ""
    return clauses


def _rejoined(text: str, sentences: list[tuple[int, int]]) -> list[tuple[int, int]]:
    """Undo the cuts in mid-line and at the margin of wrapped text that no punctuation supports."""
    joined = sentences[:1]
    for start, end in sentences[1:]:
        first, last = joined[-1]
        breaks = text.count("\n", last, start)
        width = len(text[max(0, last - _WRAP_WIDTHS.stop) : last].rpartition("\n")[2])
        wrapped = breaks == 1 and width in _WRAP_WIDTHS and not ITEM.match(text, start)
        if (wrapped or not breaks) and not _CLOSED.search(text, max(first, last - 3), last):
            joined[-1] = first, end
        else:
            joined.append((start, end))
    return joined


def _continues(sentence: str) -> bool:
    """Whether this is a list item that is no sentence in its own right."""
    marker = ITEM.match(sentence)
    body = sentence[marker.end() :] if marker else sentence
    if body[:1].islower():
        return not (MODAL_PHRASE.search(body) and body.split()[0] in DETERMINERS | SUBORDINATORS)
    is_section = marker is not None and marker[0][0].isdigit() and ")" not in marker[0]
    return marker is not None and not is_section and not MODAL_PHRASE.search(body)


def _frequent_parties(sentences: list[str]) -> set[str]:
    counts = Counter(read_directives(sentence[:_LONGEST_PART])[0].party for sentence in sentences)
    return {party for party, count in counts.items() if count > 1}


def _parts(text: str, start: int, end: int, parties: set[str]) -> Iterator[tuple[int, int]]:
    """Cut before list items, in endless sentences, and where lost line breaks ran two things together."""
    for before, token in pairwise(_TOKEN.finditer(text, start, end)):
        length = token.start() - start
        if (
            _opens_item(text, before, token)
            or length > (_LONGEST_PART if before[0][-1] in ";." else 2 * _LONGEST_PART)
            or (
                token[0][0].isupper()
                and _may_open(text, before[0], token, parties)
                and _is_complete(text[start : token.start()])
                and _is_statement(text[token.start() : min(end, token.start() + _LONGEST_PART)])
            )
        ):
            yield start, before.end()
            start = token.start()
    yield start, end


def _opens_item(text: str, before: re.Match[str], token: re.Match[str]) -> bool:
    if not (marker := ITEM.match(text, token.start())):
        return False
    ending = text[max(0, before.end() - 12) : before.end()]
    on_new_line = "\n" in text[before.end() : token.start()]
    if on_new_line and (ending.endswith((":", ",", ", and", ", or")) or not WORD.search(token[0])):
        return True
    opens = on_new_line or text[marker.end() : marker.end() + 2].lstrip('"“')[:1].isupper()
    return opens and bool(_ENDS_ITEM.search(ending))


def _may_open(text: str, before: str, token: re.Match[str], parties: set[str]) -> bool:
    if before[-1] in ',;&("“' or before.lower() in _JOINERS or _LETTER.fullmatch(before):
        return False
    if token[0].istitle() and token[0].lower().rstrip(",") in _OPENERS:
        return token[0] != "A" or not before.istitle()
    if not (name := _NAME.match(text, token.start())) or not _MODAL.match(text, name.end()):
        return False
    return name[0] in parties or not any(character.isalpha() for character in before)


def _is_complete(head: str) -> bool:
    """Whether this is a whole norm, or no prose at all."""
    tokens = WORD.findall(head)
    if phrase := MODAL_PHRASE.search(head):
        return len(head[phrase.end() :].split()) > 1 and not read_directives(plain(head))[0].subordinate
    opens_sentence = tokens and tokens[0].lower() in _OPENERS | LINKS and not _FORM_FIELD.match(head)
    if not tokens or ITEM.fullmatch(head) or (len(tokens) < 12 and opens_sentence):
        return False
    return sum(word.islower() and len(word) > 2 for word in tokens[-8:]) < len(tokens[-8:]) / 3


def _is_statement(tail: str) -> bool:
    phrase = MODAL_PHRASE.search(tail)
    return bool(phrase and re.match(r"(?:\s+[^\s,;]+),?\s+\S", tail[phrase.end() :])) and (
        len(tail.split()) >= _FEWEST_WORDS
    )
