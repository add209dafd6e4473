"""The text layer of a PDF, without running headers, line-end hyphens, ligatures or detached accents."""

import re
import threading
import unicodedata
from collections import Counter
from contextlib import closing

import pypdfium2 as pdfium

from crosslex.documents import Document
from crosslex.errors import InputError
from crosslex.readers.files import check_length
from crosslex.readers.prose import unwrap

MAX_PAGES = 20_000

_PDFIUM = threading.Lock()  # it is not thread-safe
_MIN_LETTERS_A_PAGE = 20
_MARGIN_LINES = 3
_LIGATURES = {code: unicodedata.normalize("NFKC", chr(code)) for code in range(0xFB00, 0xFB07)}
_ACCENTS = {"´": "\u0301", "`": "\u0300", "ˆ": "\u0302", "˜": "\u0303", "¨": "\u0308", "¸": "\u0327"}
_DETACHED_ACCENT = re.compile(
    r"(?P<c>[cC]) ?¸|(?P<mark>[´`ˆ¨](?=[aeiouı])|˜(?=[ano])|¸(?=c))(?P<base>\w)", re.I
)
_BROKEN_WORD = re.compile(r"\b(\w+)[\ufffe\x02](\w+)")  # PDFium's mark for a hyphen that ends a line


def parse(data: bytes) -> list[Document]:
    pages = _pages(data)
    with_text = sum(len(re.findall(r"[^\W\d]", page[:2000])) >= _MIN_LETTERS_A_PAGE for page in pages)
    if not any(map(str.strip, pages)) or (len(pages) > 2 and with_text < len(pages) / 4):
        raise InputError(
            "It is a scan, with no text on most pages; run OCR on it, for example with ocrmypdf."
        )
    text = "\n".join(_without_margins([page.splitlines() for page in pages])).translate(_LIGATURES)
    text = _rejoined(unicodedata.normalize("NFC", _DETACHED_ACCENT.sub(_attached, text)))
    return [Document(text="\n".join(unwrap(text.split("\n"))))]


def _pages(data: bytes) -> list[str]:
    pages, characters = [], 0
    try:
        with _PDFIUM, closing(pdfium.PdfDocument(data)) as pdf:
            if len(pdf) > MAX_PAGES:
                raise InputError(f"It has more than the limit of {MAX_PAGES:,} pages; split it.")
            for page in pdf:
                with closing(page), closing(page.get_textpage()) as layer:
                    pages.append(layer.get_text_range())
                check_length(characters := characters + len(pages[-1]))
    except pdfium.PdfiumError as fault:
        if fault.err_code in (pdfium.raw.FPDF_ERR_PASSWORD, pdfium.raw.FPDF_ERR_SECURITY):
            raise InputError("It is encrypted; save a copy without the password.") from fault
        raise InputError("It is damaged, cut short or not a PDF; get a new copy.") from fault
    return pages


def _without_margins(pages: list[list[str]]) -> list[str]:
    """All lines but those that recur, page numbers aside, at the edges of most pages."""

    def edges(lines: list[str]) -> dict[int, str]:
        positions = [*range(len(lines))[:_MARGIN_LINES], *range(len(lines))[-_MARGIN_LINES:]]
        return (
            {n: _without_page_number(lines[n]) for n in positions} if len(lines) > 2 * _MARGIN_LINES else {}
        )

    counts = Counter(line for lines in pages for line in set(edges(lines).values()))
    running = {line for line, count in counts.items() if count >= max(3, 0.4 * len(pages))}
    kept = []
    for number, lines in enumerate(pages):
        margin = {n for n, line in edges(lines).items() if line in running}
        # The first page keeps its top, which is often the title that the other pages repeat.
        kept += [
            line for n, line in enumerate(lines) if n not in margin or (number == 0 and n < _MARGIN_LINES)
        ]
    return kept


def _without_page_number(line: str) -> str:
    is_heading = re.match(r"\s*(art|sec|§|cl[aá]u)", line, re.IGNORECASE)
    return line if is_heading else re.sub(r"\d+", "0", line.strip())


def _attached(match: re.Match[str]) -> str:
    if match["c"]:
        return match["c"] + _ACCENTS["¸"]
    return match["base"].replace("ı", "i") + _ACCENTS[match["mark"]]


def _rejoined(text: str) -> str:
    """'regu-lation' loses its hyphen; 'Decreto-Lei', and whatever else the text hyphenates, keeps it."""
    hyphenated = set(re.findall(r"\b(?=(\w+-\w+))", text.lower()))

    def rejoin(match: re.Match[str]) -> str:
        compound = f"{match[1]}-{match[2]}"
        is_compound = (
            compound.lower() in hyphenated or match[2].istitle() or not (match[1] + match[2]).isalpha()
        )
        return compound if is_compound else match[1] + match[2]

    return re.sub("[\ufffe\x02]", "-", _BROKEN_WORD.sub(rejoin, text))
