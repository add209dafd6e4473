"""The facade that the command line, the server and Python programs all call."""

import os
from collections.abc import Callable, Iterable, Iterator, Mapping
from typing import Any, Self

from crosslex.documents import Document, Progress, Skipped, ignore_progress, log_skipped
from crosslex.entries import act_number
from crosslex.errors import InputError, LanguageError, NotFoundError, QueryError
from crosslex.hooks import call_hook
from crosslex.options import Candidates
from crosslex.results import Answer, Hit, Info, Suggestion, Summary, Topic
from crosslex.searching.searcher import Searcher, editions_of, filters_for
from crosslex.stores import store_at
from crosslex.stores.attachments import PLUGIN, THESAURUS, stored_settings
from crosslex.stores.base import FORMAT_VERSION, View, read_from
from crosslex.text.languages import supported_language
from crosslex.thesaurus import Thesaurus

Location = str | os.PathLike[str]
Strings = str | Iterable[str] | None


class Index:
    """A collection of acts, in a folder or a cluster. It sees other processes' writes, and threads may share it."""

    def __init__(self, location: Location) -> None:
        """The index here, which the first `add` creates."""
        self.store = store_at(location)
        self._searcher = Searcher(lambda: call_hook("load_reranker", self))

    @classmethod
    def open(cls, location: Location) -> Self:
        index = cls(location)
        with index.store.view(whole=False):
            return index

    @classmethod
    def build(cls, documents: Iterable[Document] | Location, location: Location, **options: Any) -> Self:
        """`add` the documents to the index at `location`, new or not, and return the index."""
        index = cls(location)
        index.add(documents, **options)
        return index

    def add(
        self,
        *sources: Iterable[Document] | Document | Location,
        replace: bool = False,
        prune: bool = False,
        retrain: bool = True,
        thesaurus: Location | None = None,
        on_skip: Callable[[Skipped], None] = log_skipped,
        progress: Progress = ignore_progress,
        **options: Any,
    ) -> Summary:
        """Add new documents, replace changed ones and pass over the rest. A source is a path or documents.

        The further options are those of `read` (`lang`, `languages`, `id_prefix`, `limit`, `columns`) and the
        fields of `Settings` (`model`, `topics` and so on). New settings or a new thesaurus retrain the model.
        """
        from crosslex.writing.adding import Addition

        addition = Addition(sources, options, prune, on_skip, progress)
        names = _read_thesaurus(thesaurus)
        with self.store.change(create=True) as change:
            summary = addition.apply(change, names, overwrite=replace, when_stale=retrain)
        if summary.retrained:
            self._tell_plugins()
        return summary

    def remove(self, *ids: str | Iterable[str], lang: str | None = None) -> int:
        """Erase these acts, or only their editions in `lang`. Returns the number of documents erased."""
        wanted = list(dict.fromkeys(id for item in ids for id in _listed(item)))
        lang = None if lang is None else supported_language(lang)
        with self.store.change() as change:
            headings = change.headings([act_number(id) for id in wanted])
            headings = [heading for heading in headings if lang in (None, heading.document.lang)]
            found = {heading.document.id for heading in headings}
            if missing := [id for id in wanted if id not in found]:
                raise NotFoundError(
                    f"No document has the id '{missing[0]}'{f' in {lang}' if lang else ''}, so nothing was removed; "
                    "'crosslex export' lists the ids."
                )
            change.delete(headings)
        return len(headings)

    def retrain(
        self, *, thesaurus: Location | None = None, progress: Progress = ignore_progress, **settings: Any
    ) -> None:
        """Learn the model afresh from the stored documents, with any of `Settings` changed."""
        from crosslex.writing import upkeep

        names = _read_thesaurus(thesaurus)
        with self.store.change() as change:
            upkeep.configure(change, settings, names)
            upkeep.retrain(change, progress)
            upkeep.encode_pending(change, progress)
        self._tell_plugins()

    def copy(self, destination: Location, *, progress: Progress = ignore_progress) -> Self:
        """A consistent copy, with the same model, in a new folder or cluster index."""
        from crosslex.writing.upkeep import copy_into

        copy = type(self)(destination)
        with self.store.view() as view, copy.store.change(create=True) as change:
            if change.attachments():
                raise InputError(f"{copy.store.location} is an index already; copy to a new place.")
            copy_into(change, view, progress)
        return copy

    def search(
        self,
        text: str | Document | None = None,
        *,
        file: Location | None = None,
        id: str | None = None,
        lang: str | None = None,
        languages: Strings = None,
        prefer: str | None = None,
        label: Strings = None,
        where: Mapping[str, Any] | None = None,
        since: object = None,
        until: object = None,
        k: int = 10,
        offset: int = 0,
        explain: bool = False,
        rerank: bool = True,
        candidates: str = Candidates.auto,
    ) -> list[Hit]:
        """The acts most related to a text, a file or an indexed act, which is itself left out."""
        filters = filters_for(_listed(label), where or {}, since, until)
        codes = _language_codes(languages)

        def hits(view: View) -> list[Hit]:
            query = self._searcher.query(view, text, file, id, lang)
            request = self._searcher.request(view, codes, filters, k, offset, rerank, candidates, id)
            return self._searcher.hits(view, query, request, offset, prefer, explain)

        return read_from(self.store, hits)

    def search_many(self, queries: Iterable[str | Document], **options: Any) -> Iterator[Answer]:
        """`search` for each query in turn. One that cannot be answered gets an `error`, and the rest go on."""
        # A mistaken option is no query's fault.
        _language_codes([options.get("lang") or "", options.get("prefer") or ""])
        options |= {
            "languages": _language_codes(options.get("languages")),
            "label": _listed(options.get("label")),
        }
        for number, query in enumerate([queries] if isinstance(queries, str) else queries, 1):
            name = (isinstance(query, Document) and query.id) or str(number)
            try:
                yield Answer(name, tuple(self.search(query, **options)))
            except (QueryError, LanguageError) as error:
                yield Answer(name, (), str(error))

    def classify(
        self,
        text: str | Document | None = None,
        *,
        file: Location | None = None,
        id: str | None = None,
        lang: str | None = None,
        k: int = 5,
    ) -> list[Suggestion]:
        """Labels for a text, by a vote of the nearest labelled acts in any language."""
        searcher = self._searcher
        return read_from(
            self.store,
            lambda view: searcher.classify(view, searcher.query(view, text, file, id, lang), id, k),
        )

    def topics(
        self,
        text: str | Document | None = None,
        *,
        file: Location | None = None,
        id: str | None = None,
        lang: str | None = None,
    ) -> list[Topic]:
        """All topics; or, given a text, a file or an id, those of its hierarchy with their levels."""

        def topics(view: View) -> list[Topic]:
            if text is None and file is None and id is None:
                return self._searcher.all_topics(view, lang)
            return self._searcher.topics_of(view, self._searcher.query(view, text, file, id, lang))

        return read_from(self.store, topics)

    def language_of(self, text: str) -> str:
        """The language that `search` takes this text to be in."""
        return read_from(self.store, lambda view: self._searcher.query(view, text, None, None, None).lang)

    def show(self, id: str, *, lang: str | None = None) -> list[Document]:
        """The editions of an act."""
        return read_from(self.store, lambda view: editions_of(view, id, lang), whole=False)

    def export(self) -> Iterator[Document]:
        with self.store.view(whole=False) as view:
            yield from view.documents()

    def info(self) -> Info:
        def info(view: View) -> Info:
            model, counts, names = view.model(), dict(view.counts()), view.attachments()
            sizes = [len(topics.words) for topics in model.alignment.topics.values()] if model else [0]
            return Info(
                location=self.store.location,
                format=FORMAT_VERSION,
                model=str(stored_settings(view).model),
                documents=sum(counts.values()),
                languages=counts,
                topics=sum(sizes) if model and model.alignment.synsets else sizes[0],
                trained_on=sum(model.trained_on.values()) if model else 0,
                lexicons=model.lexicons if model else {},
                thesaurus=THESAURUS in names,
                plugins=tuple(sorted(name.removeprefix(PLUGIN) for name in names if name.startswith(PLUGIN))),
            )

        return read_from(self.store, info)

    def attachment(self, name: str) -> bytes | None:
        """What a plug-in keeps with the index under this name."""
        return read_from(self.store, lambda view: view.attachment(PLUGIN + name), whole=False)

    def attach(self, name: str, update: Callable[[bytes | None], bytes | None]) -> None:
        """Replace a plug-in's attachment by `update(what it holds now)`, in one write. None drops it."""
        with self.store.change() as change:
            change.attach(PLUGIN + name, update(change.attachment(PLUGIN + name)))

    def _tell_plugins(self) -> None:
        if self.info().plugins:
            call_hook("after_training", self)


def _listed(value: Strings) -> list[str]:
    if isinstance(value, Iterable) and not isinstance(value, str):
        return list(map(str, value))
    return [] if value is None else [str(value)]


def _language_codes(value: Strings) -> list[str]:
    return [supported_language(code) for item in _listed(value) for code in item.replace(",", " ").split()]


def _read_thesaurus(path: Location | None) -> Thesaurus | None:
    if path is None:
        return None
    from crosslex.readers.thesaurus import read_thesaurus

    return read_thesaurus(path)
