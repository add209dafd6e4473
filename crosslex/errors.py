"""Expected failures. Each message is one line that names the cause and the fix."""

from collections.abc import Iterator
from contextlib import contextmanager


class CrosslexError(Exception):
    """A failure that the user can mend."""


class InputError(CrosslexError):
    """A file, a document or an option cannot be used."""


class LanguageError(InputError):
    """A language is unsupported, or cannot be told from the text."""


class QueryError(InputError):
    """A query has nothing to search for."""


class NotFoundError(CrosslexError):
    """No document has this id."""


class StoreError(CrosslexError):
    """The index is missing, damaged, busy or out of reach."""


class MissingExtraError(CrosslexError):
    """An optional dependency is not installed."""


@contextmanager
def needs_extra(extra: str) -> Iterator[None]:
    """Turn a failed late import into the command that installs it."""
    try:
        yield
    except ModuleNotFoundError as error:
        raise MissingExtraError(
            f"This needs {error.name}, from the '{extra}' extra. "
            f"In the crosslex checkout, run: pip install '.[{extra}]'"
        ) from error
