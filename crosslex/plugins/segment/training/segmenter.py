"""Train a segmenter on labelled documents, afresh or from an existing one."""

from array import array
from collections import Counter
from collections.abc import Hashable, Iterator, Sequence
from functools import lru_cache, partial
from itertools import count, groupby
from random import Random

import numpy as np
import torch

from crosslex.documents import Progress, ignore_progress
from crosslex.errors import InputError
from crosslex.plugins.segment import storage
from crosslex.plugins.segment.candidates import candidates
from crosslex.plugins.segment.classifiers import Reviewer, Surface
from crosslex.plugins.segment.labels import Labelled
from crosslex.plugins.segment.language_model import LanguageModel
from crosslex.plugins.segment.segmenter import Segmenter
from crosslex.plugins.segment.training.lessons import varied
from crosslex.plugins.segment.training.networks import ReviewNetwork, SurfaceNetwork, fit
from crosslex.plugins.segment.words import describe

NETWORKS, FEATURES, EPOCHS = 3, 40_000, 8
EMBEDDED = 90_000  # the most candidates that the reviewer learns from
SCARCE = 5_000  # a language with fewer sentences is learnt twice over

Feature = tuple[int, Hashable]  # a slot and its value


class Examples:
    """Every labelled candidate of some documents and of their other layouts, as parallel arrays."""

    def __init__(
        self, documents: Sequence[Labelled], habits: dict[str, str], seed: int, progress: Progress
    ) -> None:
        describe_word = lru_cache(200_000)(partial(describe, habits=habits))
        numbers: dict[Feature, int] = {}
        self.documents: list[Labelled] = []
        features, facts = array("i"), array("i")
        for source, document in _variants(documents, Random(seed)):
            for block in candidates(document.text, document.lang, describe_word):
                for found in block:
                    if found.end not in document.unsure:
                        features.extend(
                            numbers.setdefault(f, len(numbers)) for f in enumerate(found.features)
                        )
                        facts.extend((len(self.documents), found.end, found.end in document.ends))
            self.documents.append(document)
            progress("Finding candidates", source + 1, len(documents))
        self.names = list(numbers)
        self.document, self.end, self.truth = np.array(facts).reshape(-1, 3).T.copy()
        if len(set(self.truth)) < 2:
            raise InputError("The documents have too few sentences to learn from; label a hundred or more.")
        self.features = np.array(features).reshape(len(self.truth), -1)

    def embed(self, model: LanguageModel, chosen: np.ndarray, progress: Progress) -> np.ndarray:
        embeddings = []
        for number, indices in groupby(chosen, self.document.__getitem__):
            embeddings.append(model.embed(self.documents[number].text, self.end[list(indices)].tolist()))
            progress("Embedding", number + 1, len(self.documents))
        return np.concatenate(embeddings)


def train_segmenter(
    documents: Sequence[Labelled],
    language_model: LanguageModel,
    habits: dict[str, str],
    *,
    start: Segmenter | None = None,
    seed: int = 0,
    progress: Progress = ignore_progress,
) -> Segmenter:
    torch.manual_seed(seed)
    examples = Examples(documents, habits, seed, progress)
    arrays = _train_surface(examples, start.surface if start else None, progress)
    languages = sorted({*(start.surface.languages if start else ()), *(each.lang for each in documents)})
    surface = Surface({**arrays, "habits": storage.pack(habits), "languages": storage.pack(languages)})

    chosen = np.sort(np.random.default_rng(seed).permutation(len(examples.end))[:EMBEDDED])
    embeddings = examples.embed(language_model, chosen, progress)
    network, decay = ReviewNetwork(embeddings.shape[1]), 0.1
    if start and start.language_model is language_model:
        network.resume(start.reviewer.arrays)
        decay = 0
    fit(network, embeddings, examples.truth[chosen], epochs=6, rate=0.004, decay=decay)
    return Segmenter(surface, language_model, Reviewer(network.arrays()))


def _train_surface(examples: Examples, start: Surface | None, progress: Progress) -> storage.Arrays:
    slots = enumerate(start.rows if start else ())
    known = {(slot, value): row for slot, rows in slots for value, row in rows.items()}
    counts = np.bincount(examples.features.ravel())
    commonest = np.argsort(-counts, kind="stable")[:FEATURES]
    common = [examples.names[number] for number in commonest if counts[number] > 1]
    features = sorted(dict.fromkeys([*known, *common]), key=lambda feature: feature[0])
    row_of = dict(zip(features, count(1)))
    rows = np.array([row_of.get(name, 0) for name in examples.names], np.int32)[examples.features]
    networks, done = [SurfaceNetwork(len(features) + 1) for _ in range(NETWORKS)], count(1)
    for number, network in enumerate(networks):
        if start:
            weights = {name: start.arrays[name][number] for name in network.state_dict()}
            weights["vectors"] = start.vectors[[0, *(known.get(each, 0) for each in features)], number]
            network.resume(weights)
        fit(
            network,
            rows,
            examples.truth,
            epochs=EPOCHS,
            rate=0.003,
            decay=0 if start else 0.1,  # decay would wear away what the new documents do not show
            on_epoch=lambda: progress("Surface networks", next(done), NETWORKS * EPOCHS),
        )
    values = [[value for at, value in features if at == slot] for slot in range(rows.shape[1])]
    return {**_stacked([network.arrays() for network in networks]), "features": storage.pack(values)}


def _variants(documents: Sequence[Labelled], chance: Random) -> Iterator[tuple[int, Labelled]]:
    sentences = Counter[str]()
    for document in documents:
        sentences[document.lang] += len(document.ends)
    for source, document in enumerate(documents):
        for _ in range(2 if sentences[document.lang] < SCARCE and not document.unsure else 1):
            yield source, document
            yield source, varied(document, chance)


def _stacked(networks: list[storage.Arrays]) -> storage.Arrays:
    """The networks side by side, with their vectors rounded to a byte a number."""
    arrays = {name: np.stack([network[name] for network in networks]) for name in networks[0]}
    vectors = np.ascontiguousarray(arrays["vectors"].transpose(1, 0, 2))
    vectors[0] = 0
    scale = np.abs(vectors).max(axis=0) / 127
    return arrays | {"vectors": np.round(vectors / scale).astype(np.int8), "scale": scale}
