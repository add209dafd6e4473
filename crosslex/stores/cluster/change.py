"""A write to a cluster index, beside any number of others.

With the model as it is, documents go into the live generation one by one. With a new model, all of them go into
a successor, which takes over in one step.
"""

import hashlib
import heapq
from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from itertools import chain, islice
from typing import TypeVar

from crosslex.documents import Document
from crosslex.entries import Entries, Part
from crosslex.errors import StoreError
from crosslex.stores.attachments import WRITTEN
from crosslex.stores.base import Heading, Key, OutdatedViewError
from crosslex.stores.cluster.connection import Connection, Json, RefusedError
from crosslex.stores.cluster.generation import DOCUMENTS, Generation, State
from crosslex.stores.cluster.models import Models
from crosslex.stores.cluster.queries import having
from crosslex.stores.cluster.records import (
    ATTACHMENT,
    ERASED,
    Record,
    document_in,
    document_records,
    field,
    id_of,
    kind_of,
    plain_record,
    stamp_of,
    stored_in,
)
from crosslex.stores.cluster.spool import Spool
from crosslex.stores.cluster.successor import Successor, close_to_writes, open_to_writes, outwait_builder
from crosslex.stores.cluster.view import ATTACHED, WHOLE_DOCUMENT, ClusterView, first_in_order
from crosslex.topics.model import Model

Result = TypeVar("Result")
_CAUGHT_UP_AT_ONCE = 100  # documents


class ClusterChange(ClusterView):
    """Its `state` is the live index's. What it has put is laid over that."""

    def __init__(self, connection: Connection, models: Models, spool: Spool) -> None:
        self._connection, self._spool = connection, spool
        super().__init__(self._read_state(), models)
        self._gained: Counter[str] = Counter()
        self._attached: dict[str, bytes | None] = {}
        self._attached_over: dict[str, str | None] = {}  # the stamps that they replace
        self._written = 0
        self._successor: Successor | None = None
        self._marks: dict[str, int] = {}
        self._is_rebuilding = False
        self._model: Model | None = None  # the one by which the caller encodes

    def _read_state(self) -> State:
        name = self._connection.address.name
        for _ in self._connection.attempts():
            if not (live := Generation.behind(self._connection, name)):
                return State(Generation(self._connection, name), {}, {})
            try:
                live.refresh()  # a writer that crashed may have left records unseen
                return State.of(live)
            except RefusedError:
                if Generation.behind(self._connection, name) == live:
                    raise
        raise self.outdated()

    @property
    def has_live(self) -> bool:
        return bool(self.state.attached)

    def _following(self, step: Callable[[], Result]) -> Result:
        """Takes the step again if a successor closed or replaced the live generation."""
        while True:
            try:
                return step()
            except OutdatedViewError:
                before, self.state = self.state, self._read_state()
                if self.state == before:
                    raise
            except RefusedError as error:
                if is_paused := error.is_write_block and not self._successor:
                    self._outwait_switch()
                tried, self.state = self.generation, self._read_state()
                if not self.has_live or (self.generation == tried and not is_paused):
                    raise

    def _outwait_switch(self) -> None:
        outwait_builder(self._connection)
        if Generation.behind(self._connection, self._connection.address.name) == self.generation:
            # The builder failed, and only the lock's holder may open the index again.
            self.reserve_training()
            self.release()

    def model(self) -> Model | None:
        if not self._is_rebuilding:
            self._model = self._following(super().model) if self.has_live else None
        return self._model

    def counts(self) -> Mapping[str, int]:
        counts = Counter(self.state.counts)
        counts.update(self._gained)
        return dict(sorted((+counts).items()))

    def attachments(self) -> Mapping[str, str]:
        stamps = {**super().attachments(), **{name: _stamp(own) for name, own in self._attached.items()}}
        return {name: stamp for name, stamp in stamps.items() if stamp}

    def attachment(self, name: str) -> bytes | None:
        if name in self._attached:
            return self._attached[name]
        content = self._following(lambda: ClusterView.attachment(self, name))
        if name == WRITTEN and self._written:
            return str(int(content or 0) + self._written).encode()
        return content

    def attach(self, name: str, content: bytes | None) -> None:
        if name == WRITTEN and content and name not in self._attached:
            # All writers add to this count, so it is their additions that are kept.
            self._written += int(content) - int(self.attachment(name) or 0)
        else:
            self._attached_over.setdefault(name, self.state.attached.get(ATTACHED + name))
            self._attached[name] = content

    def headings(self, acts: Sequence[int]) -> list[Heading]:
        own = self._spool.among([id_of(Key(act, lang)) for act in acts for lang in DOCUMENTS.values()])
        live = self._following(
            lambda: ClusterView(self.state, self._models).headings(acts if self.has_live else [])
        )
        return [old for old in live if id_of(Key.of(old.document)) not in own] + list(
            filter(None, own.values())
        )

    def all_headings(self) -> Iterator[Heading]:
        self.state = self._read_state()
        hits = self._live(DOCUMENTS, "key", "stamp", "heading")
        return chain((stored_in(hit).heading for hit in hits), self._spool.headings())

    def documents(self) -> Iterator[Document]:
        return chain(map(document_in, self._live(DOCUMENTS, *WHOLE_DOCUMENT)), self._spool.documents())

    def sample(self, lang: str, count: int) -> Iterator[Document]:
        hits = self._live([kind_of(Part(lang, False))], *WHOLE_DOCUMENT, sort="digest")
        live = ((hit["sort"][0], document_in(hit)) for hit in hits)
        return first_in_order(heapq.merge(live, self._spool.by_digest(lang), key=lambda pair: pair[0]), count)

    def _live(self, kinds: Iterable[str], *fields: str, sort: str = "_doc") -> Iterator[Json]:
        return self._unspooled(
            self.generation.scan(having(kind=kinds), *fields, sort=sort) if self.has_live else ()
        )

    def _unspooled(self, hits: Iterable[Json]) -> Iterator[Json]:
        for hit in hits:
            if (id := field(hit, "key")) not in self._spool:
                yield hit
            elif "heading" in hit["fields"]:
                self._check_document(id, field(hit, "stamp"))

    def _check_document(self, id: str, stamp: str) -> None:
        """Refuses to replace what another writer put after this one looked."""
        heading = self._spool.among([id])[id]
        if heading and stamp not in (self._spool.replaced_stamp(id), stamp_of(heading)):
            raise self._overtaken(f"'{heading.document.id}' ({heading.document.lang})")

    def _check_attachment(self, id: str, stamp: str) -> None:
        name = id.removeprefix(ATTACHED)
        if name != WRITTEN and stamp not in (self._attached_over[name], _stamp(self._attached[name])):
            raise self._overtaken(f"the {name}")

    def _overtaken(self, what: str) -> StoreError:
        return StoreError(
            f"Another process wrote {what} to {self._connection.address} meanwhile; run this again."
        )

    def put(self, headings: Sequence[Heading], texts: Sequence[str]) -> None:
        keys = [Key.of(heading.document) for heading in headings]
        known = self._following(
            lambda: self.generation.versions(list(map(id_of, keys)) if self.has_live else [])
        )
        for key, heading, text in zip(keys, headings, texts, strict=True):
            old = version.stamp if (version := known.get(id_of(key))) else None
            self._gained[key.lang] += not old
            self._spool.note(key, old, heading, text)

    def delete(self, headings: Sequence[Heading]) -> None:
        for heading in headings:
            self._gained[heading.document.lang] -= 1
            self._spool.note(Key.of(heading.document), None)

    def reserve_training(self) -> None:
        if not self._successor:
            self._successor = Successor(self._connection)
            if live := Generation.behind(self._connection, self._connection.address.name):
                open_to_writes(live)
                self._marks = live.marks()
            self.state = self._read_state()

    def release(self) -> None:
        if successor := self._successor:
            self._successor = None
            successor.discard()

    def replace_model(self, model: Model | None) -> None:
        self.reserve_training()
        self._is_rebuilding, self._model = True, model
        self._models.save(self._next, model)

    @property
    def _next(self) -> Generation:
        assert self._successor
        return self._successor.generation

    def pending(self) -> tuple[int, Iterator[Document]]:
        if self._is_rebuilding:
            return sum(self.counts().values()), self.documents()
        self.release()
        return self._spool.count(), self._spool.documents()

    def put_entries(self, documents: Sequence[Document], entries: Mapping[Part, Entries]) -> None:
        def write_live() -> None:
            if not (model := ClusterView.model(self)):
                raise self._overtaken("an empty model")
            current = entries if model is self._model else model.encode(documents)
            self.generation.write(document_records(documents, current), self._check_document)

        if self._is_rebuilding:
            self._next.write(document_records(documents, entries))
        else:
            self._following(write_live)

    def finish(self) -> None:
        if not self._is_rebuilding:
            self._following(self._finish_live)
            return
        assert self._successor
        if self.has_live:
            # Most of what others wrote meanwhile is copied while they can still write.
            self._catch_up()
            close_to_writes(self.generation)
            self._catch_up()
            self.state = self._read_state()
            for name in self._attached.keys() & super().attachments().keys():
                self._check_attachment(ATTACHED + name, self.state.attached[ATTACHED + name])
        names = {*self.attachments(), WRITTEN}
        self._next.overwrite(_attachment_record(name, self.attachment(name)) for name in names)
        self._successor.publish()

    def _finish_live(self) -> None:
        self.generation.erase(self._spool.deleted())
        records = [_attachment_record(name, content) for name, content in self._attached.items()]
        self.generation.write(records, self._check_attachment)
        if self._written:
            self.generation.refresh()
            self.state = State.of(self.generation)
            self.generation.overwrite([_attachment_record(WRITTEN, self.attachment(WRITTEN))])
            self._written = 0
        self.generation.refresh()

    def _catch_up(self) -> None:
        marks, self._marks = self._marks, self.generation.marks()
        self._next.refresh()
        hits = self._unspooled(self.generation.written_since(marks, *WHOLE_DOCUMENT))
        while some := list(islice(hits, _CAUGHT_UP_AT_ONCE)):
            self._next.erase([field(hit, "key") for hit in some if field(hit, "kind") == ERASED])
            by_language = defaultdict(list)
            for document in (document_in(hit) for hit in some if field(hit, "kind") != ERASED):
                by_language[document.lang].append(document)
            for documents in by_language.values():
                if not self._model:
                    raise self._overtaken("documents")
                self._next.write(document_records(documents, self._model.encode(documents)))


def _stamp(content: bytes | None) -> str:
    return "" if content is None else hashlib.sha256(content).hexdigest()


def _attachment_record(name: str, content: bytes | None) -> Record:
    return plain_record(ATTACHED + name, ERASED if content is None else ATTACHMENT, _stamp(content), content)
