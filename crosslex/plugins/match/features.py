"""What a word stands for in the sparse matchers: itself, its stems, its letter groups or its synsets."""

from collections.abc import Callable, Sequence

import numpy as np
from scipy.sparse import csr_array

from crosslex.arrays import Array
from crosslex.plugins.match.texts import analyser
from crosslex.ragged import bounds_of, find, spans
from crosslex.text.lexicon import lexicon
from crosslex.text.stems import fold, spelling_concept
from crosslex.text.terms import Concepts, concepts_of, terms_of_each

Features = Callable[[Sequence[str], str], Concepts]  # of each word, in a language

_GROUP_LETTERS = 4


def spellings(words: Sequence[str], lang: str) -> Concepts:
    return _each(np.ones(len(words), int), np.fromiter(map(spelling_concept, words), np.int64))


def stems(words: Sequence[str], lang: str) -> Concepts:
    """None for a stop word, and several for a compound."""
    terms = terms_of_each(words, analyser(lang))
    return _each(np.fromiter(map(len, terms), int), np.concatenate([np.zeros(0, np.int64), *terms]))


def synsets(words: Sequence[str], lang: str) -> Concepts:
    terms = stems(words, lang)
    concepts = concepts_of(terms.ids, analyser(lang))
    return concepts._replace(rows=terms.rows[concepts.rows])


def letter_groups(words: Sequence[str], lang: str) -> Concepts:
    """Each run of four letters, which joins compounds and derivations that no lexicon lists."""
    is_stop_word = lexicon(analyser(lang)).is_stop_word
    padded = [f" {fold(word)} " if word.isalpha() and not is_stop_word(word) else "" for word in words]
    letters = np.frombuffer("".join(padded).encode("utf-32-le"), "<u4").astype(np.int64)
    lengths = np.fromiter(map(len, padded), int)
    counts = np.maximum(lengths - _GROUP_LETTERS + 1, 0)
    starts = spans(bounds_of(lengths)[:-1], counts)
    return _each(
        counts, np.bitwise_xor.reduce([letters[starts + at] << 16 * at for at in range(_GROUP_LETTERS)])
    )


def as_matrix(features: Concepts, height: int, known: Array) -> csr_array:
    """A column for each of the ordered `known` ids, then one for each other id."""
    columns = find(known, features.ids)
    others, places = np.unique(features.ids[columns < 0], return_inverse=True)
    columns[columns < 0] = len(known) + places
    return csr_array((features.weights, (features.rows, columns)), (height, len(known) + len(others)))


def scaled(matrix: csr_array, factors: Array) -> csr_array:
    """Each row times its factor."""
    data = matrix.data * factors.astype(np.float32).repeat(np.diff(matrix.indptr))
    return csr_array((data, matrix.indices, matrix.indptr), matrix.shape)


def unit_rows(matrix: csr_array) -> csr_array:
    squares = csr_array((matrix.data**2, matrix.indices, matrix.indptr), matrix.shape).sum(axis=1)
    return scaled(matrix, 1 / np.sqrt(np.maximum(squares, 1e-12)))


def unit_vectors(rows: Array) -> Array:
    return rows / np.maximum(np.linalg.norm(rows, axis=1, keepdims=True), 1e-12)


def _each(counts: Array, ids: Array) -> Concepts:
    return Concepts(np.arange(len(counts)).repeat(counts), ids, np.ones(len(ids), np.float32))
