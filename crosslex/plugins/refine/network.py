"""The Siamese network: both acts of a pair pass through the same weights, and meet in a cosine.

An embedding is a tf-idf-weighted sum of concept vectors, so the linear network shifts those vectors. The best
shifts are a mix of the judged documents' bags, and are sought in those few coordinates. Further layers are
residual, so that every network starts as the identity.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np
from scipy.sparse import csr_array

from crosslex.arrays import Array
from crosslex.topics.space import TINY

NOT_SIMILAR_WEIGHT = 0.3  # of all such pairs together, where the similar ones have 1
SPREAD_WEIGHT = 0.25
DECAY, LAYER_DECAY = 0.3, 300  # further layers overfit unless they are held close to the start
STEPS = 10
JITTER = 0.01  # copies of a document would make the Gram matrix singular


def forward(sums: Array, layers: Sequence[Array]) -> tuple[Array, list[tuple[Array, Array]]]:
    """The output, and each layer's input and activation. A layer is two square matrices."""
    trace = []
    for inward, outward in layers:
        trace.append((sums, activation := np.tanh(sums @ inward)))
        sums = sums + activation @ outward
    return sums, trace


@dataclass(frozen=True)
class Problem:
    """Documents, a row each, and judged pairs of their acts."""

    embeddings: Array
    coordinates: Array  # of each document's bag of concepts, on an orthonormal basis
    editions: csr_array  # an act is the mean of its editions
    a: Array
    b: Array
    similar: Array
    layers: int

    @cached_property
    def start(self) -> Array:
        """No shifts, and layers that add nothing."""
        width = self.embeddings.shape[1]
        layers = np.zeros((self.layers - 1, 2, width, width))
        layers[:, 0] = np.random.default_rng(0).standard_normal(layers[:, 0].shape)
        return np.concatenate([np.zeros(self.coordinates.shape[1] * width), layers.ravel()])

    def split(self, weights: Array) -> tuple[Array, Array]:
        """The shifts, and the further layers."""
        width = self.embeddings.shape[1]
        shifts, layers = np.split(weights.astype(self.embeddings.dtype), [self.coordinates.shape[1] * width])
        return shifts.reshape(-1, width), layers.reshape(-1, 2, width, width)

    def loss(self, weights: Array) -> tuple[float, Array]:
        """The contrastive loss and its gradient, with decay towards the start."""
        shifts, layers = self.split(weights)
        output, trace = forward(self.embeddings + self.coordinates @ shifts, list(layers))
        lengths = np.maximum(np.linalg.norm(output, axis=1, keepdims=True), TINY)
        vectors = output / lengths
        loss, slopes = self._contrast(self.editions @ vectors)

        slopes = self.editions.T @ slopes
        slopes = (slopes - vectors * (slopes * vectors).sum(axis=1, keepdims=True)) / lengths
        layer_slopes = np.zeros_like(layers)
        for number, (sums, activation) in reversed(list(enumerate(trace))):
            inward, outward = layers[number]
            inner = (slopes @ outward.T) * (1 - activation**2)
            layer_slopes[number] = sums.T @ inner, activation.T @ slopes
            slopes = slopes + inner @ inward.T
        moved = weights - self.start
        decay = np.concatenate([DECAY * moved[: shifts.size], LAYER_DECAY * moved[shifts.size :]])
        gradient = np.concatenate([(self.coordinates.T @ slopes).ravel(), layer_slopes.ravel()])
        return loss + decay @ moved / 2, gradient + decay

    def _contrast(self, acts: Array) -> tuple[float, Array]:
        """1 - cos for a similar pair, max(cos, 0)² for any other, and cos + cos²/4 averaged over all pairs.

        The last stands for the unjudged pairs, which are almost never similar.
        """
        cosines = np.einsum("ij,ij->i", acts[self.a], acts[self.b])
        similar = int(self.similar.sum())
        push = NOT_SIMILAR_WEIGHT * similar / max(len(cosines) - similar, 1) * cosines.clip(0)
        loss = np.where(self.similar, 1 - cosines, push * cosines).sum(dtype=float)
        pulls = csr_array((np.where(self.similar, -1, 2 * push), (self.a, self.b)), shape=(len(acts),) * 2)

        share, total, spread = similar / len(acts) ** 2, acts.sum(axis=0), acts.T @ acts
        loss += share * float(total @ total + SPREAD_WEIGHT * (spread**2).sum())
        return loss, pulls @ acts + pulls.T @ acts + share * (2 * total + 4 * SPREAD_WEIGHT * acts @ spread)


def fit(
    embeddings: Array, gram: Array, editions: csr_array, pairs: Array, similar: Array, layers: int
) -> tuple[Array, Array]:
    """Each document's part in the shifts of its concepts, and the further layers.

    `gram` holds the dot products of the documents' bags, and is overwritten.
    """
    from scipy.linalg import cholesky, solve_triangular
    from scipy.optimize import minimize

    gram[np.diag_indices(len(gram))] += JITTER
    coordinates = cholesky(gram, lower=True, overwrite_a=True, check_finite=False)
    problem = Problem(embeddings, coordinates, editions, pairs[:, 0], pairs[:, 1], similar, layers)
    options = {"maxiter": STEPS * layers, "maxcor": 5}
    found = minimize(problem.loss, problem.start, jac=True, method="L-BFGS-B", options=options)
    shifts, further = problem.split(found.x)
    return solve_triangular(coordinates, shifts, trans="T", lower=True, check_finite=False), further
