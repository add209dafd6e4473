"""The commands that look at an index: info, show, topics, classify and export."""

import sys
from enum import StrEnum
from typing import Annotated

import typer

from crosslex.cli.options import (
    DEFAULT_INDEX,
    FileOption,
    IdOption,
    IndexOption,
    TextArgument,
    one_query,
    open_index,
)
from crosslex.cli.output import Format, FormatOption, print_jsonl, print_line, print_table
from crosslex.cli.sources import LangOption

TOPIC_WORDS, TOPIC_SYNSETS = 7, 4


class ExportFormat(StrEnum):
    jsonl = "jsonl"
    csv = "csv"


def info(location: IndexOption = DEFAULT_INDEX, format: FormatOption = Format.table) -> None:
    """Describe the index."""
    found = open_index(location).info()
    if format == Format.jsonl:
        return print_jsonl(found)
    languages = ", ".join(f"{lang} {count:,}" for lang, count in found.languages.items())
    rows = [
        ("Index", f"{found.location} (format {found.format})"),
        ("Documents", f"{found.documents:,}" + (f": {languages}" if languages else "")),
        ("Model", f"{found.model}, {found.topics:,} topics, trained at {found.trained_on:,} documents"),
        ("Thesaurus", "yes" if found.thesaurus else "no"),
        ("Plug-ins", ", ".join(found.plugins) or "none"),
    ]
    return print_table(("", ""), rows)


def show(
    id: Annotated[str, typer.Argument(metavar="ID")],
    location: IndexOption = DEFAULT_INDEX,
    lang: Annotated[str | None, typer.Option(metavar="L", help="Only the edition in this language.")] = None,
    format: FormatOption = Format.table,
) -> None:
    """Print an act, in each of its editions."""
    for document in open_index(location).show(id, lang=lang):
        if format == Format.jsonl:
            print_jsonl(document)
            continue
        details = vars(document) | {"labels": ", ".join(document.labels), "text": "", "metadata": ""}
        print_table(("", ""), [row for row in (*details.items(), *document.metadata.items()) if row[1] != ""])
        print_line(f"\n{document.text}\n")


def topics(
    text: Annotated[
        list[str] | None, typer.Argument(metavar="[TEXT]", help="Show this text's hierarchy.")
    ] = None,
    file: FileOption = None,
    id: IdOption = None,
    location: IndexOption = DEFAULT_INDEX,
    lang: LangOption = None,
    format: FormatOption = Format.table,
) -> None:
    """List the topics, with their words in each language and their synsets; or those of one text."""
    query = one_query(text, file, id) if text or file or id else {}
    found = open_index(location).topics(**query, lang=lang)
    if format == Format.jsonl:
        for topic in found:
            print_jsonl(topic)
        return
    rows = []
    for topic in found:
        lines = [f"{topic.label} {topic.name}"] if topic.label else []
        lines += [f"{own}: {', '.join(words[:TOPIC_WORDS])}" for own, words in topic.words.items()]
        lines.append(", ".join(topic.synsets[:TOPIC_SYNSETS]))
        rows.append((*([topic.level] if query else []), topic.number, "\n".join(lines) + "\n"))
    print_table((*(["Level"] if query else []), "Topic", "Words and synsets"), rows)


def classify(
    text: TextArgument = None,
    file: FileOption = None,
    id: IdOption = None,
    location: IndexOption = DEFAULT_INDEX,
    lang: LangOption = None,
    k: Annotated[int, typer.Option("-k", metavar="N", min=1, help="How many labels.")] = 5,
    format: FormatOption = Format.table,
) -> None:
    """Suggest labels for a text in any language, from the labelled acts of the index."""
    suggestions = open_index(location).classify(**one_query(text, file, id), lang=lang, k=k)
    if format == Format.jsonl:
        print_jsonl({"query": id or (file.name if file else "1"), "labels": suggestions})
    else:
        print_table(
            ("Score", "Label", "Name"), [(f"{own.score:.2f}", own.label, own.name) for own in suggestions]
        )


def export(
    location: IndexOption = DEFAULT_INDEX,
    format: Annotated[ExportFormat, typer.Option(help="Either can be indexed again.")] = ExportFormat.jsonl,
) -> None:
    """Print every document, whole."""
    from crosslex.readers import write_csv

    documents = open_index(location).export()
    if format == ExportFormat.csv:
        write_csv(documents, sys.stdout)
    else:
        for document in documents:
            print_jsonl(document)
