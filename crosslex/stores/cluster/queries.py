"""The searches that select entries, in words that Elasticsearch and OpenSearch share."""

import re
from collections.abc import Iterable, Sequence
from functools import cache
from importlib.resources import files

import numpy as np

from crosslex.options import Candidates, Filters
from crosslex.stores.base import Probe
from crosslex.stores.cluster.connection import Json
from crosslex.stores.cluster.records import FEATURE_SCALE, VECTOR_SCALE, facet_term, feature_terms, kind_of

# How many times a probe's limit the hierarchy passes on to the vectors, on each shard.
JACCARD_SURPLUS = {Candidates.auto: 20, Candidates.postings: 10}
MANY_DOCUMENTS = 5000  # in a language
PASSAGES_AN_ACT = 6
_ZERO, _SCALE = 1100, 900  # a query's vector travels as characters of two bytes


def fetching(query: Json, size: int, *fields: str) -> Json:
    return {"query": query, "track_total_hits": False, **_hits(size, *fields)}


def having(**terms: Iterable[str]) -> Json:
    return {"bool": {"filter": [{"terms": {name: list(values)}} for name, values in terms.items()]}}


def with_ids(ids: Iterable[str]) -> Json:
    return {"ids": {"values": list(ids)}}


def candidates(probe: Probe, filters: Filters, documents: int) -> list[Json]:
    """One search for the nearest entries, and one for those with most of the strongest features."""
    conditions = _conditions(filters)
    is_crowded = not filters and (probe.part.passages or documents > MANY_DOCUMENTS)
    searches = [_nearest(probe, [{"term": {"kind": kind_of(probe.part)}}, *conditions], is_crowded)]
    if clauses := _by_features(probe):
        query = {"bool": {"should": clauses, "filter": conditions, "minimum_should_match": 1}}
        searches.append(fetching(query, probe.limit, "entry"))
    return searches


def likeliest_passages(probe: Probe, stamps: Sequence[str]) -> Json:
    """The few passages of each of these documents that come closest to the probe, with their text."""
    own = having(kind=[kind_of(probe.part)], stamp=stamps)
    closeness = {"script_score": {"query": own, "script": _cosine(probe), "boost": 0.5}}
    count = PASSAGES_AN_ACT if len(probe.features) else 5 * PASSAGES_AN_ACT
    by_document = {
        "terms": {"field": "stamp", "size": len(stamps), "execution_hint": "map"},
        "aggs": {"best": {"top_hits": _hits(count, "entry", "content")}},
    }
    query = {"bool": {"must": closeness, "should": _by_features(probe)}}
    return {"query": query, "size": 0, "track_total_hits": False, "aggs": {"documents": by_document}}


def _hits(size: int, *fields: str) -> Json:
    # Doc values spare the server from unpacking a block of stored fields for every hit.
    return {"size": size, "stored_fields": "_none_", "docvalue_fields": fields}


def _conditions(filters: Filters) -> list[Json]:
    conditions: list[Json] = [{"terms": {"facets": list(map(facet_term, group))}} for group in filters.facets]
    if filters.since or filters.until:
        conditions.append({"range": {"date": {"gte": filters.since or "0", "lte": filters.until or "~"}}})
    return conditions


def _nearest(probe: Probe, conditions: list[Json], is_crowded: bool) -> Json:
    if probe.rerank and probe.method not in JACCARD_SURPLUS:
        return fetching(_scored({"bool": {"filter": conditions}}, _cosine(probe)), probe.limit, "entry")
    codes = list(map(str, probe.hierarchy.ids.tolist()))
    # Among many entries, enough have one of the query's anchors as their very nearest.
    levels = 1 if is_crowded and probe.rerank and probe.method == Candidates.auto else probe.levels
    sharing = [{"terms": {f"level_{level}": codes}} for level in range(levels)]
    selected = {"bool": {"filter": [*conditions, {"bool": {"should": sharing}}]}}
    search = fetching(_scored(selected, _jaccard(probe)), probe.limit, "entry")
    if probe.rerank:
        by_vector = {"rescore_query": _scored({"match_all": {}}, _cosine(probe)), "query_weight": 0}
        search["rescore"] = {"window_size": JACCARD_SURPLUS[probe.method] * probe.limit, "query": by_vector}
    return search


def _by_features(probe: Probe) -> list[Json]:
    terms, weights = feature_terms(probe.part, probe.features), probe.weights / FEATURE_SCALE
    return [
        {"rank_feature": {"field": f"features.{term}", "linear": {}, "boost": weight}}
        for term, weight in zip(terms.tolist(), weights.tolist(), strict=True)
        if weight > 0
    ]


def _scored(query: Json, script: Json) -> Json:
    return {"script_score": {"query": query, "script": script}}


def _jaccard(probe: Probe) -> Json:
    ids, levels = probe.hierarchy.ids.astype(np.int64), probe.hierarchy.values
    sizes = np.bincount(levels, minlength=probe.levels).cumsum()
    return _script("jaccard", codes=np.sort(ids << 8 | levels).tolist(), sizes=sizes.tolist())


def _cosine(probe: Probe) -> Json:
    vector = (np.rint(probe.vector * _SCALE) + _ZERO).astype("<u2").tobytes().decode("utf-16-le")
    return _script("cosine", vector=vector, zero=_ZERO, scale=_SCALE * VECTOR_SCALE)


def _script(name: str, **params: object) -> Json:
    return {"source": _source(name), "params": params}


@cache
def _source(name: str) -> str:
    source = (files("crosslex.stores.cluster") / f"{name}.painless").read_text("utf-8")
    return " ".join(re.sub("//.*", "", source).split())
