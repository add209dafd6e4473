"""Training the LeNet in PyTorch. `lenet.py` runs the same network in NumPy."""

from collections import OrderedDict
from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np
import torch
from torch import nn
from torch.nn.functional import binary_cross_entropy_with_logits

from crosslex.plugins.conflicts.lenet import POOLS, SHAPES, STRIDES, Floats, match_matrix

_BATCH = 16


@dataclass(frozen=True)
class Example:
    a: str
    b: str
    conflict: bool
    weight: float = 1
    logit: float = 0  # what other evidence says; the network learns what to add to it


def build_lenet() -> nn.Sequential:
    layers: OrderedDict[str, nn.Module] = OrderedDict()
    for name, stride, pool in zip(("conv1", "conv2"), STRIDES, POOLS, strict=True):
        outputs, inputs, size, _ = SHAPES[f"{name}.weight"]
        layers[name] = nn.Conv2d(inputs, outputs, size, stride)
        layers[f"{name}_pool"] = nn.Sequential(nn.MaxPool2d(pool), nn.ReLU())
    width, flat = SHAPES["hidden.weight"]
    layers["flatten"] = nn.Sequential(nn.Flatten(), nn.Dropout(0.3))
    layers["hidden"], layers["relu"], layers["output"] = (
        nn.Linear(flat, width),
        nn.ReLU(),
        nn.Linear(width, 1),
    )
    return nn.Sequential(layers)


def train_lenet(examples: list[Example], rate: float = 1e-3, seed: int = 0) -> Iterator[dict[str, Floats]]:
    """The weights after each epoch, for as long as the caller asks."""
    torch.manual_seed(seed)
    network = build_lenet().to(memory_format=torch.channels_last)  # type: ignore[call-overload]
    optimizer = torch.optim.AdamW(network.parameters(), rate, weight_decay=0.1)
    labels, weights, logits = torch.tensor([[e.conflict, e.weight, e.logit] for e in examples]).float().T
    while True:
        for batch in torch.randperm(len(examples)).split(_BATCH):
            matrices = np.stack([match_matrix(examples[i].a, examples[i].b) for i in batch.tolist()])
            predicted = logits[batch] + network(torch.from_numpy(matrices)[:, None].float())[:, 0]
            optimizer.zero_grad()
            binary_cross_entropy_with_logits(predicted, labels[batch], weights[batch]).backward()
            optimizer.step()
        yield {name: value.numpy().copy() for name, value in network.state_dict().items()}
