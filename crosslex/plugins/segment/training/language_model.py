"""Train the two character LSTMs on raw text."""

from collections import Counter
from collections.abc import Iterable

import numpy as np
import torch
from torch import nn

from crosslex.documents import Progress, ignore_progress
from crosslex.errors import InputError
from crosslex.plugins.segment.language_model import UNKNOWN, LanguageModel, encode, tidy

ALPHABET, EMBEDDING = 160, 32
STREAMS, STEPS = 48, 48  # one update reads STEPS characters from each of STREAMS places in the text


class CharacterLSTM(nn.Module):
    def __init__(self, alphabet: int, size: int) -> None:
        super().__init__()
        self.embedding = nn.Embedding(alphabet, EMBEDDING)
        self.lstm = nn.LSTM(EMBEDDING, size)
        self.output = nn.Linear(size, alphabet)

    def forward(self, codes: torch.Tensor, state: tuple | None = None) -> tuple[torch.Tensor, tuple]:
        hidden, after = self.lstm(self.embedding(codes), state)
        return self.output(hidden), tuple(part.detach() for part in after)

    def arrays(self) -> dict[str, np.ndarray]:
        weights = {name: tensor.numpy() for name, tensor in self.state_dict().items()}
        return {
            "embedding": weights["embedding.weight"],
            "input": weights["lstm.weight_ih_l0"].T,
            "recurrent": weights["lstm.weight_hh_l0"].T,
            "bias": (weights["lstm.bias_ih_l0"] + weights["lstm.bias_hh_l0"])[None],
            "output": weights["output.weight"].T,
            "output_bias": weights["output.bias"][None],
        }


def export(alphabet: np.ndarray, forward: CharacterLSTM, backward: CharacterLSTM) -> LanguageModel:
    ahead, behind = forward.arrays(), backward.arrays()
    stacked = {name: np.ascontiguousarray(np.stack([ahead[name], behind[name]])) for name in ahead}
    return LanguageModel({"alphabet": alphabet, **stacked})


def train_language_model(
    texts: Iterable[str],
    *,
    size: int = 192,
    epochs: int = 1,
    seed: int = 0,
    progress: Progress = ignore_progress,
) -> LanguageModel:
    """Train both directions, each with a state of `size` numbers."""
    # Short shuffled pieces keep every language and source in every stretch of the training.
    pieces = [text[at : at + 2000] for text in map(tidy, texts) for at in range(0, len(text), 2000)]
    np.random.default_rng(seed).shuffle(pieces)
    text = "\n".join(pieces)
    if len(text) <= STREAMS * (STEPS + 1):
        raise InputError(f"{len(text)} characters are too few for a language model; give a million or more.")
    common = [ord(character) for character, _ in Counter(text).most_common(ALPHABET - 1)]
    alphabet = np.unique(np.array([UNKNOWN, *common], np.uint32))
    codes = np.concatenate([encode(text[at : at + 2**20], alphabet) for at in range(0, len(text), 2**20)])
    torch.manual_seed(seed)
    forward, backward = (CharacterLSTM(len(alphabet), size) for _ in range(2))
    _fit(forward, codes, epochs, "Forward model", progress)
    _fit(backward, codes[::-1], epochs, "Backward model", progress)
    return export(alphabet, forward, backward)


def _fit(model: CharacterLSTM, codes: np.ndarray, epochs: int, stage: str, progress: Progress) -> None:
    streams = torch.from_numpy(codes[: len(codes) // STREAMS * STREAMS].reshape(STREAMS, -1).T.copy())
    starts = list(range(0, len(streams) - STEPS, STEPS)) * epochs
    optimizer = torch.optim.AdamW(model.parameters(), 0.012, betas=(0.9, 0.99), weight_decay=0.02, fused=True)
    schedule = torch.optim.lr_scheduler.LambdaLR(
        optimizer, lambda step: min((step + 1) / 30, 1, 1.5 * (1 - step / len(starts)))
    )
    state = None
    for done, start in enumerate(starts, 1):
        batch = streams[start : start + STEPS + 1].long()
        # Embedding a gap starts from a blank state in mid-text, so training sometimes does too.
        scores, state = model(batch[:-1], state if done % 8 else None)
        optimizer.zero_grad()
        nn.functional.cross_entropy(scores.flatten(0, 1), batch[1:].flatten()).backward()
        nn.utils.clip_grad_norm_(model.parameters(), 0.5)
        optimizer.step()
        schedule.step()
        progress(stage, done, len(starts))
