"""Train the surface networks. Each leaves out one share of the documents, and so can judge it fairly."""

import numpy as np
import torch
from torch import nn

from crosslex.plugins.segment import storage

NETWORKS, SIZE, HIDDEN = 3, 24, 48
BATCH = 512


class SurfaceNetwork(nn.Module):
    def __init__(self, features: int) -> None:
        super().__init__()
        self.vectors = nn.Parameter(torch.randn(features + 1, SIZE) * 0.01)
        self.hidden = nn.Linear(SIZE, HIDDEN)
        self.output = nn.Linear(HIDDEN, 1, bias=False)

    def forward(self, rows: torch.Tensor, dropout: float = 0) -> torch.Tensor:
        kept = (rows > 0) * (torch.rand(rows.shape) >= dropout) / (1 - dropout)
        sums = nn.functional.embedding_bag(rows, self.vectors, mode="sum", per_sample_weights=kept)
        return sums[:, 0] + self.output(self.hidden(sums).relu())[:, 0]


def export(networks: list[SurfaceNetwork]) -> storage.Arrays:
    """The networks' weights, with the vectors rounded to a byte a number."""
    with torch.no_grad():
        vectors = torch.stack([network.vectors for network in networks], dim=1).numpy()
        vectors[0] = 0
        scale = np.abs(vectors).max(axis=0) / 127
        return {
            "vectors": np.round(vectors / scale).astype(np.int8),
            "scale": scale,
            "hidden": torch.stack([network.hidden.weight.T for network in networks]).numpy(),
            "hidden_bias": torch.stack([network.hidden.bias[None] for network in networks]).numpy(),
            "output": torch.stack([network.output.weight.T for network in networks]).numpy(),
        }
