"""Public corpora, as the manifests in corpora/ describe them."""

import os
import tomllib
from collections import deque
from collections.abc import Generator, Iterator, Sequence
from contextlib import closing, contextmanager
from dataclasses import dataclass
from fnmatch import fnmatch
from pathlib import Path

from platformdirs import user_cache_path

from crosslex.documents import Progress, Skipped
from crosslex.errors import CrosslexError, InputError
from crosslex.readers.download import DownloadError, download
from crosslex.readers.files import File, stream_of
from crosslex.readers.walking import Found, unpack
from crosslex.shipped import CORPORA


@dataclass(frozen=True)
class Corpus:
    name: str
    address: str  # of the folder that holds the archives
    archive: str  # with {lang} where each language has its own
    members: str  # a pattern for the files that hold acts

    @classmethod
    def named(cls, name: str) -> "Corpus":
        manifests = {
            path.stem: tomllib.loads(path.read_text("utf-8")) for path in sorted(CORPORA.glob("*.toml"))
        }
        downloads = {
            stem: manifest["download"] for stem, manifest in manifests.items() if "download" in manifest
        }
        if name.lower() not in downloads:
            raise InputError(f"There is no corpus '{name}'; use corpus:{' or corpus:'.join(downloads)}.")
        return cls(name.lower(), **downloads[name.lower()])

    def parts(self, languages: Sequence[str], trial: bool, progress: Progress) -> list[Found]:
        """The files of each archive. A trial downloads no more than it reads."""
        address = os.environ.get("CROSSLEX_MIRROR") or self.address
        if not address.startswith(("http://", "https://")):
            raise InputError(
                f"CROSSLEX_MIRROR must be a web address; pass files in {address} as sources instead."
            )
        cache = Path(os.environ.get("CROSSLEX_CACHE") or user_cache_path("crosslex")) / "corpora" / self.name
        names = dict.fromkeys(self.archive.format(lang=lang) for lang in languages)
        archives = {cache / name: f"{address.rstrip('/')}/{name}" for name in names}
        return [self._files(path, archives, trial, progress) for path in archives]

    def _files(self, path: Path, archives: dict[Path, str], trial: bool, progress: Progress) -> Found:
        root = f"corpus:{self.name}"
        with _advising_on_failure(archives):
            # All downloads come first, so that a missing archive fails the run before hours of indexing.
            for missing in [] if trial else [other for other in archives if not other.exists()]:
                deque(download(archives[missing], missing, progress), maxlen=0)
        with closing(_chunks(path, archives, progress)) as chunks:
            for file in unpack(File(root, path.name, stream_of(lambda: next(chunks, b"")))):
                if isinstance(file, Skipped) and file.source == root:
                    yield Skipped(root, f"{path.name}: {file.reason} To download it again, delete {path}.")
                elif fnmatch(file.source, self.members):
                    yield file


def _chunks(path: Path, archives: dict[Path, str], progress: Progress) -> Generator[bytes, None, None]:
    with _advising_on_failure(archives):
        yield from download(archives[path], path, progress)


@contextmanager
def _advising_on_failure(archives: dict[Path, str]) -> Iterator[None]:
    try:
        yield
    except DownloadError as error:
        missing = " ".join(url for path, url in archives.items() if not path.exists())
        given = " ".join(str(path) if path.exists() else path.name for path in archives)
        raise CrosslexError(
            f"{error} Try again, or fetch {missing} and run: crosslex index {given}"
        ) from error
