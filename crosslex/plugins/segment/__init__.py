"""Split legal text into sentences, headings and list items."""

from functools import cache
from typing import TYPE_CHECKING

from crosslex.plugins.segment.commands import register_commands

if TYPE_CHECKING:
    from crosslex.plugins.segment.segmenter import Segmenter

__all__ = ["register_commands", "segment"]


def segment(text: str, lang: str | None = None, *, items: bool = False) -> list[tuple[int, int]]:
    """The (start, end) of each sentence, trimmed. The language is detected when absent.

    With `items`, every numbered or bulleted line starts a span, even where a list runs on as one sentence.
    """
    return list(_shipped().spans(text, lang, items=items))


@cache
def _shipped() -> "Segmenter":
    from crosslex.plugins.segment.segmenter import Segmenter

    return Segmenter.load()
