"""What a write is going to put and delete, kept in a temporary file until the model for it is settled.

So the cluster never holds a document that cannot be found, and a write that fails early leaves no trace.
"""

import json
import sqlite3
from collections.abc import Iterator, Sequence
from dataclasses import replace

from crosslex.documents import Document
from crosslex.stores.base import Heading, Key
from crosslex.stores.cluster.records import heading_from, id_of, spelled

_AMONG = "IN (SELECT value FROM json_each(?))"


class Spool:
    def __init__(self) -> None:
        self._database = sqlite3.connect("")  # a file without a name, which not even a crash leaves behind
        self._database.execute("PRAGMA journal_mode = OFF")
        # A deletion has no heading. `replaces` is the stamp that the cluster had for the id, if any.
        self._database.execute(
            "CREATE TABLE changes (id TEXT UNIQUE, replaces TEXT, lang TEXT, digest TEXT, heading TEXT, text TEXT)"
        )

    def close(self) -> None:
        self._database.close()

    def note(self, key: Key, replaces: str | None, heading: Heading | None = None, text: str = "") -> None:
        self._database.execute(
            "INSERT OR REPLACE INTO changes VALUES (?, ?, ?, ?, ?, ?)",
            (id_of(key), replaces, key.lang, heading and heading.digest, heading and spelled(heading), text),
        )

    def among(self, ids: Sequence[str]) -> dict[str, Heading | None]:
        rows = self._database.execute(
            f"SELECT id, heading FROM changes WHERE id {_AMONG}", (json.dumps(ids),)
        )
        return {id: heading and heading_from(heading) for id, heading in rows}

    def __contains__(self, id: str) -> bool:
        return bool(self._database.execute("SELECT 1 FROM changes WHERE id = ?", (id,)).fetchone())

    def replaced_stamp(self, id: str) -> str | None:
        return self._database.execute("SELECT replaces FROM changes WHERE id = ?", (id,)).fetchone()[0]

    def count(self) -> int:
        return self._database.execute("SELECT count(digest) FROM changes").fetchone()[0]

    def deleted(self) -> list[str]:
        return [id for (id,) in self._database.execute("SELECT id FROM changes WHERE digest IS NULL")]

    def headings(self) -> Iterator[Heading]:
        rows = self._database.execute("SELECT heading FROM changes WHERE digest NOT NULL")
        return (heading_from(heading) for (heading,) in rows)

    def documents(self) -> Iterator[Document]:
        rows = self._database.execute("SELECT heading, text FROM changes WHERE digest NOT NULL")
        return (_document(*row) for row in rows)

    def by_digest(self, lang: str) -> Iterator[tuple[str, Document]]:
        ordered = "SELECT digest, rowid FROM changes WHERE lang = ? AND digest NOT NULL ORDER BY digest"
        for digest, row in self._database.execute(ordered, (lang,)):
            query = "SELECT heading, text FROM changes WHERE rowid = ?"
            yield digest, _document(*self._database.execute(query, (row,)).fetchone())


def _document(heading: str, text: str) -> Document:
    return replace(heading_from(heading).document, text=text)
