"""A sentence encoder's vectors for whole documents, and what they cost."""

import hashlib
import sys
import time
from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

import numpy as np

from crosslex.arrays import Array
from crosslex.documents import Document
from crosslex.encoders import load_encoder

CHARACTERS_A_TOKEN = 16  # generous; it only spares the tokeniser what the model would cut off anyway
TEXTS_AT_ONCE = 64


class Embedded(NamedTuple):
    vectors: Array
    seconds: float  # of CPU time, whenever they were computed
    megabytes: float


def embed(model: str, documents: Sequence[Document], cache: Path | None) -> Embedded:
    """Unit vectors of the documents' beginnings. A cache keeps each with its cost, also if a run is cut short."""
    texts = [f"{document.title}\n{document.text}".strip() for document in documents]
    keys = [_digest(f"{model}\n{text}") for text in texts]
    known: dict[str, Array] = {}  # a vector, then its seconds and megabytes
    for path in sorted(cache.glob(f"{_digest(model)}-*.npz")) if cache else ():
        with np.load(path) as stored:
            known.update(zip(stored["keys"].tolist(), stored["rows"], strict=True))
    missing = list({key: text for key, text in zip(keys, texts, strict=True) if key not in known}.items())
    for start in range(0, len(missing), TEXTS_AT_ONCE):
        new_keys, new_texts = zip(*missing[start : start + TEXTS_AT_ONCE], strict=True)
        rows = _encode(model, new_texts)
        known.update(zip(new_keys, rows, strict=True))
        if cache:
            cache.mkdir(parents=True, exist_ok=True)
            path = cache / f"{_digest(model)}-{new_keys[0]}.part"
            with path.open("wb") as file:
                np.savez(file, keys=new_keys, rows=rows)
            path.replace(path.with_suffix(".npz"))
    rows = np.array([known[key] for key in keys])
    return Embedded(rows[:, :-2], float(rows[:, -2].sum()), float(rows[:, -1].max()))


def peak_megabytes() -> float:
    """The most memory that this process has held. Windows does not say."""
    if sys.platform == "win32":
        return float("nan")
    import resource

    return (
        resource.getrusage(resource.RUSAGE_SELF).ru_maxrss * (1 if sys.platform == "darwin" else 1024) / 1e6
    )


def _encode(model: str, texts: Sequence[str]) -> Array:
    encoder = load_encoder(model)
    reach = int(min(encoder.max_seq_length or sys.maxsize, 2**20)) * CHARACTERS_A_TOKEN
    start = time.process_time()
    vectors = encoder.encode(
        [text[:reach] for text in texts], batch_size=8, normalize_embeddings=True, show_progress_bar=False
    )
    cost = (time.process_time() - start) / len(texts), peak_megabytes()
    return np.hstack([vectors, np.tile(cost, (len(texts), 1))], dtype=np.float32)


def _digest(text: str) -> str:
    return hashlib.sha256(text.encode()).hexdigest()[:24]
