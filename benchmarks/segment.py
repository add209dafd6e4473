"""The segmenter's accuracy, speed, memory and perplexity: python -m benchmarks.segment [PART...]

The parts `train-language-model` and `train` rebuild the shipped weights, and run only when named.
Needs pysbd and nupunkt, the peers; training needs PyTorch.
"""

import gzip
import hashlib
import json
import lzma
import random
import re
import sys
import time
import tracemalloc
from collections.abc import Callable, Iterable, Iterator
from dataclasses import replace
from functools import partial
from typing import Any

import numpy as np
from threadpoolctl import threadpool_limits

from benchmarks.data import DATA
from crosslex.plugins.segment.labels import Labelled, score, trimmed_ends
from crosslex.plugins.segment.language_model import LanguageModel
from crosslex.plugins.segment.segmenter import Segmenter, Span
from crosslex.plugins.segment.storage import SHIPPED
from crosslex.plugins.segment.words import learn_habits

GOLD = {
    "en": "sentences/savelka_en.jsonl.gz",
    "es": "sentences/multilegalsbd_es.jsonl.gz",
    "fr": "sentences/multilegalsbd_fr.jsonl.gz",
    "de": "sentences/glaser_de.jsonl.gz",
    "pt": "sentences/multilegalsbd_pt.jsonl.gz",
    "it": "sentences/multilegalsbd_it.jsonl",
    "pl": "sentences/ud_polish_lfg.jsonl",  # GPL and not legal text: only ever scored
}
# What the language models read: at most so many million characters of each file.
RAW = {
    "en": {GOLD["en"]: 2.2, "eurlex/en.jsonl.xz": 0.9, "national/canada.en.jsonl.xz": 0.9,
           "norms/contractnli.jsonl.gz": 1.2},
    "es": {GOLD["es"]: 0.5, "national/spain.es.jsonl.xz": 3.2},
    "fr": {GOLD["fr"]: 0.3, "national/france.fr.jsonl.xz": 1.8, "eurlex/fr.jsonl.xz": 1.2},
    "de": {GOLD["de"]: 3.2, "acquis4/de.jsonl.xz": 0.8},
    "pt": {GOLD["pt"]: 0.2, "national/brazil.pt.jsonl.xz": 1.5, "acquis4/pt.jsonl.xz": 1.7},
    "pl": {"sentences/saos_judgments_pl_unlabelled.jsonl.gz": 3.4},
}  # fmt: skip
TRAINED = ("en", "es", "fr", "de", "pt", "it")
# Raw text that the classifiers learn from by its layout. Polish has no labels to learn a convention from.
LESSONS = [
    ("en", "norms/contractnli.jsonl.gz", 0.8),
    ("en", "national/canada.en.jsonl.xz", 0.15),
    ("en", "acquis4/en.jsonl.xz", 0.15),
    ("", "sentences/saos_judgments_pl_unlabelled.jsonl.gz", 0.2),
]
# Collections that the language models saw nothing of.
OUT_OF_DOMAIN = {
    "en": ("similarity/india_documents.jsonl.gz", ""),
    "es": ("acquis4/es.jsonl.xz", ""),
    "fr": ("national/canada.fr.jsonl.xz", ""),
    "de": (GOLD["de"], "wikipedia"),
    "pt": ("similarity/juristcu_documents.jsonl", ""),
    "pl": (GOLD["pl"], ""),
}
# The gold sets quote these codes, so the national collections must not show them to the language models.
GOLD_CODES = re.compile("c[oó]d(e|igo) (civil|p[eé]nal)|constituci[oó]n espa|constitution", re.IGNORECASE)


def records(name: str, *, test: bool | None) -> Iterator[dict[str, Any]]:
    """A file's test documents (a fifth, by the SHA-1 of the id), its others, or with None all of them."""
    opener: Any = {"gz": gzip.open, "xz": lzma.open}.get(name.rpartition(".")[2], open)
    with opener(DATA / name, "rt", encoding="utf-8") as lines:
        for record in map(json.loads, lines):
            if test in (None, int(hashlib.sha1(str(record["id"]).encode()).hexdigest(), 16) % 5 == 0):
                yield record


def excerpts(name: str, characters: float, *, test: bool | None, kind: str = "") -> list[str]:
    """A seeded sample of a file's text, with hard-wrapped lines joined."""
    chance, size = random.Random(0), 4000
    pieces = [
        record["text"][start : start + size]
        for record in records(name, test=test)
        if (record.get("kind") == "wikipedia") == (kind == "wikipedia")
        and not GOLD_CODES.search(record.get("title", ""))
        for start in range(0, min(len(record["text"]), 25 * size), size)
    ]
    chance.shuffle(pieces)
    chosen = []
    while pieces and characters > 0:
        chosen.append(re.sub(r"(?<=[a-zà-ÿ,]) ?\r?\n(?=[a-zà-ÿ]{2})", " ", pieces.pop()))
        characters -= len(chosen[-1])
    return chosen


def raw_texts() -> Iterator[str]:
    for files in RAW.values():
        for name, millions in files.items():
            yield from excerpts(name, millions * 1e6, test=False)


def gold(lang: str, *, test: bool) -> list[Labelled]:
    return [
        Labelled(record["text"], lang, trimmed_ends(record["text"], record["spans"]))
        for record in records(GOLD[lang], test=test)
        # Wikipedia's share-alike terms keep it out of the weights.
        if test or record["kind"] != "wikipedia"
    ]


def training_documents() -> list[Labelled]:
    from crosslex.plugins.segment.training.lessons import from_layout

    labelled = [document for lang in TRAINED for document in gold(lang, test=False)]
    # Ten very long codes would otherwise outweigh all the other German text.
    labelled = [replace(each, text=each.text[:50_000]) if each.lang == "de" else each for each in labelled]
    raw = [(text, lang) for lang, name, size in LESSONS for text in excerpts(name, size * 1e6, test=False)]
    # Lists without punctuation are rare in these texts, so some lose theirs.
    stripped = [(*re.subn(r"[;,](?: and| or)? *(?=\n\(?\w+\) )", "", text), lang) for text, lang in raw[::2]]
    raw += [(text, lang) for text, changes, lang in stripped if changes > 2]
    return labelled + [from_layout(text, lang) for text, lang in raw]


def train_language_model() -> None:
    from crosslex.plugins.segment.training.language_model import train_language_model

    replace(Segmenter.load(), language_model=train_language_model(raw_texts())).save(SHIPPED)
    train()  # the reviewer knows only the embeddings that it learnt from


def train() -> None:
    from crosslex.plugins.segment.training.segmenter import train_segmenter

    train_segmenter(training_documents(), LanguageModel.load(), learn_habits(raw_texts())).save(SHIPPED)


def row(*cells: object) -> None:
    print(
        "|",
        " | ".join(f"{cell:.3f}" if isinstance(cell, float) else str(cell) for cell in cells),
        "|",
        flush=True,
    )


def located(sentences: Callable[[str], Iterable[str]], text: str, lang: str) -> Iterator[Span]:
    """The spans of a peer that returns strings."""
    end = 0
    for sentence in filter(None, map(str.strip, sentences(text))):
        if (start := text.find(sentence, end)) >= 0:
            yield start, (end := start + len(sentence))


def accuracy() -> None:
    """Exact-end F1, and characters a second of processor time, on the test documents."""
    import nupunkt
    import pysbd

    punkt: Any = nupunkt.sent_tokenize
    row(
        "",
        "Sentences",
        "F1",
        "95% interval",
        "Surface alone",
        "nupunkt",
        "pySBD",
        "Ours/s",
        "pySBD/s",
        "Ratio",
    )
    for lang in GOLD:
        documents, ours = gold(lang, test=True), Segmenter.load()  # loaded anew, so that no word is cached
        rules = pysbd.Segmenter(lang if lang != "pt" else "es", clean=False)  # pySBD has no Portuguese
        rules.segment("Compile the patterns. Now.")
        our_f1, our_speed = timed(documents, ours.spans)
        their_f1, their_speed = timed(documents, partial(located, rules.segment))
        others = replace(ours, doubt=0).spans, partial(located, punkt)
        row(
            lang,
            sum(len(document.ends) for document in documents),
            f"{our_f1:.4f}",
            interval(documents, ours),
            f"{score(documents, others[0]).f1:.4f}",
            score(documents, others[1]).f1,
            their_f1,
            f"{our_speed:,.0f}",
            f"{their_speed:,.0f}",
            f"{our_speed / their_speed:.1f}",
        )
    judgments = [
        Labelled(text, "pl", frozenset()) for text in excerpts(next(iter(RAW["pl"])), 2e5, test=True)
    ]
    splitters = Segmenter.load().spans, partial(located, pysbd.Segmenter("pl", clean=False).segment)
    our_speed, their_speed = (timed(judgments, split)[1] for split in splitters)
    row(
        "pl judgments",
        *"------",
        f"{our_speed:,.0f}",
        f"{their_speed:,.0f}",
        f"{our_speed / their_speed:.1f}",
    )


def timed(documents: list[Labelled], split: Callable[[str, str], Iterable[Span]]) -> tuple[float, float]:
    began = time.process_time()
    f1 = score(documents, split).f1
    return f1, sum(len(document.text) for document in documents) / (time.process_time() - began)


def interval(documents: list[Labelled], segmenter: Segmenter) -> str:
    """The middle 95% of F1 when the documents are drawn again with replacement."""
    found = [{end for _, end in segmenter.spans(each.text, each.lang)} for each in documents]
    pairs = zip(found, (each.ends for each in documents), strict=True)
    counts = np.array([(2 * len(ours & known), len(ours) + len(known)) for ours, known in pairs])
    right, total = (
        counts[np.random.default_rng(0).integers(len(counts), size=(2000, len(counts)))].sum(axis=1).T
    )
    return "{:.3f}-{:.3f}".format(*np.quantile(right / total, [0.025, 0.975]))


def layouts() -> None:
    """F1 on the test documents once they are wrapped anew, or have lost every line break."""
    from crosslex.plugins.segment.training.lessons import relaid

    segmenter = Segmenter.load()
    row("", "Wrapped at 72", "One line")
    for lang in TRAINED:
        layouts = ("\n", 72), (" ", sys.maxsize)
        row(
            lang,
            *(
                score([relaid(each, *how) for each in gold(lang, test=True)], segmenter.spans).f1
                for how in layouts
            ),
        )


def network_alone() -> None:
    """A perceptron on the embedding of every candidate, with no surface features."""
    # A weight this large drowns the surface networks' verdict.
    alone = replace(Segmenter.load(), doubt=np.inf, weight=1e9)
    row("", "F1", "Characters/s")
    for lang in GOLD:
        f1, speed = timed(gold(lang, test=True), alone.spans)
        row(lang, f1, f"{speed:,.0f}")


def memory() -> None:
    """Peak allocation while streaming the spans of the longest act, beyond the model and the text."""
    act = max((record["text"] for record in records("eurlex/fr.jsonl.xz", test=None)), key=len)
    row("Characters", "Sentences", "Seconds", "Peak MB")
    for text in act[: len(act) // 10], act:
        segmenter, began = Segmenter.load(), time.process_time()
        sentences = sum(1 for _ in segmenter.spans(text, "fr"))
        seconds, segmenter = time.process_time() - began, Segmenter.load()
        tracemalloc.start()
        sum(1 for _ in segmenter.spans(text, "fr"))
        row(f"{len(text):,}", sentences, seconds, f"{tracemalloc.get_traced_memory()[1] / 1e6:.1f}")
        tracemalloc.stop()


def perplexity() -> None:
    """On unseen documents of the training collections, and on other collections."""
    model = LanguageModel.load()
    row("", "In: character", "backward", "word", "Out: character", "backward", "word")
    for lang, files in RAW.items():
        inside = [text for name in files for text in excerpts(name, 1e5 / len(files), test=True)]
        name, kind = OUT_OF_DOMAIN[lang]
        cells: list[str] = []
        for found in map(model.perplexity, [inside, excerpts(name, 1e5, test=None, kind=kind)]):
            cells += f"{found.character_perplexity:.2f}", f"{found.backward_character_perplexity:.2f}"
            cells.append(f"{found.word_perplexity:,.0f}")
        row(lang, *cells)


if __name__ == "__main__":
    measures = [accuracy, layouts, network_alone, memory, perplexity]
    parts = {part.__name__.replace("_", "-"): part for part in [*measures, train, train_language_model]}
    if unknown := set(sys.argv[1:]) - set(parts):
        sys.exit(f"No such part: {', '.join(unknown)}. Choose from: {', '.join(parts)}.")
    with threadpool_limits(1):
        for part in [parts[name] for name in sys.argv[1:]] or measures:
            print(f"\n{part.__doc__ or part.__name__}")
            part()
