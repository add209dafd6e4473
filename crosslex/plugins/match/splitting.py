"""Whole documents to clauses and chapters: at headings, else at numbered paragraphs, else at paragraphs."""

import re
from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import replace
from itertools import pairwise

from crosslex.documents import Document

_LONGEST_FRAGMENT = 10_000  # characters; a longer one is split by the next rule
_SHORTEST_PARAGRAPH = 200
_LONGEST_LINE = 3000  # a longer one has lost its line breaks
_LONGEST_HEADING = 160

_ORDINAL = r"""(?:prim|seg|terc|cuart|quart|quint|sext|s[eé]p?tim|octav|oitav|noven|non
    |(?:un|duo)?d[eé]cim|vig[eé]sim|premi)(?:e[ir]*|und)?[aor]\b"""
_PROVISION = re.compile(
    rf"""(?:(?:§|art\.|art[ií]c[lu]\w+|artigo|artikel|section|cl[aá]usula|clause|ziffer|regra|rule)\ ?
        (?P<number>(?:[LRD]\.?\ ?)?\d+(?:[.-]\d+)*(?:er|[a-z])?\b|\d+|[IVXL]+\b|{_ORDINAL})
      | (?P<ordinal>{_ORDINAL})(?=\ ?[.:–—-])
    )(?:\.?[º°ª]|\ (?:bis|ter)\b)*(?P<rest>.*)""",
    re.IGNORECASE | re.VERBOSE,
)
_CITATION_GOES_ON = re.compile(r"[(,]| +(?:[a-zà-ÿ]+\b(?!\))|Abs\.|Absatz|Nr\.|Satz|[A-Z][a-z]*G[A-Z]?\b)")
_DIVISION = re.compile(
    r"""(?:chapter|cap[ií]tulo|chapitre|kapitel|title|t[ií]tulo|titre|(?:unter)?titel|parte?|partie|teil|book|libro
    |livre|livro|buch|secci[oó]n|se[c]?ção|abschnitt|annexe?|anexo|anlage|anhang|schedule|appendix|exhibit)
    \ (?:\d+|(?-i:[IVXL]+|[A-Z]))\b""",
    re.IGNORECASE | re.VERBOSE,
)
_NUMBER = re.compile(
    r"(\d{1,3}(?:\.\d{1,3})+\b|\d{1,3}(?=[.)] | [A-ZÀ-Ý])|[IVX]{1,5}(?=[.)] )|\(\d{1,3}(?=\) ))"
)

Lines = Sequence[str]
Rule = Callable[[Lines], list[int]]


def split(documents: Iterable[Document]) -> list[Document]:
    """Each document's fragments, under their headings as titles, with ids such as `lease#12`."""
    return [fragment for document in documents for fragment in _fragments(document)]


def has_provisions(document: Document) -> bool:
    """Whether this looks like a whole contract or act, not like one clause."""
    return len(_provisions(document.text.splitlines())) > 2


def _fragments(document: Document) -> Iterator[Document]:
    pieces = list(_pieces("", list(_lines(document)), _RULES))
    if len(pieces) < 2:
        yield document
        return
    # A table of contents repeats headings, and `Chapter II` only introduces what follows.
    explained = {title.lower() for title, body in pieces if body}
    seen: Counter[str] = Counter()
    for title, body in pieces:
        if body or not (title.lower() in explained or _DIVISION.match(title)):
            text = "\n".join(body) or title
            number = _number_in(title or text) or "p"
            seen[number] += 1
            repeat = f"-{seen[number]}" if seen[number] > 1 or number == "p" else ""
            yield replace(document, id=f"{document.id}#{number}{repeat}", title=title, text=text)


def _lines(document: Document) -> Iterator[str]:
    from crosslex.plugins.segment import segment

    for line in document.text.splitlines():
        spans = segment(line, document.lang) if len(line) > _LONGEST_LINE else [(0, len(line))]
        yield from filter(None, (" ".join(line[start:end].split()) for start, end in spans))


def _pieces(title: str, lines: Lines, rules: Sequence[Rule]) -> Iterator[tuple[str, Lines]]:
    """Cut by the first rule that applies. What is still too long goes on to the later rules."""
    for tried, rule in enumerate(rules, 1):
        if len(starts := rule(lines)) < 2:
            continue
        for start, end in pairwise(sorted({0, *starts, len(lines)})):
            heading, body = "", lines[start:end]
            if rule is not _paragraphs and start in starts:
                heading, body = _headed(body)
            if sum(map(len, body)) > _LONGEST_FRAGMENT:
                yield from _pieces(heading or title, body, rules[tried:])
            else:
                yield heading or title, body
        return
    yield title, lines


def _headed(lines: Lines) -> tuple[str, Lines]:
    """The heading, which may go on below a bare `Article 5`, and the lines under it."""
    provision = _PROVISION.match(lines[0])
    is_long = len(lines) > 1 and len(lines[0]) < _LONGEST_HEADING and len(lines[0]) < len(lines[1])
    if not (_is_heading(lines[0]) or (provision and is_long and not lines[0].endswith(":"))):
        return "", lines
    label = provision or _DIVISION.match(lines[0])
    is_bare = label and not any(map(str.isalpha, provision["rest"] if provision else lines[0][label.end() :]))
    length = 2 if is_bare and len(lines) > 1 and _is_heading(lines[1]) and not _NUMBER.match(lines[1]) else 1
    return " ".join(lines[:length]), lines[length:]


def _is_heading(line: str) -> bool:
    if len(line) > _LONGEST_HEADING or line[0].islower() or line.endswith((",", ";", ":", " and", " or")):
        return False
    return not line.endswith((".", "!")) or (len(line.split()) < 6 and bool(_PROVISION.match(line)))


def _number_in(line: str) -> str:
    if provision := _PROVISION.match(line):
        return (provision["number"] or provision["ordinal"]).replace(" ", "")
    return number[1].lstrip("(") if (number := _NUMBER.match(line)) else ""


def _is_provision(line: str) -> bool:
    provision = _PROVISION.match(line)
    return bool(provision and not line[0].islower() and not _CITATION_GOES_ON.match(provision["rest"]))


def _provisions(lines: Lines) -> list[int]:
    """`§ 3`, `Article 5` or `PRIMERA.-`, and with them divisions such as `Annex II`."""
    starts = [at for at, line in enumerate(lines) if _is_provision(line.strip())]
    divisions = [at for at, line in enumerate(lines) if _DIVISION.match(line) and _is_heading(line)]
    return starts + divisions if len(starts) > 1 else []


def _headings(lines: Lines) -> list[int]:
    """Short lines without a full stop. Where some are numbered, only those count."""
    short = [at for at, line in enumerate(lines[:-1]) if _is_heading(line) and line[0].isalnum()]
    above_prose = [at for at in short if not _is_heading(lines[at + 1])]
    numbered = [at for at in short if _NUMBER.match(lines[at]) or _DIVISION.match(lines[at])]
    if len(set(numbered) & set(above_prose)) > 1:
        return numbered
    # A title and a signature do not outweigh numbered paragraphs.
    paragraphs = _numbered_paragraphs(lines)
    return (
        above_prose
        if len(paragraphs) < 2 or len(set(paragraphs) & {at + 1 for at in above_prose}) > 1
        else []
    )


def _numbered_paragraphs(lines: Lines) -> list[int]:
    return [at for at, line in enumerate(lines) if _NUMBER.match(line)]


def _paragraphs(lines: Lines) -> list[int]:
    """Paragraphs, where a short one, such as a line of an address, joins the next."""
    starts, length = [0], 0
    for at, (line, following) in enumerate(pairwise(lines), 1):
        length += len(line)
        is_whole = line.endswith(".") and len(line.split()) > 4 and following[0].isupper()
        if is_whole or length > _LONGEST_LINE or (length > _SHORTEST_PARAGRAPH and line.endswith(".")):
            starts.append(at)
            length = 0
    return starts


_RULES = _provisions, _headings, _numbered_paragraphs, _paragraphs
