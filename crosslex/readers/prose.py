"""The paragraphs and the title of a text that does not mark them."""

import re
import unicodedata
from collections.abc import Iterable, Sequence
from itertools import takewhile

_MAX_WRAPPED_WIDTH = 160
_MAX_TITLE_CHARACTERS = 1000
_MAX_LINE_CHARACTERS = 200  # of a heading, or of a first line that stands in for a title
_OPENING_PARAGRAPHS = 12

_ITEM_NUMBER = r"(?:\(?(?:\d{1,3}(?:\.\d{1,3})*[a-z]?|[a-z]{1,2}|[ivx]{1,5})[.)]|[-–—•])"
_LONE_NUMBER = re.compile(rf"{_ITEM_NUMBER}|\d{{1,3}}|\[\d{{1,3}}\]|[a-z]|[ivx]{{2,4}}")
_STARTS_ITEM = re.compile(rf"{_ITEM_NUMBER} |\d{{1,2}} [-–—] ")
_NAMES_AN_ACT = re.compile(
    r"""(\S+\ ){0,4}?(
        regulation|directive|decision|recommendation|act|agreement|contract|treaty|convention|proposal|judgment
        |reglamento|directiva|decisión|recomendación|ley|decreto|acuerdo|contrato|tratado|convenio|propuesta
        |sentencia|règlement|décision|recommandation|loi|décret|arrêté?|ordonnance|accord|contrat|traité
        |proposition|regulamento|diretiva|decisão|recomendação|lei|portaria|acordo|acórdão|proposta
        |\w*verordnung|richtlinie|beschluss|entscheidung|\w*gesetz|\w*vertrag|vorschlag|urteil
    )\b""",
    re.IGNORECASE | re.VERBOSE,
)
_CONTINUES_TITLE = re.compile(r"[a-zà-ÿ]+(?![).]\s)\b|(OF|ON|DE|DEL|DO|DA|DU|DES) ")


def tidy(paragraphs: Iterable[str]) -> list[str]:
    """Single spaces, no empty paragraphs, and each lone '(1)' joined to the paragraph that it numbers."""
    tidied: list[str] = []
    lone_number = False
    for paragraph in paragraphs:
        if paragraph := unicodedata.normalize("NFC", " ".join(paragraph.replace("\xad", "").split())):
            tidied.append(f"{tidied.pop()} {paragraph}" if lone_number else paragraph)
            lone_number = not lone_number and bool(_LONE_NUMBER.fullmatch(paragraph))
    return tidied


def unwrap(lines: Iterable[str]) -> list[str]:
    """Paragraphs, from lines that may have been broken at a margin."""
    lines = [unicodedata.normalize("NFC", " ".join(line.split())) for line in lines]
    lengths = sorted(len(line) for line in lines if line) or [0]
    width = lengths[len(lengths) * 9 // 10]
    paragraphs: list[list[str]] = []
    for previous, line in zip(["", *lines], lines, strict=False):
        if line and previous and _runs_on(previous, line, width):
            paragraphs[-1].append(line)
        else:
            paragraphs.append([line])
    joined = [line for paragraph in paragraphs for line in paragraph[1:]]
    # A full line or two before a capital may be chance: a long title, say.
    is_wrapped = 40 <= width <= _MAX_WRAPPED_WIDTH and (
        len(joined) > 2 or any(s[0].islower() for s in joined)
    )
    return tidy(map(" ".join, paragraphs) if is_wrapped else lines)


def _runs_on(previous: str, line: str, width: int) -> bool:
    is_full = len(previous) + len(line.partition(" ")[0]) >= 0.85 * width
    if previous.endswith((".", ":", ";")) or previous.isupper() or _STARTS_ITEM.match(line):
        return is_full and line[0].islower() and not _STARTS_ITEM.match(line)
    return is_full or (line[0].islower() and len(previous) >= 0.6 * width)


def opening_title(paragraphs: Sequence[str]) -> str:
    """The heading that names an act, with its lines 'of 27 April 2016' and 'on ...'; else the first line."""
    opening = [line for line in paragraphs[:_OPENING_PARAGRAPHS] if re.search(r"[^\W\d]{2}", line)]
    headings = list(
        takewhile(lambda line: len(line) < _MAX_LINE_CHARACTERS and not line.endswith(","), opening[:-1])
    )
    naming = (n for n, line in enumerate(opening[: len(headings) + 1]) if _is_act_heading(line))
    start = next(naming, None)
    lines = opening[start:]
    title = " ".join([*lines[:1], *takewhile(_CONTINUES_TITLE.match, lines[1:5])])
    longest = _MAX_LINE_CHARACTERS if start is None else _MAX_TITLE_CHARACTERS
    return title if len(title) <= longest else title[:longest].rsplit(" ", 1)[0] + "…"


def _is_act_heading(line: str) -> bool:
    match = _NAMES_AN_ACT.match(line[:_MAX_LINE_CHARACTERS])
    # A capital tells 'Council Regulation' from 'the parties to this agreement'.
    return match is not None and match[2][0].isupper() and not re.match(r"Th(is|e) [A-Z][a-z]+ [a-z]", line)
