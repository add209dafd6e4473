"""Dense linear algebra over the training sample, whose size is bounded."""

from typing import TYPE_CHECKING

import numpy as np

from crosslex.arrays import Array
from crosslex.ragged import Rows
from crosslex.threads import map_in_threads
from crosslex.topics.space import TINY, unit_rows

if TYPE_CHECKING:
    from scipy.sparse import csr_array

_CROWDED = 1 / 12  # of the rows; both products then take about as long
_ROWS_AT_ONCE = 1024  # so that their scores stay in the processor's cache


def gram_matrix(rows: "csr_array") -> Array:
    """The dot product of every two rows. Crowded columns go through BLAS, the rest stay sparse."""
    is_crowded = np.bincount(rows.indices, minlength=rows.shape[1]) > _CROWDED * rows.shape[0]

    def product(crowded: bool) -> Array:
        part = rows[:, np.flatnonzero(is_crowded == crowded)]
        return (dense := part.toarray()) @ dense.T if crowded else (part @ part.T).toarray()

    return np.add(*map_in_threads(product, (True, False)))


def leading_components(gram: Array, count: int, random: np.random.Generator) -> Array:
    """Each row's coordinates on the leading eigenvectors, by randomised subspace iteration."""
    basis = random.standard_normal((len(gram), min(len(gram), count + 40)), np.float32)
    for _ in range(4):
        basis = np.linalg.qr(gram @ basis)[0]
    values, vectors = np.linalg.eigh(basis.T @ gram @ basis)
    return (basis @ vectors * np.sqrt(values.clip(0)))[:, ::-1][:, :count]


def ridge(gram: Array, targets: Array, penalty: float) -> Array:
    from scipy.linalg import solve

    regularised = gram.copy()
    regularised[np.diag_indices(len(gram))] += penalty
    return solve(regularised.T, targets, assume_a="pos", overwrite_a=True, check_finite=False)


def best_columns(scores: Array, count: int) -> Array:
    """The columns of each row's highest scores, best first."""
    count = min(count, scores.shape[1])
    if count == 1:
        return scores.argmax(axis=1)[:, None]
    rows, columns = np.arange(len(scores))[:, None], scores.argpartition(-count, axis=1)[:, -count:]
    return columns[rows, (-scores[rows, columns]).argsort(axis=1, kind="stable")]


def nearest_centres(vectors: Array, centres: Array, count: int) -> Array:
    chunks = (
        vectors[start : start + _ROWS_AT_ONCE] for start in range(0, max(len(vectors), 1), _ROWS_AT_ONCE)
    )
    return np.concatenate([best_columns(chunk @ centres.T, count) for chunk in chunks])


def spread_out(vectors: Array, count: int, random: np.random.Generator) -> Array:
    """Some of the vectors, each drawn the more likely the further it is from those before, as in k-means++."""
    chosen: list[int] = []
    closeness = np.zeros(len(vectors))
    while len(chosen) < count and (chances := (1 - closeness).clip(0) ** 4).sum() > TINY:
        chosen.append(random.choice(len(vectors), p=chances / chances.sum()))
        closeness = np.maximum(closeness, vectors @ vectors[chosen[-1]])
    return vectors[chosen]


def cluster(vectors: Array, centres: Array, rounds: int) -> Array:
    """Spherical k-means from these centres. One that is left without members is dropped."""
    for _ in range(rounds):
        cells = nearest_centres(vectors, centres, 1)[:, 0]
        members = Rows(np.arange(len(vectors) + 1), cells, np.ones(len(vectors), np.float32))
        sums = members.matrix(len(centres)).T @ vectors
        filled = np.abs(sums).sum(axis=1) > TINY
        centres = unit_rows(sums[filled]) if filled.any() else centres[:1]
    return centres
