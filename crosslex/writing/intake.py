"""Decides, for each document offered, whether it is new, changed, known already or in conflict."""

import json
import math
from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import replace

import numpy as np

from crosslex.documents import Document, Skipped
from crosslex.errors import InputError
from crosslex.readers import lies_within, parse_date
from crosslex.readers.cleaning import cleaned
from crosslex.stores.base import Change, Heading, Key, digest_of
from crosslex.text.guess import guess_language
from crosslex.text.languages import supported_language

BATCH_CHARACTERS = 4_000_000
BATCH_DOCUMENTS = 5000


def in_batches(documents: Iterable[Document]) -> Iterator[list[Document]]:
    batch: list[Document] = []
    characters = 0
    for document in documents:
        batch.append(document)
        characters += len(document.text)
        if characters >= BATCH_CHARACTERS or len(batch) == BATCH_DOCUMENTS:
            yield batch
            batch, characters = [], 0
    if batch:
        yield batch


def completed(document: Document, lang: str | None = None, id_prefix: str = "") -> Document:
    """A document that a program made, as a reader would have given it."""
    stated = {name: value for name, value in vars(document).items() if not _is_missing(value)}
    document = Document(**{"text": "", **stated})
    try:
        metadata = json.loads(json.dumps(dict(document.metadata), default=plain))
    except (TypeError, ValueError, RecursionError) as error:
        raise InputError(f"Its metadata cannot be stored as JSON ({error}).") from error
    labels = [document.labels] if isinstance(document.labels, str) else map(str, document.labels)
    document = cleaned(replace(document, id=str(document.id), labels=tuple(labels), metadata=metadata), False)
    if not document.text:
        raise InputError("Its text is empty.")
    lang = document.lang or lang
    return replace(
        document,
        id=id_prefix + (document.id or digest_of(document.text)[:12]),
        lang=supported_language(lang) if lang else guess_language(f"{document.title}\n{document.text}"),
        date=parse_date(str(document.date)) if document.date else "",
    )


def plain(value: object) -> object:
    """NumPy's numbers and arrays as Python's, for JSON."""
    if isinstance(value, np.generic | np.ndarray):
        return value.tolist()
    raise TypeError(f"{value!r} is a {type(value).__name__}")


def _is_missing(value: object) -> bool:
    """What a database or a data frame gives for an empty cell."""
    return value is None or (isinstance(value, float) and math.isnan(value))


class Intake:
    def __init__(self, change: Change, overwrite: bool, skip: Callable[[Skipped], None]) -> None:
        self._change, self._overwrite, self._skip = change, overwrite, skip
        self._seen: dict[Key, str] = {}
        self._refused: set[Key] = set()
        self.outcomes: Counter[str] = Counter()

    def take(self, documents: Iterable[Document]) -> None:
        for batch in in_batches(documents):
            keys = [Key.of(document) for document in batch]
            stored = {Key.of(old.document): old for old in self._change.headings([key.act for key in keys])}
            headings, texts = [], []
            for key, document in zip(keys, batch, strict=True):
                try:
                    if heading := self._to_store(key, Heading.of(document), stored.get(key)):
                        headings.append(heading)
                        texts.append(document.text)
                except InputError as conflict:
                    self._refused.add(key)
                    self._skip(Skipped(document.source or document.id, str(conflict)))
            if headings:
                self._change.put(headings, texts)

    def _to_store(self, key: Key, new: Heading, old: Heading | None) -> Heading | None:
        name = f"'{new.document.id}' ({key.lang})"
        if key in self._seen:
            if self._seen[key] != new.digest:
                raise InputError(
                    f"A different text in this run has the id {name}; index them apart, with --id-prefix."
                )
            self.outcomes["unchanged"] += 1
            return None
        if old and old.document.source != new.document.source and not self._overwrite:
            if old.digest != new.digest:
                raise InputError(
                    f"The id {name} holds a different text from {old.document.source or 'a program'}; "
                    "use --replace to overwrite it or --id-prefix to keep both."
                )
            # Another copy of the same text may add to what is known, but takes nothing away.
            stated = {field: value for field, value in vars(new.document).items() if value}
            new = Heading(replace(old.document, **stated), new.digest)
        self._seen[key] = new.digest
        only_moved = old and old == Heading(replace(new.document, source=old.document.source), new.digest)
        self.outcomes["unchanged" if only_moved else "replaced" if old else "added"] += 1
        return None if old == new else new

    def prune(self, roots: Sequence[str], failed: Iterable[str], languages: Sequence[str]) -> None:
        """Delete what has left these sources. A file that could not be read in full keeps its documents.

        So does one whose document came from elsewhere and was refused, or neither text would be left.
        """
        spared, offered = set(failed), self._refused.union(self._seen)
        gone = [
            heading
            for heading in self._change.all_headings()
            if Key.of(document := heading.document) not in offered
            and (not languages or document.lang in languages)
            and any(lies_within(document.source, root) for root in roots)
            and not any(lies_within(document.source, source) for source in spared)
        ]
        self._change.delete(gone)
        self.outcomes["pruned"] += len(gone)
