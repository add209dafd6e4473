"""`crosslex segment`, its training and scoring, and the language models' own commands."""

import sys
from collections.abc import Iterator
from dataclasses import asdict
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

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
from crosslex.cli.sources import ColumnsOption, LangOption, parse_columns
from crosslex.documents import Document, Skipped
from crosslex.errors import InputError
from crosslex.plugins.destinations import WEIGHTS, check_destination
from crosslex.plugins.segment.labels import Labelled, score

if TYPE_CHECKING:
    from crosslex.plugins.segment.language_model import LanguageModel
    from crosslex.plugins.segment.segmenter import Segmenter

Files = Annotated[
    list[str], typer.Argument(metavar="FILE...", help="Files, folders or archives; - is standard input.")
]
LabelledFiles = Annotated[
    list[str], typer.Argument(metavar="FILE...", help="JSON Lines with text and spans: [[start, end], ...].")
]
Model = Annotated[
    Path | None, typer.Option(metavar="FILE", help="A model that you trained, in place of the shipped one.")
]
Output = Annotated[Path, typer.Option("--output", "-o", metavar="FILE", help="Where to write the model.")]
Seed = Annotated[int, typer.Option(min=0, max=2**32 - 1, help="The same seed gives the same result.")]


def register_commands(app: typer.Typer) -> None:
    app.command("segment")(split)
    app.command("segment-train")(train)
    app.command("segment-score")(evaluate)
    models = typer.Typer(no_args_is_help=True, help="Use or train the segmenter's character language models.")
    models.command("perplexity")(perplexity)
    models.command("sample")(sample)
    models.command("train")(train_language)
    app.add_typer(models, name="segment-lm")


def split(
    files: Files,
    lang: LangOption = None,
    items: Annotated[bool, typer.Option("--items", help="Start a span at every list item.")] = False,
    with_text: Annotated[
        bool, typer.Option("--with-text", help="Add the text and its language to each line of JSON.")
    ] = False,
    model: Model = None,
    columns: ColumnsOption = None,
    format: FormatOption = Format.table,
) -> None:
    """Split legal text into sentences."""
    segmenter = _segmenter(model)
    with reporting_skips() as skipped:
        for document in _read(files, lang, skipped, columns):
            text = document.text
            spans = segmenter.spans(text, document.lang, items=items)
            if format is Format.jsonl:
                extra = {"lang": document.lang, "text": text} if with_text else {}
                print_jsonl({"id": document.id, "spans": list(spans), **extra})
                continue
            # Plain lines stream, where a drawn table would hold a long act in memory.
            print_line(f"{document.id} ({document.lang or 'unknown language'})")
            width = len(str(len(text))) + 2
            for start, end in spans:
                print_line(f"{start:{width}}{end:{width}}  {' '.join(text[start:end].split())}")


def train(
    files: LabelledFiles,
    output: Output,
    lang: LangOption = None,
    raw: Annotated[
        list[str] | None,
        typer.Option(
            metavar="FILE", help="Unlabelled text, a paragraph a line, to learn abbreviations from."
        ),
    ] = None,
    language_model: Annotated[
        Path | None, typer.Option(metavar="FILE", help="Language models from 'crosslex segment-lm train'.")
    ] = None,
    afresh: Annotated[bool, typer.Option("--afresh", help="Learn from these documents alone.")] = False,
    model: Model = None,
    seed: Seed = 0,
) -> None:
    """Adapt the segmenter to your own labelled documents."""
    from crosslex.plugins.segment.training.lessons import from_layout
    from crosslex.plugins.segment.training.segmenter import train_segmenter
    from crosslex.plugins.segment.words import learn_habits

    check_destination(output, WEIGHTS)
    start = _segmenter(model)
    with reporting_skips() as skipped, progress_bar() as progress:
        documents = list(_read_labelled(files, lang, skipped))
        unlabelled = list(_read(raw or [], lang, skipped))
        habits = learn_habits([each.text for each in documents] + [each.text for each in unlabelled])
        if not afresh:
            habits |= start.surface.habits
        languages = {document.lang for document in documents}
        lessons = [from_layout(each.text, each.lang if each.lang in languages else "") for each in unlabelled]
        models = _language_model(language_model) if language_model else start.language_model
        train_segmenter(
            documents + lessons, models, habits, start=None if afresh else start, seed=seed, progress=progress
        ).save(output)
        note(f"Learnt from {sum(len(each.ends) for each in documents):,} sentences. Use: --model {output}")


def evaluate(
    files: LabelledFiles, lang: LangOption = None, model: Model = None, format: FormatOption = Format.table
) -> None:
    """Score the segmenter on labelled documents."""
    with reporting_skips() as skipped:
        _print_figures(asdict(score(_read_labelled(files, lang, skipped), _segmenter(model).spans)), format)


def perplexity(files: Files, model: Model = None, format: FormatOption = Format.table) -> None:
    """Measure how surprising a text is, by character and by word."""
    with reporting_skips() as skipped:
        texts = (document.text for document in _read(files, None, skipped))
        _print_figures(asdict(_language_model(model).perplexity(texts)), format)


def sample(
    prompt: Annotated[str, typer.Argument(help="The opening words, which also set the language.")] = "",
    length: Annotated[int, typer.Option(min=1, max=100_000, help="Characters to add.")] = 400,
    temperature: Annotated[float, typer.Option(min=0, max=5, help="Higher is more adventurous.")] = 0.7,
    seed: Annotated[int | None, typer.Option(min=0, help="The same seed gives the same text.")] = None,
    model: Model = None,
) -> None:
    """Invent text that goes on from a prompt."""
    print_line(prompt + _language_model(model).sample(prompt, length, temperature, seed))


def train_language(
    files: Files,
    output: Output,
    size: Annotated[int, typer.Option(min=8, max=2048, help="The size of each LSTM's state.")] = 192,
    epochs: Annotated[int, typer.Option(min=1, help="Passes over the text.")] = 1,
    seed: Seed = 0,
) -> None:
    """Train a forward and a backward model on raw text."""
    from crosslex.plugins.segment.training.language_model import train_language_model

    check_destination(output, WEIGHTS)
    with reporting_skips() as skipped, progress_bar() as progress:
        texts = (document.text for document in _read(files, None, skipped))
        train_language_model(texts, size=size, epochs=epochs, seed=seed, progress=progress).save(output)
        note(f"Wrote {output}. Give it to 'crosslex segment-train' as --language-model.")


def _read(
    files: list[str], lang: str | None, skipped: list[Skipped], columns: list[str] | None = None
) -> Iterator[Document]:
    from crosslex.readers import read, read_bytes

    if "-" in files:
        data = sys.stdin.buffer.read()
        yield from read_bytes(
            data, "stdin.txt", lang=lang, any_language=True, verbatim=True, on_skip=skipped.append
        )
    yield from read(
        *(file for file in files if file != "-"),
        lang=lang,
        columns=parse_columns(columns),
        any_language=True,
        verbatim=True,
        keep_empty=True,
        on_skip=skipped.append,
    )


def _read_labelled(files: list[str], lang: str | None, skipped: list[Skipped]) -> Iterator[Labelled]:
    found = False
    for document in _read(files, lang, skipped):
        try:
            yield Labelled.of(document)
            found = True
        except InputError as fault:
            skipped.append(Skipped(f"{document.source}, document {document.id}", str(fault)))
    if not found:
        raise InputError("No document is labelled; give JSON Lines with the fields text and spans.")


def _segmenter(path: Path | None) -> "Segmenter":
    from crosslex.plugins.segment.segmenter import Segmenter

    return Segmenter.load(path) if path else Segmenter.load()


def _language_model(path: Path | None) -> "LanguageModel":
    from crosslex.plugins.segment.language_model import LanguageModel

    return LanguageModel.load(path) if path else LanguageModel.load()


def _print_figures(figures: dict[str, float], format: Format) -> None:
    if format is Format.jsonl:
        print_jsonl(figures)
    else:
        rows = [(name.replace("_", " "), f"{round(value, 4):,}") for name, value in figures.items()]
        print_table(["", ""], rows)
