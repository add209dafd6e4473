"""The segmenter: surface networks judge every candidate, and the language models review the uncertain ones."""

from collections.abc import Iterator, Sequence
from functools import lru_cache, partial
from itertools import chain, repeat
from pathlib import Path

import numpy as np

from crosslex.plugins.segment import storage
from crosslex.plugins.segment.candidates import Candidate, candidates
from crosslex.plugins.segment.words import describe
from crosslex.text.languages import detect_language, language_code

Span = tuple[int, int]


class Surface:
    """A few small networks side by side. Each sums its features' vectors and reads them through one layer."""

    def __init__(self, arrays: storage.Arrays) -> None:
        self.arrays = arrays
        self.languages = storage.unpack(arrays["languages"])
        self.habits = dict(
            zip(storage.unpack(arrays["words"]), storage.unpack(arrays["habits"]), strict=True)
        )
        # Row 0 is for features that training never met.
        self.rows = {feature: row for row, feature in enumerate(storage.unpack(arrays["features"]), 1)}
        self.describe = lru_cache(30_000)(partial(describe, habits=self.habits))
        self.vectors = arrays["vectors"] * arrays["scale"]

    def candidates(self, text: str, lang: str) -> Iterator[list[Candidate]]:
        return candidates(text, lang if lang in self.languages else "", self.describe)

    def look_up(self, found: Sequence[Candidate]) -> np.ndarray:
        features = chain.from_iterable(candidate.features for candidate in found)
        return np.fromiter(map(self.rows.get, features, repeat(0)), np.int32).reshape(len(found), -1)

    def logits(self, rows: np.ndarray) -> np.ndarray:
        """Each network's log odds of a boundary, in the shape (network, candidate)."""
        weights = self.arrays
        sums = np.concatenate(
            [self.vectors[rows[at : at + 64]].sum(axis=1) for at in range(0, len(rows), 64)]
        )
        sums = sums.transpose(1, 0, 2)
        hidden = np.maximum(sums @ weights["hidden"] + weights["hidden_bias"], 0)
        return sums[..., 0] + (hidden @ weights["output"])[..., 0]


class Segmenter:
    def __init__(self, surface: Surface) -> None:
        self.surface = surface

    @classmethod
    def load(cls, path: str | Path = storage.SHIPPED) -> "Segmenter":
        return cls(storage.load(path, "surface", Surface))

    def spans(self, text: str, lang: str | None = None) -> Iterator[Span]:
        lang = language_code(lang) if lang else detect_language(text) or ""
        start, last = len(text) - len(text.lstrip()), len(text.rstrip())
        for found in filter(None, self.surface.candidates(text, lang)):
            logits = self.surface.logits(self.surface.look_up(found)).mean(axis=0)
            for index in np.flatnonzero(logits > 0):
                yield start, found[index].end
                start = found[index].start
        if start < last:
            yield start, last
