"""Which reader a file that holds one act gets, and what all such acts have in common."""

import re
from collections.abc import Callable
from dataclasses import replace
from importlib import import_module

from crosslex.documents import Document
from crosslex.errors import InputError
from crosslex.readers.celex import CELEX, celex_in_name
from crosslex.readers.dates import find_date
from crosslex.readers.files import FILE_FAULTS, File, check_length, decode
from crosslex.readers.prose import opening_title, unwrap
from crosslex.text.languages import LANGUAGES

# Each module has `parse(data) -> list[Document]`, which is empty for a corpus's companion.
_MODULES = {
    ".docx": "word",
    ".htm": "webpage",
    ".html": "webpage",
    ".xhtml": "webpage",
    ".md": "markdown",
    ".markdown": "markdown",
    ".pdf": "pdf",
    ".akn": "xml_acts",
    ".fmx": "xml_acts",
    ".fmx4": "xml_acts",
    ".tei": "xml_acts",
    ".xml": "xml_acts",
}
_SIGNATURES = {rb"%PDF-": ".pdf", rb"\s*<(!doctype )?html": ".html", rb"\s*<\?xml": ".xml"}
_SAVE_AS = {".doc": "DOCX", ".odt": "DOCX", ".rtf": "DOCX", ".xls": "CSV", ".xlsx": "CSV", ".ods": "CSV"}
_TEXT_SUFFIX = re.compile(rf"(\.(te?xt|{'|'.join(LANGUAGES)}|\d+|.* .*))?")  # also 'act.fr' and 'Lei n.º 8'
_BINARY_SHARE = 0.05
_DATED_TITLE_CHARACTERS = 160  # a later date is that of an act that it amends


def acts_in(file: File, verbatim: bool) -> list[Document]:
    suffix = file.suffix
    if suffix in _SAVE_AS:
        raise InputError(f"The format {suffix} is not supported; save it as {_SAVE_AS[suffix]}.")
    data = file.read()
    if not data:
        raise InputError("It is empty.")
    if suffix not in _MODULES and suffix != ".txt":
        suffix = next((known for mark, known in _SIGNATURES.items() if re.match(mark, data, re.I)), suffix)
    parse: Callable[[bytes], list[Document]] = _plain_text
    if suffix in _MODULES:
        parse = import_module(f"crosslex.readers.{_MODULES[suffix]}").parse
    elif not _TEXT_SUFFIX.fullmatch(suffix):
        raise InputError(f"The format {suffix} is not supported; save it as PDF, DOCX, HTML or text.")
    try:
        acts = [_completed(act, file.name) for act in parse(data)]
    except FILE_FAULTS:
        raise
    except Exception as fault:  # whatever one file does to a library, the run goes on
        raise InputError(f"Its reader failed unexpectedly ({fault!r:.200}).") from fault
    if verbatim and _MODULES.get(suffix, "markdown") == "markdown":
        return [replace(act, text=decode(data)) for act in acts]
    return acts


def _plain_text(data: bytes) -> list[Document]:
    text = decode(data)
    check_length(len(text))
    if text.count("\0") + text.count("\ufffd") > _BINARY_SHARE * len(text):
        raise InputError("It holds binary data, not text.")
    return [Document(text="\n".join(unwrap(text.splitlines())))]


def _completed(act: Document, name: str) -> Document:
    id = act.id or celex_in_name(name)
    title = act.title or opening_title(act.text[:10_000].split("\n"))
    date = act.date or find_date(title[:_DATED_TITLE_CHARACTERS])
    if not act.date and (celex := CELEX.fullmatch(id)) and abs(int(date[:4] or 0) - int(celex["year"])) > 1:
        date = celex["year"]
    return replace(act, id=id, title=title, date=date)
