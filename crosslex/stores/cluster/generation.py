"""One generation: reading its state and its documents, and writing its records."""

from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import NamedTuple

from crosslex.entries import Part
from crosslex.errors import StoreError
from crosslex.stores.base import FORMAT_VERSION
from crosslex.stores.cluster.address import OWN_INFIX
from crosslex.stores.cluster.connection import Connection, Json, RefusedError, lines
from crosslex.stores.cluster.queries import fetching, having, with_ids
from crosslex.stores.cluster.records import ATTACHMENT, ERASED, Record, field, kind_of, plain_record, unpacked
from crosslex.text.languages import LANGUAGES

DOCUMENTS = {kind_of(Part(lang, False)): lang for lang in LANGUAGES}
PASSAGES = [kind_of(Part(lang, True)) for lang in LANGUAGES]
PAGE = 1000  # records
PAGE_CHARACTERS, MOST_PAGE_CHARACTERS = 4_000_000, 100_000_000


class Version(NamedTuple):
    stamp: str | None  # None once it is erased
    condition: Json  # under which a write replaces this version and no other


@dataclass(frozen=True)
class Generation:
    connection: Connection
    index: str

    @classmethod
    def behind(cls, connection: Connection, alias: str) -> "Generation | None":
        """Raises StoreError unless the name is free or crosslex made it, so nothing else is ever written to."""
        try:
            found = connection.request("GET", f"{alias}/_mapping")
        except RefusedError as error:
            if error.kind != "index_not_found_exception":
                raise
            return None
        address, index = connection.address, next(iter(found), "")
        version = len(found) == 1 and found[index]["mappings"].get("_meta", {}).get("crosslex_format")
        if not version or index == alias or not index.startswith(address.name + OWN_INFIX):
            raise StoreError(f"{address.server}/{alias} was not made by crosslex; give --index another name.")
        if version > FORMAT_VERSION:
            raise StoreError(f"The index at {address} has the newer format {version}; upgrade crosslex.")
        return cls(connection, index)

    @property
    def inlet(self) -> str:
        """The alias through which it is written to."""
        return f"{self.index}-inlet"

    def search(self, *bodies: Json) -> list[Json]:
        return self.connection.search(self.index, *bodies)

    def refresh(self) -> None:
        self.connection.refresh(self.index)

    def get(self, ids: Sequence[str], *fields: str, **options: bool) -> Iterator[Json]:
        """The records that have these ids, in no order."""
        for start in range(0, len(ids), 10 * PAGE):
            some = ids[start : start + 10 * PAGE]
            yield from self.search(fetching(with_ids(some), len(some), *fields) | options)[0]["hits"]["hits"]

    def content(self, id: str, stamp: str) -> bytes | None:
        """None if the record has changed."""
        hit = next(self.get([id], "stamp", "content"), None)
        return unpacked(hit) if hit and field(hit, "stamp") == stamp else None

    def scan(self, query: Json, *fields: str, sort: str = "_doc", **params: str) -> Iterator[Json]:
        size = PAGE
        if "content" in fields:
            body = {"query": query, "size": 0, "aggs": {"texts": {"stats": {"field": "characters"}}}}
            texts = self.search(body)[0]["aggregations"]["texts"]
            fitting = PAGE_CHARACTERS / (texts["avg"] or 1), MOST_PAGE_CHARACTERS / (texts["max"] or 1)
            size = max(1, int(min(PAGE, *fitting)))
        return self.connection.scan(self.index, fetching(query, size, *fields) | {"sort": sort}, **params)

    def marks(self) -> dict[str, int]:
        """For each shard, a place in its sequence of writes up to which the next scan will see them all."""
        stats = self.connection.request("GET", f"{self.index}/_stats/docs", level="shards")
        copies = stats["indices"].get(self.index, {}).get("shards", {})
        marks = {
            shard: min((copy["seq_no"]["global_checkpoint"] for copy in copies.get(shard, ())), default=-1)
            for shard in map(str, range(int(self.settings()["number_of_shards"])))
        }
        self.refresh()
        return marks

    def written_since(self, marks: Mapping[str, int], *fields: str) -> Iterator[Json]:
        for shard, mark in marks.items():
            recent = [having(kind=[*DOCUMENTS, ERASED]), {"range": {"_seq_no": {"gt": mark}}}]
            yield from self.scan({"bool": {"filter": recent}}, *fields, preference=f"_shards:{shard}")

    def settings(self) -> Json:
        return self.connection.request("GET", f"{self.index}/_settings")[self.index]["settings"]["index"]

    def versions(self, ids: Sequence[str]) -> dict[str, Version]:
        return {
            field(hit, "key"): Version(
                None if field(hit, "kind") == ERASED else field(hit, "stamp"),
                {"if_seq_no": hit["_seq_no"], "if_primary_term": hit["_primary_term"]},
            )
            for hit in self.get(ids, "key", "kind", "stamp", seq_no_primary_term=True)
        }

    def write(self, records: Sequence[Record], check: Callable[[str, str], None] = lambda *_: None) -> None:
        """Each record takes effect in one step. `check` sees the id and stamp of any that is to be replaced."""
        for _ in self.connection.attempts():
            known = self.versions([record.id for record in records])
            stamps = {id: version.stamp for id, version in known.items() if version.stamp}
            records = [record for record in records if stamps.get(record.id) != record.fields["stamp"]]
            replaced = {record.id: stamps[record.id] for record in records if record.id in stamps}
            for id, stamp in replaced.items():
                check(id, stamp)
            self.overwrite(
                Record(f"{record.fields['stamp']}-{number}", fields)
                for record in records
                for number, fields in enumerate(record.passages)
            )
            lost = self.connection.bulk(
                self.inlet,
                (
                    lines(
                        {"index": {"_id": id, **known[id].condition}}
                        if id in known
                        else {"create": {"_id": id}},
                        fields,
                    )
                    for id, fields, _ in records
                ),
            )
            self._drop_passages("stamp", [stamp for id, stamp in replaced.items() if id not in lost])
            if not (records := [record for record in records if record.id in lost]):
                return
            self.refresh()
        raise StoreError(
            f"Other processes keep changing the same records in {self.connection.address}; try again."
        )

    def overwrite(self, records: Iterable[Record]) -> None:
        self.connection.bulk(self.inlet, (lines({"index": {"_id": id}}, fields) for id, fields, _ in records))

    def erase(self, ids: Sequence[str]) -> None:
        """A record without content stays, from which a successor learns of it."""
        self._drop_passages("key", ids)
        self.overwrite(plain_record(id, ERASED) for id in ids)

    def _drop_passages(self, name: str, values: Sequence[str]) -> None:
        for start in range(0, len(values), 10 * PAGE):
            query = having(kind=PASSAGES, **{name: values[start : start + 10 * PAGE]})
            hits = self.connection.scan(self.index, {"query": query, "size": 5 * PAGE, "_source": False})
            self.connection.bulk(self.inlet, (lines({"delete": {"_id": hit["_id"]}}) for hit in hits))


@dataclass(frozen=True)
class State:
    generation: Generation
    counts: dict[str, int]
    attached: dict[str, str]  # the stamp of each record of the kind `ATTACHMENT`, by its id

    @classmethod
    def of(cls, generation: Generation) -> "State":
        """One search, which the server answers from its cache until something is written."""
        attached = {"top_hits": {"size": 100, "stored_fields": "_none_", "docvalue_fields": ["key", "stamp"]}}
        aggregations = {
            "kinds": {"terms": {"field": "kind", "size": len(DOCUMENTS) + 1}},
            "attachments": {"filter": {"term": {"kind": ATTACHMENT}}, "aggs": {"all": attached}},
        }
        body = {"query": having(kind=[*DOCUMENTS, ATTACHMENT]), "size": 0, "aggs": aggregations}
        found = generation.search(body)[0]["aggregations"]
        hits = found["attachments"]["all"]["hits"]["hits"]
        if found["attachments"]["doc_count"] > len(hits):
            raise StoreError(
                f"{generation.connection.address} has over {len(hits)} attachments, which is too many."
            )
        kinds = {bucket["key"]: bucket["doc_count"] for bucket in found["kinds"]["buckets"]}
        return cls(
            generation,
            {lang: kinds[kind] for kind, lang in sorted(DOCUMENTS.items()) if kind in kinds},
            {field(hit, "key"): field(hit, "stamp") for hit in hits},
        )
