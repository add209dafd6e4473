"""Hits as a table for people."""

import textwrap
from collections.abc import Iterator, Sequence

from crosslex.cli.output import note, print_rich, printable
from crosslex.results import Explanation, Hit

TITLE_CHARACTERS, PASSAGE_CHARACTERS = 200, 200
TOPIC_WORDS = 5


def print_hits(hits: Sequence[Hit], offset: int = 0, heading: str = "") -> None:
    from rich.table import Column, Table
    from rich.text import Text

    if heading:
        print_rich(Text(printable(heading), "bold underline"))
    if not hits:
        note("No related act was found.")
        return
    columns = Column("#", justify="right"), Column("Score"), Column("Act", overflow="fold")
    table = Table(*columns, box=None, pad_edge=False, padding=(0, 1, 1, 0))
    for rank, hit in enumerate(hits, offset + 1):
        editions = f"also in {', '.join(hit.editions)}" if hit.editions else ""
        lines = [
            (_shortened(hit.title, TITLE_CHARACTERS), "bold"),
            (" · ".join(filter(None, (hit.id, hit.lang, hit.date, editions))), "cyan"),
            (_shortened(hit.passage.removeprefix(hit.title), PASSAGE_CHARACTERS), "dim"),
            *((line, "") for line in (_reasons(hit.explanation, hit.lang) if hit.explanation else ())),
        ]
        cell = Text("\n").join(Text(printable(line), style) for line, style in lines if line)
        table.add_row(str(rank), f"{hit.score:.3f}", cell)
    print_rich(table)


def _reasons(explanation: Explanation, lang: str) -> Iterator[str]:
    for topic in explanation.topics:
        words = ", ".join(topic.words.get(lang, ())[:TOPIC_WORDS])
        name = topic.name or topic.label
        yield f"Topic {topic.number}{f' ({name})' if name else ''}: {words}"
    pairs = [
        f"{concept.query_word} ↔ {concept.hit_word}" + (f" ({concept.synset})" if concept.synset else "")
        for concept in explanation.concepts
    ]
    if pairs:
        yield f"Concepts: {', '.join(pairs)}"
    if explanation.citations:
        yield f"Citations: {', '.join(explanation.citations)}"


def _shortened(text: str, width: int) -> str:
    return textwrap.shorten(text[: 2 * width], width, placeholder=" …")
