"""Thesaurus extension: propose new members of synonym groups by label propagation over word vectors."""

import os
import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import cache
from itertools import chain
from pathlib import Path

import numpy as np
from scipy.sparse import csr_array

from crosslex.arrays import Array
from crosslex.documents import Document
from crosslex.errors import InputError
from crosslex.plugins.match.features import scaled, unit_vectors
from crosslex.plugins.match.pool import completed
from crosslex.plugins.match.scoring import MOST_CELLS
from crosslex.plugins.match.texts import analyser
from crosslex.plugins.match.word_vectors import content_words, load_vectors, look_up, train_vectors
from crosslex.ragged import largest
from crosslex.readers import read, read_rows
from crosslex.readers.rows import JSON_SUFFIXES, TABLE_SUFFIXES
from crosslex.text.stems import fold, stemmer

MOST_WORDS = 50_000
_FEWEST_USES = 5
_NEIGHBOURS = 20
_SHARPNESS = 4
_STEPS = 3
_ONWARD = 0.8  # the share of a label that a word passes on
_FAINTEST = 1e-4
_GROUPS_AT_ONCE = 500


@dataclass(frozen=True)
class Proposal:
    word: str
    score: float


@dataclass(frozen=True)
class Extension:
    terms: tuple[str, ...]
    proposals: tuple[Proposal, ...]  # best first; none where the corpus has none of the terms


class Vocabulary:
    """The commonest stems of a corpus, each under its usual spelling, so that no inflection is proposed."""

    def __init__(self, corpus: Iterable[Document], vectors: str | os.PathLike[str] | None = None) -> None:
        documents = completed(list(corpus), ())
        if len(langs := {document.lang for document in documents}) != 1:
            found = f"has {', '.join(sorted(langs))}; choose with --languages" if langs else "is empty"
            raise InputError(f"The corpus must be in one language, but {found}.")
        stem = stemmer(analyser(langs.pop()))
        self._stem = cache(lambda word: stem(fold(word)))
        lines = content_words(documents)
        uses: Counter[str] = Counter()
        usual: dict[str, str] = {}
        for word, count in Counter(chain.from_iterable(lines)).most_common():
            uses[usual.setdefault(self._stem(word), word)] += count
        if vectors is None:
            model = train_vectors(
                [[usual[self._stem(word)] for word in line] for line in lines], True, _FEWEST_USES
            )
        else:
            model = load_vectors(vectors)
        words = [word for word, count in uses.most_common(MOST_WORDS) if vectors or count >= _FEWEST_USES]
        rows = look_up(model, [word.lower() for word in words])
        self.words = [word for word, row in zip(words, rows, strict=True) if row.any()]
        if len(self.words) < 2:
            raise InputError("Hardly any word of the corpus has a vector; give more text, or other vectors.")
        rows = rows[rows.any(axis=1)]
        self.vectors = unit_vectors(rows - rows.mean(axis=0))  # what all words share says nothing of any
        self._places = {self._stem(word): at for at, word in enumerate(self.words)}

    def places(self, terms: Iterable[str]) -> list[int]:
        """Where the terms are that the corpus has. A remark such as `(ugs.)` is no part of a term."""
        stems = (self._stem(re.sub(r"\([^()]*\)", "", term).strip()) for term in terms)
        return list(dict.fromkeys(self._places[stem] for stem in stems if stem in self._places))


def extend_thesaurus(
    groups: Iterable[Sequence[str]],
    corpus: Iterable[Document],
    k: int = 5,
    *,
    vectors: str | os.PathLike[str] | None = None,
) -> list[Extension]:
    """Up to `k` new words for each group. Vectors are trained on the corpus unless a file is given."""
    groups, vocabulary = list(groups), Vocabulary(corpus, vectors)
    found = propagate(vocabulary.vectors, [vocabulary.places(terms) for terms in groups], k)
    return [
        Extension(tuple(terms), tuple(Proposal(vocabulary.words[at], round(score, 4)) for at, score in best))
        for terms, best in zip(groups, found, strict=True)
    ]


def propagate(vectors: Array, groups: Sequence[Sequence[int]], k: int) -> list[list[tuple[int, float]]]:
    """Label spreading, F = a F S + Y, on the graph S of nearest neighbours. Each group's best other words."""
    found: dict[int, list[tuple[int, float]]] = defaultdict(list)
    seeded = [number for number, members in enumerate(groups) if members]
    graph = _graph(vectors) if seeded else None
    for block in (seeded[at : at + _GROUPS_AT_ONCE] for at in range(0, len(seeded), _GROUPS_AT_ONCE)):
        rows, columns = zip(
            *((row, at) for row, number in enumerate(block) for at in groups[number]), strict=True
        )
        labels = seeds = csr_array(
            (np.ones(len(rows), np.float32), (rows, columns)), (len(block), len(vectors))
        )
        for _ in range(_STEPS):
            labels = _ONWARD * (labels @ graph) + seeds
            labels.data[labels.data < _FAINTEST] = 0
            labels.eliminate_zeros()
        for number, scores in zip(block, labels.toarray(), strict=True):
            scores[list(groups[number])] = 0
            best = sorted(largest(scores, k), key=lambda at: -scores[at])
            found[number] = [(int(at), float(scores[at])) for at in best if scores[at] > 0]
    return [found[number] for number in range(len(groups))]


def read_groups(path: Path) -> list[list[str]]:
    """Rows with `terms`, or a text file with a group on each line. Semicolons or commas part the terms."""
    if set(JSON_SUFFIXES + TABLE_SUFFIXES).isdisjoint(suffix.lower() for suffix in path.suffixes):
        texts = (document.text for document in read(path, any_language=True, verbatim=True))
        cells = [line for text in texts for line in text.splitlines() if not line.lstrip().startswith("#")]
    else:
        cells = [row["terms"] for _, row in read_rows(path, ["terms"])]
    groups = list(filter(None, map(_terms_in, cells)))
    if not groups:
        raise InputError(f"{path} has no synonym groups; write one on each line, as in: tenant; lessee")
    return groups


def _terms_in(cell: str | list[object]) -> list[str]:
    terms = re.split(";" if ";" in cell else "[,\t]", cell) if isinstance(cell, str) else cell
    return list(filter(None, (str(term).strip().strip('" ') for term in terms)))


def _graph(vectors: Array) -> csr_array:
    """Each word joined to its nearest, both ways, and normalised by degree so that hubs do not win."""
    count, step = len(vectors), max(MOST_CELLS // len(vectors), 1)
    nearest = min(_NEIGHBOURS, count - 1)
    columns, weights = [], []
    for at in range(0, count, step):
        cosines = vectors[at : at + step] @ vectors.T
        np.fill_diagonal(cosines[:, at:], -1)
        columns.append(np.argpartition(-cosines, nearest, axis=1)[:, :nearest].copy())
        weights.append(np.maximum(np.take_along_axis(cosines, columns[-1], axis=1), 0) ** _SHARPNESS)
    bounds = np.arange(count + 1) * nearest
    edges = csr_array((np.concatenate(weights, None), np.concatenate(columns, None), bounds), (count, count))
    edges = edges + edges.T
    factors = np.maximum(edges.sum(axis=1), 1e-12) ** -0.5
    return scaled(scaled(edges, factors).T.tocsr(), factors)
