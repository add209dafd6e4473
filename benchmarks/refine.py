"""Refinement: its gain on juristcu, the gain against the number of pairs, and its transfer across languages.

python -m benchmarks.refine [curve] [networks] [proposals] [collection] [languages] [speed]
    [--splits N] [--plot FILE]

Every score comes from `Index.search`, and a refinement that `train` does not store gains nothing.
"""

import argparse
import random
import time
from collections import defaultdict
from collections.abc import Callable, Collection, Sequence
from dataclasses import dataclass, replace
from functools import cache
from pathlib import Path
from statistics import fmean, stdev
from tempfile import TemporaryDirectory

from benchmarks.collections import acquis4
from benchmarks.data import DATA
from crosslex import Document, Index, read
from crosslex.plugins import refine
from crosslex.plugins.refine import Judgement, Recipe
from crosslex.plugins.refine.proposing import RANKS
from crosslex.readers import read_rows

FOLDER = DATA / "similarity"
SCRATCH = TemporaryDirectory()
LEFT_OUT = 0.3  # of juristcu's documents
SIZES = 100, 300, 1000, 3000, None
TUNED_AREAS = 932, 331, 5288, 5095, 414  # the settings were chosen on these areas of law alone
LANGUAGES = "en", "es", "fr", "pt"

Scores = dict[Judgement, float]


def index_of(name: str, documents: Sequence[Document]) -> Index:
    """Only the text is indexed. The id is also a field, so that a search can be limited to chosen acts."""
    bare = [Document(id=d.id, lang=d.lang, text=d.text, metadata={"name": d.id}) for d in documents]
    return Index.build(bare, Path(SCRATCH.name, name))


@dataclass(frozen=True)
class Juristcu:
    index: Index
    fields: dict[str, dict]  # the themes, which only score and split
    pairs: list[Judgement]
    tfidf: Scores
    plain: Scores


@cache
def juristcu() -> Juristcu:
    documents = list(read(FOLDER / "juristcu_documents.jsonl"))
    index, path = index_of("juristcu", documents), FOLDER / "juristcu_derived_pairs.jsonl"
    pairs = refine.read_judgements(path)
    tfidf = {pair: row["cosine"] for pair, (_, row) in zip(pairs, read_rows(path, ["a"]), strict=True)}
    fields = {document.id: dict(document.metadata) for document in documents}
    return Juristcu(index, fields, pairs, tfidf, searched(index, pairs))


def by_reference(pairs: Collection[Judgement]) -> dict[str, list[Judgement]]:
    groups = defaultdict(list)
    for pair in pairs:
        groups[pair.a].append(pair)
    return groups


def comparable(pairs: Collection[Judgement]) -> list[list[Judgement]]:
    return [group for group in by_reference(pairs).values() if len({pair.similar for pair in group}) == 2]


def searched(index: Index, pairs: Collection[Judgement]) -> Scores:
    scores = {}
    for group in comparable(pairs):
        hits = index.search(id=group[0].a, where={"name": [pair.b for pair in group]}, k=len(group))
        found = {hit.id: hit.score for hit in hits}
        scores |= {pair: found.get(pair.b, 0.0) for pair in group}
    return scores


def figures(pairs: Collection[Judgement], scores: Scores) -> tuple[float, float]:
    """The share correctly ranked, and the gap."""
    right, gaps = [], []
    for group in comparable(pairs):
        highs, lows = ([scores[pair] for pair in group if pair.similar == label] for label in (True, False))
        right += [(high > low) + (high == low) / 2 for high in highs for low in lows]
        gaps.append(min(highs) - max(lows))
    return fmean(right), fmean(gaps)


def learn(index: Index, pairs: Sequence[Judgement], recipe: Recipe | None = None) -> bool:
    """From these pairs alone. Returns whether the result was stored."""
    refine.undo(index)
    refine.forget(index, refine.judgements(index))
    return refine.train(index, pairs, recipe).stored


@dataclass(frozen=True)
class Trial:
    """A split of juristcu by document. No `left_out` document is in a pair that was learned from."""

    left_out: set[str]
    learned: int
    stored: bool
    new_references: list[Judgement]
    scores: Scores

    @property
    def new_pairs(self) -> list[Judgement]:
        return [pair for pair in self.new_references if pair.b in self.left_out]


def split(seed: int) -> tuple[set[str], list[Judgement]]:
    """The documents left out, and the pairs among the others: a reference at a time, in random order."""
    data, draw = juristcu(), random.Random(f"split {seed}")
    left_out = set(draw.sample(list(data.fields), round(LEFT_OUT * len(data.fields))))
    groups = list(by_reference([pair for pair in data.pairs if not {pair.a, pair.b} & left_out]).values())
    draw.shuffle(groups)
    return left_out, [pair for group in groups for pair in group]


@cache
def trial(seed: int, size: int | None, recipe: Recipe | None) -> Trial:
    data, (left_out, pairs) = juristcu(), split(seed)
    stored, tested = learn(data.index, pairs[:size], recipe), [p for p in data.pairs if p.a in left_out]
    scores = searched(data.index, tested) if stored else data.plain
    return Trial(left_out, len(pairs[:size]), stored, tested, scores)


def mean_figures(trials: Sequence[Trial], chosen: Callable[[Trial], list[Judgement]]) -> list[float]:
    """Correctly ranked by tf-idf, by plain search and refined; the standard error of the gain; both gaps."""
    data, rows = juristcu(), []
    for run in trials:
        rows.append([figures(chosen(run), scores) for scores in (data.tfidf, data.plain, run.scores)])
    shares, gaps = ([fmean(row[system][kind] for row in rows) for system in range(3)] for kind in range(2))
    return [*shares, stdev(row[2][0] - row[1][0] for row in rows) / len(rows) ** 0.5, *gaps[1:]]


def show(
    name: str, trials: Sequence[Trial], chosen: Callable[[Trial], list[Judgement]]
) -> tuple[float, float]:
    tfidf, before, after, error, gap_before, gap_after = mean_figures(trials, chosen)
    print(
        f"{name:42} tf-idf {tfidf:.3f}  search {before:.3f} -> {after:.3f} ({after - before:+.3f} ± {error:.3f})  "
        f"gap {gap_before:.3f} -> {gap_after:.3f}  stored {sum(run.stored for run in trials)}/{len(trials)}",
        flush=True,
    )
    return 100 * (after - before), 100 * error


TESTS: dict[str, Callable[[Trial], list[Judgement]]] = {
    "both documents unseen": lambda run: run.new_pairs,
    "reference unseen": lambda run: run.new_references,
}


def curve(options: argparse.Namespace) -> None:
    points = defaultdict(list)
    for size in SIZES:
        trials = [trial(seed, size, None) for seed in range(options.splits * (1 if size else 3))]
        learned = round(fmean(run.learned for run in trials))
        for name, chosen in TESTS.items():
            points[name].append((learned, *show(f"{learned} pairs, {name}", trials, chosen)))
    untuned = {id for id, fields in juristcu().fields.items() if fields["area"] not in TUNED_AREAS}
    for name, chosen in TESTS.items():
        show(f"other areas, {name}", trials, lambda run, of=chosen: [p for p in of(run) if p.a in untuned])
    if options.plot:
        plot(points, options.plot)


def plot(points: dict[str, list[tuple[int, float, float]]], path: Path) -> None:
    from matplotlib import rc_context
    from matplotlib.figure import Figure

    axes = (figure := Figure((6, 3.2), layout="constrained")).subplots()
    for (name, line), marker in zip(points.items(), "os", strict=True):
        sizes, gains, errors = zip(*line, strict=True)
        axes.errorbar(sizes, gains, errors, marker=marker, capsize=3, label=name)
    axes.set(xscale="log", xlabel="Judged pairs", ylabel="Gain in correctly ranked (points)", ylim=(0, None))
    axes.set_xticks(sizes, [f"{size:,}" for size in sizes])
    axes.minorticks_off()
    axes.spines[["top", "right"]].set_visible(False)
    axes.legend(frameon=False, loc="upper left")
    with rc_context({"svg.fonttype": "none", "svg.hashsalt": "refine"}):
        figure.savefig(path, metadata={"Date": None} if path.suffix == ".svg" else None)


def networks(_: argparse.Namespace) -> None:
    """Each is compared on the same splits and the same 1,000 pairs."""
    recipes = {
        "linear": None,
        "32 dimensions": Recipe(dimensions=32),
        "2 layers": Recipe(layers=2),
        "word vectors": Recipe(embedding="words"),
    }
    for name, recipe in recipes.items():
        trials = [trial(seed, 1000, recipe) for seed in range(3)]
        for test, chosen in TESTS.items():
            show(f"{name}, {test}", trials, chosen)


def proposals(_: argparse.Namespace) -> None:
    """How many of the proposed pairs are similar, against pairs drawn at random."""
    data, draw = juristcu(), random.Random(0)
    refine.undo(data.index)
    refine.forget(data.index, refine.judgements(data.index))
    proposed = [(pair.a, pair.b) for pair in refine.propose(data.index, 1200)]
    drawn = [(a, draw.choice([id for id in data.fields if id != a])) for a, _ in proposed]
    for name, pairs in ("proposed", proposed), ("random", drawn):
        judged = [Judgement(a, b, data.fields[a]["subtheme"] == data.fields[b]["subtheme"]) for a, b in pairs]
        similar, both = fmean(pair.similar for pair in judged), len(comparable(judged))
        print(
            f"{name:9} {similar:.1%} similar; {both} of {len(by_reference(judged))} references have both labels"
        )


def languages(_: argparse.Namespace) -> None:
    """Half of acquis4's acts are judged in one language, and the other half is tested. Each language has a turn.

    Each edition has an id of its own, so that training cannot reach a translation.
    """
    documents = acquis4()
    index = index_of("acquis4", [replace(d, id=f"{d.id} {d.lang}") for d in documents])
    labels = {document.id: set(document.labels) for document in documents}
    notions: dict[str, Callable[[str, str], bool]] = {
        "a shared descriptor": lambda a, b: bool(labels[a] & labels[b]),
        "the same kind of act": lambda a, b: a[5] == b[5],  # the letter of the CELEX number
    }

    def neighbours(half: Sequence[str], source: str, target: str) -> dict[tuple[str, str], float]:
        found = {}
        for act in half:
            others = {"name": [f"{other} {target}" for other in half if other != act]}
            hits = index.search(id=(id := f"{act} {source}"), where=others, languages=target, k=RANKS[-1] + 1)
            found |= {(id, hits[rank].id): hits[rank].score for rank in RANKS if rank < len(hits)}
        return found

    def judged(found: dict[tuple[str, str], float], notion: str) -> Scores:
        return {Judgement(a, b, notions[notion](a.split()[0], b.split()[0])): found[a, b] for a, b in found}

    results = defaultdict(list)
    for turn in range(len(LANGUAGES)):
        acts = random.Random(turn).sample(sorted(labels), len(labels))
        own, second, third, _fourth = LANGUAGES[turn:] + LANGUAGES[:turn]
        ways = {
            "judged language": (own, own),
            "another": (second, second),
            "across two others": (second, third),
        }
        refine.undo(index)
        taught, tests = (
            neighbours(acts[::2], own, own),
            {name: neighbours(acts[1::2], *ways[name]) for name in ways},
        )
        for notion in notions:
            stored = learn(index, list(judged(taught, notion)))
            for name, found in tests.items():
                before = judged(found, notion)
                after = searched(index, before) if stored else before
                results[notion, name].append((figures(before, before)[0], figures(before, after)[0], stored))
    for (notion, name), rows in results.items():
        share_before, share_after, share_stored = map(fmean, zip(*rows, strict=True))
        error = stdev(row[1] - row[0] for row in rows) / len(rows) ** 0.5
        print(
            f"{notion:21} {name:18} {share_before:.3f} -> {share_after:.3f} "
            f"({share_after - share_before:+.3f} ± {error:.3f})  stored {share_stored:.0%}"
        )


def collection(_: argparse.Namespace) -> None:
    """Search of the whole collection by documents left out: precision@5 by subtheme, and finding a quotation."""
    data, (left_out, pairs) = juristcu(), split(0)
    refine.undo(data.index)
    for size in 0, 300, len(pairs):
        if size:
            learn(data.index, pairs[:size])
        precisions, firsts = [], []
        for id in left_out:
            hits, words = data.index.search(id=id, k=5), data.index.show(id)[0].text.split()
            precisions.append(
                sum(data.fields[h.id]["subtheme"] == data.fields[id]["subtheme"] for h in hits) / 5
            )
            start = max(len(words) - 24, 0) // 2
            firsts.append(data.index.search(" ".join(words[start : start + 24]), lang="pt", k=1)[0].id == id)
        print(
            f"{size} pairs: precision@5 {fmean(precisions):.3f}; 24 quoted words find it first {fmean(firsts):.1%}"
        )


def speed(_: argparse.Namespace) -> None:
    """By CPU time."""
    data = juristcu()
    ids = list(data.fields)[::8]
    for size in 300, len(data.pairs):
        start = time.process_time()
        learn(data.index, data.pairs[:size])
        print(f"training on {size} pairs: {time.process_time() - start:.1f} s")
    print(f"stored: {len(data.index.attachment('refine') or b'') / 1e6:.1f} MB")
    for name in "refined", "plain":
        data.index.search(id=ids[0])
        start = time.process_time()
        for id in ids:
            data.index.search(id=id)
        print(f"{name} search: {1000 * (time.process_time() - start) / len(ids):.2f} ms")
        refine.undo(data.index)


PARTS = {part.__name__: part for part in (curve, networks, proposals, collection, languages, speed)}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("parts", nargs="*", help=", ".join(PARTS))
    parser.add_argument("--splits", type=int, default=4)
    parser.add_argument("--plot", type=Path, help="draw the curve in this file")
    options = parser.parse_args()
    for name in options.parts or PARTS:
        print(f"\n{name}")
        PARTS[name](options)


if __name__ == "__main__":
    main()
