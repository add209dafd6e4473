"""Places unit vectors in the plane: neighbours attract each other, and random pairs repel, as in UMAP."""

import numpy as np

from crosslex.arrays import Array
from crosslex.topics.geometry import nearest_centres

NEIGHBOURS, STRANGERS, ROUNDS = 20, 20, 250
_GRAVITY = 0.01  # keeps clusters without neighbours from drifting off


def neighbour_map(vectors: Array, random: np.random.Generator) -> Array:
    """An x and a y from 0 to 1 for each vector."""
    count = len(vectors)
    centred = vectors - vectors.mean(axis=0)
    axes = np.linalg.svd(centred, full_matrices=False)[2]
    # Places are complex numbers, and start on the two principal axes.
    places = 10 * (centred @ axes[0] + 1j * (centred @ axes[min(1, len(axes) - 1)]))
    places += 0.1 * np.exp(2j * np.pi * random.random(count))
    neighbours = nearest_centres(vectors, vectors, min(NEIGHBOURS, 2 + count // 10))
    for step in np.linspace(1, 0.02, ROUNDS):
        near = places[neighbours] - places[:, None]
        far = places[random.integers(count, size=(count, STRANGERS))] - places[:, None]
        pull = (near / (1 + abs(near) ** 2)).mean(axis=1)
        push = (far / ((0.1 + abs(far) ** 2) * (1 + abs(far) ** 2))).sum(axis=1)
        places += step * (pull - push - _GRAVITY * places)
    plane = np.column_stack([places.real, places.imag])
    return 0.5 + (plane - (plane.min(axis=0) + plane.max(axis=0)) / 2) / np.ptp(plane, axis=0).clip(1e-6)
