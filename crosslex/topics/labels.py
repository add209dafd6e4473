"""Predicts the labels of any text from those of the sample, and so which acts would share one."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, field

import numpy as np

from crosslex.arrays import Array
from crosslex.ragged import largest
from crosslex.topics.geometry import leading_components, ridge
from crosslex.topics.space import unit_rows

MOST_LABELS = 1024
LIKELY_LABELS = 16  # of a query; the rest add nothing measurable
AXES = 96  # the columns of a profile that stand for labels
VECTOR_SHARE = 0.4  # of the kernel; the cosine in concept space has the rest
RIDGE, VECTOR_RIDGE = 0.2, 0.5
BY_LABELS, BY_WORDS = 2, 4  # the weights of the two kinds of evidence that a label is shared


@dataclass(frozen=True)
class Labels:
    """A linear map from a text's vector and profile to its chance of each label. The default knows none."""

    rates: Array = field(default_factory=lambda: np.zeros(0, np.float32))  # among the labelled documents
    by_vector: Array = field(default_factory=lambda: np.zeros((0, 0), np.float32))  # a row for each label
    by_profile: Array = field(default_factory=lambda: np.zeros((0, 0), np.float32))

    def likely(self, vector: Array, profile: Array) -> "Likely":
        chances = self.chances(vector, profile)
        best = largest(chances, LIKELY_LABELS)
        return Likely(Labels(self.rates[best], self.by_vector[best], self.by_profile[best]), chances[best])

    def chances(self, vectors: Array, profiles: Array) -> Array:
        """Squared, since one label that both texts surely have says more than many that they may have."""
        predicted = self.rates + vectors @ self.by_vector.T + profiles[..., 1:] @ self.by_profile.T
        return predicted.clip(0, 1) ** 2


@dataclass(frozen=True)
class Likely:
    """A query's likeliest labels."""

    labels: Labels
    chances: Array

    def shared(self, vectors: Array, profiles: Array, similarities: Array) -> Array:
        """From 0 to 1: how sure each act is to have one of them, beyond what any act would be.

        Nearly the same text has the same labels, known or not. That keeps a translation first.
        """
        beyond = (self.labels.chances(vectors, profiles) - self.labels.rates**2) @ self.chances
        return 1 - np.exp(-BY_LABELS * beyond.clip(0) - BY_WORDS * similarities**4)


def learn_labels(
    cosines: Array, vectors: Array, labels: Sequence[tuple[str, ...]], random: np.random.Generator
) -> tuple[Labels, Array]:
    """The map, and each document's coefficients in the profile, by kernel ridge regression.

    Words tell the most, but a column of the projection for each label would be too large. So they predict
    along the labels' leading axes, and the vector alone predicts what is left, mostly the rare labels.
    """
    rows = np.flatnonzero([bool(own) for own in labels])
    targets = _indicators([labels[row] for row in rows.tolist()])
    if targets.shape[1] < 2:
        return Labels(), np.zeros((len(labels), 0), np.float32)
    rates, vectors = targets.mean(axis=0), vectors[rows]
    targets -= rates
    axes = unit_rows(leading_components(targets.T @ targets, AXES, random).T)
    places = targets @ axes.T
    kernel = (1 - VECTOR_SHARE) * cosines[np.ix_(rows, rows)] + VECTOR_SHARE * vectors @ vectors.T
    duals = ridge(kernel, places, RIDGE)
    left = ridge(vectors.T @ vectors, vectors.T @ (targets - places @ axes), VECTOR_RIDGE)
    by_vector = VECTOR_SHARE * (vectors.T @ duals) @ axes + left
    coefficients = np.zeros((len(labels), len(axes)), np.float32)
    coefficients[rows] = (1 - VECTOR_SHARE) * duals
    return Labels(rates, by_vector.T.copy(), axes.T.copy()), coefficients


def _indicators(labels: Sequence[tuple[str, ...]]) -> Array:
    """A row for each document, and a column for each of the commonest labels that two or more have."""
    uses = Counter(label for own in labels for label in sorted(set(own)))
    shared = [label for label, count in uses.most_common(MOST_LABELS) if count > 1]
    columns = {label: column for column, label in enumerate(shared)}
    matrix = np.zeros((len(labels), len(columns)), np.float32)
    for row, own in zip(matrix, labels, strict=True):
        row[[columns[label] for label in own if label in columns]] = 1
    return matrix
