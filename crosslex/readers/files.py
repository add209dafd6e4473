"""An open file, wherever it lies, and the limits on what it may hold."""

import codecs
import io
import lzma
import re
import tarfile
import zipfile
import zlib
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import PurePosixPath
from typing import IO, Any

from crosslex.documents import MAX_DOCUMENT_CHARACTERS
from crosslex.errors import InputError

MAX_FILE_BYTES = 200_000_000  # a file that is read whole, or one row of a file that is streamed
MAX_NESTING = 100  # of the values in a row, and of lists and quotations in Markdown

# What a damaged or unreadable file can raise.
FILE_FAULTS = (
    InputError,
    OSError,
    EOFError,
    lzma.LZMAError,
    tarfile.TarError,
    zipfile.BadZipFile,
    zlib.error,
)

UNDECODABLE = "\udfff"  # stands for bytes that do not fit a stream's encoding; no valid text holds it
codecs.register_error("crosslex", lambda error: (UNDECODABLE, error.end))  # type: ignore[attr-defined]

# Other code pages are left out, because a few words of Spanish or French can pass for them.
_ENCODINGS = ("utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "utf-32", "cp1252")
_UTF8_ACCENT = re.compile(rb"\xc3[\xa1-\xaa\xad\xb1-\xba\xbc]")
_SAMPLE_BYTES = 1 << 20


@dataclass(frozen=True)
class File:
    source: str  # as in `Document.source`
    name: str  # without folders, and without the suffix of a compression that was undone
    stream: IO[bytes]

    @property
    def suffix(self) -> str:
        return PurePosixPath(self.name).suffix.lower()

    def read(self) -> bytes:
        data = self.stream.read(MAX_FILE_BYTES + 1)
        check_size(len(data))
        return data

    def open_text(self) -> IO[str]:
        unread = [self.stream.read(_SAMPLE_BYTES)]
        encoding = _encoding_of(unread[0])
        stream = stream_of(lambda: unread.pop() if unread else self.stream.read(_SAMPLE_BYTES))
        return io.TextIOWrapper(stream, encoding, errors="crosslex", newline="")


def check_size(size: int) -> None:
    if size > MAX_FILE_BYTES:
        raise InputError(f"It is larger than the limit of {MAX_FILE_BYTES // 10**6} MB; split it.")


def check_length(characters: int) -> None:
    if characters > MAX_DOCUMENT_CHARACTERS:
        raise InputError(
            f"Its text is longer than the limit of {MAX_DOCUMENT_CHARACTERS:,} characters; split it."
        )


def check_nesting(depth: int) -> None:
    if depth > MAX_NESTING:
        raise InputError(f"It is nested past the limit of {MAX_NESTING} levels.")


def decode(data: bytes) -> str:
    return data.decode(_encoding_of(data), errors="replace")


def _encoding_of(data: bytes) -> str:
    if _UTF8_ACCENT.search(data):  # the library would let one stray byte garble every such accent
        return "utf-8-sig"
    import chardet

    guess = chardet.detect(
        data, max_bytes=len(data) or 1, include_encodings=_ENCODINGS, no_match_encoding="utf-8"
    )
    return guess["encoding"] or "utf-8"


def reason_for(fault: Exception) -> str:
    """One of `FILE_FAULTS` as a sentence."""
    if isinstance(fault, InputError):
        return str(fault)
    if isinstance(fault, OSError) and fault.strerror:
        return f"It cannot be read: {fault.strerror}."
    return f"It is damaged or cut short ({fault}); get a new copy."


def stream_of(next_chunk: Callable[[], bytes]) -> IO[bytes]:
    """A stream of what `next_chunk` returns, up to the first empty chunk."""
    return io.BufferedReader(_Chunks(next_chunk), 1 << 16)


class _Chunks(io.RawIOBase):
    def __init__(self, next_chunk: Callable[[], bytes]) -> None:
        self._next_chunk, self._left, self._position = next_chunk, memoryview(b""), 0

    def readable(self) -> bool:
        return True

    def tell(self) -> int:
        return self._position

    def readinto(self, buffer: Any) -> int:
        self._left = self._left or memoryview(self._next_chunk())
        size = min(len(buffer), len(self._left))
        buffer[:size], self._left = self._left[:size], self._left[size:]
        self._position += size
        return size
