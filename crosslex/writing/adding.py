"""One call of `Index.add`, from its sources to its summary."""

import os
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from itertools import chain, islice
from typing import Any

from crosslex.documents import Document, Progress, Skipped
from crosslex.errors import InputError
from crosslex.readers import read, source_root
from crosslex.results import Summary
from crosslex.stores.base import Change
from crosslex.text.languages import supported_language
from crosslex.thesaurus import Thesaurus
from crosslex.writing import upkeep
from crosslex.writing.intake import Intake, completed

_READING_OPTIONS = "lang", "languages", "id_prefix", "limit", "columns"


class Addition:
    """Checks its arguments when it is made, before the index is touched."""

    def __init__(
        self,
        sources: Sequence[Any],
        options: Mapping[str, Any],
        prune: bool,
        on_skip: Callable[[Skipped], None],
        progress: Progress,
    ) -> None:
        self._on_skip, self._progress = on_skip, progress
        self._skipped: list[Skipped] = []
        self._settings = {name: value for name, value in options.items() if name not in _READING_OPTIONS}
        reading = {name: options[name] for name in _READING_OPTIONS if options.get(name) is not None}
        selected = reading.get("languages", ())
        self._languages = list(
            map(supported_language, selected.split(",") if isinstance(selected, str) else selected)
        )
        reading["languages"] = self._languages

        items = _flattened(sources)
        paths = [item for item in items if isinstance(item, str | os.PathLike)]
        made = [
            [item] if isinstance(item, Document) else item
            for item in items
            if not isinstance(item, str | os.PathLike)
        ]
        if prune and (made or "limit" in reading):
            raise InputError("Pruning must see its sources in full: give them as paths, and without a limit.")
        self._roots = [source_root(path) for path in paths] if prune else []
        from_files = read(*paths, **reading, on_skip=self._skip, progress=progress)
        from_program = self._completed(
            chain.from_iterable(made), reading.get("lang"), reading.get("id_prefix", "")
        )
        self._documents = islice(chain(from_files, from_program), reading.get("limit"))

    def apply(
        self, change: Change, thesaurus: Thesaurus | None, overwrite: bool, when_stale: bool
    ) -> Summary:
        is_new = not change.attachments()
        reconfigured = upkeep.configure(change, self._settings, thesaurus)
        intake = Intake(change, overwrite, self._skip)
        intake.take(self._documents)
        if self._roots:
            intake.prune(self._roots, (skipped.source for skipped in self._skipped), self._languages)
        if not intake.outcomes.total() and (is_new or self._skipped):
            raise InputError("No document could be indexed, so nothing has changed; check the sources.")

        def is_due(newly_written: int) -> bool:
            written = upkeep.count_written(change, newly_written)
            model = None if reconfigured else change.model()
            return not model or (when_stale and upkeep.is_stale(model, change.counts(), written))

        if due := is_due(intake.outcomes["added"] + intake.outcomes["replaced"]):
            change.reserve_training()
            due = is_due(0)  # another machine may have trained meanwhile
        if due:
            upkeep.retrain(change, self._progress)
        upkeep.encode_pending(change, self._progress)
        return Summary(**intake.outcomes, retrained=due, skipped=tuple(self._skipped))

    def _skip(self, skipped: Skipped) -> None:
        self._skipped.append(skipped)
        self._on_skip(skipped)

    def _completed(
        self, documents: Iterable[Document], lang: str | None, id_prefix: str
    ) -> Iterator[Document]:
        for number, document in enumerate(documents, 1):
            if not isinstance(document, Document):
                raise InputError(
                    f"Item {number} is a {type(document).__name__}; pass paths or crosslex.Document."
                )
            try:
                document = completed(document, lang, id_prefix)
            except InputError as fault:
                self._skip(Skipped(document.source or document.id or f"document {number}", str(fault)))
                continue
            if not self._languages or document.lang in self._languages:
                yield document


def _flattened(sources: Sequence[Any]) -> list[Any]:
    """Several paths, as in a list or from `Path.glob`, count as those paths."""
    items: list[Any] = []
    for source in sources:
        if isinstance(source, str | os.PathLike | Document):
            items.append(source)
        elif first := list(islice(rest := iter(source), 1)):
            whole = chain(first, rest)
            items += whole if isinstance(first[0], str | os.PathLike) else [whole]
    return items
