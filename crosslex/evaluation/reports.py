"""Results as records, TREC files and a plot."""

import math
import re
from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path
from typing import Any

import numpy as np

from crosslex.errors import InputError, needs_extra
from crosslex.evaluation.pools import DEPTH, MAIN_METRIC, Case, Pool, Scores
from crosslex.evaluation.protocols import Task
from crosslex.evaluation.running import Result
from crosslex.results import trec_name

PLOT_SUFFIXES = (".png", ".svg", ".pdf")

Panels = Mapping[str, Mapping[str, Scores]]  # by pool, then by system


def by_pool(results: Sequence[Result]) -> Panels:
    names = dict.fromkeys(
        name for result in sorted(results, key=lambda one: -len(one.pools)) for name in result.pools
    )
    return {name: {one.system: one.pools[name] for one in results if name in one.pools} for name in names}


def records(results: Sequence[Result]) -> Iterator[dict[str, Any]]:
    """One a system: the figures of its main pool and its costs, then the figures of all its pools."""
    panels = by_pool(results)
    for result in results:
        pools = {name: _figures(scores, panels[name]) for name, scores in result.pools.items()}
        main = next(iter(pools))
        costs = {name: value for name, value in vars(result).items() if isinstance(value, float)}
        known = {name: None if math.isnan(value) else round(value, 2) for name, value in costs.items()}
        yield {"system": result.system, "pool": main, **pools[main], **known, "pools": pools}


def _figures(scores: Scores, panel: Mapping[str, Scores]) -> dict[str, Any]:
    estimates = {metric: scores.estimate(metric) for metric in scores.values}
    first = next(iter(panel))
    gain = scores.gain_over(panel[first])
    return {
        "queries": len(scores.acts),
        **{metric: round(estimate.value, 4) for metric, estimate in estimates.items()},
        "intervals": {metric: [round(one.low, 4), round(one.high, 4)] for metric, one in estimates.items()},
        "gain": {"over": first, **{name: round(value, 4) for name, value in vars(gain).items()}},
    }


def write_trec(task: Task, results: Sequence[Result], folder: Path) -> None:
    """For each pool, POOL.qrels and a POOL.SYSTEM.run for each system."""
    tags = _distinct([re.sub(r"[^\w.=-]+", "_", result.system).strip("_.") for result in results])
    for name in by_pool(results):
        pool = task.pools[name]
        ids = dict(
            zip(
                acts := sorted({one.id for one in pool.documents}),
                _distinct(list(map(trec_name, acts))),
                strict=True,
            )
        )
        with (folder / f"{name}.qrels").open("w", encoding="utf-8") as file:
            file.writelines(_qrels(pool, ids))
        for tag, result in zip(tags, results, strict=True):
            if name in result.pools:
                with (folder / f"{name}.{tag}.run").open("w", encoding="utf-8") as file:
                    file.writelines(_run(pool, ids, result.pools[name], tag))


def _distinct(names: list[str]) -> list[str]:
    """Names that spelling them for a file has made the same are numbered."""
    return (
        names if len(set(names)) == len(names) else [f"{name}-{place}" for place, name in enumerate(names, 1)]
    )


def _query_name(case: Case, ids: Mapping[str, str]) -> str:
    return f"{ids[case.query.id]}:{case.query.lang}:{case.language or 'any'}"


def _qrels(pool: Pool, ids: Mapping[str, str]) -> Iterator[str]:
    for case in pool.cases:
        query = _query_name(case, ids)
        # A query with nothing to find must be listed too, or other tools leave its zero out of the mean.
        yield f"{query} 0 {ids[case.query.id]} 0\n"
        for row in np.flatnonzero(pool.relevant(case)).tolist():
            yield f"{query} 0 {ids[pool.documents[row].id]} 1\n"


def _run(pool: Pool, ids: Mapping[str, str], scores: Scores, tag: str) -> Iterator[str]:
    for case, ranking in zip(pool.cases, scores.rankings, strict=True):
        # Other tools sort by score and break ties in their own way, so the score is the rank, reversed.
        for rank, id in enumerate(ranking, 1):
            yield f"{_query_name(case, ids)} Q0 {ids[id]} {rank} {DEPTH + 1 - rank} {tag}\n"


def check_plot(path: Path) -> None:
    if path.suffix.lower() not in PLOT_SUFFIXES:
        raise InputError(f"The plot {path} needs a name that ends in {', '.join(PLOT_SUFFIXES)}.")
    with needs_extra("bench"):
        import matplotlib  # noqa: F401


def plot(panels: Panels, path: Path, columns: int = 2) -> None:
    """Each system's precision@5 with its confidence interval, in a panel for each pool."""
    from matplotlib import rc_context
    from matplotlib.figure import Figure

    columns = min(columns, len(panels))
    sizes = [len(panel) + 3 for panel in panels.values()]
    heights = [max(sizes[start : start + columns]) for start in range(0, len(sizes), columns)]
    with rc_context(
        {"font.size": 8, "text.parse_math": False, "svg.fonttype": "none", "svg.hashsalt": "plot"}
    ):
        figure = Figure((5.5 * columns, 0.2 * sum(heights) + 0.3), layout="constrained")
        grid = figure.add_gridspec(len(heights), columns, height_ratios=heights)
        for place, (title, panel) in enumerate(panels.items()):
            values, lows, highs = np.array([list(vars(one.estimate()).values()) for one in panel.values()]).T
            axes, rows = figure.add_subplot(grid[place]), range(len(panel))
            axes.barh(rows, values, color="#7fa6cf")
            axes.hlines(rows, lows, highs, color="#222222", linewidth=1)
            for row in rows:
                axes.text(highs[row] + 0.01, row, f"{values[row]:.3f}", va="center")
            axes.set(title=title, xlabel=MAIN_METRIC, xlim=(0, 1), ylim=(len(panel) - 0.4, -0.6))
            axes.set_yticks(rows, list(panel))
            axes.spines[["top", "right"]].set_visible(False)
        figure.savefig(path, dpi=110)
