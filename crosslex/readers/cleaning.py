"""What holds for every document, whatever its format: clean strings and a known language."""

import re
import unicodedata
from dataclasses import replace
from typing import Any

from crosslex.documents import MAX_DOCUMENT_CHARACTERS, Document
from crosslex.errors import InputError, LanguageError
from crosslex.readers.files import MAX_NESTING
from crosslex.text.languages import LANGUAGES, detect_language


def cleaned(document: Document, verbatim: bool) -> Document:
    if len(document.text) > MAX_DOCUMENT_CHARACTERS:
        raise InputError(
            f"Its text is longer than the limit of {MAX_DOCUMENT_CHARACTERS:,} characters; split it."
        )
    return replace(
        document,
        id=_one_line(document.id),
        title=_one_line(document.title),
        text=_encodable(document.text) if verbatim else _normal(document.text).strip(),
        labels=tuple(map(_one_line, document.labels)),
        url=_encodable(document.url),
        metadata=_normal_value(document.metadata, MAX_NESTING),
    )


def language_of(document: Document, any_language: bool) -> str:
    """The detected language. Unless `any_language`, it is a supported one."""
    code = detect_language(f"{document.title}\n{document.text}")
    if any_language or code in LANGUAGES:
        return code or ""
    if code:
        raise LanguageError(
            f"Its language seems to be '{code}', which is not supported ({', '.join(LANGUAGES)} are). "
            "If that is wrong, state it with --lang."
        )
    raise LanguageError("Its language cannot be told from the text; state it with --lang.")


def _encodable(text: str) -> str:
    return re.sub("[\ud800-\udfff]", "\ufffd", text)


def _normal(text: str) -> str:
    try:  # bytes are much the quickest to search
        is_clean = b"\0" not in text.encode() and "\r" not in text and "\ufeff" not in text
    except UnicodeEncodeError:
        is_clean = False
    if not is_clean:
        text = re.sub("\r\n?", "\n", re.sub("[\0\ufeff]", "", _encodable(text)))
    return unicodedata.normalize("NFC", text)


def _one_line(text: str) -> str:
    return text if text.isascii() and text.isalnum() else " ".join(_normal(text).split())


def _normal_value(value: Any, levels_left: int) -> Any:
    if levels_left < 0:
        raise InputError(f"It is nested past the limit of {MAX_NESTING} levels.")
    if isinstance(value, dict):
        return {_normal(key): _normal_value(item, levels_left - 1) for key, item in value.items()}
    if isinstance(value, list):
        return [_normal_value(item, levels_left - 1) for item in value]
    return _normal(value) if isinstance(value, str) else value
