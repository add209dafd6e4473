"""A search engine for law across languages."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

from crosslex.documents import Document, Skipped
from crosslex.errors import CrosslexError
from crosslex.results import Hit

if TYPE_CHECKING:
    from crosslex.index import Index
    from crosslex.readers import read

__all__ = ["CrosslexError", "Document", "Hit", "Index", "Skipped", "read"]

# Loaded on first use, so that `crosslex --help` does without NumPy.
_LATE = {"Index": "crosslex.index", "read": "crosslex.readers"}


def __getattr__(name: str) -> Any:
    if name not in _LATE:
        raise AttributeError(f"module 'crosslex' has no attribute '{name}'")
    return getattr(import_module(_LATE[name]), name)
