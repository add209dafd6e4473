"""The files in folders, archives and compressed files, in a fixed order. Nothing is unpacked to disk."""

import bz2
import gzip
import io
import lzma
import os
import re
import tarfile
import zipfile
from collections.abc import Callable, Iterator
from dataclasses import replace
from functools import partial
from pathlib import Path, PurePosixPath
from typing import IO, Any

from crosslex.documents import Skipped
from crosslex.errors import InputError
from crosslex.readers.files import FILE_FAULTS, File, reason_for, stream_of

MAX_ARCHIVE_DEPTH = 3
MAX_EXPANSION = 200  # times the packed size; legal text packs 4 to 10 times
FREE_EXPANSION_BYTES = 64_000_000

ARCHIVE_NAME = re.compile(r"\.(zip|tgz|tar(\.gz|\.xz|\.bz2)?)$", re.IGNORECASE)
_DECOMPRESSORS: dict[str, Callable[[IO[bytes]], Any]] = {
    ".gz": gzip.open,
    ".tgz": gzip.open,
    ".xz": lzma.open,
    ".bz2": bz2.open,
}
_COMPANION = re.compile(
    r"""(^|/)(
        \.(?!\.?/) | ~\$ | __MACOSX/ | (thumbs\.db|desktop\.ini)$       # hidden, lock and system files
        | readme(\.\w+)?$ | jrc[-_]?header | jrc-[a-z]{2}\.(xml|html?)$   # a corpus's headers
        | [LC]_\d+[A-Z]{2}\.[\d.]+\.(tiff?|jpg)$                          # the figures of a Formex act
    )
    | ([~\#] | \.(bak|orig|old|dtd|ent|mod|xsd|rng|xslt?|css|js))$        # backups, schemas and styles
    | _(files|fichiers|archivos|arquivos|ficheiros)/.*\.(png|jpe?g|gif|svg|ico|webp|download)$
    """,
    re.IGNORECASE | re.VERBOSE,
)

Found = Iterator[File | Skipped]


def source_of(path: Path | str) -> str:
    """A path as text that can be stored, even if its bytes are in no encoding."""
    return os.fsencode(path).decode(errors="backslashreplace")


def lies_within(source: str, root: str) -> bool:
    """Whether a document's `source` is, or is inside, a `source_root` or a `Skipped.source`."""
    root = root.rstrip("!" + os.sep)
    return source == root or source.startswith((root + "!", root + os.sep))


def children_of(folder: Path) -> list[Path]:
    return sorted(path for path in folder.iterdir() if not _is_companion(path))


def _is_companion(path: Path) -> bool:
    return bool(_COMPANION.search(f"{path.parent.name.lstrip('.')}/{path.name}{'/' * path.is_dir()}"))


def walk(path: Path, ancestors: tuple[Path, ...] = ()) -> Found:
    """Each file at or under `path`. A file's stream is good until the next file is asked for."""
    source = source_of(path)
    try:
        if path.is_dir():
            if (folder := path.resolve()) not in ancestors:
                for child in children_of(path):
                    yield from walk(child, (*ancestors, folder))
        elif path.exists() and not path.is_file():
            raise InputError("It is not a regular file.")
        else:
            with path.open("rb") as stream:
                yield from unpack(File(source, source_of(path.name), stream))
    except FILE_FAULTS as fault:
        yield Skipped(source, reason_for(fault))


def unpack(file: File) -> Found:
    """The file itself, or the files that it holds."""
    return _unpack(file, _Expansion(file.stream), depth=0)


class _Expansion:
    """Counts what comes out of one packed file, against how much of that file was read."""

    def __init__(self, packed: IO[bytes]) -> None:
        self._packed, self._packed_bytes, self._expanded_bytes = packed, 0, 0

    def metered(self, stream: IO[bytes]) -> IO[bytes]:
        return stream_of(partial(self._read, stream))

    def _read(self, stream: Any) -> bytes:
        # One step at a time, so that what precedes a damaged spot is still delivered.
        chunk: bytes = stream.read1(1 << 16)
        self._expanded_bytes += len(chunk)
        self._packed_bytes = max(self._packed_bytes, self._packed.tell())
        self.check()
        return chunk

    def check(self) -> None:
        check_expansion(self._packed_bytes, self._expanded_bytes)


def check_expansion(packed_bytes: int, expanded_bytes: int) -> None:
    if expanded_bytes > FREE_EXPANSION_BYTES + MAX_EXPANSION * packed_bytes:
        raise InputError(f"It expands past the limit of {MAX_EXPANSION} times its size; unpack it yourself.")


def _unpack(file: File, expansion: _Expansion, depth: int) -> Found:
    try:
        if decompress := _DECOMPRESSORS.get(file.suffix):
            name = file.name.removesuffix(file.name[-len(file.suffix) :]) + ".tar" * (file.suffix == ".tgz")
            file = replace(file, name=name, stream=expansion.metered(decompress(file.stream)))
        if file.suffix not in (".zip", ".tar"):
            yield file
            return
        if depth == MAX_ARCHIVE_DEPTH:
            raise InputError(
                f"Archives are nested past the limit of {MAX_ARCHIVE_DEPTH}; unpack it yourself."
            )
        members = _zip_members(file, expansion) if file.suffix == ".zip" else _tar_members(file)
        for path, content in members:
            member = PurePosixPath(source_of(path).replace("\\", "/"))
            source = f"{file.source}!{member}"
            if _COMPANION.search(str(member)):
                continue
            if isinstance(content, str):
                yield Skipped(source, content)
            else:
                yield from _unpack(File(source, member.name, content), expansion, depth + 1)
    except FILE_FAULTS as fault:
        yield Skipped(file.source, reason_for(fault))


def _zip_members(file: File, expansion: _Expansion) -> Iterator[tuple[str, IO[bytes] | str]]:
    """Each member's path, with its content or the reason why it has none."""
    seekable = isinstance(getattr(file.stream, "raw", None), io.FileIO)
    with open_zip(file.stream if seekable else io.BytesIO(file.read())) as archive:
        for member in sorted(archive.infolist(), key=lambda member: member.filename):
            expansion.check()
            if not member.filename.endswith("/"):
                try:
                    yield member.filename, expansion.metered(open_member(archive, member))
                except FILE_FAULTS as fault:
                    yield member.filename, reason_for(fault)


def open_zip(stream: IO[bytes]) -> zipfile.ZipFile:
    try:
        return zipfile.ZipFile(stream)
    except (NotImplementedError, ValueError) as fault:
        raise zipfile.BadZipFile(fault) from fault


def open_member(archive: zipfile.ZipFile, member: zipfile.ZipInfo) -> IO[bytes]:
    check_expansion(member.compress_size, member.file_size)
    if member.flag_bits & 1:
        raise InputError("It is encrypted; unpack it with its password.")
    try:
        return archive.open(member)
    except (RuntimeError, ValueError) as fault:
        raise InputError(f"It cannot be unpacked ({fault}); unpack it yourself.") from fault


def _tar_members(file: File) -> Iterator[tuple[str, IO[bytes] | str]]:
    with tarfile.open(fileobj=file.stream, mode="r|") as archive:
        while member := archive.next():
            archive.members.clear()  # type: ignore[attr-defined]  # or it keeps every header
            if member.isfile() and not member.issparse() and (content := archive.extractfile(member)):
                yield member.name, content
            elif not member.isdir():
                yield member.name, "It is a link or a special file."
        # tarfile takes a broken header for the end. Reading on also verifies the compressor's checksum.
        closed = False
        while padding := archive.fileobj.read(1 << 16):
            if not (closed := not padding.strip(b"\0")):
                break
        if not closed:
            raise tarfile.ReadError("it lacks its end marker")
