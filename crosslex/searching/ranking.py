"""From a query to ranked acts: candidates from the store, then scores."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np

from crosslex.arrays import Array
from crosslex.entries import Entries, Part
from crosslex.options import Candidates, Filters
from crosslex.ragged import run_starts
from crosslex.searching.query import Query
from crosslex.searching.translation import Matches
from crosslex.stores.base import Probe, View
from crosslex.topics.hierarchy import jaccard
from crosslex.topics.model import DENSE_SHARE

FEWEST_CANDIDATES = 50  # a part
PAGE_DEPTHS = 20, 100, 1000, 10_000
STRONGEST_FEATURES = 32
KEYWORD_DENSE_SHARE, CLAUSE_DENSE_SHARE = 0.5, 0.1
KEYWORD_PASSAGE_SHARE, CLAUSE_PASSAGE_SHARE = 0.3, 0.9
TYPICALITY = 0.2
KEYWORD_LABEL_SHARE, DOCUMENT_LABEL_SHARE = 0.28, 0.7

# A plug-in's re-ranker: given the query, a part, some of its entries and their scores, it returns new scores.
Reranker = Callable[[Query, Part, Entries, Array], Array]


@dataclass(frozen=True, kw_only=True)
class Request:
    languages: Sequence[str]
    filters: Filters
    count: int
    method: Candidates
    rerank: bool
    excluded_act: int | None = None
    rerankers: Sequence[Reranker] = ()


class Ranked(NamedTuple):
    act: int
    lang: str  # of its best edition
    score: float


def rank_page(view: View, query: Query, request: Request, offset: int) -> list[Ranked]:
    """The results from `offset` on. Pages of one size never repeat an act or pass over one.

    A deeper page draws on more candidates, which may outrank some that earlier pages showed. So the depths
    are fixed, and each leaves out what the shallower ones gave.
    """
    size, shown = request.count - offset, dict[int, Ranked]()
    for depth in PAGE_DEPTHS:
        end = min(request.count, depth - (depth - offset) % size)
        if end > len(shown):
            fresh = [own for own in rank(view, query, replace(request, count=depth)) if own.act not in shown]
            shown |= {own.act: own for own in fresh[: end - len(shown)]}
        if end == request.count:
            break
    return list(shown.values())[offset:]


def rank(view: View, query: Query, request: Request) -> list[Ranked]:
    """The best acts, each once, best first."""
    passage_share = _passage_share(query, request)
    parts = [
        Part(lang, passages)
        for lang in request.languages
        for passages in (False, True)[: 1 + (passage_share > 0)]
    ]
    answers = view.candidates([_probe(query, request, part) for part in parts], request.filters)
    found = {part: Entries.join(blocks) for part, blocks in zip(parts, answers, strict=True) if blocks}
    _add_wholes_of_passages(view, found)
    return rank_entries(query, request, found)


def rank_entries(query: Query, request: Request, found: Mapping[Part, Entries]) -> list[Ranked]:
    """The acts of these entries, as `rank` scores them. Each passage comes with its whole document."""
    passage_share = _passage_share(query, request)
    acts, scores, langs = [], [], []
    for lang in request.languages:
        if wholes := found.get(Part(lang, False)):
            own = _scores(query, request, Part(lang, False), wholes)
            if passages := found.get(Part(lang, True)):
                order = np.argsort(wholes.acts)
                owners, best = order[wholes.acts[order].searchsorted(passages.acts)], own.copy()
                np.maximum.at(best, owners, _scores(query, request, Part(lang, True), passages))
                own += passage_share * (best - own)
            acts.append(wholes.acts)
            scores.append(own)
            langs += [lang] * len(own)
    return _best_acts(np.concatenate(acts), np.concatenate(scores), langs, request) if acts else []


def similarities(query: Query, matches: Matches, vectors: Array) -> Array:
    """From 0 to 1. Nothing is similar that shares no concept with the query."""
    cosines = query.cosines(matches)
    dense = np.maximum(np.einsum("ij,j->i", vectors, query.vector), 0)
    share = _between(query, KEYWORD_DENSE_SHARE, CLAUSE_DENSE_SHARE, DENSE_SHARE)
    return np.minimum((1 - share) * cosines + share * dense * _backing(query, cosines), 1)


def _backing(query: Query, scores: Array) -> Array:
    """How far evidence beyond the words may count. A few words make a shaky vector, so it only scales them."""
    return (scores > 0) * (query.wholeness + (1 - query.wholeness) * np.minimum(1, 2.5 * scores))


def _scores(query: Query, request: Request, part: Part, entries: Entries) -> Array:
    if not request.rerank:
        return jaccard(query.hierarchy, entries.hierarchies, query.model.levels)
    matches = query.translation(part.lang).matches(entries.features)
    scores = similarities(query, matches, entries.vectors)
    if not part.passages:
        scores = _with_twins(query, matches, entries, _with_profiles(query, entries, scores))
    scores = scores.clip(0, 1) ** query.model.exponents.get(query.lang, {}).get(part.lang, 1)
    for reranker in request.rerankers:
        scores = reranker(query, part, entries, scores)
    return scores


def _with_profiles(query: Query, entries: Entries, scores: Array) -> Array:
    """Add what is known of the acts beyond their words: how typical they are, and their likely labels.

    Both fade at the ends of the scale, so they neither lift an unrelated act nor outdo the query's own text.
    """
    trust = _backing(query, scores)
    typicality = TYPICALITY * query.wholeness * entries.profiles[:, 0].clip(-1, 1)
    scores = scores + trust * np.minimum(1, 9 * scores) * typicality * np.minimum(1, 3 * (1 - scores))
    if not query.labels:
        return scores
    shared = query.labels.shared(entries.vectors, entries.profiles, scores)
    # A document asks for a subject, and keywords may. A clause asks for its own words, wherever they stand.
    weight = KEYWORD_LABEL_SHARE * query.brevity**2 + DOCUMENT_LABEL_SHARE * query.wholeness
    return scores + trust * np.minimum(1, 30 * scores) * weight * shared * (1 - scores)


def _with_twins(query: Query, matches: Matches, entries: Entries, scores: Array) -> Array:
    """Among near-identical acts, favour the one with the query's numbers and length: its translation."""
    if not query.wholeness:
        return scores
    same_length = np.exp(-((2 * np.log(entries.spans[:, 1] / len(query.text))) ** 2))
    likeness = min(1, 3 * query.wholeness) * query.shared_numbers(matches) ** 2 * same_length
    return scores + likeness * scores**2 * (1 - scores)


def _passage_share(query: Query, request: Request) -> float:
    return _between(query, KEYWORD_PASSAGE_SHARE, CLAUSE_PASSAGE_SHARE, 0) if request.rerank else 0


def _between(query: Query, keywords: float, clause: float, document: float) -> float:
    return clause + query.brevity * (keywords - clause) + query.wholeness * (document - clause)


def _probe(query: Query, request: Request, part: Part) -> Probe:
    features, weights = query.translation(part.lang).strongest(STRONGEST_FEATURES if request.rerank else 0)
    by_topics = request.method == Candidates.auto and not query.model.is_anchored
    return Probe(
        part=part,
        limit=max(FEWEST_CANDIDATES, 2 * request.count + 1),
        method=Candidates.postings if by_topics else request.method,
        rerank=request.rerank,
        vector=query.vector,
        hierarchy=query.hierarchy,
        levels=query.model.levels,
        features=features,
        weights=weights,
    )


def _add_wholes_of_passages(view: View, found: dict[Part, Entries]) -> None:
    wanted = {}
    for part, passages in found.items():
        if part.passages:
            lacking = set(passages.acts.tolist()).difference(found[Part(part.lang, False)].acts.tolist())
            wanted[Part(part.lang, False)] = np.array(sorted(lacking), np.int64)
    for part, entries in view.entries(wanted).items() if wanted else ():
        found[part] = Entries.join([found[part], entries])


def _best_acts(acts: Array, scores: Array, langs: list[str], request: Request) -> list[Ranked]:
    by_act = np.lexsort((-scores, acts))
    rows = by_act[run_starts(acts[by_act])]
    rows = rows[(scores[rows] > 0) & (acts[rows] != request.excluded_act)]
    rows = rows[np.argsort(-scores[rows], kind="stable")[: request.count]]
    return list(
        map(Ranked, acts[rows].tolist(), [langs[row] for row in rows.tolist()], scores[rows].tolist())
    )
