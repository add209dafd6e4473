"""The `bench` command."""

from collections.abc import Sequence
from enum import StrEnum
from pathlib import Path
from typing import Annotated, Any

import typer

from crosslex.cli import options, sources
from crosslex.cli.output import (
    Format,
    FormatOption,
    note,
    print_jsonl,
    print_line,
    print_table,
    progress_bar,
    reporting_skips,
)

_COLUMNS = {
    "precision@3": "P@3",
    "precision@5": "P@5",
    "precision@10": "P@10",
    "ndcg@10": "nDCG",
    "translation_first": "Transl.\nfirst",
    "foreign_share": "Foreign\nshare",
    "b_cubed_f1": "B³ F1",
}
_COSTS = {
    "index_seconds": "Index, CPU s",
    "query_milliseconds": "Query, CPU ms",
    "memory_megabytes": "Peak MB",
}


class Protocol(StrEnum):
    strict = "strict"
    paper = "paper"


def bench(
    source: sources.SourcesArgument,
    system: Annotated[
        list[str] | None,
        typer.Option(
            metavar="NAME",
            help="anchored, lda, labeled-lda, tfidf, random (by default, these five) or encoder:MODEL. "
            "A model takes options, as in lda:no-rerank,topics=500.",
        ),
    ] = None,
    protocol: Annotated[
        Protocol, typer.Option(help="strict counts only hits in another language; paper counts any.")
    ] = Protocol.strict,
    pool: Annotated[
        list[str] | None,
        typer.Option(
            metavar="NAME", help="Judge on these pools: whole, half, mixed; or the paper's en, en-es..."
        ),
    ] = None,
    no_rerank: Annotated[bool, typer.Option("--no-rerank", help="Rank by the hierarchy alone.")] = False,
    thesaurus: options.ThesaurusOption = None,
    queries: Annotated[
        int | None, typer.Option(metavar="N", min=1, help="Let only N acts of a pool query.")
    ] = None,
    trec: Annotated[
        Path | None, typer.Option(metavar="FOLDER", help="Write TREC run and qrels files.")
    ] = None,
    plot: Annotated[Path | None, typer.Option(metavar="FILE", help="Draw a PNG, SVG or PDF.")] = None,
    cache: Annotated[
        Path | None, typer.Option(metavar="FOLDER", help="Keep the encoders' vectors here.")
    ] = None,
    format: FormatOption = Format.table,
    lang: sources.LangOption = None,
    languages: sources.LanguagesOption = None,
    limit: sources.LimitOption = None,
    column: sources.ColumnsOption = None,
) -> None:
    """Measure search on a labelled corpus: a hit is relevant if it shares a label with the query."""
    from crosslex.evaluation import protocols, reports, running
    from crosslex.evaluation.systems import DEFAULT_SYSTEMS, System
    from crosslex.readers import read
    from crosslex.readers.thesaurus import read_thesaurus

    # Whatever can be refused is, before the long part.
    systems = [
        System.named(name, rerank=not no_rerank, thesaurus=thesaurus) for name in system or DEFAULT_SYSTEMS
    ]
    concepts = read_thesaurus(thesaurus) if thesaurus else None
    if plot:
        reports.check_plot(plot)
    for folder in filter(None, [trec, plot and plot.parent]):
        folder.mkdir(parents=True, exist_ok=True)

    with reporting_skips() as skipped:
        with progress_bar() as progress:
            selected, columns = sources.parse_languages(languages), sources.parse_columns(column)
            reading: dict[str, Any] = {
                "lang": lang,
                "languages": selected,
                "limit": limit,
                "columns": columns,
            }
            documents = read(*source, **reading, on_skip=skipped.append, progress=progress)
            if protocol == Protocol.paper:
                task = protocols.paper(documents, concepts, queries)
            else:
                task = protocols.strict(documents, queries)
                if not task.pools[protocols.WHOLE].across:
                    note("The labelled acts are in one language, so they query one another in it.")
            results = running.run(task, running.plan(task, systems, pool or ()), cache, progress)
        records = list(reports.records(results))
        if format == Format.jsonl:
            for record in records:
                print_jsonl(record)
        else:
            for name in reports.by_pool(results):
                _print_pool(name, len(task.pools[name].documents), records)
            print_table(
                ["System", *_COSTS.values()],
                ([record["system"], *(_cell(record[cost], ",.1f") for cost in _COSTS)] for record in records),
            )
        if trec:
            reports.write_trec(task, results, trec)
        if plot:
            reports.plot(reports.by_pool(results), plot)


def _print_pool(name: str, documents: int, records: Sequence[dict[str, Any]]) -> None:
    rows = {record["system"]: record["pools"][name] for record in records if name in record["pools"]}
    metrics = [metric for metric in _COLUMNS if any(metric in figures for figures in rows.values())]
    first = next(iter(rows))

    def cell(figures: dict[str, Any], metric: str) -> str:
        if metric != "precision@5":
            return _cell(figures.get(metric), ".3f")
        (low, high), gain = figures["intervals"][metric], figures["gain"]
        return f"{figures[metric]:.3f}±{(high - low) / 2:.3f}{'*' * (gain['low'] > 0 or gain['high'] < 0)}"

    print_line(f"Pool {name}: {documents:,} documents, {rows[first]['queries']:,} queries")
    print_table(
        ["System", *map(_COLUMNS.__getitem__, metrics)],
        ([system, *(cell(figures, metric) for metric in metrics)] for system, figures in rows.items()),
    )
    print_line(f"± 95% interval{f'; * differs from {first}, by a paired bootstrap' * (len(rows) > 1)}\n")


def _cell(value: float | None, layout: str) -> str:
    return "-" if value is None else format(value, layout)
