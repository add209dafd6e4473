"""Models, which a generation holds in pieces and each machine keeps by their hash."""

import hashlib
import os
import re
import tempfile
import threading
from contextlib import suppress
from itertools import count
from pathlib import Path

from platformdirs import user_cache_path

from crosslex.arrays import Buffer, map_file, pack_record, unpack_record
from crosslex.errors import StoreError
from crosslex.stores.cluster.generation import Generation
from crosslex.stores.cluster.records import ATTACHMENT, NOTE, plain_record
from crosslex.topics.model import Model

MODEL = "model"  # the id of the record whose stamp is the model's hash
PIECE_BYTES = 4_000_000
MODELS_KEPT = 8


class Models:
    def __init__(self) -> None:
        self._lock = threading.Lock()
        self._latest: tuple[str, Model | None] = "", None

    def load(self, generation: Generation, digest: str) -> Model | None:
        with self._lock:
            if self._latest[0] != digest:
                # Nothing but a hash may become a file's name.
                if not re.fullmatch("[0-9a-f]{64}", digest):
                    return None
                content = _cached(digest) or _keep(digest, _download(generation, digest))
                self._latest = digest, unpack_record(content, Model)
            return self._latest[1]

    def save(self, generation: Generation, model: Model | None) -> None:
        content = b"".join(pack_record(model)) if model else b""
        digest = hashlib.sha256(content).hexdigest() if model else ""
        generation.overwrite(
            plain_record(f"{MODEL} {number}", NOTE, digest, content[start : start + PIECE_BYTES])
            for number, start in enumerate(range(0, len(content), PIECE_BYTES))
        )
        generation.overwrite([plain_record(MODEL, ATTACHMENT, digest)])
        if model:
            _keep(digest, content)


def _download(generation: Generation, digest: str) -> bytes:
    numbers = count()
    content = b"".join(iter(lambda: generation.content(f"{MODEL} {next(numbers)}", digest), None))
    if hashlib.sha256(content).hexdigest() != digest:
        raise StoreError(
            f"The model in {generation.connection.address} is damaged. "
            "Its documents are safe; run 'crosslex retrain' to rebuild it."
        )
    return content


def _folder() -> Path:
    return Path(os.environ.get("CROSSLEX_CACHE") or user_cache_path("crosslex")) / "models"


def _cached(digest: str) -> Buffer | None:
    with suppress(OSError, ValueError):
        content = map_file(path := _folder() / f"{digest}.arrays")
        if hashlib.sha256(content).hexdigest() == digest:
            with suppress(OSError):
                path.touch()
            return content
    return None


def _keep(digest: str, content: bytes) -> Buffer:
    """A machine that cannot write its cache downloads the model for each run."""
    with suppress(OSError):
        (folder := _folder()).mkdir(mode=0o700, parents=True, exist_ok=True)
        with tempfile.NamedTemporaryFile(dir=folder, suffix=".arrays", delete=False) as file:
            file.write(content)
        Path(file.name).replace(folder / f"{digest}.arrays")
        for path in sorted(folder.glob("*.arrays"), key=lambda path: path.stat().st_mtime)[:-MODELS_KEPT]:
            path.unlink()
    return content
