"""A forward and a backward character LSTM, run in NumPy. The first axis of each weight is the direction."""

import math
import re
import unicodedata
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from crosslex.errors import InputError
from crosslex.plugins.segment import storage
from crosslex.threads import single_threaded_blas

UNKNOWN = 0
BOTH, FORWARD = slice(0, 2), slice(0, 1)
# To embed a gap, each direction reads this many characters up to it, then a few beyond it.
RUN_UP, OVERRUN = 20, 6

_LINE_BREAK = re.compile(r"\s*\n\s*")
_SPACES = re.compile(r"[^\S\n]+")
_PIECE, _AT_ONCE, _FEW = 1000, 32, 3

State = tuple[np.ndarray, np.ndarray]


@dataclass(frozen=True)
class Perplexity:
    """exp(loss / characters) and exp(loss / words), where words are what white space separates."""

    characters: int
    character_perplexity: float
    word_perplexity: float
    backward_character_perplexity: float


def tidy(text: str) -> str:
    """Text as the models read it: composed accents, and one space or one line break between words."""
    return unicodedata.normalize("NFC", _LINE_BREAK.sub("\n", _SPACES.sub(" ", text))).strip()


def encode(text: str, alphabet: np.ndarray) -> np.ndarray:
    """Positions in `alphabet`, a sorted array of code points whose first entry stands for all others."""
    points = np.frombuffer(text.encode("utf-32-le", "surrogatepass"), np.uint32)
    positions = alphabet.searchsorted(points, side="right") - 1
    return np.where(alphabet[positions] == points, positions, UNKNOWN).astype(np.uint8)


class LanguageModel:
    def __init__(self, arrays: storage.Arrays) -> None:
        self.arrays = arrays
        self.alphabet = arrays["alphabet"]
        self.size = arrays["recurrent"].shape[1]
        # sigmoid(x) = (1 + tanh(x / 2)) / 2, so halving those gates' weights lets one tanh serve all four.
        halved = np.repeat(np.array([0.5, 0.5, 1, 0.5], np.float32), self.size)
        self._input = (arrays["embedding"] @ arrays["input"] + arrays["bias"]) * halved
        self._recurrent = arrays["recurrent"] * halved

    @classmethod
    def load(cls, path: str | Path = storage.SHIPPED) -> "LanguageModel":
        return storage.load(path, "language", cls)

    def save(self, path: str | Path) -> None:
        storage.save(path, language=self.arrays)

    @single_threaded_blas()
    def embed(self, text: str, gaps: Sequence[int]) -> np.ndarray:
        """The contextual embedding of each gap: both directions' states on reaching it and just past it."""
        embeddings = []
        for first in range(0, len(gaps), _AT_ONCE):
            windows = [_window(text, gap) for gap in gaps[first : first + _AT_ONCE]]
            codes = encode("".join(windows), self.alphabet).reshape(len(windows), -1).T
            steps = np.stack([codes, codes[::-1]], axis=1)
            at_gap = self._read(steps[:RUN_UP], self._blank(len(windows)))
            past_gap = self._read(steps[RUN_UP : RUN_UP + 1 + OVERRUN], at_gap)
            embeddings.append(np.concatenate([*at_gap[0], *past_gap[0]], axis=1))
        return np.concatenate(embeddings)

    def perplexity(self, texts: Iterable[str]) -> Perplexity:
        loss, characters, words = np.zeros(2), 0, 0
        pieces: list[str] = []
        for text in map(tidy, texts):
            characters += len(text)
            words += sum(1 for _ in re.finditer(r"\S+", text))
            for start in range(0, len(text), _PIECE):
                pieces.append(text[start : start + _PIECE])
                if len(pieces) == _AT_ONCE:
                    loss += self._loss(pieces)
                    pieces = []
        if not characters:
            raise InputError("There is no text to measure; give a file that has some.")
        forward, backward = loss + self._loss(pieces) if pieces else loss
        per_word = math.exp(min(forward / words, 700))  # the largest power that a float holds
        return Perplexity(
            characters, math.exp(forward / characters), per_word, math.exp(backward / characters)
        )

    def sample(
        self, prompt: str, length: int = 400, temperature: float = 0.7, seed: int | None = None
    ) -> str:
        """`length` characters that could follow `prompt`. Temperature 0 always takes the likeliest."""
        random = np.random.default_rng(seed)
        codes = encode(f"\n{tidy(prompt + '.')[:-1]}", self.alphabet)  # the stop shields a final space
        state, drawn = self._blank(1, FORWARD), []
        for _ in range(length):
            state = self._read(codes.reshape(-1, 1, 1), state, FORWARD)
            scores = self._predict(state, FORWARD)[0, 0]
            scores[UNKNOWN] = -np.inf
            codes = np.argmax(scores + temperature * random.gumbel(size=len(scores)), keepdims=True)
            drawn.append(chr(self.alphabet[codes[0]]))
        return "".join(drawn)

    def _loss(self, pieces: list[str]) -> np.ndarray:
        """Each direction's summed negative log likelihood. Every piece starts afresh."""
        lengths = np.array([len(piece) for piece in pieces])
        codes = np.zeros((lengths.max(), 2, len(pieces)), np.uint8)
        for column, piece in enumerate(pieces):
            forward = encode(piece, self.alphabet)
            codes[: len(piece), :, column] = np.stack([forward, forward[::-1]], axis=1)
        state, loss = self._blank(len(pieces)), np.zeros(2)
        for position, step in enumerate(codes):
            scores = np.take_along_axis(self._predict(state), step[..., None], axis=2)[..., 0]
            loss -= scores @ (position < lengths)
            state = self._read(step[None], state)
        return loss

    def _blank(self, batch: int, directions: slice = BOTH) -> State:
        zeros = np.zeros((2, batch, self.size), np.float32)[directions]
        return zeros, zeros

    def _read(self, steps: np.ndarray, state: State, directions: slice = BOTH) -> State:
        """Advance over codes of the shape (step, direction, batch)."""
        (hidden, cell), n = state, self.size
        recurrent, direction = self._recurrent[directions], np.arange(2)[directions, None]
        # BLAS repacks the weights for every product of two matrices, which a few rows do not repay.
        few = steps.shape[2] <= _FEW
        for codes in steps:
            gates = (hidden[:, :, None] @ recurrent[:, None])[:, :, 0] if few else hidden @ recurrent
            gates += self._input[direction, codes]
            np.tanh(gates, out=gates)
            opened = gates * 0.5 + 0.5  # in PyTorch's order: input, forget, (new content), output
            cell = opened[..., n : 2 * n] * cell + opened[..., :n] * gates[..., 2 * n : 3 * n]
            hidden = opened[..., 3 * n :] * np.tanh(cell)
        return hidden, cell

    def _predict(self, state: State, directions: slice = BOTH) -> np.ndarray:
        """Log probabilities of the next character."""
        scores = state[0] @ self.arrays["output"][directions] + self.arrays["output_bias"][directions]
        scores -= scores.max(axis=2, keepdims=True)
        return scores - np.log(np.exp(scores).sum(axis=2, keepdims=True))


def _window(text: str, gap: int) -> str:
    """The text around a gap, which lies in the middle. Layout is left to the surface features."""
    reach = 8 * RUN_UP
    before, after = (
        unicodedata.normalize("NFC", " ".join(side.split()))
        for side in (text[max(gap - reach, 0) : gap], text[gap : gap + reach])
    )
    return " ".join([before[-RUN_UP:].rjust(RUN_UP, "\n"), after[:RUN_UP].ljust(RUN_UP, "\n")])
