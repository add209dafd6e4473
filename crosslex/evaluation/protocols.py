"""The two protocols: what a system may learn from, and the pools that it is judged on."""

import hashlib
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace

from crosslex.documents import Document
from crosslex.errors import InputError
from crosslex.evaluation.pools import Pool
from crosslex.text.languages import LANGUAGES
from crosslex.thesaurus import Thesaurus

WHOLE, HALF, MIXED = "whole", "half", "mixed"
PAPER_POOL = 1000  # acts
FEWEST_ACTS = 4
POOL_KEY = "pool"  # in a document's metadata: the pools that it is in


@dataclass(frozen=True)
class Task:
    documents: Sequence[Document]  # all of them, without labels
    pools: dict[str, Pool]  # the main one first
    lessons: dict[str, tuple[str, ...]]  # by act: the labels that a supervised system may learn
    unseen: frozenset[str] = frozenset()  # the acts that no model is trained on

    def is_fair(self, pool: str) -> bool:
        """Whether a system that has learned the lessons can be judged on this pool."""
        return all(document.id not in self.lessons for document in self.pools[pool].documents)

    def given(self, labels: bool = False) -> list[Document]:
        """The documents as a system gets them."""
        members = defaultdict(list)
        for pool in self.pools.values():
            for document in pool.documents:
                members[document.id, document.lang].append(pool.name)
        return [
            replace(
                document,
                labels=self.lessons.get(document.id, ()) if labels else (),
                metadata={POOL_KEY: members[document.id, document.lang]},
            )
            for document in self.documents
        ]


def strict(documents: Iterable[Document], queries: int | None = None) -> Task:
    """Only hits in another language count. In a corpus of one language, documents query their own."""
    hidden, acts = _split(documents)
    judged, taught = acts[: len(acts) // 2], acts[len(acts) // 2 :]
    languages = _languages(acts)

    def pool(name: str, members: Sequence[Act]) -> Pool:
        editions = [edition for act in members for edition in act]
        return Pool(name, editions, len(_languages(members)) > 1, _querying(members, queries))

    pools = [pool(WHOLE, acts), pool(HALF, judged), _mixed(MIXED, acts, languages, queries)]
    return Task(hidden, {pool.name: pool for pool in pools}, _lessons(taught))


def paper(
    documents: Iterable[Document], thesaurus: Thesaurus | None = None, queries: int | None = None
) -> Task:
    """Unseen documents query the rest of their pool, in any language. A shared root makes a hit relevant."""
    hidden, acts = _split(documents)
    size = min(PAPER_POOL, len(acts) // 2)
    judged, taught = acts[:size], acts[size:]
    if thesaurus:
        judged = [[replace(one, labels=thesaurus.roots_of(one.labels)) for one in act] for act in judged]
    languages = _languages(judged)
    groups = [languages[:count] for count in range(len(languages), 1, -1)] + [[lang] for lang in languages]
    pools = [_mixed("-".join(group), judged, group, queries) for group in groups]
    unseen = frozenset(act[0].id for act in judged)
    return Task(hidden, {pool.name: pool for pool in pools}, _lessons(taught), unseen)


Act = list[Document]  # its editions, each with the labels of all


def _split(documents: Iterable[Document]) -> tuple[list[Document], list[Act]]:
    """All documents without labels; and the labelled acts, in an order that only their ids decide."""
    editions: dict[str, dict[str, Document]] = defaultdict(dict)
    labels: dict[str, set[str]] = defaultdict(set)
    for document in documents:
        if editions[document.id].setdefault(document.lang, document).text != document.text:
            raise InputError(
                f"Two different texts in {document.lang} have the id '{document.id}'; give each act its own."
            )
        labels[document.id].update(document.labels)
    ids = sorted(editions, key=lambda id: hashlib.sha256(id.encode()).digest())
    acts = [
        [replace(editions[id][lang], labels=tuple(sorted(labels[id]))) for lang in sorted(editions[id])]
        for id in ids
    ]
    labelled = [act for act in acts if act[0].labels]
    if len(labelled) < FEWEST_ACTS:
        raise InputError(
            f"Measuring needs at least {FEWEST_ACTS} acts with labels, and there are {len(labelled)}; "
            "give them a 'labels' field, or name its column with --column labels=NAME."
        )
    return [replace(edition, labels=(), metadata={}) for act in acts for edition in act], labelled


def _mixed(name: str, acts: Sequence[Act], languages: Sequence[str], queries: int | None) -> Pool:
    """One edition of each act, the languages taking turns."""

    def chosen() -> Iterator[Act]:
        for turn, act in enumerate(acts):
            if editions := [edition for edition in act if edition.lang in languages]:
                yield [editions[turn % len(editions)]]

    members = list(chosen())
    return Pool(name, [act[0] for act in members], False, _querying(members, queries))


def _languages(acts: Sequence[Act]) -> list[str]:
    present = {edition.lang for act in acts for edition in act}
    return [lang for lang in LANGUAGES if lang in present]


def _querying(acts: Sequence[Act], queries: int | None) -> frozenset[str] | None:
    return None if queries is None else frozenset(act[0].id for act in acts[:queries])


def _lessons(acts: Sequence[Act]) -> dict[str, tuple[str, ...]]:
    return {act[0].id: act[0].labels for act in acts}
