"""One state of an embedded index: its SQLite tables, and the segment and model files that they name."""

import json
import sqlite3
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path
from typing import Any

import numpy as np

from crosslex.arrays import Array, Record, map_file, unpack_record
from crosslex.documents import Document
from crosslex.entries import Entries, Part, act_number
from crosslex.errors import StoreError
from crosslex.options import Candidates, Filters
from crosslex.stores.base import Heading, Key, Probe
from crosslex.stores.cells import Reach, reaches
from crosslex.stores.segment import Allowed, Segment
from crosslex.topics.model import Model

SCHEMA = (
    "CREATE TABLE state (revision TEXT, model TEXT)",
    "INSERT INTO state VALUES ('', NULL)",
    "CREATE TABLE counts (lang TEXT PRIMARY KEY, documents INTEGER)",
    """CREATE TABLE documents (row INTEGER PRIMARY KEY, act INTEGER, digest TEXT,
        id TEXT, lang TEXT, title TEXT, labels TEXT, date TEXT, url TEXT, source TEXT, metadata TEXT,
        UNIQUE (act, lang))""",
    "CREATE TABLE texts (piece INTEGER PRIMARY KEY, text TEXT)",
    "CREATE TABLE facets (facet INTEGER, lang TEXT, act INTEGER, PRIMARY KEY (facet, lang, act)) WITHOUT ROWID",
    "CREATE TABLE segments (file TEXT PRIMARY KEY, lang TEXT, passages INTEGER)",
    "CREATE TABLE deleted (file TEXT, act INTEGER, PRIMARY KEY (file, act)) WITHOUT ROWID",
    "CREATE TABLE attachments (name TEXT PRIMARY KEY, digest TEXT, content BLOB)",
)
HEADING = "digest, id, lang, title, labels, date, url, source, metadata"
# A text is kept in pieces, so that a passage is read without the rest. They are numbered from row * MOST_PIECES.
PIECE_CHARACTERS, MOST_PIECES = 16_000, 4096
_REMEMBERED_FILTERS = 64


class State:
    """What is worth keeping between queries for as long as nothing is written."""

    def __init__(self, database: sqlite3.Connection, folder: Path, earlier: "State | None") -> None:
        self.folder = folder
        self.revision, self.model_file = database.execute("SELECT revision, model FROM state").fetchone()
        self.counts = dict(database.execute("SELECT * FROM counts WHERE documents > 0 ORDER BY lang"))
        self.attachments = dict(database.execute("SELECT name, digest FROM attachments"))
        self.files: dict[Part, list[str]] = defaultdict(list)  # oldest first
        for file, lang, passages in database.execute("SELECT * FROM segments ORDER BY rowid"):
            self.files[Part(lang, bool(passages))].append(file)
        names = [*filter(None, [self.model_file]), *(file for files in self.files.values() for file in files)]
        self._opened: dict[str, Any] = {
            name: earlier._opened[name] for name in names if earlier and name in earlier._opened
        }
        self.allowed: dict[tuple[str, Filters], Allowed | None] = {}

    def opened(self, name: str, kind: type[Record]) -> Record:
        if name not in self._opened:
            try:
                self._opened[name] = unpack_record(map_file(self.folder / name), kind)
            except (FileNotFoundError, ValueError, KeyError, TypeError) as error:
                raise DamagedFileError(
                    f"The index in {self.folder} is damaged: {name} is missing or unreadable. "
                    "Its documents are safe; run 'crosslex retrain' to rebuild it."
                ) from error
        return self._opened[name]

    def open_files(self) -> None:
        """A mapped file stays readable after a writer retires it."""
        if self.model_file:
            self.opened(self.model_file, Model)
        for files in self.files.values():
            for file in files:
                self.opened(file, Segment)


class DamagedFileError(StoreError):
    pass


class FolderView:
    def __init__(self, database: sqlite3.Connection, state: State) -> None:
        self.database, self.state = database, state

    def model(self) -> Model | None:
        return self.state.opened(self.state.model_file, Model) if self.state.model_file else None

    def counts(self) -> Mapping[str, int]:
        return self.state.counts

    def attachments(self) -> Mapping[str, str]:
        return self.state.attachments

    def attachment(self, name: str) -> bytes | None:
        row = self.database.execute("SELECT content FROM attachments WHERE name = ?", (name,)).fetchone()
        return row[0] if row else None

    def headings(self, acts: Sequence[int]) -> list[Heading]:
        query = f"SELECT {HEADING} FROM documents WHERE act IN (SELECT value FROM json_each(?))"
        return _headings(self.database.execute(query, (json.dumps(acts),)).fetchall())

    def all_headings(self) -> Iterator[Heading]:
        rows = self.database.execute(f"SELECT {HEADING} FROM documents")
        while some := rows.fetchmany(1000):
            yield from _headings(some)

    def texts(self, wanted: Sequence[tuple[Key, slice]]) -> list[str]:
        query = "SELECT row FROM documents WHERE act = ? AND lang = ?"
        return [self._text(self.database.execute(query, key).fetchone()[0], span) for key, span in wanted]

    def _text(self, row: int, span: slice) -> str:
        start, end, _ = span.indices(PIECE_CHARACTERS * MOST_PIECES)
        first, last = start // PIECE_CHARACTERS, (end - 1) // PIECE_CHARACTERS
        query = "SELECT text FROM texts WHERE piece BETWEEN ? AND ? ORDER BY piece"
        pieces = self.database.execute(query, (row * MOST_PIECES + first, row * MOST_PIECES + last))
        skipped = first * PIECE_CHARACTERS
        return "".join([piece for (piece,) in pieces])[start - skipped : end - skipped]

    def documents(self) -> Iterator[Document]:
        return self._documents("ORDER BY row")

    def sample(self, lang: str, count: int) -> Iterator[Document]:
        query = "SELECT row FROM documents WHERE lang = ? ORDER BY digest, title, labels LIMIT ?"
        return self.documents_at([row for (row,) in self.database.execute(query, (lang, count))])

    def documents_at(self, rows: Sequence[int]) -> Iterator[Document]:
        for row in rows:
            yield from self._documents("WHERE row = ?", row)

    def _documents(self, condition: str, *values: object) -> Iterator[Document]:
        for row, *heading in self.database.execute(
            f"SELECT row, {HEADING} FROM documents {condition}", values
        ):
            yield _headings([heading], self._text(row, slice(None)))[0].document

    def candidates(self, probes: Sequence[Probe], filters: Filters) -> list[list[Entries]]:
        return [
            [segment.entries.take(rows) for segment, rows in found] for found in self.select(probes, filters)
        ]

    def select(self, probes: Sequence[Probe], filters: Filters) -> list[list[tuple[Segment, Array]]]:
        """For each probe, the rows of its candidates in each segment."""
        reached = self._reaches(probes, False) | self._reaches(probes, True)
        return [
            [
                (
                    segment,
                    segment.candidates(probe, self.allowed(file, probe.part, filters), reached.get(file)),
                )
                for file, segment in self.segments(probe.part)
            ]
            for probe in probes
        ]

    def _reaches(self, probes: Sequence[Probe], passages: bool) -> dict[str, Reach]:
        """By file, for the segments whose cells are used. One query's probes all have its vector."""
        searched = {
            file: segment.cells
            for probe in probes
            if probe.part.passages == passages and probe.rerank and probe.method == Candidates.auto
            for file, segment in self.segments(probe.part)
            if segment.cells
        }
        if not searched:
            return {}
        entries = sum(
            len(segment.entries)
            for lang in self.counts()
            for _, segment in self.segments(Part(lang, passages))
        )
        return dict(zip(searched, reaches(list(searched.values()), probes[0].vector, entries), strict=True))

    def entries(self, wanted: Mapping[Part, Array]) -> dict[Part, Entries]:
        found = defaultdict(list)
        for part, acts in wanted.items():
            for file, segment in self.segments(part):
                rows = segment.rows_of(acts)
                if allowed := self.allowed(file, part, Filters()):
                    rows = rows[allowed.mask[rows]]
                if len(rows):
                    found[part].append(segment.entries.take(rows))
        return {part: Entries.join(blocks) for part, blocks in found.items()}

    def segments(self, part: Part) -> list[tuple[str, Segment]]:
        return [(file, self.state.opened(file, Segment)) for file in self.state.files.get(part, ())]

    def allowed(self, file: str, part: Part, filters: Filters) -> Allowed | None:
        """None where every row is."""
        known = self.state.allowed
        try:
            return known[file, filters]
        except KeyError:
            if len(known) > _REMEMBERED_FILTERS * len(self.state.files):
                known.clear()
            known[file, filters] = allowed = self.find_allowed(file, part, filters)
            return allowed

    def find_allowed(self, file: str, part: Part, filters: Filters) -> Allowed | None:
        segment, deleted = self.state.opened(file, Segment), self._acts("FROM deleted WHERE file = ?", file)
        if not filters and not len(deleted):
            return None
        mask = np.full(len(segment.entries), not filters)
        if filters:
            mask[segment.rows_of(self._passing(part.lang, filters))] = True
        mask[segment.rows_of(deleted)] = False
        return Allowed(mask, np.flatnonzero(mask))

    def _passing(self, lang: str, filters: Filters) -> Array:
        having = "FROM facets WHERE lang = ? AND facet IN (SELECT value FROM json_each(?))"
        sets = [
            self._acts(having, lang, json.dumps(list(map(act_number, group)))) for group in filters.facets
        ]
        if filters.since or filters.until:
            dated = "FROM documents WHERE lang = ? AND date != '' AND date BETWEEN ? AND ?"
            sets.append(self._acts(dated, lang, filters.since, filters.until or "~"))
        acts = sets.pop()
        for others in sets:
            acts = np.intersect1d(acts, others)
        return acts

    def _acts(self, source: str, *values: object) -> Array:
        return np.array([act for (act,) in self.database.execute(f"SELECT act {source}", values)], np.int64)


def _headings(rows: Sequence[Sequence[str]], text: str = "") -> list[Heading]:
    # One call of the parser for all rows takes a third of the time.
    parsed = json.loads(f"[{','.join([f'[{row[4]},{row[8]}]' for row in rows])}]")
    return [
        Heading(
            Document(
                id=id,
                lang=lang,
                title=title,
                text=text,
                labels=tuple(labels),
                date=date,
                url=url,
                source=source,
                metadata=metadata,
            ),
            digest,
        )
        for (digest, id, lang, title, _, date, url, source, _), (labels, metadata) in zip(
            rows, parsed, strict=True
        )
    ]
