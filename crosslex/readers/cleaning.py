"""What holds for every document, whatever its format: clean strings and a known language."""

import re
from contextlib import suppress
from dataclasses import replace
from typing import Any

from crosslex.documents import Document
from crosslex.errors import LanguageError
from crosslex.readers.files import check_length, check_nesting
from crosslex.text.accents import composed
from crosslex.text.languages import LANGUAGES, detect_language

_SHORT_CHARACTERS = 200


def cleaned(document: Document, verbatim: bool) -> Document:
    check_length(len(document.text))
    text = _encodable(document.text) if verbatim else _normal(document.text).strip()
    check_length(len(text))  # NFC spells a few characters out
    return replace(
        document,
        id=_one_line(document.id),
        title=_one_line(document.title),
        text=text,
        labels=tuple(map(_one_line, document.labels)),
        url=_encodable(document.url),
        metadata=_normal_value(document.metadata),
    )


def language_of(document: Document, any_language: bool) -> str:
    """The detected language. Unless `any_language`, it is a supported one."""
    text = f"{document.title}\n{document.text}"
    code = detect_language(text) or ""
    is_short = len(text) < _SHORT_CHARACTERS
    if any_language and not (is_short and code == "en"):  # which the detector says when in doubt
        return code
    if is_short or not code:
        from crosslex.text.guess import guess_language  # which loads the lexicons

        with suppress(LanguageError):
            return guess_language(text)
    elif code in LANGUAGES:
        return code
    if any_language:
        return ""
    if code and code not in LANGUAGES:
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
    return composed(text)


def _one_line(text: str) -> str:
    return text if text.isascii() and text.isalnum() else " ".join(_normal(text).split())


def _normal_value(value: Any, depth: int = 0) -> Any:
    check_nesting(depth)
    if isinstance(value, dict):
        return {_normal(key): _normal_value(item, depth + 1) for key, item in value.items()}
    if isinstance(value, list):
        return [_normal_value(item, depth + 1) for item in value]
    return _normal(value) if isinstance(value, str) else value
