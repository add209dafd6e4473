"""One spelling for a letter with an accent, however it was typed."""

import re
import unicodedata

_SOME_LINES = re.compile(r"(?s).{1,20000}[^\n]*")


def composed(text: str) -> str:
    """NFC, some lines at a time: one loose accent makes all the text around it twenty times as slow."""
    if text.isascii():
        return text
    return _SOME_LINES.sub(lambda lines: unicodedata.normalize("NFC", lines[0]), text)
