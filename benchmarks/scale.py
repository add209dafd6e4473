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
from dataclasses import replace
from itertools import islice
from pathlib import Path
from unittest.mock import patch

import numpy as np

from benchmarks.data import DATA
from benchmarks.jrc_scale import measure
from benchmarks.speed import start_ratio, write_times
from crosslex import Index, read
from crosslex.entries import Part
from crosslex.options import Candidates, Filters, label_facet
from crosslex.searching.query import Query
from crosslex.stores.base import Probe

CHARACTERS, QUERIES, RARE = 500, 200, 1000


def passages():
    for act in read(*sorted((DATA / "national").iterdir()), *sorted((DATA / "eurlex").iterdir())):
        for start in range(0, len(act.text) - CHARACTERS // 2, CHARACTERS):
            yield {"lang": act.lang, "text": act.text[start : start + CHARACTERS]}


def write_passages(folder, count):
    with (folder / "passages.jsonl").open("w") as indexed, (folder / "queries.jsonl").open("w") as aside:
        for number, row in enumerate(islice(passages(), count + QUERIES), 1):
            row |= {"id": str(number), "labels": ["rare"] if number % RARE == 7 else []}
            print(json.dumps(row), file=indexed if number % (count // QUERIES + 1) else aside)


def run(find, queries):
    """The ten best scores that `find` gives each query, and its mean processor time once warm."""
    for query in queries[:50]:
        find(query)
    start = time.process_time()
    scores = [np.sort(find(query))[::-1][:10] for query in queries]
    return scores, (time.process_time() - start) / len(queries)


def recall(found, exact):
    """By score, since laws repeat passages and any copy is as good as another."""
    return np.mean(
        [(ours >= best[-1] - 1e-5).sum() / len(best) for ours, best in zip(found, exact, strict=True)]
    )


def finder(view, method, languages, filters=None):
    """The store's candidates by vector and hierarchy; those by shared words are left out."""
    none = np.zeros(0, np.int32)

    def find(query):
        first = Probe(
            part=None, limit=10, method=method, rerank=True, vector=query.vector, hierarchy=query.hierarchy,
            levels=3, features=none, weights=none,
        )  # fmt: skip
        probes = [replace(first, part=Part(lang, False)) for lang in languages]
        answers = view.candidates(probes, filters or Filters())
        return np.concatenate([block.vectors @ query.vector for blocks in answers for block in blocks])

    return find


def compare_candidates(index, texts, plot):
    import faiss
    from threadpoolctl import threadpool_limits

    with index.store.view() as view:
        queries, languages = (
            [Query(view.model(), text.text, text.lang) for text in texts],
            list(view.counts()),
        )
        vectors = np.concatenate(
            [own.entries.vectors for lang in languages for _, own in view.segments(Part(lang, False))]
        )
        graph = faiss.IndexHNSWFlat(vectors.shape[1], 16, faiss.METRIC_INNER_PRODUCT)
        start = time.process_time()
        graph.add(vectors)
        print(f"faiss HNSW took {time.process_time() - start:.0f} s of CPU to build", flush=True)
        threadpool_limits(1)
        exact, scan = run(lambda query: np.partition(vectors @ query.vector, -10)[-10:], queries)
        print(f"Exact scan: {scan * 1000:.1f} ms")
        points = {}

        def row(method, setting, find, reference=exact, count=None):
            found, seconds = run(find, queries[:count])
            point = recall(found, reference[:count]), scan / seconds
            print(f"| {method} {setting} | {point[0]:.3f} | {point[1]:.1f}x |", flush=True)
            if reference is exact:
                points.setdefault(method, []).append(point)

        row("cells", "(default)", finder(view, Candidates.auto, languages))
        for effort in 2, 4, 8, 32:
            with patch("crosslex.stores.segment.EFFORT", effort):
                row("cells", f"effort {effort}", finder(view, Candidates.auto, languages))
        for name, *choice in (
            ("--in fr", ["fr"], None),
            ("--label rare", languages, Filters(((label_facet("rare"),),))),
        ):
            row(
                "cells",
                name,
                finder(view, Candidates.auto, *choice),
                run(finder(view, Candidates.exact, *choice), queries)[0],
            )
        for graph.hnsw.efSearch in 16, 64, 256:
            row(
                "faiss HNSW",
                f"ef {graph.hnsw.efSearch}",
                lambda query: graph.search(query.vector[None], 10)[0][0],
            )
        row("postings", "", finder(view, Candidates.postings, languages), count=60)
        row("k-d tree", "", finder(view, Candidates.kdtree, languages), count=60)

    def searching(**options):
        return lambda text: [hit.score for hit in index.search(text, **options)]

    (found, seconds), (best, slow) = run(searching(), texts), run(searching(candidates="exact"), texts)
    print(
        f"Index.search: {seconds * 1000:.1f} ms, recall {recall(found, best):.3f}; with exact, {slow * 1000:.1f} ms"
    )
    if plot:
        draw(points, plot)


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
        compare_candidates(index, list(read(folder / "queries.jsonl")), options.plot)
        print(write_times(index))


if __name__ == "__main__":
    main()
