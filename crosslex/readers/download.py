"""Downloads of gzip archives into the cache, resumed after a dropped connection or an interrupted run."""

import time
from collections.abc import Callable, Iterator
from functools import partial
from http.client import HTTPException, IncompleteRead
from pathlib import Path
from typing import IO
from urllib.error import HTTPError, URLError
from urllib.request import Request, urlopen

from filelock import FileLock, Timeout

from crosslex.documents import Progress
from crosslex.errors import CrosslexError

_RETRY_SECONDS = (0.2, 1, 4, 15)  # the waits between attempts that gain nothing
_TIMEOUT_SECONDS = 15
_TRANSIENT_STATUSES = (408, 429, 500, 502, 503, 504)
_CHUNK_BYTES = 1 << 18
_OVERLAP_BYTES = 64  # asked for again on resuming, to see that the file is still the same
_GZIP_MARK = b"\x1f\x8b"


class DownloadError(CrosslexError):
    """An archive could not be fetched. Unlike a bad file, this stops the run."""


def download(url: str, path: Path, progress: Progress) -> Iterator[bytes]:
    """Yield the archive's bytes: first those in the cache, then the rest as they arrive and are stored."""
    if path.exists():
        with path.open("rb") as cached:
            yield from iter(partial(cached.read, _CHUNK_BYTES), b"")
        return
    partial_path = path.with_name(f"{path.name}.part")
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        with FileLock(path.with_name(f"{path.name}.lock"), timeout=0):
            with partial_path.open("a+b") as stored:
                stored.seek(0)
                yield from iter(partial(stored.read, _CHUNK_BYTES), b"")
                yield from _rest(url, stored, partial(progress, f"Downloading {path.name} (MB)"))
            partial_path.replace(path)
    except Timeout:
        raise DownloadError(f"Another run is downloading {path.name}.") from None
    except OSError as fault:
        raise DownloadError(f"{path} cannot be written ({fault.strerror}); set CROSSLEX_CACHE.") from fault


def _rest(url: str, stored: IO[bytes], progress: Callable[[int, int | None], None]) -> Iterator[bytes]:
    waits, answered = iter(_RETRY_SECONDS), False
    while True:
        try:
            for chunk, total in _attempt(url, stored):
                stored.write(chunk)
                waits, answered = iter(_RETRY_SECONDS), True
                progress(stored.tell() // 10**6, total and total // 10**6)
                yield chunk
            return
        except _Interrupted as interruption:
            # A host that never answered means no network, and waiting would not help.
            wait = next(waits, None) if answered or not interruption.unreachable else None
            if wait is None:
                raise DownloadError(f"{url} could not be downloaded ({interruption}).") from interruption
            time.sleep(wait)


class _Interrupted(Exception):
    def __init__(self, cause: object, unreachable: bool = False) -> None:
        super().__init__(cause)
        self.unreachable = unreachable


def _attempt(url: str, stored: IO[bytes]) -> Iterator[tuple[bytes, int | None]]:
    """The chunks that follow those in `stored`, each with the archive's size if the server tells it."""
    start = max(stored.tell() - _OVERLAP_BYTES, 0)
    stored.seek(start)
    overlap = stored.read()
    headers = {"User-Agent": "crosslex"} | ({"Range": f"bytes={start}-"} if start else {})
    try:
        with urlopen(Request(url, headers=headers), timeout=_TIMEOUT_SECONDS) as response:
            position = start if response.status == 206 else 0  # some servers ignore Range
            total = None if response.length is None else position + response.length
            if position == 0 and not _GZIP_MARK.startswith(response.peek(2)[:2]):
                raise DownloadError(f"{url} answered with a web page or another file, not with the archive.")
            while position < start and (skipped := response.read(min(_CHUNK_BYTES, start - position))):
                position += len(skipped)
            if len(repeated := response.read(len(overlap))) < len(overlap):
                raise IncompleteRead(repeated)
            if repeated != overlap:
                stored.truncate(0)
                raise DownloadError(
                    f"{url} has changed since its download began; the next run starts afresh."
                )
            while chunk := response.read1(_CHUNK_BYTES):
                yield chunk, total
            if response.length or not stored.tell():
                raise IncompleteRead(b"")
    except HTTPError as error:
        if error.code in _TRANSIENT_STATUSES:
            raise _Interrupted(error) from error
        if error.code == 416:  # it is now shorter than what was stored
            stored.truncate(0)
        raise DownloadError(f"{url} answered {error.code} {error.reason}.") from error
    except URLError as error:
        raise _Interrupted(error.reason, unreachable=True) from error
    except (OSError, HTTPException) as error:
        raise _Interrupted("the connection keeps breaking") from error
