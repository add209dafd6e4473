"""What the index holds for a span of a document, and what both stores hand back."""

import hashlib
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np

from crosslex.arrays import Array
from crosslex.ragged import Rows
from crosslex.topics.space import TINY, unit_rows


def act_number(id: str) -> int:
    """The 63-bit number by which entries name their act."""
    return int.from_bytes(hashlib.blake2b(id.encode(errors="replace"), digest_size=8).digest(), "little") >> 1


def directions_of(vectors: Array) -> Array:
    """Each scaled to fill a byte. A cosine moves by about 0.001, in a quarter of the memory."""
    largest = np.maximum(np.abs(vectors).max(axis=1, keepdims=True), TINY)
    return np.rint(vectors * (127 / largest)).astype(np.int8)


class Part(NamedTuple):
    """Entries are kept apart by language, and whole documents apart from the passages of long ones."""

    lang: str
    passages: bool


@dataclass(frozen=True)
class Entries:
    """Entries of one part, a row each."""

    acts: Array
    spans: Array  # start and end in the document's text
    directions: Array  # vectors, a byte a dimension
    profiles: Array  # typicality, then predicted labels; passages have no columns
    features: Rows  # own-language terms and their weights
    hierarchies: Rows

    def __len__(self) -> int:
        return len(self.acts)

    @cached_property
    def vectors(self) -> Array:
        return unit_rows(self.directions.astype(np.float32))

    def take(self, rows: Array) -> "Entries":
        return Entries(
            self.acts.take(rows),
            self.spans.take(rows, axis=0),
            self.directions.take(rows, axis=0),
            self.profiles.take(rows, axis=0),
            self.features.take(rows),
            self.hierarchies.take(rows),
        )

    @staticmethod
    def join(parts: Sequence["Entries"]) -> "Entries":
        if len(parts) == 1:
            return parts[0]
        return Entries(
            np.concatenate([part.acts for part in parts]),
            np.concatenate([part.spans for part in parts]),
            np.concatenate([part.directions for part in parts]),
            np.concatenate([part.profiles for part in parts]),
            Rows.join([part.features for part in parts]),
            Rows.join([part.hierarchies for part in parts]),
        )
