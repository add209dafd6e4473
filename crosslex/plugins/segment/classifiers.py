"""The two judges of a candidate, run in NumPy. Both answer in log odds of a boundary."""

from collections.abc import Hashable, Iterator, Sequence
from dataclasses import dataclass
from functools import lru_cache, partial
from itertools import chain, cycle, repeat

import numpy as np

from crosslex.plugins.segment import storage
from crosslex.plugins.segment.candidates import Candidate, candidates
from crosslex.plugins.segment.words import describe

_AT_ONCE = 64  # candidates whose vectors fit the processor's cache


class Surface:
    """A few small networks side by side. Each sums its features' vectors and reads them through one layer."""

    def __init__(self, arrays: storage.Arrays) -> None:
        self.arrays = arrays
        self.languages: list[str] = storage.unpack(arrays["languages"])
        self.habits: dict[str, str] = storage.unpack(arrays["habits"])
        # For each slot, the row of each value. Row 0 is for values that training never met.
        self.rows: list[dict[Hashable, int]] = []
        for values in storage.unpack(arrays["features"]):
            keys = [tuple(value) if isinstance(value, list) else value for value in values]
            self.rows.append({key: row for row, key in enumerate(keys, 1 + sum(map(len, self.rows)))})
        self.vectors = arrays["vectors"] * arrays["scale"]
        self._describe = lru_cache(30_000)(partial(describe, habits=self.habits))

    def candidates(self, text: str, lang: str) -> Iterator[list[Candidate]]:
        return candidates(text, lang, self._describe)

    def logits(self, found: Sequence[Candidate]) -> np.ndarray:
        features = chain.from_iterable(candidate.features for candidate in found)
        rows = np.fromiter(map(dict.get, cycle(self.rows), features, repeat(0)), np.int32)
        rows = rows.reshape(len(found), -1)
        parts = [self.vectors[rows[at : at + _AT_ONCE].T].sum(axis=0) for at in range(0, len(rows), _AT_ONCE)]
        sums = np.concatenate(parts).transpose(1, 0, 2)  # (network, candidate, number)
        return (sums[..., 0] + _perceptron(sums, self.arrays)).mean(axis=0)


@dataclass(frozen=True)
class Reviewer:
    """A perceptron on the language models' embedding of a gap. It sees no surface features."""

    arrays: storage.Arrays

    def logits(self, embeddings: np.ndarray) -> np.ndarray:
        return _perceptron(embeddings, self.arrays)


def _perceptron(inputs: np.ndarray, weights: storage.Arrays) -> np.ndarray:
    return (np.maximum(inputs @ weights["hidden"] + weights["hidden_bias"], 0) @ weights["output"])[..., 0]
