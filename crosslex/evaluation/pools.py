"""A pool of labelled documents that query one another, and the scores of any ranking function on it."""

from collections import defaultdict
from collections.abc import Callable, Hashable, Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from crosslex.arrays import Array
from crosslex.documents import Document
from crosslex.evaluation.metrics import Estimate, b_cubed, bootstrap, ndcg, precision

CUTOFFS = (3, 5, 10)
DEPTH = max(CUTOFFS)
HITS = DEPTH + 1  # the query's own act may be among them
MAIN_METRIC = "precision@5"
B_CUBED = "b_cubed_precision", "b_cubed_recall", "b_cubed_f1"


@dataclass(frozen=True)
class Case:
    """One query. Its labels are hidden."""

    query: Document
    language: str | None  # that the hits must be in; None for any
    row: int  # the query's place in its pool


Ranker = Callable[[Case], Sequence[str]]  # the ids of the best `HITS` acts, without sparing the query's own
Annotations = Sequence[Iterable[Hashable]]  # of each document in a pool


@dataclass(frozen=True)
class Pool:
    name: str
    documents: Sequence[Document]  # with the labels that they are judged by
    across: bool  # whether each document queries every other language in turn, or the whole pool at once
    querying: frozenset[str] | None = None  # the acts that query, if not all

    @cached_property
    def cases(self) -> list[Case]:
        languages = sorted({document.lang for document in self.documents})
        return [
            Case(replace(document, labels=(), metadata={}), language, row)
            for row, document in enumerate(self.documents)
            if self.querying is None or document.id in self.querying
            for language in ([lang for lang in languages if lang != document.lang] if self.across else [None])
        ]

    def rows(self, language: str | None) -> Mapping[str, int]:
        """The place of each act that may be a hit in this language."""
        return self._rows[language]

    def others(self, case: Case) -> Array:
        """A mask of the documents that the query is judged on: not its own act, nor a wrong language."""
        others = self._masks[case.language].copy()
        if (own := self.rows(case.language).get(case.query.id)) is not None:
            others[own] = False
        return others

    def relevant(self, case: Case) -> Array:
        """A mask of those that share a label with the query."""
        return self._sharing_labels(case.row) & self.others(case)

    @cached_property
    def _rows(self) -> dict[str | None, dict[str, int]]:
        rows: dict[str | None, dict[str, int]] = defaultdict(dict)
        for row, document in enumerate(self.documents):
            rows[document.lang if self.across else None][document.id] = row
        return dict(rows)

    @cached_property
    def _masks(self) -> dict[str | None, Array]:
        everything = np.arange(len(self.documents))
        return {language: np.isin(everything, list(rows.values())) for language, rows in self._rows.items()}

    @cached_property
    def _sharing_labels(self) -> "_Sharing":
        return _Sharing([document.labels for document in self.documents])


class _Sharing:
    """Which documents share an annotation with a given one."""

    def __init__(self, annotations: Annotations) -> None:
        self._annotations, holders = annotations, defaultdict(list)
        for row, own in enumerate(annotations):
            for annotation in own:
                holders[annotation].append(row)
        self._holders = {annotation: np.array(rows) for annotation, rows in holders.items()}

    def __call__(self, row: int) -> Array:
        mask = np.zeros(len(self._annotations), bool)
        for annotation in self._annotations[row]:
            mask[self._holders[annotation]] = True
        return mask


@dataclass(frozen=True)
class Scores:
    """Each metric's value for each query of a pool, NaN where it does not apply."""

    acts: list[str]
    rankings: list[list[str]]  # as they were judged
    values: dict[str, Array]

    def mean(self, metric: str = MAIN_METRIC) -> float:
        return float(np.nanmean(self.values[metric]))

    def estimate(self, metric: str = MAIN_METRIC) -> Estimate:
        return self._bootstrap(self.values[metric])

    def gain_over(self, other: "Scores", metric: str = MAIN_METRIC) -> Estimate:
        """The difference from another system on the same pool, by a paired bootstrap."""
        if self.acts != other.acts:
            raise ValueError("Only scores of the same queries can be paired.")
        return self._bootstrap(self.values[metric] - other.values[metric])

    def _bootstrap(self, values: Array) -> Estimate:
        rows = np.flatnonzero(~np.isnan(values))
        return bootstrap(values[rows], [self.acts[row] for row in rows])


def evaluate(pool: Pool, rank: Ranker, annotations: Annotations | None = None) -> Scores:
    return judge(pool, map(rank, pool.cases), annotations)


def judge(pool: Pool, results: Iterable[Sequence[str]], annotations: Annotations | None = None) -> Scores:
    """Score the hits of each case. B-Cubed needs the system's annotations."""
    clusters = None if annotations is None else _Sharing(annotations)
    mixed = not pool.across and len({document.lang for document in pool.documents}) > 1
    values: dict[str, Array] = defaultdict(lambda: np.full(len(pool.cases), np.nan))
    rankings = []
    for number, (case, hits) in enumerate(zip(pool.cases, results, strict=True)):
        rows, relevant, own = pool.rows(case.language), pool.relevant(case), case.query.id
        if stray := [id for id in hits if id not in rows]:
            raise ValueError(f"The hit '{stray[0]}' is not among the documents that '{own}' may find.")
        rankings.append(ranking := [id for id in dict.fromkeys(hits) if id != own][:DEPTH])
        grades = [bool(relevant[rows[id]]) for id in ranking]
        measured = {f"precision@{k}": precision(grades, k) for k in CUTOFFS}
        measured[f"ndcg@{DEPTH}"] = ndcg(grades, int(np.count_nonzero(relevant)), DEPTH)
        if pool.across and own in rows:
            measured["translation_first"] = list(hits[:1]) == [own]
        if mixed:
            foreign = [pool.documents[rows[id]].lang != case.query.lang for id in ranking]
            measured["foreign_share"] = precision(foreign, DEPTH)
        if clusters:
            measured.update(
                zip(B_CUBED, b_cubed(clusters(case.row) & pool.others(case), relevant), strict=True)
            )
        for metric, value in measured.items():
            values[metric][number] = value
    return Scores([case.query.id for case in pool.cases], rankings, dict(values))
