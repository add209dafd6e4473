"""Named arrays in one buffer, which can be memory-mapped and holds no code."""

import json
import math
import mmap
from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

Array = NDArray[Any]
Buffer = bytes | mmap.mmap

_ALIGNMENT = 64
_LENGTH_BYTES = 8


def pack(arrays: Mapping[str, Array], notes: Any = None) -> Iterator[bytes | memoryview]:
    """The pieces of the buffer: a length, a JSON header of that length, then each array, aligned."""
    layout = {name: (array.dtype.str, array.shape) for name, array in arrays.items()}
    header = json.dumps({"arrays": layout, "notes": notes}).encode()
    header += b" " * (-(_LENGTH_BYTES + len(header)) % _ALIGNMENT)
    yield len(header).to_bytes(_LENGTH_BYTES, "little") + header
    for array in arrays.values():
        yield np.ascontiguousarray(array).reshape(-1).view(np.uint8).data
        yield bytes(-array.nbytes % _ALIGNMENT)


def unpack(buffer: Buffer) -> tuple[dict[str, Array], Any]:
    """The arrays, as views of the buffer, and the notes. Raises ValueError if it is cut short."""
    offset = _LENGTH_BYTES + int.from_bytes(buffer[:_LENGTH_BYTES], "little")
    if offset > len(buffer):
        raise ValueError("its header is cut short")
    header = json.loads(buffer[_LENGTH_BYTES:offset])
    arrays = {}
    for name, (dtype, shape) in header["arrays"].items():
        arrays[name] = array = np.frombuffer(buffer, dtype, math.prod(shape), offset).reshape(shape)
        offset += array.nbytes + -array.nbytes % _ALIGNMENT
    return arrays, header["notes"]


def map_file(path: Path) -> mmap.mmap:
    with path.open("rb") as file:
        return mmap.mmap(file.fileno(), 0, access=mmap.ACCESS_READ)
