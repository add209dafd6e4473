"""Checks where a command is to write, before its work is done."""

from collections.abc import Iterable
from pathlib import Path

from crosslex.errors import InputError

REPORT, WEIGHTS = (".html", ".htm"), (".npz",)


def check_destination(path: Path, suffixes: tuple[str, ...], inputs: Iterable[str | Path] = ()) -> None:
    """The suffix guards against a forgotten option value, which would make the next file the output."""
    if path.suffix.lower() not in suffixes or path.is_dir() or not path.parent.is_dir():
        raise InputError(f"Cannot write to {path}; name a {suffixes[0]} file in an existing folder.")
    if path.exists() and any(Path(source).exists() and path.samefile(source) for source in set(inputs)):
        raise InputError(f"The output would overwrite the input {path}; give it another name.")
