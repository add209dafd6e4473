"""Cuts a long text into the passages that are indexed beside the whole."""

import numpy as np

from crosslex.arrays import Array
from crosslex.ragged import distinct, find
from crosslex.text.terms import concepts_of, terms_of

PASSAGE_CHARACTERS = 750
_SHORTEST = PASSAGE_CHARACTERS // 3


def passage_spans(text: str) -> list[tuple[int, int]]:
    """Spans that cover the text, ending where a paragraph does, or else a sentence, or else a word."""
    spans, start = [], 0
    while len(text) - start > PASSAGE_CHARACTERS + _SHORTEST:
        end = start + PASSAGE_CHARACTERS
        for separator in "\n", ". ", "; ", " ":
            if (position := text.rfind(separator, start + _SHORTEST, end)) >= 0:
                end = position + len(separator)
                break
        spans.append((start, end))
        start = end
    return [*spans, (start, len(text))]


def from_best_line(passage: str, lang: str, concepts: Array) -> str:
    """The passage from its line that has most of these ordered concepts, for a display that must cut it short."""

    def overlap(line: str) -> float:
        own = concepts_of(distinct(terms_of(line, lang)), lang)
        return float(own.weights[find(concepts, own.ids) >= 0].sum() / (len(line) + 200) ** 0.25)

    lines = passage.split("\n")
    return "\n".join(lines[int(np.argmax([overlap(line) for line in lines])) :])
