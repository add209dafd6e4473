"""The rows of JSON Lines, CSV and TSV files, as people really save them."""

import csv
import json
import os
import re
import unicodedata
from collections.abc import Collection, Iterator, Sequence
from contextlib import suppress
from functools import lru_cache
from itertools import chain, islice
from pathlib import Path
from typing import Any

from crosslex.documents import Skipped
from crosslex.errors import InputError
from crosslex.readers.files import (
    FILE_FAULTS,
    MAX_FILE_BYTES,
    MAX_NESTING,
    UNDECODABLE,
    File,
    check_size,
    reason_for,
)
from crosslex.readers.walking import walk

JSON_SUFFIXES = (".jsonl", ".ndjson", ".json")
TABLE_SUFFIXES = (".csv", ".tsv", ".tab")
FORMULA = re.compile(r"'*[=+\-@\t\r]")  # what `write_csv` guards with one more apostrophe

MAX_COLUMNS = 1000

_HEADER_LINES = 30
_ONE_COLUMN = "\x1f"  # a separator that never occurs
_LAID_OUT = re.compile(
    r'\s*(\[\s*\{|\{([^\r\n]*,)?\s*[\r\n]\s*")'
)  # a list of objects, or one over several lines
_WHOLE_NUMBER = re.compile(r"\d+\.0+")
_JSON = json.JSONDecoder(parse_constant=lambda _: None, strict=False)

Row = dict[str, Any]
Rows = Iterator[tuple[int, Row | InputError]]


class NoHeaderError(InputError):
    """No line at the top of a table names the columns that are needed."""


def read_rows(path: str | os.PathLike[str], required: Sequence[str]) -> Iterator[tuple[int, Row]]:
    """Each row with its line number. Keys are in lower case, and `required` values are non-empty strings."""
    if not Path(path).exists():
        raise InputError(f"{path} does not exist.")
    for file in walk(Path(path)):
        if isinstance(file, Skipped):
            raise InputError(str(file))
        line = None
        try:
            for line, row in rows_of(file, [{name} for name in required], required):
                if isinstance(row, InputError):
                    raise row
                for name in required:
                    if not isinstance(row.get(name), list | dict):
                        row[name] = cell_text(row.get(name))
                    if row[name] == "":
                        raise InputError(f"It has no value for '{name}'.")
                yield line, row
        except FILE_FAULTS as fault:
            raise InputError(str(Skipped(file.source, reason_for(fault), line))) from fault


def rows_of(file: File, required: Sequence[Collection[str]], known: Collection[str]) -> Rows:
    """A table's header is the line with one name from each set of `required`, and the most `known` names."""
    if file.suffix in JSON_SUFFIXES:
        return _json_rows(_lines(file))
    return _table_rows(_lines(file), required, known)


@lru_cache(maxsize=1024)
def column_name(spelling: str) -> str:
    return " ".join(unicodedata.normalize("NFC", spelling).replace("\ufeff", "").lower().split())


def cell_text(value: object) -> str:
    """A value as its writer saw it: the id 12.0 is '12'."""
    if isinstance(value, float) and value.is_integer():
        value = int(value)
    return "" if value is None else str(value).strip()


def _lines(file: File) -> Iterator[str]:
    text = file.open_text()
    while line := text.readline(MAX_FILE_BYTES + 1):
        check_size(len(line))
        yield line


def _encoding_fault(text: str) -> InputError | None:
    if UNDECODABLE in text:
        return InputError("It is not in the encoding of the other lines; save the file as UTF-8.")
    return None


def parse_json(text: str) -> Any:
    try:
        return _JSON.decode(text)
    except RecursionError:
        raise InputError(f"It is nested past the limit of {MAX_NESTING} levels.") from None
    except ValueError as fault:
        cause = re.sub(r"line 1 | \(char \d+\)", "", str(fault))
        raise InputError(f"It is not valid JSON ({cause}).") from fault


def _json_row(value: object) -> Row | InputError:
    if not isinstance(value, dict):
        return InputError('It is not a JSON object such as {"text": "..."}.')
    return {column_name(key): cell for key, cell in value.items()}


def _json_rows(lines: Iterator[str]) -> Rows:
    """An object a line; or one value laid out over the file, whose objects are numbered in place of lines."""
    opening = list(islice(lines, 2))
    if not _LAID_OUT.match("".join(line[:10_000] for line in opening)):
        return _json_lines(chain(opening, lines))
    size = 0
    for line in lines:
        check_size(size := size + len(line))
        opening.append(line)
    if fault := _encoding_fault(text := "".join(opening)):
        raise fault
    value = parse_json(text)
    return enumerate(map(_json_row, value if isinstance(value, list) else [value]), 1)


def _json_lines(lines: Iterator[str]) -> Rows:
    for number, line in enumerate(lines, 1):
        if line := line.strip().lstrip("\ufeff\x1a"):  # files that were joined keep their marks
            try:
                yield number, _encoding_fault(line) or _json_row(parse_json(line))
            except InputError as fault:
                yield number, fault


def _table_rows(lines: Iterator[str], required: Sequence[Collection[str]], known: Collection[str]) -> Rows:
    csv.field_size_limit(max(csv.field_size_limit(), MAX_FILE_BYTES))
    opening = list(islice(lines, _HEADER_LINES))
    header_line, separator, header = _find_header(opening, required, known)
    for number, cells in _split(chain(opening[header_line:], lines), separator, header_line + 1):
        if isinstance(cells, InputError):
            yield number, cells
        elif any(cell.strip() for cell in cells[len(header) :]):
            yield (
                number,
                InputError(f"It has more cells than the header; quote text that holds {separator!r}."),
            )
        elif (
            any(map(str.strip, cells)) and [column_name(cell[:99]) for cell in cells[: len(header)]] != header
        ):
            cells = [_as_typed(cell, exported="metadata" in header) for cell in cells]
            cells += [""] * (len(header) - len(cells))
            yield number, {name: cell for name, cell in zip(header, cells, strict=False) if name}


def _as_typed(cell: str, exported: bool) -> str:
    """Without the guard against formulas, and without the '.0' that data frames add to numeric ids."""
    if cell.startswith("'") and FORMULA.match(cell):
        return cell[1:]
    return cell.partition(".")[0] if not exported and _WHOLE_NUMBER.fullmatch(cell) else cell


def _find_header(
    lines: Sequence[str], required: Sequence[Collection[str]], known: Collection[str]
) -> tuple[int, str, list[str]]:
    """The header's line number, its separator and its names."""
    candidates = []
    for number, line in enumerate(lines, 1):
        for separator in ",", ";", "\t", "|":
            with suppress(csv.Error):
                cells = next(csv.reader([line[:100_000]], delimiter=separator, skipinitialspace=True), [])
                names = [column_name(cell[:99]) for cell in cells]
                if any(names) and all(any(name in choices for name in names) for choices in required):
                    candidates.append(
                        (sum(name in known for name in names), -number, len(names), separator, names)
                    )
    if not candidates:
        if not (first := next((line.strip()[:100] for line in lines if line.strip()), "")):
            raise InputError("It is empty.")
        wanted = " and ".join(f"'{next(iter(choices))}'" for choices in required)
        raise NoHeaderError(f"No header names the column {wanted}; the first line is '{first}'.")
    _, negated_number, width, separator, names = max(candidates)
    while not names[-1]:
        names.pop()
    if len(names) > MAX_COLUMNS:
        raise InputError(f"It has more than the limit of {MAX_COLUMNS:,} columns; remove some.")
    if repeated := next((name for name in known if names.count(name) > 1), None):
        raise InputError(f"Two columns are named '{repeated}'; rename one.")
    return -negated_number, separator if width > 1 else _ONE_COLUMN, names


def _split(lines: Iterator[str], separator: str, number: int) -> Iterator[tuple[int, list[str] | InputError]]:
    """Each record's cells, with the number of its first line."""
    record: list[str] = []

    def recorded(line: str) -> str:
        record.append(line)
        return line

    reader = csv.reader(map(recorded, lines), delimiter=separator, skipinitialspace=True, strict=True)
    while True:
        try:
            cells = next(reader)
            yield number, _encoding_fault("".join(record)) or cells
        except StopIteration:
            return
        except csv.Error:
            if separator == "\t":  # most programs write TSV without quoting, so a quote is just text
                for offset, line in enumerate(record):
                    yield number + offset, _encoding_fault(line) or line.rstrip("\r\n").split("\t")
            else:
                end = number + len(record) - 1
                yield (
                    number,
                    InputError(f"A quotation mark is unmatched, up to line {end}; double or close it."),
                )
        number += len(record)
        record.clear()
