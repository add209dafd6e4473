"""What matching returns."""

import re
from collections.abc import Iterator
from dataclasses import asdict, dataclass
from typing import Any, Literal

from crosslex.documents import Document

WORD = re.compile(r"\w[\w\u0300-\u036f\xad]+(?:/[0-9]+)*|[0-9](?:/[0-9]+)+")  # `2016/679` is one word

_FAINTEST = 0.001

Side = Literal["clause", "chapter"]


@dataclass(frozen=True)
class Contribution:
    """How far a hit's score falls when the word is left out of one side."""

    word: str
    side: Side
    contribution: float


@dataclass(frozen=True, kw_only=True)
class Hit:
    id: str
    lang: str
    title: str
    source: str
    score: float  # up to 1
    editions: tuple[str, ...]  # the chapter's other languages
    passage: str  # its sentence that is most like one of the clause's
    explanation: tuple[Contribution, ...] | None  # largest first
    text: str

    def words(self, side: Side) -> list[Contribution]:
        """The words of one side that raise the score."""
        return [
            item for item in self.explanation or () if item.side == side and item.contribution >= _FAINTEST
        ]

    def marked(self, text: str, side: Side) -> Iterator[tuple[str, float, float]]:
        """The text in stretches, each with its contribution and that as a share of the side's largest."""
        words = {item.word.lower(): item.contribution for item in self.words(side)}
        largest, start = max(words.values(), default=1), 0
        for word in WORD.finditer(text):
            if contribution := words.get(word[0].lower()):
                yield text[start : word.start()], 0, 0
                yield word[0], contribution, contribution / largest
                start = word.end()
        yield text[start:], 0, 0


@dataclass(frozen=True)
class Match:
    """A clause and its chapters, best first."""

    clause: Document
    hits: tuple[Hit, ...]
    error: str = ""

    def as_record(self) -> dict[str, Any]:
        """A line of `--format jsonl`."""
        hits = [{name: value for name, value in asdict(hit).items() if name != "text"} for hit in self.hits]
        record = {"query": self.clause.id, "lang": self.clause.lang, "title": self.clause.title}
        return record | {
            "text": self.clause.text,
            "hits": hits,
            **({"error": self.error} if self.error else {}),
        }
