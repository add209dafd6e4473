"""From sources to documents. What cannot be read is reported, and the rest goes on."""

import hashlib
import io
import os
import re
from collections import deque
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from itertools import islice
from pathlib import Path, PurePosixPath

from crosslex.documents import Document, Progress, Skipped, ignore_progress, log_skipped
from crosslex.errors import InputError
from crosslex.readers.celex import official_url
from crosslex.readers.cleaning import cleaned, language_of
from crosslex.readers.files import FILE_FAULTS, File, reason_for
from crosslex.readers.formats import acts_in
from crosslex.readers.records import Columns
from crosslex.readers.rows import JSON_SUFFIXES, TABLE_SUFFIXES, Row
from crosslex.readers.walking import ARCHIVE_NAME, Found, children_of, source_of, unpack, walk
from crosslex.text.languages import LANGUAGES, language_code, supported_language

CORPUS = "corpus:"

_JRC_NAME = re.compile(r"jrc.+-([a-z]{2})\.xml")
_SOURCES_IN_TURN = 32  # so that a trial holds few files open

Source = str | os.PathLike[str]


def read(
    *sources: Source,
    lang: str | None = None,
    languages: Iterable[str] | None = None,
    id_prefix: str = "",
    limit: int | None = None,
    columns: Mapping[str, str] | None = None,
    any_language: bool = False,
    verbatim: bool = False,
    keep_empty: bool = False,
    short_ids: bool = False,
    on_skip: Callable[[Skipped], None] = log_skipped,
    progress: Progress = ignore_progress,
) -> Iterator[Document]:
    """Stream the documents of files, folders, archives and public corpora such as `corpus:jrc-acquis`.

    `lang` is the language of documents that state none; `languages` selects editions. `limit` stops after
    that many documents, drawn from the sources in turn. `columns` maps a field to the column that holds it.
    `any_language` refuses no language, `verbatim` leaves the text of text files and rows exactly as given,
    and `keep_empty` lets documents without text through. With `short_ids`, a document that states no id is
    named by its place within the first source, such as its row's number, and not by where that source lies.
    """
    if limit is not None and limit < 0:
        raise InputError(f"The limit must not be negative, but is {limit}.")
    code = language_code if any_language else supported_language
    reader = _Reader(
        lang=code(lang) if lang else "",
        languages=tuple(map(code, languages.split(",") if isinstance(languages, str) else languages or ())),
        id_prefix=id_prefix,
        columns=Columns.mapped(columns or {}),
        any_language=any_language,
        verbatim=verbatim,
        keep_empty=keep_empty,
        on_skip=on_skip,
        id_root=source_root(sources[0]) if short_ids and sources else "",
    )
    distinct = {source_root(source): source for source in sources}.values()
    parts = [part for source in distinct for part in _parts(source, reader, limit is not None, progress)]
    return _counted(map(reader.documents, parts), limit, progress)


def read_bytes(
    data: bytes,
    name: str,
    *,
    lang: str | None = None,
    any_language: bool = False,
    verbatim: bool = False,
    on_skip: Callable[[Skipped], None] = log_skipped,
) -> Iterator[Document]:
    """The documents of an upload. `name` tells its format, and is their `source`."""
    reader = _Reader(
        lang=(language_code if any_language else supported_language)(lang) if lang else "",
        columns=Columns.mapped({}),
        any_language=any_language,
        verbatim=verbatim,
        on_skip=on_skip,
        id_seed=hashlib.sha256(data).hexdigest(),  # uploads have no folder to tell them apart
    )
    name = source_of(name)
    return reader.documents(unpack(File(name, re.split(r"[/\\]", name)[-1], io.BytesIO(data))))


def source_root(source: Source) -> str:
    """What the `source` of each document from this source starts with."""
    if isinstance(source, str) and source.startswith(CORPUS):
        return f"{source.lower()}!"
    path = Path(source).expanduser().resolve()
    return source_of(path) + (os.sep if path.is_dir() else "!" if ARCHIVE_NAME.search(path.name) else "")


def _parts(source: Source, reader: "_Reader", trial: bool, progress: Progress) -> list[Found]:
    """The parts of a source that a trial should draw on alike, such as the folder of each language."""
    if isinstance(source, str) and source.startswith(CORPUS):
        from crosslex.readers.corpora import Corpus

        languages = reader.languages or ([reader.lang] if reader.lang else list(LANGUAGES))
        return Corpus.named(source.removeprefix(CORPUS)).parts(languages, trial, progress)
    if isinstance(source, str) and re.match("https?://", source):
        raise InputError(f"{source} is a web address; download it and pass the file.")
    path = Path(source).expanduser()
    if not os.fspath(source) or not path.exists():
        raise InputError(f"'{source}' does not exist; pass a file, a folder, an archive or corpus:NAME.")
    path = path.resolve()
    return [walk(child, (path,)) for child in children_of(path)] if trial and path.is_dir() else [walk(path)]


def _counted(
    parts: Iterator[Iterator[Document]], limit: int | None, progress: Progress
) -> Iterator[Document]:
    for count, document in enumerate(
        islice(_in_turn(parts, 1 if limit is None else _SOURCES_IN_TURN), limit), 1
    ):
        progress("Reading documents", count, limit)
        yield document


def _in_turn(parts: Iterator[Iterator[Document]], at_once: int) -> Iterator[Document]:
    waiting = deque(islice(parts, at_once))
    while waiting:
        if document := next(part := waiting.popleft(), None):
            yield document
            waiting.append(part)
        else:
            waiting.extend(islice(parts, 1))


@dataclass(frozen=True, kw_only=True)
class _Reader:
    lang: str
    languages: Sequence[str] = ()
    id_prefix: str = ""
    id_seed: str = ""
    id_root: str = ""  # if given, made-up ids tell the place below it
    columns: Columns
    any_language: bool
    verbatim: bool
    keep_empty: bool = False
    on_skip: Callable[[Skipped], None]

    def documents(self, files: Found) -> Iterator[Document]:
        for file in files:
            for outcome in [file] if isinstance(file, Skipped) else self._outcomes(file):
                if isinstance(outcome, Skipped):
                    self.on_skip(outcome)
                else:
                    yield outcome

    def _file_id(self, file: File) -> str:
        if self.id_root:
            return file.source.removeprefix(self.id_root)
        digest = hashlib.sha256((self.id_seed + file.source).encode()).hexdigest()
        return f"{'_'.join(PurePosixPath(file.name).stem.split())}-{digest[:8]}"

    def _outcomes(self, file: File) -> Iterator[Document | Skipped]:
        file_id = self._file_id(file)
        if file.suffix in JSON_SUFFIXES + TABLE_SUFFIXES:
            yield from self._row_outcomes(file, file_id and f"{file_id}:")
        elif not (jrc := _JRC_NAME.fullmatch(file.name)) or self._selects(jrc[1]):
            try:
                yield from self._finished(acts_in(file, self.verbatim), file, file_id or file.name)
            except FILE_FAULTS as fault:
                yield Skipped(file.source, reason_for(fault))

    def _row_outcomes(self, file: File, id_start: str) -> Iterator[Document | Skipped]:
        count = line = 0
        try:
            for count, (line, row) in enumerate(self.columns.rows(file), 1):
                try:
                    yield from self._finished(self._documents_in(row), file, f"{id_start}{count}")
                except InputError as fault:
                    yield Skipped(file.source, str(fault), line)
            if not count:
                raise InputError("It has no rows.")
        except FILE_FAULTS as fault:
            rest = f" Nothing after line {line} was read." if line else ""
            yield Skipped(file.source, reason_for(fault) + rest)

    def _documents_in(self, row: Row | InputError) -> list[Document]:
        if isinstance(row, InputError):
            raise row
        if (editions := self.columns.editions(row)) is None:
            return [self.columns.document(row)]
        wanted = [act for act in editions if self.any_language or language_code(act.lang) in LANGUAGES]
        if not wanted and not self.languages:
            raise InputError(f"It has no text in a supported language ({', '.join(LANGUAGES)}).")
        return wanted

    def _selects(self, lang: str) -> bool:
        return not self.languages or not lang or lang in self.languages

    def _finished(self, documents: list[Document], file: File, fallback_id: str) -> Iterator[Document]:
        for document in documents:
            lang = language_code(document.lang) or self.lang
            if not self._selects(lang):
                continue
            document = cleaned(document, self.verbatim)
            if not document.text or document.text.isspace():
                if not self.keep_empty:
                    raise InputError("Its text is empty.")
            elif not lang:
                lang = language_of(document, self.any_language)
            elif not self.any_language:
                supported_language(lang)
            if self._selects(lang):
                url = document.url or official_url(document.id, lang)
                id = self.id_prefix + (document.id or fallback_id)
                yield replace(document, id=id, lang=lang, url=url, source=file.source)
