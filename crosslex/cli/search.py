"""The `search` command."""

from collections import defaultdict
from collections.abc import Iterator
from dataclasses import replace
from enum import StrEnum
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

from crosslex.cli.hits import print_hits
from crosslex.cli.options import (
    DEFAULT_INDEX,
    FileOption,
    IdOption,
    IndexOption,
    TextArgument,
    one_query,
    open_index,
)
from crosslex.cli.output import SOME_SKIPPED, note, print_jsonl, print_line
from crosslex.cli.sources import ColumnsOption, parse_columns
from crosslex.documents import Document, Skipped
from crosslex.errors import InputError
from crosslex.options import Candidates
from crosslex.results import Answer, Hit

if TYPE_CHECKING:
    from crosslex.index import Index


class SearchFormat(StrEnum):
    table = "table"
    jsonl = "jsonl"
    trec = "trec"


def search(
    text: TextArgument = None,
    file: FileOption = None,
    id: IdOption = None,
    queries: Annotated[
        Path | None,
        typer.Option(metavar="FILE", help="Many queries: JSON Lines, CSV, or text with one a line."),
    ] = None,
    column: ColumnsOption = None,
    location: IndexOption = DEFAULT_INDEX,
    lang: Annotated[
        str | None, typer.Option(metavar="L", help="The query's language. Detected when absent.")
    ] = None,
    languages: Annotated[
        list[str] | None, typer.Option("--in", metavar="L,L", help="Only hits in these languages.")
    ] = None,
    prefer: Annotated[
        str | None, typer.Option(metavar="L", help="The edition to show; by default the query's language.")
    ] = None,
    label: Annotated[
        list[str] | None, typer.Option(metavar="X", help="Only acts with one of these labels.")
    ] = None,
    where: Annotated[
        list[str] | None, typer.Option(metavar="KEY=VALUE", help="Only acts with this metadata.")
    ] = None,
    since: Annotated[str | None, typer.Option(metavar="D", help="Only acts of this date or later.")] = None,
    until: Annotated[str | None, typer.Option(metavar="D", help="Only acts of this date or earlier.")] = None,
    k: Annotated[int, typer.Option("-k", metavar="N", min=1, help="How many hits.")] = 10,
    offset: Annotated[int, typer.Option(metavar="N", min=0, help="Pass over this many first.")] = 0,
    explain: Annotated[bool, typer.Option("--explain", help="Give the reasons for each hit.")] = False,
    no_rerank: Annotated[
        bool, typer.Option("--no-rerank", help="Rank by the topic hierarchy alone.")
    ] = False,
    candidates: Annotated[Candidates, typer.Option(help="How candidates are found.")] = Candidates.auto,
    format: Annotated[
        SearchFormat, typer.Option(help="Tables for people, the others for programs.")
    ] = SearchFormat.table,
) -> None:
    """Find the acts related to a text, in every language."""
    if queries and (text or file or id):
        raise typer.BadParameter("Give exactly one of TEXT, --file, --id and --queries.")
    options: dict[str, Any] = {
        "lang": lang,
        "languages": languages,
        "prefer": prefer,
        "label": label,
        "where": _conditions(where or []),
        "since": since,
        "until": until,
        "k": k,
        "offset": offset,
        "explain": explain,
        "rerank": not no_rerank,
        "candidates": candidates,
    }
    if queries:
        answers = _answers(open_index(location), queries, parse_columns(column), options)
    else:
        query = one_query(text, file, id)
        index = open_index(location)
        hits = index.search(**query, **options)
        if format == SearchFormat.table and text and text != ["-"]:
            hits = _to_the_point(hits, query["text"], lang or index.language_of(query["text"]))
        answers = iter([Answer(id or (file.name if file else "1"), tuple(hits))])
    failed = False
    for answer in answers:
        if answer.error:
            failed = True
            note(f"Query {answer.query}: {answer.error}")
        if format == SearchFormat.jsonl:
            print_jsonl(answer.record())
        elif format == SearchFormat.trec:
            for line in answer.trec_lines("crosslex", offset):
                print_line(line)
        elif not answer.error:
            print_hits(answer.hits, offset, f"Query {answer.query}" if queries else "")
    if failed:
        raise typer.Exit(SOME_SKIPPED)


def _to_the_point(hits: list[Hit], text: str, lang: str) -> list[Hit]:
    """A table shows only the start of each passage, so start it where the typed words are."""
    from crosslex.ragged import distinct
    from crosslex.text.languages import language_code
    from crosslex.text.passages import from_best_line
    from crosslex.text.terms import concepts_of, terms_of

    concepts = distinct(concepts_of(terms_of(text, language_code(lang)), language_code(lang)).ids)
    return [
        replace(hit, passage=from_best_line(hit.passage.removeprefix(hit.title), hit.lang, concepts))
        for hit in hits
    ]


def _conditions(options: list[str]) -> dict[str, list[str]]:
    conditions = defaultdict(list)
    for option in options:
        key, equals, value = option.partition("=")
        if not key or not equals:
            raise typer.BadParameter(
                f"'{option}' must be KEY=VALUE, as in court=supreme.", param_hint="--where"
            )
        conditions[key].append(value)
    return conditions


def _answers(
    index: "Index", path: Path, columns: dict[str, str], options: dict[str, Any]
) -> Iterator[Answer]:
    from crosslex.readers import read

    # The language of a short query is for the index to tell, so the reader is given one that means "unstated".
    unstated = "und"
    rows: list[Document | Skipped] = []
    for document in read(
        path,
        lang=unstated,
        columns=columns,
        any_language=True,
        keep_empty=True,
        short_ids=True,
        verbatim=True,
        on_skip=rows.append,
    ):
        rows.append(document)
    is_list = (
        not path.is_dir()
        and (not path.suffix or ".txt" in map(str.lower, path.suffixes[-2:]))
        and len(rows) == 1
    )
    for row in rows:
        if isinstance(row, Skipped):
            if row.line is None and len(rows) == 1:
                raise InputError(str(row))
            yield Answer(f"line {row.line}" if row.line else path.name, (), row.reason)
        elif is_list:
            lines = enumerate(row.text.splitlines(), 1)
            yield from index.search_many(
                (Document(id=str(n), text=line) for n, line in lines if line.strip()), **options
            )
        else:
            yield from index.search_many([replace(row, lang="") if row.lang == unstated else row], **options)
