"""What a generation holds, and how it is spelled there. indexes/mappings.json declares the fields.

A document and its whole entry are one record, so writing it is one step. Its passages are records of their own,
which count only while they have its `stamp`: a digest of all that it says.
"""

import json
import zlib
from binascii import a2b_base64, b2a_base64
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from crosslex.arrays import Array
from crosslex.documents import Document
from crosslex.entries import Entries, Part, act_number
from crosslex.options import facets_of
from crosslex.ragged import Rows, bounds_of, row_numbers, run_starts
from crosslex.stores.base import Heading, Key, digest_of
from crosslex.stores.cluster.connection import Json

ATTACHMENT, ERASED, NOTE = "attachment", "erased", "note"  # kinds of record, beside those of `kind_of`
OPENING = 1400  # the characters kept with a heading: a title line, or all of a text too short for passages
FEATURE_SCALE, VECTOR_SCALE = 1024, 127

_COUNTS = np.dtype([("vector", "<u2"), ("profile", "<u2"), ("features", "<u4"), ("codes", "<u4")])
_FEATURE = np.dtype([("id", "<i4"), ("value", "<f2")])
_CODE = np.dtype([("id", "<i4"), ("value", "i1")])


class Record(NamedTuple):
    id: str
    fields: Json
    passages: Sequence[Json] = ()


class Stored(NamedTuple):
    heading: Heading
    stamp: str
    opening: str
    is_long: bool  # whether more follows the opening
    has_passages: bool


def kind_of(part: Part) -> str:
    return f"{part.lang} {'passage' if part.passages else 'document'}"


def id_of(key: Key) -> str:
    return f"{key.act}-{key.lang}"


def facet_term(facet: str) -> str:
    return str(act_number(facet))


def feature_terms(part: Part, features: Array) -> Array:
    """Each part has terms of its own, so that a query reads no other's postings."""
    return features.astype(np.int64) * 100_000 + 2 * int(part.lang, 36) + part.passages


def spelled(heading: Heading) -> str:
    return json.dumps([vars(heading.document), heading.digest])


def heading_from(spelling: str) -> Heading:
    fields, digest = json.loads(spelling)
    return Heading(Document(**fields | {"labels": tuple(fields["labels"])}), digest)


def stamp_of(heading: Heading) -> str:
    return digest_of(spelled(heading))[:16]


def field(hit: Json, name: str) -> str:
    return hit["fields"][name][0]


def binary(content: bytes) -> str:
    return b2a_base64(content, newline=False).decode()


def bytes_in(hit: Json, name: str) -> bytes:
    return a2b_base64(field(hit, name) + "==")  # OpenSearch leaves the padding off


def packed(content: bytes) -> str:
    return binary(zlib.compress(content, 1))


def unpacked(hit: Json) -> bytes:
    return zlib.decompress(bytes_in(hit, "content"))


def stored_in(hit: Json) -> Stored:
    flags, spelling, opening = bytes_in(hit, "heading").decode().split("\n", 2)
    return Stored(heading_from(spelling), field(hit, "stamp"), opening, *json.loads(flags))


def document_in(hit: Json) -> Document:
    stored = stored_in(hit)
    return replace(stored.heading.document, text=stored.opening + unpacked(hit).decode())


def plain_record(id: str, kind: str, stamp: str = "", content: bytes | None = None) -> Record:
    fields = {"kind": kind, "key": id, "stamp": stamp or "-"}
    return Record(id, fields if content is None else {**fields, "content": packed(content)})


def document_records(documents: Sequence[Document], entries: Mapping[Part, Entries]) -> list[Record]:
    """For documents of one language, and the entries that a model gave them."""
    headings = {act_number(document.id): Heading.of(document) for document in documents}
    stamps = {act: stamp_of(heading) for act, heading in headings.items()}
    found: dict[tuple[int, bool], list[tuple[slice, Json]]] = {}
    for part, block in entries.items():
        rows = zip(block.acts.tolist(), block.spans.tolist(), _entry_fields(part, block, stamps), strict=True)
        for act, span, fields in rows:
            found.setdefault((act, part.passages), []).append((slice(*span), fields))

    records = []
    for document, (act, heading) in zip(documents, headings.items(), strict=True):
        id, text = id_of(Key(act, document.lang)), document.text
        shared = {"key": id, "stamp": stamps[act], "facets": list(map(facet_term, facets_of(document)))}
        shared |= {"date": document.date} if document.date else {}
        passages = [
            {**shared, **fields, "content": packed(text[span].encode())}
            for span, fields in found.get((act, True), ())
        ]
        flags = json.dumps([len(text) > OPENING, bool(passages)])
        own = {
            "heading": binary(f"{flags}\n{spelled(heading)}\n{text[:OPENING]}".encode()),
            "content": packed(text[OPENING:].encode()),
            "digest": heading.digest,
            "characters": len(text),
        }
        records.append(Record(id, {**shared, **found[act, False][0][1], **own}, passages))
    return records


def _head(vector: int, profile: int) -> np.dtype:
    arrays = [("span", "<i4", (2,)), ("vector", "i1", (vector,)), ("profile", "<f2", (profile,))]
    return np.dtype([("counts", _COUNTS), ("act", "<i8"), ("stamp", "S16"), *arrays])


def _entry_fields(part: Part, entries: Entries, stamps: Mapping[int, str]) -> Iterator[Json]:
    """`entry` is all that a client needs to score it. The other fields let the cluster find it."""
    widths = entries.directions.shape[1], entries.profiles.shape[1]
    heads, features, codes = np.zeros(len(entries), _head(*widths)), entries.features, entries.hierarchies
    counts = heads["counts"]
    counts["vector"], counts["profile"] = widths
    counts["features"], counts["codes"] = np.diff(features.bounds), np.diff(codes.bounds)
    heads["act"], heads["stamp"] = entries.acts, [stamps[act] for act in entries.acts.tolist()]
    heads["span"], heads["vector"], heads["profile"] = entries.spans, entries.directions, entries.profiles
    vectors = np.rint(entries.vectors * VECTOR_SCALE).astype(np.int8)
    rows = zip(
        _items(features, _FEATURE), _items(codes, _CODE), _feature_weights(part, features), strict=True
    )
    for row, (own_features, own_codes, weights) in enumerate(rows):
        hierarchy = sorted(own_codes.tolist())
        fields: Json = {
            "kind": kind_of(part),
            "entry": binary(heads[row].tobytes() + own_features.tobytes() + own_codes.tobytes()),
            "features": weights,
            "vector": binary(vectors[row].tobytes()),
            # The first byte keeps an empty hierarchy from being no value at all.
            "hierarchy": binary(
                b"\0" + b"".join([(code << 8 | level).to_bytes(4) for code, level in hierarchy])
            ),
        }
        for code, level in hierarchy:
            fields.setdefault(f"level_{level}", []).append(str(code))
        yield fields


def _items(rows: Rows, dtype: np.dtype) -> list[Array]:
    items = np.empty(len(rows.ids), dtype)
    items["id"], items["value"] = rows.ids, rows.values
    return [items[start:end] for start, end in pairwise(rows.bounds.tolist())]


def _feature_weights(part: Part, features: Rows) -> Iterator[dict[int, int]]:
    """A row may have a feature twice, but a record may not."""
    cells = row_numbers(features.bounds) << 32 | features.ids.astype(np.int64) & 0xFFFFFFFF
    order = np.argsort(cells)
    starts = run_starts(cells[order])
    sums = np.add.reduceat(features.values[order], starts) if len(starts) else starts
    terms = feature_terms(part, features.ids[order[starts]]).tolist()
    weights = np.rint(sums * FEATURE_SCALE).clip(1).astype(int).tolist()
    for start, end in pairwise(starts.searchsorted(features.bounds).tolist()):
        yield dict(zip(terms[start:end], weights[start:end], strict=True))


def entries_in(hits: Sequence[Json]) -> tuple[Entries, list[str]]:
    """The entries of some hits, at least one, and their stamps."""
    blobs = [bytes_in(hit, "entry") for hit in hits]
    head = _head(*np.frombuffer(blobs[0], _COUNTS, 1)[0].item()[:2])
    size = head.itemsize
    heads = np.frombuffer(b"".join([blob[:size] for blob in blobs]), head)
    counts = heads["counts"]
    cuts = list(zip(blobs, (size + _FEATURE.itemsize * counts["features"]).tolist(), strict=True))
    features = np.frombuffer(b"".join([blob[size:cut] for blob, cut in cuts]), _FEATURE)
    codes = np.frombuffer(b"".join([blob[cut:] for blob, cut in cuts]), _CODE)
    entries = Entries(
        heads["act"].copy(),
        heads["span"].copy(),
        heads["vector"].copy(),
        heads["profile"].astype(np.float32),
        Rows(bounds_of(counts["features"]), features["id"].copy(), features["value"].astype(np.float32)),
        Rows(bounds_of(counts["codes"]), codes["id"].copy(), codes["value"].copy()),
    )
    return entries, heads["stamp"].astype(str).tolist()
