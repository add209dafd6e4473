"""Rows as documents, and documents as CSV."""

import ast
import csv
import json
import re
from collections.abc import Iterable, Mapping
from contextlib import suppress
from dataclasses import dataclass, fields, replace
from itertools import islice, tee
from typing import IO, Any

from crosslex.documents import Document
from crosslex.errors import InputError
from crosslex.readers.dates import is_ambiguous, parse_date, puts_day_first
from crosslex.readers.files import File
from crosslex.readers.prose import opening_title, tidy
from crosslex.readers.rows import (
    FORMULA,
    NoHeaderError,
    Row,
    Rows,
    cell_text,
    column_name,
    parse_json,
    rows_of,
)

# The columns that fill each field, best first.
COLUMNS = {
    "id": ("id", "celex_id", "celex", "identifier", "_id"),
    "lang": ("lang", "language", "idioma", "langue", "língua", "sprache"),
    "title": ("title", "título", "titulo", "titre", "titel"),
    "text": ("text", "texto", "texte", "content", "body"),
    "labels": ("labels", "eurovoc_concepts"),
    "date": ("date", "enactment_date", "publication_date", "fecha", "datum"),
    "url": ("url", "link"),
}
WEB_ADDRESS = re.compile(r"https?://\S+$", re.IGNORECASE)

_FIELDS = tuple(field.name for field in fields(Document))
_NO_VALUE = {"", "-", "n/a", "#n/a", "na", "nan", "nat", "null", "none", "unknown"}
_ROUNDED_NUMBER = re.compile(r"\d([.,]\d+)?E\+\d+")
_DATE_LOOKAHEAD_ROWS = 1000
_HOW_TO_MAP = "Name the one that holds the text with --column text=NAME."


@dataclass(frozen=True)
class Columns:
    """Which columns fill a document's fields."""

    names: Mapping[str, tuple[str, ...]]

    @classmethod
    def mapped(cls, columns: Mapping[str, str]) -> "Columns":
        """`columns` maps a field to the column that holds it, as in {"text": "Contenido"}."""
        chosen = {column_name(field): column_name(column) for field, column in columns.items()}
        if unknown := chosen.keys() - COLUMNS.keys():
            raise InputError(f"Documents have no field '{min(unknown)}'; map one of {', '.join(COLUMNS)}.")
        free = {
            field: tuple(n for n in names if n not in chosen.values()) for field, names in COLUMNS.items()
        }
        # A field's own name stays good, so that one mapping can serve files of both kinds.
        names = {
            field: (chosen[field], *free[field]) if field in chosen else free[field] for field in COLUMNS
        }
        return cls(names)

    def rows(self, file: File) -> Rows:
        known = {name for names in self.names.values() for name in names}
        try:
            yield from self._with_settled_dates(rows_of(file, [self.names["text"]], known))
        except NoHeaderError as fault:
            raise InputError(f"{fault} {_HOW_TO_MAP}") from fault

    def _with_settled_dates(self, rows: Rows) -> Rows:
        """Read 01/02/2024 in the order that a date such as 25/02/2024 shows in the same file."""
        day_first, looked_ahead = None, False
        while numbered := next(rows, None):
            row = numbered[1]
            if isinstance(row, dict) and (name := self._column("date", row)):
                if day_first is None:
                    day_first = self._day_order(row)
                if is_ambiguous(date := cell_text(row[name])):
                    if day_first is None and not looked_ahead:
                        (rows, ahead), looked_ahead = tee(rows), True
                        orders = {self._day_order(later) for _, later in islice(ahead, _DATE_LOOKAHEAD_ROWS)}
                        day_first = None if (True in orders) == (False in orders) else True in orders
                        del ahead  # or it would keep every later row
                    with suppress(InputError):
                        row[name] = parse_date(date, day_first=day_first)
            yield numbered

    def _day_order(self, row: Row | InputError) -> bool | None:
        return (
            puts_day_first(cell_text(row.get(self._column("date", row)))) if isinstance(row, dict) else None
        )

    def _column(self, field: str, row: Row) -> str:
        for name in self.names[field]:
            if name in row:
                return name
        return ""

    def document(self, row: Row, text: str | None = None) -> Document:
        """The row as a document. Takes the fields out of `row`; what is left is metadata."""
        if is_export := row.keys() >= set(_FIELDS):
            del row["source"]  # which is now this file
        cells = {field: row.pop(name) for field in COLUMNS if (name := self._column(field, row))}
        if text is None and "text" not in cells:
            found = ", ".join([*cells, *row][:20])
            raise InputError(f"It has no field 'text', only: {found}. {_HOW_TO_MAP}")
        id, url, date = _scalar(cells, "id"), _scalar(cells, "url"), _scalar(cells, "date")
        if not is_export and _ROUNDED_NUMBER.fullmatch(id):
            raise InputError(
                f"A spreadsheet rounded the id '{id}'; format the column as text and save again."
            )
        if url and not WEB_ADDRESS.match(url):
            row["url"], url = url, ""
        if text is None:
            text = cells["text"] if isinstance(cells["text"], str) else _paragraphs(cells["text"])
        return Document(
            id=id,
            lang="" if (lang := _scalar(cells, "lang")).lower() in _NO_VALUE else lang,
            title=_scalar(cells, "title"),
            text=text,
            labels=_labels(cells.get("labels")),
            date="" if date.lower() in _NO_VALUE else parse_date(date),
            url=url,
            metadata=_metadata(row),
        )

    def editions(self, row: Row) -> list[Document] | None:
        """A document for each language of a MultiEURLEX row, whose text is keyed by language; else None."""
        texts = row.get(self._column("text", row))
        if not isinstance(texts, dict):
            return None
        act = self.document(row, text="")
        return [
            replace(
                act, lang=lang, text=text, title=act.title or opening_title(tidy(text[:3000].splitlines()))
            )
            for lang, text in texts.items()
            if isinstance(text, str) and text.strip()
        ]


def _scalar(cells: Row, field: str) -> str:
    if isinstance(value := cells.get(field), list | dict):
        raise InputError(f"Its '{field}' is a list or an object; it must be one value.")
    return cell_text(value)


def _paragraphs(text: object) -> str:
    parts = text if isinstance(text, list) else [text]
    if any(isinstance(part, list | dict) for part in parts):
        raise InputError("Its 'text' must be a string, or a list of paragraphs.")
    return "\n".join(map(cell_text, parts))


def _labels(labels: Any) -> tuple[str, ...]:
    if isinstance(labels, dict):
        labels = labels.get("all_levels", [labels])
    if isinstance(labels, str) and labels.lstrip().startswith("["):
        with suppress(ValueError, SyntaxError, TypeError, MemoryError, RecursionError):
            labels = ast.literal_eval(labels.strip())  # a list as JSON or pandas writes it
    if not isinstance(labels, list):
        labels = re.split("[;|\n]" if re.search("[;|\n]", text := cell_text(labels)) else ",", text)
    if any(isinstance(label, list | dict) for label in labels):
        raise InputError("Its 'labels' must be a list of names or numbers.")
    return tuple(dict.fromkeys(filter(None, map(cell_text, labels))))


def _metadata(row: Row) -> Row:
    exported = row.get("metadata")
    if isinstance(exported, str) and exported.startswith("{"):
        with suppress(InputError):
            exported = parse_json(exported)
    if isinstance(exported, dict):
        del row["metadata"]
    else:
        exported = {}
    return {name: value for name, value in row.items() if value not in ("", None)} | exported


def write_csv(documents: Iterable[Document], stream: IO[str]) -> None:
    """Write CSV that `read` reads back, and in which a spreadsheet finds no formula."""
    writer = csv.writer(stream, quoting=csv.QUOTE_ALL, lineterminator="\n")
    writer.writerow(_FIELDS)
    for document in documents:
        labels = "; ".join(document.labels)
        if any(re.search(r"[;|,\n\[]", label) for label in document.labels):
            labels = json.dumps(document.labels, ensure_ascii=False)
        metadata = json.dumps(dict(document.metadata), ensure_ascii=False)
        row = vars(document) | {"labels": labels, "metadata": metadata}
        writer.writerow("'" * bool(FORMULA.match(row[name])) + row[name] for name in _FIELDS)
