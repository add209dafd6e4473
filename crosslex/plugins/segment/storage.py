"""Model files: named arrays in one versioned npz archive, with no pickles."""

import json
import zipfile
import zlib
from collections.abc import Callable
from pathlib import Path
from typing import Any, TypeVar

import numpy as np

from crosslex.errors import InputError

Arrays = dict[str, np.ndarray]
Model = TypeVar("Model")

SHIPPED = Path(__file__).parent / "weights" / "segmenter.npz"
VERSION = 1


def save(path: str | Path, **parts: Arrays) -> None:
    """Write the parts of a model. A file that is already there survives a failure."""
    arrays = {
        f"{part}.{name}": array.astype(np.float16) if array.dtype.kind == "f" else array
        for part, named in parts.items()
        for name, array in named.items()
    }
    unfinished = Path(f"{path}.part")
    with unfinished.open("wb") as file:
        np.savez_compressed(file, allow_pickle=False, version=VERSION, **arrays)
    unfinished.replace(path)


def load(path: str | Path, part: str, build: Callable[[Arrays], Model]) -> Model:
    """Build one part of a model from its arrays."""
    try:
        with Path(path).open("rb") as stream, np.lib.npyio.NpzFile(stream) as file:
            if file["version"] > VERSION:
                raise InputError(f"{path} was made by a later crosslex; upgrade to use it.")
            arrays = {key.split(".")[1]: file[key] for key in file if key.startswith(f"{part}.")}
        return build({name: a.astype(np.float32) if a.dtype.kind == "f" else a for name, a in arrays.items()})
    except (KeyError, ValueError, zipfile.BadZipFile, zlib.error) as error:
        raise InputError(
            f"{path} is damaged or holds no {part} model; make one with 'crosslex segment-train'."
        ) from error


def pack(value: object) -> np.ndarray:
    """Anything that JSON can hold, as an array."""
    return np.frombuffer(json.dumps(value, separators=(",", ":")).encode(), np.uint8)


def unpack(array: np.ndarray) -> Any:
    return json.loads(array.tobytes())
