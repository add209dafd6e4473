"""The trained parts, and the one file of plain arrays that holds them."""

import zlib
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path
from zipfile import BadZipFile, ZipFile

import numpy as np

from crosslex.errors import InputError
from crosslex.plugins.conflicts.lenet import SHAPES, Floats
from crosslex.plugins.conflicts.linear import Linear

SHIPPED = Path(__file__).parent / "weights" / "conflicts.npz"
_FORMAT = 1
_LARGEST_BYTES = 200_000_000


@dataclass(frozen=True)
class Model:
    norms: Linear  # the SVM over a sentence's words
    evidence: Linear  # the log-odds of a conflict, from a pair's words and directives
    lenet: Mapping[str, Floats]  # what the character-match matrix adds to them

    def save(self, path: Path) -> None:
        arrays = {"format": np.array(_FORMAT), **self.lenet}
        for name, linear in ("norms", self.norms), ("evidence", self.evidence):
            arrays[f"{name}.names"] = np.array(list(linear.weights))
            arrays[f"{name}.weights"] = np.array([*linear.weights.values(), linear.bias], np.float32)
        with path.open("wb") as file:
            np.savez_compressed(file, allow_pickle=False, **arrays)

    @classmethod
    def load(cls, path: Path = SHIPPED) -> "Model":
        try:
            with ZipFile(path) as archive:
                if sum(member.file_size for member in archive.infolist()) > _LARGEST_BYTES:
                    raise ValueError("too large")
            with np.load(path, allow_pickle=False) as file:
                if file["format"] > _FORMAT:
                    raise InputError(f"{path} was made by a later crosslex; upgrade to use it.")
                lenet = {name: file[name].astype(np.float32).reshape(shape) for name, shape in SHAPES.items()}
                return cls(_linear(file, "norms"), _linear(file, "evidence"), lenet)
        except (BadZipFile, KeyError, MemoryError, TypeError, ValueError, zlib.error) as error:
            raise InputError(
                f"{path} is not a conflict model; make one with `crosslex train-conflicts`."
            ) from error


def _linear(file: Mapping[str, Floats], name: str) -> Linear:
    *weights, bias = file[f"{name}.weights"].astype(float).tolist()
    return Linear(dict(zip(file[f"{name}.names"].tolist(), weights, strict=True)), bias)
