"""Measures every system on acquis4 and eurlex, and rewrites the tables and the plot in the docs."""

import argparse
import json
import re
from dataclasses import asdict, replace
from pathlib import Path

import numpy as np

from benchmarks.collections import COLLECTIONS, EUROVOC
from crosslex.evaluation import protocols
from crosslex.evaluation.pools import MAIN_METRIC, Scores
from crosslex.evaluation.protocols import HALF, MIXED, WHOLE, Task
from crosslex.evaluation.reports import plot
from crosslex.evaluation.running import Result, run
from crosslex.evaluation.systems import System
from crosslex.readers.thesaurus import read_thesaurus

DOCS = Path(__file__).parents[1] / "docs"
MINILM, LABSE = "sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2", "sentence-transformers/LaBSE"
SHORT_NAMES = {MINILM: "MiniLM", LABSE: "LaBSE"}

# Each system, and its pools. The mixed pool tells the foreign share, and is used on eurlex alone.
STRICT = {
    "anchored": (WHOLE, HALF, MIXED),
    "anchored:labels": (HALF,),
    "anchored:no-rerank": (WHOLE,),
    "lda": (WHOLE,),
    "lda:no-rerank": (WHOLE, HALF, MIXED),
    "lda:no-rerank,all-synsets": (WHOLE,),
    "lda:no-rerank,all-synsets,top-words=5": (WHOLE,),
    "lda:distance=js": (WHOLE,),
    "lda:distance=hellinger": (WHOLE,),
    "lda:distance=kl": (WHOLE,),
    "labeled-lda": (HALF,),
    "labeled-lda:no-rerank": (HALF,),
    "labeled-lda:distance=js": (HALF,),
    **dict.fromkeys((MINILM, LABSE, "tfidf", "tfidf:words", "random"), (WHOLE, HALF, MIXED)),
}
PAPER = "labeled-lda:no-rerank", "lda:no-rerank", "tfidf:words", "random"
COMPARED = (
    ("anchored", "tfidf", WHOLE),
    ("anchored", MINILM, WHOLE),
    ("anchored", LABSE, WHOLE),
    ("anchored:labels", "anchored", HALF),
    ("lda:no-rerank", "lda:no-rerank,all-synsets", WHOLE),
)

Results = dict[str, Result]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--cache", type=Path, default=Path("indexes/bench"), help="for vectors and results")
    parser.add_argument(
        "--only", default="", metavar="PATTERN", help="measure these; reuse the last results of the rest"
    )
    arguments = parser.parse_args()
    arguments.cache.mkdir(parents=True, exist_ok=True)

    results = {}
    for name, load in COLLECTIONS.items():
        pools = {
            system: [pool for pool in own if pool != MIXED or name == "eurlex"]
            for system, own in STRICT.items()
        }
        results[name] = measured(name, protocols.strict(load()), pools, arguments.cache, arguments.only)
    task = protocols.paper(COLLECTIONS["acquis4"](), read_thesaurus(EUROVOC))
    paper = measured(
        "paper", task, {system: list(task.pools) for system in PAPER}, arguments.cache, arguments.only
    )

    rewrite(DOCS / "results.md", "systems", systems_table(results["acquis4"], results["eurlex"]))
    rewrite(DOCS / "results.md", "differences", differences_table(results))
    rewrite(DOCS / "paper.md", "pools", paper_table(paper, list(task.pools)))
    panels = {
        name: {
            SHORT_NAMES.get(system, system): one.pools[WHOLE]
            for system, one in own.items()
            if WHOLE in one.pools
        }
        for name, own in results.items()
    }
    plot(panels, DOCS / "images" / "systems.svg")


def measured(name: str, task: Task, pools: dict[str, list[str]], cache: Path, only: str) -> Results:
    path = cache / f"{name}.json"
    stored = json.loads(path.read_text(encoding="utf-8")) if path.exists() else {}
    plan = {
        System.named(system, thesaurus=EUROVOC if system.startswith("labeled-lda") else None): own
        for system, own in pools.items()
        if re.search(only, system)
    }
    for result in run(task, plan, cache):
        scores = {pool: replace(own, rankings=[]) for pool, own in result.pools.items()}
        stored[result.system] = asdict(replace(result, pools=scores))
    path.write_text(json.dumps(stored, default=np.ndarray.tolist), encoding="utf-8")
    return {system: restored(**stored[system]) for system in STRICT if system in stored}


def restored(pools: dict, **rest) -> Result:
    scores = {
        name: Scores(own["acts"], [], {metric: np.array(values) for metric, values in own["values"].items()})
        for name, own in pools.items()
    }
    return Result(pools=scores, **rest)


def cell(result: Result | None, pool: str, metric: str = MAIN_METRIC, layout: str = ".3f") -> str:
    return format(result.pools[pool].mean(metric), layout) if result and pool in result.pools else ""


def title(system: str) -> str:
    return SHORT_NAMES.get(system, f"`{system}`")


def systems_table(acquis4: Results, eurlex: Results) -> list[list[str]]:
    def costs(system: str) -> list[str]:
        """Left out for the references, which no one would search with."""
        if not (result := eurlex.get(system)) or re.search("distance|all-synsets", system):
            return [""] * 3
        return [
            f"{cost:,.0f}"
            for cost in (result.index_seconds, result.query_milliseconds, result.memory_megabytes)
        ]

    header = "System|acquis4|Translation first|eurlex|Foreign share|acquis4, half|eurlex, half|Index, s|Query, ms|MB"
    return [header.split("|")] + [
        [
            title(system),
            cell(acquis4.get(system), WHOLE),
            cell(acquis4.get(system), WHOLE, "translation_first", ".1%"),
            cell(eurlex.get(system), WHOLE),
            cell(eurlex.get(system), MIXED, "foreign_share", ".0%"),
            cell(acquis4.get(system), HALF),
            cell(eurlex.get(system), HALF),
            *costs(system),
        ]
        for system in STRICT
        if system in acquis4 or system in eurlex
    ]


def differences_table(results: dict[str, Results]) -> list[list[str]]:
    def difference(own: Results, system: str, other: str, pool: str) -> str:
        if system not in own or other not in own:
            return ""
        gain = own[system].pools[pool].gain_over(own[other].pools[pool])
        return f"{gain.value:+.3f} ({gain.low:+.3f} to {gain.high:+.3f})"

    return [["System", "Less", "Pool", *results]] + [
        [
            title(system),
            title(other),
            pool,
            *(difference(own, system, other, pool) for own in results.values()),
        ]
        for system, other, pool in COMPARED
        if any(system in own and other in own for own in results.values())
    ]


def paper_table(results: Results, pools: list[str]) -> list[list[str]]:
    def figures(result: Result, pool: str) -> str:
        metrics = [metric for metric in (MAIN_METRIC, "b_cubed_f1") if metric in result.pools[pool].values]
        return " / ".join(cell(result, pool, metric, ".2f") for metric in metrics)

    return [["Pool", *map(title, results)]] + [
        [pool, *(figures(result, pool) for result in results.values())] for pool in sorted(pools, key=len)
    ]


def rewrite(page: Path, name: str, rows: list[list[str]]) -> None:
    """Replace the table that follows the comment `<!-- name -->`."""
    table = "".join(f"| {' | '.join(row)} |\n" for row in (rows[0], ["---"] * len(rows[0]), *rows[1:]))
    print(table)
    text = page.read_text(encoding="utf-8")
    page.write_text(
        re.sub(rf"(<!-- {name} -->\n)(\|.*\n)*", lambda found: found[1] + table, text), encoding="utf-8"
    )


if __name__ == "__main__":
    main()
