"""Splits text at white space and punctuation, and remembers the terms of each distinct token."""

import string
import sys
import threading
from array import array
from collections.abc import Callable, Sequence
from itertools import pairwise

import numpy as np

from crosslex.arrays import Array
from crosslex.ragged import bounds_of, spans

_REMEMBERED_TOKENS, _LONGEST_REMEMBERED = 500_000, 64
_SEPARATORS = string.punctuation.replace("/", "").replace("-", "") + "".join(map(chr, range(32)))
_PLAIN = bytes.maketrans(
    (string.ascii_uppercase + _SEPARATORS).encode(),
    (string.ascii_lowercase + " " * len(_SEPARATORS)).encode(),
)
_SHORT_TEXT = 2500  # bytes; below this, the dictionary is quicker than arrays
_BYTES_AT_ONCE = 250_000  # so that the arrays stay in the processor's cache

_SLOT_BITS, _KEY_BYTES = 18, 16
_MIXERS = np.uint64(0xFF51AFD7ED558CCD), np.uint64(0x9E3779B97F4A7C15)
# By a token's length, the mask that leaves its own bytes.
_MASKS = np.frombuffer(
    b"".join((b"\xff" * length).ljust(_KEY_BYTES, b"\0") for length in range(_KEY_BYTES + 1)), np.uint64
).reshape(-1, 2)


class Tokens(dict[bytes, bytes]):
    """Each token's terms as bytes, so that joining them makes the array.

    A step of Python for every token would take most of the time of indexing. So tokens that are shorter than
    a key, and have one term or none, are also in a hash table of arrays. The first to come to a slot keeps it.
    """

    def __init__(self, analyse: Callable[[str], list[int]]) -> None:
        self._analyse = analyse
        self._keys = np.zeros((1 << _SLOT_BITS, 2), np.uint64)
        self._terms = np.zeros(1 << _SLOT_BITS, np.int64)
        self._lock = threading.Lock()

    def __missing__(self, token: bytes) -> bytes:
        if len(self) > _REMEMBERED_TOKENS:
            self.clear()
            with self._lock:
                self._keys[:] = 0
        terms = array("q", self._analyse(token.decode())).tobytes()
        if len(token) <= _LONGEST_REMEMBERED:
            self[token] = terms
        return terms

    def of_word(self, word: str) -> Sequence[int]:
        return memoryview(self[word.encode().translate(_PLAIN)]).cast("q")

    def of_texts(self, texts: Sequence[str]) -> list[Array]:
        """The terms of each text, in order."""
        encoded = [text.encode(errors="replace") for text in texts]
        if sum(map(len, encoded)) < _SHORT_TEXT:
            tokens = (text.translate(_PLAIN).split() for text in encoded)
            return [np.frombuffer(b"".join(map(self.__getitem__, own)), np.int64) for own in tokens]

        plain = b" ".join([b"", *encoded, bytes(_KEY_BYTES)]).translate(_PLAIN)
        text_starts = bounds_of([len(text) + 1 for text in encoded])
        blocks, bounds, start = [], np.zeros_like(text_starts), 0
        while start < text_starts[-1]:
            end = plain.find(b" ", min(start + _BYTES_AT_ONCE, text_starts[-1]))
            is_space = np.frombuffer(plain, np.uint8, end + 1 - start, start) == ord(" ")
            edges = (is_space[1:] != is_space[:-1]).nonzero()[0]
            starts = edges[::2] + (start + 1)
            terms, counts = self._looked_up(plain, starts, edges[1::2] - edges[::2])
            blocks.append(terms)
            bounds += bounds_of(counts)[starts.searchsorted(text_starts)]
            start = end
        terms = np.concatenate(blocks)
        return [terms[start:end] for start, end in pairwise(bounds.tolist())]

    def _looked_up(self, plain: bytes, starts: Array, lengths: Array) -> tuple[Array, Array]:
        """The terms of these tokens, and how many each has."""
        from_each_byte = np.ndarray(len(plain) - _KEY_BYTES, f"V{_KEY_BYTES}", plain, strides=(1,))
        keys = from_each_byte[starts].view(np.uint64).reshape(-1, 2)
        keys &= _MASKS.take(lengths, axis=0, mode="clip")
        slots = ((keys[:, 1] * _MIXERS[0] + keys[:, 0]) * _MIXERS[1] >> 64 - _SLOT_BITS).view(np.int64)
        with self._lock:
            terms, held = self._terms.take(slots), self._keys.take(slots, axis=0)
        missed = (held != keys).view(np.uint16).nonzero()[0]  # two booleans read as one number

        tokens = np.frombuffer(plain, np.uint8).take(spans(starts[missed], lengths[missed] + 1))
        found = list(map(self.__getitem__, tokens.tobytes().split()))
        terms[missed] = -1
        counts = (terms != 0).astype(np.int64)
        counts[missed] = np.fromiter(map(len, found), np.int64) // 8
        terms = terms.repeat(counts)
        terms[terms < 0] = np.frombuffer(b"".join(found), np.int64)

        is_new = (counts[missed] < 2) & (lengths[missed] < _KEY_BYTES) & (held[missed, 0] == 0)
        if len(new := is_new.nonzero()[0]):
            self._remember(slots[missed[new]], keys[missed[new]], [found[place] for place in new.tolist()])
        return terms, counts

    def _remember(self, slots: Array, keys: Array, terms: list[bytes]) -> None:
        slots, first = np.unique(slots, return_index=True)
        with self._lock:
            self._keys[slots] = keys[first]
            self._terms[slots] = [int.from_bytes(terms[place], sys.byteorder) for place in first.tolist()]
