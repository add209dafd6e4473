"""Runs systems on a task. Each index is built in a process of its own, so that its memory can be told."""

import multiprocessing
import sys
import time
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from concurrent.futures import ProcessPoolExecutor
from concurrent.futures.process import BrokenProcessPool
from dataclasses import dataclass
from pathlib import Path
from tempfile import TemporaryDirectory

from crosslex.documents import Progress, ignore_progress
from crosslex.errors import CrosslexError, InputError
from crosslex.evaluation.baselines import Encoder, Random, TfIdf
from crosslex.evaluation.embedding import peak_megabytes
from crosslex.evaluation.engine import Engine
from crosslex.evaluation.indexed import Indexed
from crosslex.evaluation.pools import Scores, judge
from crosslex.evaluation.protocols import HALF, WHOLE, Task
from crosslex.evaluation.systems import ENCODER, RANDOM, TFIDF, Recipe, System

_BASELINES: dict[str, type[Engine]] = {RANDOM: Random, TFIDF: TfIdf, ENCODER: Encoder}

Plan = Mapping[System, Sequence[str]]  # the pools that each system is judged on


@dataclass(frozen=True)
class Result:
    system: str
    pools: dict[str, Scores]  # the main one first
    index_seconds: float  # of CPU time
    query_milliseconds: float  # likewise
    memory_megabytes: float  # the process's peak, with the corpus


def plan(task: Task, systems: Sequence[System], pools: Sequence[str] = ()) -> Plan:
    """A system that learns labels is judged only where it has seen none; the others join it there."""
    if unknown := [name for name in pools if name not in task.pools]:
        raise InputError(f"There is no pool '{unknown[0]}'; choose from {', '.join(task.pools)}.")
    supervised = [system for system in systems if system.recipe.labels]
    if not pools:
        pools = list(task.pools) if WHOLE not in task.pools else [WHOLE, HALF] if supervised else [WHOLE]
    fair = [name for name in dict.fromkeys(pools) if task.is_fair(name)]
    if supervised and not fair:
        raise InputError(f"{supervised[0].name} learns the labels of half of the acts; add --pool {HALF}.")
    return {system: fair if system in supervised else list(dict.fromkeys(pools)) for system in systems}


def run(
    task: Task, plan: Plan, cache: Path | None = None, progress: Progress = ignore_progress
) -> list[Result]:
    groups: dict[Recipe, dict[System, Sequence[str]]] = defaultdict(dict)
    for system, pools in plan.items():
        groups[system.recipe][system] = pools
    # A forked or spawned process would inherit this one's peak memory.
    context = multiprocessing.get_context("spawn" if sys.platform == "win32" else "forkserver")
    results: dict[System, Result] = {}
    # Encoders go first, since a missing extra or model should not come to light after hours.
    for recipe in sorted(groups, key=lambda recipe: recipe.kind != ENCODER):
        progress("Measuring systems", len(results), len(plan))
        with TemporaryDirectory(prefix="crosslex-") as folder, ProcessPoolExecutor(1, context) as worker:
            job = worker.submit(_measure_all, recipe, groups[recipe], task, Path(folder), cache)
            try:
                results.update(zip(groups[recipe], job.result(), strict=True))
            except BrokenProcessPool as error:
                raise CrosslexError(
                    f"The process measuring {recipe.encoder or recipe.kind} died; if memory ran out, try --limit."
                ) from error
    return [results[system] for system in plan]


def _measure_all(recipe: Recipe, plan: Plan, task: Task, folder: Path, cache: Path | None) -> list[Result]:
    return list(_measure(_BASELINES.get(recipe.kind, Indexed)(recipe, task, folder, cache), plan))


def _measure(engine: Engine, plan: Plan) -> Iterator[Result]:
    index_seconds = engine.build()
    for system, names in plan.items():
        scores, seconds = {}, []
        for pool in map(engine.task.pools.__getitem__, names):
            rank, cases, start = engine.ranker(system, pool), pool.cases, time.process_time()
            results = list(map(rank, cases))
            seconds.append((time.process_time() - start) / len(cases) + engine.query_seconds)
            scores[pool.name] = judge(pool, results, None if system.distance else engine.annotations(pool))
        yield Result(
            system.name, scores, index_seconds, 1000 * seconds[0], max(peak_megabytes(), engine.megabytes)
        )
