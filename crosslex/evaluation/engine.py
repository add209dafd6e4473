"""What the benchmark asks of anything that it measures."""

from abc import ABC, abstractmethod
from collections.abc import Callable
from pathlib import Path

import numpy as np

from crosslex.arrays import Array
from crosslex.evaluation.pools import HITS, Annotations, Case, Pool, Ranker
from crosslex.evaluation.protocols import Task
from crosslex.evaluation.systems import Recipe, System


class Engine(ABC):
    megabytes = 0.0  # that an earlier run needed for what this one reuses
    query_seconds = 0.0  # that a new query would add, where the engine reuses its vector from indexing

    def __init__(self, recipe: Recipe, task: Task, folder: Path, cache: Path | None) -> None:
        self.recipe, self.task, self.folder, self.cache = recipe, task, folder, cache

    @abstractmethod
    def build(self) -> float:
        """Index the task's documents. Returns the CPU seconds that it took."""

    @abstractmethod
    def ranker(self, system: System, pool: Pool) -> Ranker: ...

    def annotations(self, pool: Pool) -> Annotations | None:
        return None


def scanning(pool: Pool, scorer: Callable[[Array], Callable[[Case], Array]]) -> Ranker:
    """Rank by brute force. Given some rows of the pool, `scorer` returns what scores them for a query."""
    languages = {case.language for case in pool.cases}
    ids = {lang: list(pool.rows(lang)) for lang in languages}
    scorers = {lang: scorer(np.array(list(pool.rows(lang).values()))) for lang in languages}

    def rank(case: Case) -> list[str]:
        scores = scorers[case.language](case)
        best = np.argsort(-scores, kind="stable")[:HITS]
        return [ids[case.language][row] for row in best]

    return rank
