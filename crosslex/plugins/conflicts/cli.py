"""The commands `crosslex conflicts` and `crosslex train-conflicts`."""

from collections.abc import Sequence
from enum import StrEnum
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from crosslex.cli.output import (
    Format,
    FormatOption,
    note,
    print_jsonl,
    print_rich,
    printable,
    reporting_skips,
)
from crosslex.cli.sources import LangOption
from crosslex.documents import Document, Skipped
from crosslex.errors import InputError, needs_extra
from crosslex.plugins.destinations import REPORT, WEIGHTS, check_destination

if TYPE_CHECKING:
    from crosslex.plugins.conflicts.explain import Conflict

Contracts = Annotated[
    list[Path], typer.Argument(metavar="FILE...", help="English contracts, or folders of them.")
]


class Scope(StrEnum):
    within = "within"
    between = "between"


def register_commands(app: typer.Typer) -> None:
    app.command("conflicts")(conflicts)
    app.command("train-conflicts")(train_conflicts)


def conflicts(
    files: Contracts,
    k: Annotated[int, typer.Option("-k", min=1, help="Show at most this many conflicts.")] = 10,
    only: Annotated[
        Scope | None, typer.Option(help="Look only within each contract, or between them.")
    ] = None,
    html: Annotated[Path | None, typer.Option(dir_okay=False, help="Also write an HTML report here.")] = None,
    model: Annotated[Path | None, typer.Option(help="A model made by train-conflicts.")] = None,
    lang: LangOption = None,
    output_format: FormatOption = Format.table,
) -> None:
    """Find norms that conflict, within an English contract or between several."""
    from crosslex.plugins.conflicts.finder import find_conflicts
    from crosslex.plugins.conflicts.model import Model

    if html:
        with needs_extra("conflicts"):
            from crosslex.plugins.report import render_report
    own_model = Model.load(model) if model else None
    with reporting_skips() as skipped:
        documents = _read_english(files, lang, skipped)
        if html:
            check_destination(html, REPORT, [document.source for document in documents])
        found = find_conflicts(documents, k, only=only and only.value, model=own_model)
        if html:
            html.write_text(
                render_report(Path(__file__).with_name("conflicts.html"), conflicts=found), "utf-8"
            )
        for rank, conflict in enumerate(found, 1):
            print_jsonl(conflict.as_record()) if output_format is Format.jsonl else _show(rank, conflict)
        if not found:
            note("No conflicts were found.")


def train_conflicts(
    files: Contracts,
    pairs: Annotated[Path, typer.Option(help="The conflicts in them: rows with a, b and perhaps contract.")],
    out: Annotated[Path, typer.Option(dir_okay=False, help="Where to write the model (.npz).")],
    sentences: Annotated[Path | None, typer.Option(help="Rows with text and label: norm, non-norm.")] = None,
    lang: LangOption = None,
) -> None:
    """Train the conflict finder on contracts whose conflicts you know."""
    from crosslex.plugins.conflicts.finder import shipped_model
    from crosslex.plugins.conflicts.training.labels import label_contracts, read_conflicts, read_sentences

    with needs_extra("train"):
        from crosslex.plugins.conflicts.training.fit import fit_model, fit_norms, training_pairs
    with reporting_skips() as skipped:
        documents = _read_english(files, lang, skipped)
        check_destination(
            out, WEIGHTS, [pairs, sentences or pairs, *(document.source for document in documents)]
        )
        known = read_conflicts(pairs)
        norms = fit_norms(read_sentences(sentences)) if sentences else shipped_model().norms
        examples = [
            pair for item in label_contracts(documents, known) for pair in training_pairs(item, norms)
        ]
        fit_model(norms, examples).save(out)
        used = len(frozenset().union(*(example.known for example in examples)))
        note(f"Wrote {out}. Of the {len(set(known))} known conflicts, {used} were found and learned from.")


def _read_english(files: Sequence[Path], lang: str | None, skipped: list[Skipped]) -> list[Document]:
    from crosslex.plugins.conflicts.finder import language_problem
    from crosslex.readers import read

    documents = []
    for document in read(*files, lang=lang, any_language=True, verbatim=True, on_skip=skipped.append):
        if problem := language_problem(document):
            skipped.append(Skipped(f"{document.source} ({document.id})", problem))
        else:
            documents.append(document)
    if not documents:
        raise InputError("There is no English contract to read; give a file that holds one.")
    return documents


def _show(rank: int, conflict: "Conflict") -> None:
    from rich.text import Text

    print_rich(Text(f"{rank}. {conflict.type}: {conflict.reason} (score {conflict.score:.2f})", "bold"))
    for side in conflict.a, conflict.b:
        text = Text(printable(side.lead_in and f"{side.lead_in} … "))
        for piece, differs in side.pieces():
            text.append(printable(piece), "bold red" if differs else "")
        lines = [Text(printable(f"- {side.caption}"), "dim"), text]
        if side.differences:
            lines.append(Text(printable(f"differs: {' | '.join(side.differing_words)}"), "dim"))
        print_rich(*lines)
    print()
