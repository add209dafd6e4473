"""A sentence-transformers model as a vector space, in which no text is cut off at the model's limit."""

from collections.abc import Iterator
from functools import cache

import numpy as np

from crosslex.arrays import Array
from crosslex.encoders import load_encoder
from crosslex.plugins.match.features import unit_vectors
from crosslex.plugins.match.texts import Texts

_REMEMBERED_SENTENCES = 100_000


class EncoderSpace:
    """The mean of a text's sentence vectors, weighted by their lengths."""

    def __init__(self, name: str) -> None:
        self._model = load_encoder(name)
        self._zero = np.zeros_like(self._model.encode("a", show_progress_bar=False))
        self._totals: dict[str, Array] = {}

    def embed(self, texts: Texts) -> Array:
        if len(self._totals) > _REMEMBERED_SENTENCES:
            self._totals = {}
        totals = self._totals
        new = {text: list(self._windows(text)) for text in texts.strings if text not in totals}
        windows = [window for parts in new.values() for window in parts]
        vectors = iter(self._model.encode(windows, normalize_embeddings=True, show_progress_bar=False))
        for text, parts in new.items():
            totals[text] = sum((len(part.strip()) * next(vectors) for part in parts), self._zero)
        return unit_vectors(texts.sums @ np.array([totals[text] for text in texts.strings]))

    def _windows(self, text: str) -> Iterator[str]:
        """The text, halved until each part fits the model."""
        limit = self._model.max_seq_length or np.inf
        if (
            limit == np.inf
            or len(text) < 2
            or len(self._model.tokenizer(text, verbose=False).input_ids) <= limit
        ):
            yield text
            return
        middle = text.rfind(" ", len(text) // 4, len(text) // 2) + 1 or len(text) // 2
        yield from self._windows(text[:middle])
        yield from self._windows(text[middle:])


encoder_space = cache(EncoderSpace)  # so that a sentence is encoded once, however often it is matched
