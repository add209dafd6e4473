"""Reading a cluster index. A search takes four round trips, or five if passages lead to further documents."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from itertools import groupby, islice

import numpy as np

from crosslex.arrays import Array
from crosslex.documents import Document
from crosslex.entries import Entries, Part
from crosslex.options import Filters
from crosslex.stores.base import Heading, Key, OutdatedViewError, Probe
from crosslex.stores.cluster import queries
from crosslex.stores.cluster.connection import Json
from crosslex.stores.cluster.generation import DOCUMENTS, Generation, State
from crosslex.stores.cluster.models import MODEL, Models
from crosslex.stores.cluster.records import (
    ERASED,
    OPENING,
    Stored,
    document_in,
    entries_in,
    field,
    id_of,
    kind_of,
    stored_in,
    unpacked,
)
from crosslex.topics.model import Model

ATTACHED = "attached "  # starts the id of an attachment's record
WHOLE_DOCUMENT = "key", "kind", "stamp", "heading", "content"


class ClusterView:
    """Others may write while it is open. If it meets a document in two versions, it declares itself outdated."""

    def __init__(self, state: State, models: Models) -> None:
        self.state, self._models = state, models
        self._probes: dict[Part, Probe] = {}
        self._stamps: dict[Key, str] = {}
        self._stored: dict[Key, Stored] = {}
        self._passages: dict[tuple[Key, int, int], Json] = {}

    @property
    def generation(self) -> Generation:
        return self.state.generation

    def model(self) -> Model | None:
        return self._models.load(self.generation, self.state.attached[MODEL])

    def counts(self) -> Mapping[str, int]:
        return self.state.counts

    def attachments(self) -> Mapping[str, str]:
        attached = self.state.attached.items()
        return {id.removeprefix(ATTACHED): stamp for id, stamp in attached if id.startswith(ATTACHED)}

    def attachment(self, name: str) -> bytes | None:
        if not (stamp := self.state.attached.get(ATTACHED + name)):
            return None
        if (content := self.generation.content(ATTACHED + name, stamp)) is None:
            raise self.outdated()
        return content

    def headings(self, acts: Sequence[int]) -> list[Heading]:
        ids = [id_of(Key(act, lang)) for act in dict.fromkeys(acts) for lang in DOCUMENTS.values()]
        hits = self.generation.get(ids, "stamp", "heading")
        found = [stored_in(hit) for hit in hits if "heading" in hit["fields"]]
        for stored in found:
            self._note(key := Key.of(stored.heading.document), stored.stamp)
            self._stored[key] = stored
        return [stored.heading for stored in found]

    def all_headings(self) -> Iterator[Heading]:
        hits = self.generation.scan(queries.having(kind=DOCUMENTS), "stamp", "heading")
        return (stored_in(hit).heading for hit in hits)

    def texts(self, wanted: Sequence[tuple[Key, slice]]) -> list[str]:
        at_hand = [self._text_at_hand(key, span) for key, span in wanted]
        missing = list(
            {id_of(key): None for (key, _), text in zip(wanted, at_hand, strict=True) if text is None}
        )
        wholes = {}
        for hit in self.generation.get(missing, *WHOLE_DOCUMENT):
            if field(hit, "kind") != ERASED:
                document = document_in(hit)
                self._note(key := Key.of(document), field(hit, "stamp"))
                wholes[key] = document.text
        if len(wholes) < len(missing):
            raise self.outdated()
        return [
            wholes[key][span] if text is None else text
            for (key, span), text in zip(wanted, at_hand, strict=True)
        ]

    def _text_at_hand(self, key: Key, span: slice) -> str | None:
        if hit := self._passages.get((key, span.start, span.stop)):
            return unpacked(hit).decode()
        stored = self._stored.get(key)
        if stored and (not stored.is_long or (span.stop is not None and span.stop <= OPENING)):
            return stored.opening[span]
        return None

    def documents(self) -> Iterator[Document]:
        return map(document_in, self.generation.scan(queries.having(kind=DOCUMENTS), *WHOLE_DOCUMENT))

    def sample(self, lang: str, count: int) -> Iterator[Document]:
        query = queries.having(kind=[kind_of(Part(lang, False))])
        hits = self.generation.scan(query, *WHOLE_DOCUMENT, sort="digest")
        return first_in_order(((hit["sort"][0], document_in(hit)) for hit in hits), count)

    def candidates(self, probes: Sequence[Probe], filters: Filters) -> list[list[Entries]]:
        self._probes = {probe.part: probe for probe in probes}
        searches = [
            queries.candidates(probe, filters, self.state.counts.get(probe.part.lang, 0)) for probe in probes
        ]
        replies = iter(self.generation.search(*(search for own in searches for search in own)))
        found: dict[Part, list[Entries]] = {probe.part: [] for probe in probes}
        passages = {}
        for probe, own in zip(probes, searches, strict=True):
            # Both searches may find an entry.
            hits = {
                field(hit, "entry"): hit
                for reply in islice(replies, len(own))
                for hit in reply["hits"]["hits"]
            }
            if hits and probe.part.passages:
                passages[probe.part] = entries_in(list(hits.values()))
            elif hits:
                found[probe.part].append(self._wholes(probe.part, list(hits.values())))

        # Passages that a write has yet to finish, or to clear away, are known by their documents' stamps.
        unseen = {
            Part(lang, False): np.array(
                [act for act in set(entries.acts.tolist()) if Key(act, lang) not in self._stamps]
            )
            for (lang, _), (entries, _) in passages.items()
        }
        for part, entries in self.entries(unseen).items():
            found.setdefault(part, []).append(entries)
        for part, (entries, stamps) in passages.items():
            current = [self._stamps.get(Key(act, part.lang)) for act in entries.acts.tolist()]
            if len(rows := np.flatnonzero([old == new for old, new in zip(stamps, current, strict=True)])):
                found[part].append(entries.take(rows))
        return [found[probe.part] for probe in probes]

    def entries(self, wanted: Mapping[Part, Array]) -> dict[Part, Entries]:
        searches, found = {}, {}
        for part, acts in wanted.items():
            keys = [Key(act, part.lang) for act in set(acts.tolist())]
            if not part.passages and keys:
                query = queries.having(kind=[kind_of(part)], key=map(id_of, keys))
                searches[part] = queries.fetching(query, len(keys), "entry")
            elif stamps := self._stamps_of_long(keys):
                if probe := self._probe_for(part):
                    searches[part] = queries.likeliest_passages(probe, stamps)
                else:
                    hits = self.generation.scan(queries.having(kind=[kind_of(part)], stamp=stamps), "entry")
                    found[part] = list(hits)
        for part, reply in zip(searches, self.generation.search(*searches.values()), strict=True):
            buckets = reply["aggregations"]["documents"]["buckets"] if part.passages else [{"best": reply}]
            found[part] = [hit for bucket in buckets for hit in bucket["best"]["hits"]["hits"]]
        return {
            part: self._passages_in(part, hits) if part.passages else self._wholes(part, hits)
            for part, hits in found.items()
            if hits
        }

    def _stamps_of_long(self, keys: Sequence[Key]) -> list[str]:
        self.headings([key.act for key in keys if key not in self._stored])
        return [stored.stamp for key in keys if (stored := self._stored.get(key)) and stored.has_passages]

    def _probe_for(self, part: Part) -> Probe | None:
        """A language's documents and passages are probed with the same vector and features."""
        probe = self._probes.get(Part(part.lang, False))
        return probe and replace(probe, part=part)

    def _wholes(self, part: Part, hits: Sequence[Json]) -> Entries:
        entries, stamps = entries_in(hits)
        for act, stamp in zip(entries.acts.tolist(), stamps, strict=True):
            self._note(Key(act, part.lang), stamp)
        return entries

    def _passages_in(self, part: Part, hits: Sequence[Json]) -> Entries:
        entries, _ = entries_in(hits)
        for act, (start, end), hit in zip(entries.acts.tolist(), entries.spans.tolist(), hits, strict=True):
            if "content" in hit["fields"]:
                self._passages[Key(act, part.lang), start, end] = hit
        return entries

    def _note(self, key: Key, stamp: str) -> None:
        if self._stamps.setdefault(key, stamp) != stamp:
            raise self.outdated()

    def outdated(self) -> OutdatedViewError:
        return OutdatedViewError(f"{self.generation.connection.address} changed meanwhile; run this again.")


def first_in_order(by_digest: Iterator[tuple[str, Document]], count: int) -> Iterator[Document]:
    """Equal texts are ordered as a folder orders them, so that both stores train the same model."""
    runs = groupby(by_digest, lambda pair: pair[0])
    ordered = (
        sorted((pair[1] for pair in islice(run, count)), key=lambda d: (d.title, d.labels)) for _, run in runs
    )
    return islice((document for run in ordered for document in run), count)
