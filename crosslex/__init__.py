"""A search engine for law across languages."""

from crosslex.documents import Document, Skipped
from crosslex.errors import CrosslexError

__all__ = ["CrosslexError", "Document", "Skipped"]
