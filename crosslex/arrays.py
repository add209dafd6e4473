"""Named arrays in one buffer, which can be memory-mapped and holds no code."""

import json
import math
import mmap
from collections.abc import Iterator, Mapping
from dataclasses import fields, is_dataclass
from functools import cache
from pathlib import Path
from typing import Any, TypeVar, get_args, get_origin, get_type_hints

import numpy as np
from numpy.typing import NDArray

Array = NDArray[Any]
Buffer = bytes | mmap.mmap

Record = TypeVar("Record")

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


def pack_record(record: object) -> Iterator[bytes | memoryview]:
    """Pack a dataclass of arrays, JSON values, and dictionaries and dataclasses of these."""
    arrays: dict[str, Array] = {}

    def outline(value: Any, path: str) -> Any:
        if isinstance(value, np.ndarray):
            arrays[path] = value
            return path
        if is_dataclass(value):
            value = {field.name: getattr(value, field.name) for field in fields(value)}
        if isinstance(value, dict):
            return {name: outline(item, f"{path}/{name}") for name, item in value.items()}
        return value

    return pack(arrays, outline(record, ""))


def unpack_record(buffer: Buffer, kind: type[Record]) -> Record:
    """The record that `pack_record` packed. Its class, and nothing in the buffer, says what is built."""
    arrays, notes = unpack(buffer)

    def restore(outline: Any, hint: Any) -> Any:
        if hint == Array:
            return arrays[outline]
        if isinstance(hint, type) and is_dataclass(hint):
            return hint(**{name: restore(item, _hints(hint)[name]) for name, item in outline.items()})
        if get_origin(hint) is dict:
            return {name: restore(item, get_args(hint)[1]) for name, item in outline.items()}
        return outline

    return restore(notes, kind)


@cache
def _hints(kind: type) -> dict[str, Any]:
    return get_type_hints(kind)


def map_file(path: Path) -> mmap.mmap:
    with path.open("rb") as file:
        return mmap.mmap(file.fileno(), 0, access=mmap.ACCESS_READ)
