"""A write to an embedded index. New files go beside the old, and one SQLite commit switches to them."""

import hashlib
import json
import os
import secrets
import sqlite3
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence

import numpy as np

from crosslex.arrays import pack_record
from crosslex.documents import Document
from crosslex.entries import Entries, Part, act_number
from crosslex.options import Filters, facets_of
from crosslex.stores.base import Heading, Key
from crosslex.stores.folder import HEADING, MOST_PIECES, PIECE_CHARACTERS, FolderView, State
from crosslex.stores.segment import Segment
from crosslex.threads import in_threads
from crosslex.topics.model import Model

ARRAYS_SUFFIX = ".arrays"
# Building a segment takes about 60 bytes a feature, so this bounds the memory of any write.
MOST_FEATURES = 24_000_000


class FolderChange(FolderView):
    def __init__(self, database: sqlite3.Connection, state: State) -> None:
        super().__init__(database, state)
        self.erased = False
        self._pending: list[int] | None = []  # rows; None for all
        self._waiting: dict[Part, list[Entries]] = defaultdict(list)
        self._waiting_features: Counter[Part] = Counter()
        self._thinned: set[Part] = set()

    def put(self, headings: Sequence[Heading], texts: Sequence[str]) -> None:
        keys = [Key.of(heading.document) for heading in headings]
        wanted = set(keys)
        self.delete(
            [old for old in self.headings([key.act for key in keys]) if Key.of(old.document) in wanted]
        )
        insert = f"INSERT INTO documents (act, {HEADING}) VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?)"
        for key, (document, digest), text in zip(keys, headings, texts, strict=True):
            labels, metadata = json.dumps(document.labels), json.dumps(document.metadata, ensure_ascii=False)
            details = document.title, labels, document.date, document.url, document.source, metadata
            row = self.database.execute(insert, (key.act, digest, document.id, key.lang, *details)).lastrowid
            assert row
            pieces = (
                text[start : start + PIECE_CHARACTERS] for start in range(0, len(text), PIECE_CHARACTERS)
            )
            self.database.executemany("INSERT INTO texts VALUES (?, ?)", enumerate(pieces, row * MOST_PIECES))
            if self._pending is not None:
                self._pending.append(row)
        self.database.executemany("INSERT OR IGNORE INTO facets VALUES (?, ?, ?)", _facet_rows(headings))
        self._count(keys, +1)

    def delete(self, headings: Sequence[Heading]) -> None:
        if not headings:
            return
        keys = [Key.of(heading.document) for heading in headings]
        document = "FROM documents WHERE act = ?1 AND lang = ?2"
        first = f"(SELECT row * {MOST_PIECES} {document})"
        self.database.executemany(
            f"DELETE FROM texts WHERE piece >= {first} AND piece < {first} + {MOST_PIECES}", keys
        )
        self.database.executemany(f"DELETE {document}", keys)
        self.database.executemany(
            "DELETE FROM facets WHERE facet = ? AND lang = ? AND act = ?", _facet_rows(headings)
        )
        for part in list(self.state.files):
            acts = np.array([key.act for key in keys if key.lang == part.lang], np.int64)
            for file, segment in self.segments(part) if len(acts) else ():
                held = acts[segment.by_act.extents(acts)[1] > 0].tolist()
                self.database.executemany(
                    "INSERT OR IGNORE INTO deleted VALUES (?, ?)", [(file, act) for act in held]
                )
                self._thinned.add(part)
        self.erased = True
        self._count(keys, -1)

    def _count(self, keys: Sequence[Key], sign: int) -> None:
        self.database.executemany(
            "INSERT INTO counts VALUES (?, ?) ON CONFLICT DO UPDATE SET documents = documents + excluded.documents",
            [(lang, sign * count) for lang, count in Counter(key.lang for key in keys).items()],
        )
        self._refresh()

    def attach(self, name: str, content: bytes | None) -> None:
        self.database.execute("DELETE FROM attachments WHERE name = ?", (name,))
        if content is not None:
            digest = hashlib.sha256(content).hexdigest()
            self.database.execute("INSERT INTO attachments VALUES (?, ?, ?)", (name, digest, content))
        self._refresh()

    def reserve_training(self) -> None:
        """A folder has one writer at a time."""

    def replace_model(self, model: Model | None) -> None:
        self.database.execute("UPDATE state SET model = ?", (model and self._write("model", model),))
        self.database.execute("DELETE FROM segments")
        self.database.execute("DELETE FROM deleted")
        self._pending = None
        self._refresh()

    def pending(self) -> tuple[int, Iterator[Document]]:
        if self._pending is None:
            return sum(self.counts().values()), self.documents()
        return len(self._pending), self.documents_at(self._pending)

    def put_entries(self, documents: Sequence[Document], entries: Mapping[Part, Entries]) -> None:
        for part, block in entries.items():
            self._waiting[part].append(block)
            self._waiting_features[part] += _size(block)
        if self._waiting_features.total() > MOST_FEATURES:
            self._flush([self._waiting_features.most_common(1)[0][0]])

    def finish(self) -> None:
        self._flush(sorted(self._waiting.keys() | self._thinned))
        self.database.execute("UPDATE state SET revision = ?", (secrets.token_hex(8),))

    def _flush(self, parts: Sequence[Part]) -> None:
        """Write a segment for each part that has entries waiting."""

        def write(gathered: tuple[Part, list[Entries]]) -> str:
            assert model
            entries = Entries.join(blocks := gathered[1])
            blocks.clear()
            return self._write("segment", Segment.of(entries, model.levels))

        model = self.model()
        gathered = [(part, blocks) for part in parts if (blocks := self._gather(part))]
        for (part, _), file in in_threads(write, gathered):
            self.database.execute("INSERT INTO segments VALUES (?, ?, ?)", (file, *part))
        self._refresh()

    def _gather(self, part: Part) -> list[Entries]:
        """The part's waiting entries, and those of older segments that are small or half deleted, which retire.

        Sizes at least double from one segment to the next, so there are few, and an entry is rewritten seldom.
        """
        blocks, size = self._waiting.pop(part, []), self._waiting_features.pop(part, 0)
        for file, segment in reversed(self.segments(part)):
            (deleted,) = self.database.execute(
                "SELECT count(*) FROM deleted WHERE file = ?", (file,)
            ).fetchone()
            own = _size(segment.entries)
            if 2 * deleted >= len(segment.by_act.keys) or (own <= 2 * size and own + size <= MOST_FEATURES):
                allowed = self.find_allowed(file, part, Filters())
                blocks.insert(0, segment.entries.take(allowed.rows) if allowed else segment.entries)
                size += _size(blocks[0])
                self.database.execute("DELETE FROM segments WHERE file = ?", (file,))
                self.database.execute("DELETE FROM deleted WHERE file = ?", (file,))
        return blocks if size else []

    def _write(self, kind: str, record: object) -> str:
        name = f"{kind}-{secrets.token_hex(8)}{ARRAYS_SUFFIX}"
        with (self.state.folder / name).open("xb") as file:
            file.writelines(pack_record(record))
            file.flush()
            os.fsync(file.fileno())
        return name

    def _refresh(self) -> None:
        self.state = State(self.database, self.state.folder, self.state)


def _size(entries: Entries) -> int:
    """In features. An entry's vector and hierarchy weigh about as much as twenty."""
    return len(entries.features.ids) + 20 * len(entries)


def _facet_rows(headings: Iterable[Heading]) -> Iterator[tuple[int, str, int]]:
    for document, _ in headings:
        for facet in facets_of(document):
            yield act_number(facet), document.lang, act_number(document.id)
