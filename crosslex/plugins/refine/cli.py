"""The command `crosslex refine`."""

import csv
import sys
import textwrap
from itertools import islice
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

from crosslex.cli.options import DEFAULT_INDEX, IndexOption, open_index
from crosslex.cli.output import (
    Format,
    FormatOption,
    note,
    print_jsonl,
    print_line,
    print_table,
    printable,
    progress_bar,
)
from crosslex.cli.sources import parse_languages
from crosslex.errors import InputError
from crosslex.plugins.refine.records import MOST_LAYERS, Embedding, Judgement, Recipe, Report

if TYPE_CHECKING:
    from crosslex.index import Index

_ANSWERS = {"y": True, "yes": True, "n": False, "no": False, "s": None, "skip": None}


def register_commands(app: typer.Typer) -> None:
    app.command("refine")(refine_command)


def _option(panel: str, help: str, *names: str, **more: Any) -> Any:
    return typer.Option(*names, help=help, rich_help_panel=panel, **more)


def refine_command(
    pairs: Annotated[
        Path | None,
        typer.Argument(
            metavar="[PAIRS]", help="CSV or JSON Lines with a, b (ids) and label: similar or not-similar."
        ),
    ] = None,
    index: IndexOption = DEFAULT_INDEX,
    propose: Annotated[
        int | None, _option("Judging", "Print N pairs worth judging, as CSV.", metavar="N", min=1)
    ] = None,
    judge: Annotated[int | None, _option("Judging", "Judge N pairs at a prompt.", metavar="N", min=1)] = None,
    references: Annotated[
        list[str] | None, _option("Judging", "Propose or judge pairs for this act.", "--id", metavar="ID")
    ] = None,
    languages: Annotated[
        str | None, _option("Judging", "Show only texts in these languages.", "--in", metavar="L,L")
    ] = None,
    no_train: Annotated[bool, _option("Judging", "Only record the judgements.", "--no-train")] = False,
    export: Annotated[bool, _option("Judging", "Print the recorded judgements.", "--export")] = False,
    forget: Annotated[bool, _option("Judging", "Erase the judgements of PAIRS.", "--forget")] = False,
    embedding: Annotated[
        Embedding | None, _option("Network", "Refine the index's own vectors (the default) or word vectors.")
    ] = None,
    vectors: Annotated[
        Path | None, _option("Network", "Load the word vectors instead of training them.", metavar="FILE")
    ] = None,
    dimensions: Annotated[int | None, _option("Network", "Reduce to at most this many.", min=2)] = None,
    layers: Annotated[
        int | None, _option("Network", "1, the default, is linear.", min=1, max=MOST_LAYERS)
    ] = None,
    undo: Annotated[
        bool, _option("Network", "Return to plain search; keep the judgements.", "--undo")
    ] = False,
    output_format: FormatOption = Format.table,
) -> None:
    """Learn from judgements of which acts are similar. Without PAIRS, learn from those already recorded."""
    from crosslex.plugins import refine

    if sum(map(bool, (pairs, propose, judge, export, undo))) > 1:
        raise typer.BadParameter("Give only one of PAIRS, --propose, --judge, --export and --undo.")
    if (forget and not pairs) or (no_train and not (pairs or judge)):
        raise typer.BadParameter("--forget needs PAIRS, and --no-train needs PAIRS or --judge.")
    if (references or languages) and not (propose or judge):
        raise typer.BadParameter("--id and --in go with --propose or --judge.")
    if vectors and embedding == Embedding.own:
        raise typer.BadParameter("It goes with --embedding words.", param_hint="--vectors")
    opened, new = open_index(index), refine.read_judgements(pairs) if pairs else []
    scope = references or [], parse_languages(languages) or []
    if propose:
        proposed = refine.propose(opened, propose, *scope)
        rows = [{"a": p.a, "b": p.b, "label": "", "a_text": p.a_text, "b_text": p.b_text} for p in proposed]
        _print_rows(rows, output_format, "No pair is left to judge.")
    elif export:
        rows = [{"a": judged.a, "b": judged.b, "label": judged.label} for judged in refine.judgements(opened)]
        _print_rows(rows, output_format, "No judgement is recorded.")
    elif undo:
        note(
            "Search is plain again; the judgements are kept."
            if refine.undo(opened)
            else "Search is not refined."
        )
    elif forget:
        note(f"Erased {refine.forget(opened, new):,} judgements; 'crosslex refine' learns from the rest.")
    elif no_train and pairs:
        refine.record(opened, new)
        note(f"Recorded {len(new):,} judgements.")
    else:
        if judge:
            note(f"Recorded {_ask(opened, judge, *scope):,} judgements.")
        if no_train:
            return
        chosen = {"embedding": embedding, "dimensions": dimensions, "layers": layers}
        given: dict[str, Any] = {name: value for name, value in chosen.items() if value}
        try:
            with progress_bar() as progress:
                report = refine.train(
                    opened, new, Recipe(**given) if given else None, vectors=vectors, progress=progress
                )
        except InputError as error:
            if not judge:
                raise
            note(f"Nothing is learned yet. {error}")
        else:
            _print_report(report, output_format, refine.status(opened) is not None)


def _ask(index: "Index", count: int, references: list[str], languages: list[str]) -> int:
    """Each answer is recorded as it is given, so that none is lost however the session ends."""
    from crosslex.plugins.refine.judging import record
    from crosslex.plugins.refine.proposing import proposals

    recorded, shown = 0, None
    for number, pair in enumerate(islice(proposals(index, references, languages), count), 1):
        if pair.a != shown:
            note(f"\nReference {(shown := pair.a)}\n{textwrap.fill(pair.a_text, 80)}")
        candidate = textwrap.indent(textwrap.fill(pair.b_text, 76), "    ")
        note(f"\n    Candidate {pair.b} ({number} of {count})\n{candidate}")
        answer = ""
        while answer not in _ANSWERS:
            print("    Similar? [y]es, [n]o, [s]kip, [q]uit: ", end="", file=sys.stderr, flush=True)
            if (answer := (sys.stdin.readline() or "q").strip().lower()) in ("q", "quit"):
                return recorded
        if (similar := _ANSWERS[answer]) is not None:
            record(index, [Judgement(pair.a, pair.b, similar)])
            recorded += 1
    return recorded


def _print_rows(rows: list[dict[str, str]], output_format: Format, if_none: str) -> None:
    from crosslex.readers.rows import FORMULA

    if not rows:
        note(if_none)
    elif output_format == Format.jsonl:
        for row in rows:
            print_jsonl(row)
    else:
        writer = csv.writer(sys.stdout, quoting=csv.QUOTE_ALL, lineterminator="\n")
        writer.writerow(rows[0])
        for cells in (map(printable, row.values()) for row in rows):
            writer.writerow("'" * bool(FORMULA.match(cell)) + cell for cell in cells)


def _print_report(report: Report, output_format: Format, refined: bool) -> None:
    if output_format == Format.jsonl:
        print_jsonl(report)
        return
    before, after = report.before, report.after
    gain = 100 * (after.correctly_ranked - before.correctly_ranked)
    shares = f"{before.correctly_ranked:.1%}", f"{after.correctly_ranked:.1%}"
    print_table(
        ["", "Before", "After", "Gain"],
        [
            ("Correctly ranked", *shares, f"{gain:+.1f} ± {100 * report.margin:.1f} points"),
            ("Gap", f"{before.gap:.3f}", f"{after.gap:.3f}", f"{after.gap - before.gap:+.3f}"),
        ],
    )
    lines = [
        f"Learned from {report.judgements:,} judgements; "
        f"tested by {report.comparisons:,} comparisons of documents left out."
    ]
    if report.pooled:
        lines.append("Few references have both labels, so pairs of different references were compared.")
    if report.unused:
        lines.append(f"{report.unused:,} more are kept but unused: of removed acts, or past the limit.")
    if report.stored:
        lines.append("Stored: search now uses it. 'crosslex refine --undo' returns to plain search.")
    else:
        state = "keeps the earlier refinement" if refined else "is unchanged"
        lines.append(f"Not stored, since it does not help: search {state}. The judgements are kept.")
    print_line("\n" + "\n".join(lines))
