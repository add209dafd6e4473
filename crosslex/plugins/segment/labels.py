"""Documents whose sentences are known, and the score of a segmenter on them."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass

from crosslex.documents import Document
from crosslex.errors import InputError


@dataclass(frozen=True)
class Labelled:
    text: str
    lang: str
    ends: frozenset[int]
    unsure: frozenset[int] = frozenset()  # gaps that may or may not end a sentence

    @classmethod
    def of(cls, document: Document) -> "Labelled":
        """A document with the field `spans`: [[start, end], ...], as `crosslex segment` prints them."""
        text, spans = document.text, document.metadata.get("spans")
        if not spans or not isinstance(spans, list):
            raise InputError("It has no field 'spans'; give JSON Lines with text and [[start, end], ...].")
        for span in spans:
            match span:
                case [int(start), int(end)] if 0 <= start < end <= len(text):
                    continue
            raise InputError(f"The span {span!s:.40} is not a [start, end] within {len(text)} characters.")
        return cls(text, document.lang, trimmed_ends(text, spans))


@dataclass(frozen=True)
class Score:
    """A predicted sentence is right if it ends exactly where a known one does."""

    sentences: int
    precision: float
    recall: float
    f1: float


def trimmed_ends(text: str, spans: Iterable[tuple[int, int]]) -> frozenset[int]:
    return frozenset(start + length for start, end in spans if (length := len(text[start:end].rstrip())))


def score(documents: Iterable[Labelled], split: Callable[[str, str], Iterable[tuple[int, int]]]) -> Score:
    right = predicted = known = 0
    for document in documents:
        ends = trimmed_ends(document.text, split(document.text, document.lang))
        right, predicted, known = (
            right + len(ends & document.ends),
            predicted + len(ends),
            known + len(document.ends),
        )
    return Score(
        known, right / max(predicted, 1), right / max(known, 1), 2 * right / max(predicted + known, 1)
    )
