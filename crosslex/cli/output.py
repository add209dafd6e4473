"""How commands print: results to standard output, everything else to standard error."""

import json
import re
import sys
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import asdict
from enum import StrEnum
from typing import TYPE_CHECKING, Annotated, Any

import typer

from crosslex.documents import Progress, Skipped, ignore_progress

if TYPE_CHECKING:
    from rich.console import RenderableType

SOME_SKIPPED = 3
_CONTROL_CODES = re.compile("[\x00-\x08\x0b-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069]")


class Format(StrEnum):
    table = "table"
    jsonl = "jsonl"


FormatOption = Annotated[Format, typer.Option("--format", help="Tables for people, JSON Lines for programs.")]


def printable(text: str) -> str:
    """Users' text without the codes that would steer a terminal."""
    return _CONTROL_CODES.sub("", text)


def note(message: str) -> None:
    print(printable(message), file=sys.stderr)


def print_line(text: str) -> None:
    print(printable(text))


def print_jsonl(record: Any) -> None:
    """Print a dictionary or a dataclass as one line of JSON."""
    line = json.dumps(record, ensure_ascii=False, default=asdict)
    print(_CONTROL_CODES.sub(lambda code: f"\\u{ord(code[0]):04x}", line))


def print_rich(*renderables: "RenderableType") -> None:
    """Print through Rich. Square brackets stay text; pass users' text through `printable` first."""
    from rich.console import Console

    Console(markup=False, emoji=False, highlight=False).print(*renderables, sep="\n")


def print_table(headers: Sequence[str], rows: Iterable[Sequence[object]]) -> None:
    from rich import box
    from rich.table import Column, Table

    columns = (Column(header, overflow="fold") for header in headers)
    table = Table(*columns, box=box.SIMPLE_HEAD, show_edge=False, pad_edge=False, show_header=any(headers))
    for row in rows:
        table.add_row(*(printable(str(cell)) for cell in row))
    print_rich(table)


@contextmanager
def progress_bar() -> Iterator[Progress]:
    """Yield `report(stage, done, total)`, which draws a bar where standard error is a terminal."""
    if not sys.stderr.isatty():
        yield ignore_progress
        return
    from rich.console import Console
    from rich.progress import BarColumn, MofNCompleteColumn, Progress, TextColumn, TimeElapsedColumn

    columns = TextColumn("{task.description}", markup=False), BarColumn(), MofNCompleteColumn()
    console = Console(stderr=True)
    with Progress(
        *columns, TimeElapsedColumn(), console=console, transient=True, redirect_stdout=False
    ) as bar:
        tasks: dict[str, Any] = {}

        def report(stage: str, done: int, total: int | None) -> None:
            if stage not in tasks:
                tasks[stage] = bar.add_task(printable(stage), total=total)
            bar.update(tasks[stage], completed=done, total=total)

        yield report


@contextmanager
def reporting_skips() -> Iterator[list[Skipped]]:
    """Yield a list for skipped inputs. At the end name each, and exit with status 3 if there are any."""
    skipped: list[Skipped] = []
    try:
        yield skipped
    finally:
        for item in skipped:
            note(f"Skipped {item}")
    if skipped:
        raise typer.Exit(SOME_SKIPPED)
