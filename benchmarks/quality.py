"""How well the default model searches, beyond the table of systems, and what each of its parts adds.

python -m benchmarks.quality [documents] [short] [deep] [names] [german] [canada] [ablation]
"""

import hashlib
import random
import re
import sys
import tempfile
from collections import Counter
from contextlib import ExitStack
from dataclasses import replace
from functools import cache
from pathlib import Path
from unittest.mock import patch

import numpy as np

from benchmarks.collections import COLLECTIONS, EUROVOC
from benchmarks.data import DATA
from crosslex import CrosslexError, Index, read
from crosslex.evaluation.indexed import index_ranker
from crosslex.evaluation.pools import evaluate
from crosslex.evaluation.protocols import strict
from crosslex.readers.thesaurus import read_thesaurus

SCRATCH = tempfile.TemporaryDirectory()
ABLATIONS = {
    "learned translations": {"topics.translations.FEWEST_PAIRS": 10**9},
    "neighbour smoothing": {"topics.learning.SMOOTHING": 0},
    "typicality": {"searching.ranking.TYPICALITY": 0},
    "zones": {"topics.bags.ZONE_WEIGHTS": (0, 0, 1)},
    "removing the language": {"topics.learning.FEWEST_TO_CENTRE": 10**9},
    "numbers and citations": {"topics.bags.NUMBER_WEIGHT": 1e-6, "topics.bags.CITATION_WEIGHT": 1e-6},
    "the dense vector": {"searching.ranking.DENSE_SHARE": 0},
}


@cache
def collection(name):
    return COLLECTIONS[name]()


def build(documents, **options):
    """An index that has seen no label."""
    unlabelled = [replace(document, labels=()) for document in documents]
    return Index.build(unlabelled, Path(tempfile.mkdtemp(dir=SCRATCH.name)), **options)


@cache
def default_index(name):
    return build(strict(collection(name)).given())


def best(index, query, k, **options):
    try:
        return [hit.id for hit in index.search(query, k=k, **options)]
    except CrosslexError:
        return []


def report(measure, keys, values):
    """The mean, and apart for the half that weights were chosen on and the half that was set aside."""
    aside = np.array([int(hashlib.sha1(key.encode()).hexdigest(), 16) // 2 % 2 for key in keys], bool)
    values = np.asarray(values, float)
    halves = f"chosen on {np.nanmean(values[~aside]):.3f}, set aside {np.nanmean(values[aside]):.3f}"
    print(
        f"{measure}: {np.nanmean(values):.4f} ({halves}; {np.isfinite(values).sum():,} queries)", flush=True
    )


def strict_scores(name, index=None, pool="whole", **options):
    task = strict(collection(name))
    return evaluate(task.pools[pool], index_ranker(index or build(task.given(), **options), task.pools[pool]))


@cache
def default_scores(name):
    return strict_scores(name, default_index(name))


def documents():
    for name in COLLECTIONS:
        scores = default_scores(name)
        report(f"{name} precision@5", scores.acts, scores.values["precision@5"])
    scores = default_scores("acquis4")
    report("acquis4 translation first", scores.acts, scores.values["translation_first"])
    scores = strict_scores("eurlex", default_index("eurlex"), "mixed")
    report("eurlex foreign share", scores.acts, scores.values["foreign_share"])


def short():
    """The names of the descriptors that label five or more acts, against the English acts alone."""
    acts = [act for act in collection("acquis4") if act.lang == "en"]
    index, names, labels = build(acts), read_thesaurus(EUROVOC).names, {act.id: act.labels for act in acts}
    uses = Counter(label for act in acts for label in act.labels)
    for languages in ("es", "fr", "pt"), ("en",):
        queries = [
            (label, lang) for label in uses if uses[label] >= 5 and label in names for lang in languages
        ]
        found = [
            sum(label in labels[id] for id in best(index, names[label][lang], 5, lang=lang))
            for label, lang in queries
        ]
        report(
            f"short queries in {'/'.join(languages)}, precision@5",
            [label for label, _ in queries],
            np.divide(found, 5),
        )


def deep():
    """A paragraph of 30 words or more from the second half of each act, asked in each other language."""
    chance, ids, first = random.Random(0), [], []
    languages = sorted({act.lang for act in collection("acquis4")})
    for act in collection("acquis4"):
        lines = act.text.split("\n")
        paragraphs = [line for line in lines[len(lines) // 2 :] if len(line.split()) >= 30]
        for other in [lang for lang in languages if lang != act.lang and paragraphs]:
            hits = best(
                default_index("acquis4"), chance.choice(paragraphs), 1, lang=act.lang, languages=other
            )
            ids.append(act.id)
            first.append(hits == [act.id])
    report("deep clause, act first", ids, first)


def names():
    """A rare word with up to two others of its paragraph, beside BM25; and an act's number alone."""
    import bm25s
    import Stemmer

    def words(text):
        return re.findall(r"\b[a-z]{4,}\b", text.lower())

    acts, index = [act for act in collection("eurlex") if act.lang == "en"], default_index("eurlex")
    uses = Counter(word for act in acts for word in set(words(act.text)))
    chance, queries = random.Random(2), {}
    for act in acts:
        for paragraph in map(words, chance.sample(lines := act.text.split("\n"), min(len(lines), 40))):
            rare, common = (
                [w for w in paragraph if uses[w] <= 3],
                [w for w in paragraph if 20 < uses[w] < 400],
            )
            if rare and len(common) >= 2:
                queries[act.id] = " ".join([chance.choice(rare), *chance.sample(common, chance.randrange(3))])
    options = {"stemmer": Stemmer.Stemmer("english"), "show_progress": False}
    peer = bm25s.BM25()
    peer.index(bm25s.tokenize([f"{act.title} {act.text}" for act in acts], **options), show_progress=False)
    rows = peer.retrieve(
        bm25s.tokenize(list(queries.values()), **options), k=10, show_progress=False
    ).documents
    rankings = {
        "crosslex": [best(index, query, 10, lang="en", languages="en") for query in queries.values()],
        "bm25s": [[acts[place].id for place in row] for row in rows],
    }
    for system, ranked in rankings.items():
        ranks = [1 / (ids.index(id) + 1) if id in ids else 0 for id, ids in zip(queries, ranked, strict=True)]
        report(f"rare words, MRR@10, {system}", queries, ranks)
    numbered = {
        act.id: number[0] for act in collection("eurlex") if (number := re.search(r"\d+/\d+", act.title[:70]))
    }
    report(
        "own number alone, act first",
        numbered,
        [best(index, number, 1) == [id] for id, number in numbered.items()],
    )


def german():
    task = strict([*collection("acquis4"), *read(DATA / "acquis4" / "de.jsonl.xz")])
    pool = task.pools["whole"]
    scores = evaluate(pool, index_ranker(build(task.given()), pool))
    is_german = np.array(["de" in (case.query.lang, case.language) for case in pool.cases])
    for name, chosen in ("to or from German", is_german), ("among the other four", ~is_german):
        report(
            f"five languages, precision@5 {name}",
            scores.acts,
            np.where(chosen, scores.values["precision@5"], np.nan),
        )


def canada():
    acts = list(read(*(DATA / "national" / f"canada.{lang}.jsonl.xz" for lang in ("en", "fr"))))
    index, other = build(acts), {"en": "fr", "fr": "en"}
    first = [best(index, act, 1, languages=other[act.lang]) == [act.id] for act in acts]
    report("canada translation first", [act.id for act in acts], first)


def ablation():
    """The change in precision@5, with its 95% interval by a paired bootstrap over acts."""

    def row(title, scores):
        gains = [own.gain_over(default_scores(name)) for name, own in zip(COLLECTIONS, scores, strict=True)]
        print(
            f"| {title} |",
            *(f"{gain.value:+.3f} ({gain.low:+.3f} to {gain.high:+.3f}) |" for gain in gains),
            flush=True,
        )

    for part, constants in ABLATIONS.items():
        needs_training = any(name.startswith("topics") for name in constants)
        indexes = {name: None if needs_training else default_index(name) for name in COLLECTIONS}
        with ExitStack() as patches:
            for name, value in constants.items():
                patches.enter_context(patch(f"crosslex.{name}", value))
            scores = [strict_scores(name, index, sweeps=1) for name, index in indexes.items()]
        row(f"Without {part}", scores)
    row("With `--thesaurus`", [strict_scores(name, thesaurus=EUROVOC, sweeps=1) for name in COLLECTIONS])


MEASURES = {
    measure.__name__: measure for measure in (documents, short, deep, names, german, canada, ablation)
}

if __name__ == "__main__":
    for chosen in sys.argv[1:] or MEASURES:
        MEASURES[chosen]()
