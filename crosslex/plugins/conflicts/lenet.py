"""The LeNet that reads two norms as a picture: a pixel is set where their characters are the same."""

from collections.abc import Mapping
from functools import reduce
from os.path import commonprefix

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view
from numpy.typing import NDArray

SIDE = 200
STRIDES, POOLS = (2, 1), (2, 5)
SHAPES = {
    "conv1.weight": (6, 1, 5, 5),
    "conv1.bias": (6,),
    "conv2.weight": (16, 6, 5, 5),
    "conv2.bias": (16,),
    "hidden.weight": (32, 16 * 9 * 9),
    "hidden.bias": (32,),
    "output.weight": (1, 32),
    "output.bias": (1,),
}
_CONTEXT = 60

Floats = NDArray[np.float32]


def match_matrix(a: str, b: str) -> NDArray[np.bool_]:
    """Rows are the shorter norm's characters. A long common opening is skipped, so that the change shows."""
    a, b = sorted((a.lower(), b.lower()), key=lambda text: (len(text), text))
    start = max(0, len(commonprefix([a, b])) - _CONTEXT)  # noqa: RUF071
    rows, columns = (
        np.array([ord(character) for character in text[start : start + SIDE]]) for text in (a, b)
    )
    matrix = np.zeros((SIDE, SIDE), bool)
    matrix[: len(rows), : len(columns)] = rows[:, None] == columns
    return matrix


def lenet_logit(weights: Mapping[str, Floats], matrix: NDArray[np.bool_]) -> float:
    maps = matrix[None].astype(np.float32)
    for layer, stride, pool in zip(("conv1", "conv2"), STRIDES, POOLS, strict=True):
        kernels = weights[f"{layer}.weight"]
        patches = sliding_window_view(maps, kernels.shape[2:], axis=(1, 2))[:, ::stride, ::stride]
        maps = np.tensordot(kernels, patches, axes=([1, 2, 3], [0, 3, 4]))
        maps = reduce(np.maximum, (maps[:, offset::pool] for offset in range(pool)))
        maps = reduce(np.maximum, (maps[:, :, offset::pool] for offset in range(pool)))
        maps = np.maximum(maps + weights[f"{layer}.bias"][:, None, None], 0)
    hidden = np.maximum(weights["hidden.weight"] @ maps.ravel() + weights["hidden.bias"], 0)
    return float((weights["output.weight"] @ hidden + weights["output.bias"])[0])
