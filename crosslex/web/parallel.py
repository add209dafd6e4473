"""Sets editions side by side, so that the same provision starts at the same height in each."""

import re
from bisect import bisect_left
from collections import Counter
from collections.abc import Sequence
from itertools import pairwise

Row = list[list[str]]  # some paragraphs of each edition

_NUMBER = re.compile(r"\d+")
_PROPORTION = 2.5  # a translation is neither this many times longer nor shorter


def parallel_rows(texts: Sequence[str]) -> list[Row]:
    return _rows([[line for line in text.split("\n") if line.strip()] for text in texts], 2)


def _rows(editions: Row, attempts: int) -> list[Row]:
    """Numbers survive translation, so a paragraph whose numbers no other has is a landmark."""
    if len(set(map(len, editions))) == 1 and all(map(_are_alike, zip(*editions, strict=True))):
        return [[[paragraph] for paragraph in row] for row in zip(*editions, strict=True)]
    landmarks = [_landmarks(paragraphs) for paragraphs in editions]
    shared = [
        tuple(own[key] for own in landmarks) for key in landmarks[0] if all(key in own for own in landmarks)
    ]
    for column in range(1, len(editions)):
        shared = _longest_rising(shared, column)
    if not shared or not attempts:
        return [editions] if any(editions) else []
    # Numbers that recur in the whole act may be landmarks within a stretch of it.
    cuts = [(0,) * len(editions)]
    for places in shared:
        cuts += places, tuple(place + 1 for place in places)
    cuts.append(tuple(map(len, editions)))
    return [
        row
        for starts, ends in pairwise(cuts)
        for row in _rows([own[a:b] for own, a, b in zip(editions, starts, ends, strict=True)], attempts - 1)
    ]


def _are_alike(paragraphs: Sequence[str]) -> bool:
    return max(map(len, paragraphs)) <= _PROPORTION * min(map(len, paragraphs)) + 40


def _landmarks(paragraphs: list[str]) -> dict[tuple[object, ...], int]:
    keys = [(len(paragraph) < 20, *sorted(_NUMBER.findall(paragraph))) for paragraph in paragraphs]
    counts = Counter(keys)
    return {key: place for place, key in enumerate(keys) if len(key) > 1 and counts[key] == 1}


def _longest_rising(rows: list[tuple[int, ...]], column: int) -> list[tuple[int, ...]]:
    ends: list[int] = []  # the least last value of a rising run of each length
    lengths = []
    for row in rows:
        lengths.append(length := bisect_left(ends, row[column]))
        ends[length : length + 1] = [row[column]]
    run: list[tuple[int, ...]] = []
    for row, length in zip(reversed(rows), reversed(lengths), strict=True):
        if length == len(ends) - 1 - len(run):
            run.append(row)
    return run[::-1]
