"""A million real passages: memory, and the recall and speed of each way to find candidates.

    python -m benchmarks.scale [--passages 1000000] [--keep FOLDER] [--plot docs/images/recall.svg]

Each passage is a document of 500 characters. Queries are passages that were left out of the index. The
reference is the top ten of an exact scan of the same vectors, and every method runs on one core.
"""

import argparse
import json
import subprocess
import sys
import tempfile
import time
from collections import defaultdict
from itertools import islice
from pathlib import Path
from unittest.mock import patch

import numpy as np
from threadpoolctl import threadpool_limits

from benchmarks.data import DATA
from benchmarks.jrc_scale import measure
from benchmarks.speed import start_ratio, write_times
from crosslex import Index, read
from crosslex.entries import Part
from crosslex.options import Candidates, Filters, label_facet
from crosslex.searching.query import Query
from crosslex.searching.ranking import FEWEST_CANDIDATES
from crosslex.stores.base import Probe

CHARACTERS, QUERIES, RARE = 500, 500, 1000


def passages():
    for act in read(*sorted((DATA / "national").iterdir()), *sorted((DATA / "eurlex").iterdir())):
        for start in range(0, len(act.text) - CHARACTERS // 2, CHARACTERS):
            yield {"lang": act.lang, "text": act.text[start : start + CHARACTERS]}


def write_passages(folder, count):
    with (folder / "passages.jsonl").open("w") as indexed, (folder / "queries.jsonl").open("w") as aside:
        for number, row in enumerate(islice(passages(), count + QUERIES), 1):
            row |= {"id": str(number), "labels": ["rare"] if number % RARE == 7 else []}
            print(json.dumps(row), file=indexed if number % (count // QUERIES + 1) else aside)


def run(work, queries):
    """Each query's result, and the mean processor time once the files are in memory."""
    for query in queries:
        work(query)
    start = time.process_time()
    results = [work(query) for query in queries]
    return results, (time.process_time() - start) / len(queries)


def recall(found, exact):
    """By score, since laws repeat passages and any copy is as good as another."""
    tops = ((np.sort(ours)[-10:], np.sort(best)[-10:]) for ours, best in zip(found, exact, strict=True))
    return np.mean([(ours >= best[0] - 1e-5).sum() / len(best) for ours, best in tops])


def selector(view, method, languages, filters=None):
    """The rows that the store selects for a search, by vector and hierarchy; those by shared words are left out."""
    none = np.zeros(0, np.int32)

    def select(query):
        probes = [
            Probe(
                part=Part(lang, False), limit=FEWEST_CANDIDATES, method=method, rerank=True, vector=query.vector,
                hierarchy=query.hierarchy, levels=3, features=none, weights=none,
            )
            for lang in languages
        ]  # fmt: skip
        return view.select(probes, filters or Filters())

    return select


def selected(view, queries, method=Candidates.auto, languages=None, filters=None):
    """The scores of each query's candidates, and the time that selecting them takes."""
    answers, seconds = run(selector(view, method, languages or view.counts(), filters), queries)
    scores = [
        np.concatenate(
            [segment.entries.take(rows).vectors @ query.vector for part in parts for segment, rows in part]
        )
        for query, parts in zip(queries, answers, strict=True)
    ]
    return scores, seconds


def compare_candidates(view, queries, plot):
    import faiss

    blocks = [own.entries.vectors for lang in view.counts() for _, own in view.segments(Part(lang, False))]
    vectors = np.concatenate(blocks)
    graph = faiss.IndexHNSWFlat(vectors.shape[1], 16, faiss.METRIC_INNER_PRODUCT)
    start = time.process_time()
    graph.add(vectors)
    print(f"faiss HNSW took {time.process_time() - start:.0f} s of CPU to build", flush=True)
    threadpool_limits(1)
    exact, scan = run(lambda query: np.partition(vectors @ query.vector, -10)[-10:].copy(), queries)
    print(f"Exact scan: {scan * 1000:.1f} ms")
    curves = defaultdict(list)

    def row(method, setting, found, seconds, reference=None):
        point = recall(found, reference or exact), scan / seconds
        print(f"| {method} {setting} | {point[0]:.3f} | {point[1]:.1f}x |", flush=True)
        if not reference:
            curves[method].append(point)

    row("cells", "(default)", *selected(view, queries))
    for effort in 2, 5, 20, 40:
        with patch("crosslex.stores.cells.EFFORT", effort):
            row("cells", f"effort {effort}", *selected(view, queries))
    choices = {f"--in {lang}": {"languages": [lang]} for lang in view.counts()}
    for name, choice in (choices | {"--label rare": {"filters": Filters(((label_facet("rare"),),))}}).items():
        row(
            "cells",
            name,
            *selected(view, queries, **choice),
            selected(view, queries, Candidates.exact, **choice)[0],
        )
    for graph.hnsw.efSearch in 16, 64, 128, 256:
        found = run(lambda query: graph.search(query.vector[None], 10)[0][0], queries)
        row("faiss HNSW", f"ef {graph.hnsw.efSearch}", *found)
    row("postings", "", *selected(view, queries, Candidates.postings))
    row("k-d tree", "", *selected(view, queries, Candidates.kdtree))
    if plot:
        draw(curves, plot)


def compare_searches(index, texts):
    def searching(**options):
        return lambda text: [hit.score for hit in index.search(text, **options)]

    (found, seconds), (best, slow) = run(searching(), texts), run(searching(candidates="exact"), texts)
    print(
        f"Index.search: {seconds * 1000:.1f} ms, recall {recall(found, best):.3f}; exact, {slow * 1000:.1f} ms"
    )


def draw(points, path):
    import matplotlib
    from matplotlib.figure import Figure

    axes = Figure(figsize=(6, 3.6), layout="constrained").subplots()
    for method, own in points.items():
        axes.plot(*zip(*sorted(own), strict=True), "o-", label=method)
    axes.set(xlabel="Recall@10", ylabel="Speed over an exact scan", yscale="log")
    axes.legend(frameon=False)
    with matplotlib.rc_context({"svg.fonttype": "none"}):
        axes.figure.savefig(path, metadata={"Date": None})


def main():
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("--passages", type=int, default=1_000_000)
    parser.add_argument("--keep", type=Path, metavar="FOLDER", help="keep the index there, for another run")
    parser.add_argument("--plot", type=Path)
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        folder = options.keep or Path(scratch)
        program, place = [sys.executable, "-m", "crosslex"], ["--index", str(folder / "index")]
        if not (folder / "index").exists():
            folder.mkdir(parents=True, exist_ok=True)
            write_passages(folder, options.passages)
            start = time.perf_counter()
            _, peak = measure([*program, "index", str(folder / "passages.jsonl"), *place])
            print(f"Build: {time.perf_counter() - start:.0f} s, peak memory {peak / 1e9:.2f} GB", flush=True)
        _, peak = measure(
            [*program, "search", "--queries", str(folder / "queries.jsonl"), *place], subprocess.DEVNULL
        )
        print(f"A batch of {QUERIES} searches: peak memory {peak / 1e9:.2f} GB, mapped files included")
        print(f"crosslex search: {start_ratio(folder / 'index')}", flush=True)
        index = Index.open(folder / "index")
        texts = list(read(folder / "queries.jsonl"))
        with index.store.view() as view:
            compare_candidates(
                view, [Query(view.model(), text.text, text.lang) for text in texts], options.plot
            )
        compare_searches(index, texts)
        print(write_times(index))


if __name__ == "__main__":
    main()
