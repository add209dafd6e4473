"""The PyTorch twins of the classifiers, and how they are fitted."""

from collections.abc import Callable

import numpy as np
import torch
from torch import Tensor, nn

from crosslex.plugins.segment.storage import Arrays

VECTOR, HIDDEN = 24, 48
_SURE = 7  # log odds beyond which a candidate has little left to teach


class Perceptron(nn.Module):
    def __init__(self, inputs: int) -> None:
        super().__init__()
        self.hidden = nn.Parameter(torch.randn(inputs, HIDDEN) / (3 * inputs) ** 0.5)
        self.hidden_bias = nn.Parameter(torch.zeros(1, HIDDEN))
        self.output = nn.Parameter(torch.randn(HIDDEN, 1) / (3 * HIDDEN) ** 0.5)

    def read(self, inputs: Tensor) -> Tensor:
        return ((inputs @ self.hidden + self.hidden_bias).relu() @ self.output)[:, 0]

    def arrays(self) -> Arrays:
        return {name: tensor.numpy() for name, tensor in self.state_dict().items()}

    def resume(self, arrays: Arrays) -> None:
        self.load_state_dict({name: torch.tensor(arrays[name]) for name in self.state_dict()})


class SurfaceNetwork(Perceptron):
    def __init__(self, rows: int) -> None:
        super().__init__(VECTOR)
        self.vectors = nn.Parameter(torch.randn(rows, VECTOR) * 0.01)

    def forward(self, rows: Tensor) -> Tensor:
        kept = nn.functional.dropout((rows > 0).float(), 0.5, self.training)
        sums = nn.functional.embedding_bag(rows, self.vectors, mode="sum", per_sample_weights=kept)
        return sums[:, 0] + self.read(sums)


class ReviewNetwork(Perceptron):
    def forward(self, embeddings: Tensor) -> Tensor:
        return self.read(nn.functional.dropout(embeddings, 0.3, self.training))


def _predict(network: nn.Module, inputs: np.ndarray) -> np.ndarray:
    with torch.no_grad():
        return torch.cat([network.eval()(batch) for batch in torch.from_numpy(inputs).split(4096)]).numpy()


def fit(
    network: nn.Module,
    inputs: np.ndarray,
    truths: np.ndarray,
    *,
    epochs: int,
    rate: float,
    decay: float,
    on_epoch: Callable[[], None] = lambda: None,
) -> None:
    """Minimise cross-entropy. After the first epoch, nine in ten of the easy candidates are left out."""
    optimizer = torch.optim.AdamW(network.parameters(), rate, weight_decay=decay, fused=True)
    examples, targets = torch.from_numpy(inputs), torch.from_numpy(truths).float()
    batch_size = min(max(len(truths) // 200, 16), 512)
    for epoch in range(epochs):
        order = torch.randperm(len(truths))
        if epoch:
            easy = torch.from_numpy(_predict(network, inputs) * np.where(truths, 1, -1) > _SURE)
            order = order[~easy[order] | (torch.arange(len(order)) % 10 == 0)]
        batches = order.split(batch_size)
        network.train()
        for done, batch in enumerate(batches):
            optimizer.param_groups[0]["lr"] = rate * (1 - (epoch + done / len(batches)) / epochs)
            optimizer.zero_grad()
            nn.functional.binary_cross_entropy_with_logits(
                network(examples[batch]), targets[batch]
            ).backward()
            optimizer.step()
        on_epoch()
