"""Split legal text into sentences, headings and list items."""

from functools import cache
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from crosslex.plugins.segment.segmenter import Segmenter


def segment(text: str, lang: str | None = None) -> list[tuple[int, int]]:
    """The (start, end) of each sentence, trimmed. The language is detected when absent."""
    return list(_shipped().spans(text, lang))


@cache
def _shipped() -> "Segmenter":
    from crosslex.plugins.segment.segmenter import Segmenter

    return Segmenter.load()
