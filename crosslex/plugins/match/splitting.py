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
_MOST_HEADING_WORDS = 8  # where it ends in a full stop

_ORDINAL = r"""(?:prim|seg|terc|cuart|quart|quint|sext|s[eé]p?tim|octav|oitav|noven|non
    |(?:un|duo)?d[eé]cim|d[eé]cimo\w+|vig[eé]sim|premi|[uú]nic)(?:e[ir]*|und)?[aor]\b"""
_PROVISION = re.compile(
    rf"""(?:(?:§|art\.|art[ií]c[lu]\w+|artigo|artikel|section|cl[aá]usula|clause|ziffer|rule|disposición\ \w+)\ ?
        (?P<number>(?:[LRD]\.?\ ?)?\d+(?:[.-]\d+)*(?:er|[a-z])?\b|\d+|[IVXL]+\b|{_ORDINAL})
      | (?P<ordinal>{_ORDINAL})(?=\ ?[.:–—-])
    )(?:\.?[º°ª]|\ (?:bis|ter)\b)*(?P<rest>.*)""",
    re.IGNORECASE | re.VERBOSE,
)
_CITATION_GOES_ON = re.compile(r"[(,]| +(?:[a-zà-ÿ]+\b(?!\))|Abs\.|Absatz|Nr\.|Satz|[A-Z][a-z]*G[A-Z]?\b)")
_DIVISION = re.compile(
    r"""(?:chapter|cap[ií]tulo|chapitre|kapitel|title|t[ií]tulo|titre|(?:unter)?titel|parte?|partie|teil|book|libro
    |livre|livro|buch|secci[oó]n|section|se[c]?ção|abschnitt|annexe?|anexo|anlage|anhang|schedule|appendix|exhibit)
    \ (?:\d+|(?-i:[IVXL]+|[A-Z]))\b(?P<rest>.*)""",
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
    pieces = _with_content(list(_pieces("", list(_lines(document)), _RULES)))
    if len(pieces) < 2:
        yield document
        return
    openings = [title or text for title, text in pieces]
    has_articles = any(map(_is_provision, openings))
    seen: Counter[str] = Counter()
    for (title, text), opening in zip(pieces, openings, strict=True):
        number = _number_in(opening)
        if number and has_articles and not _is_provision(opening):
            number = f"({number})"  # a recital, which must not take its article's id
        seen[number] += 1
        repeat = f"p{seen[number]}" if not number else f"-{seen[number]}" if seen[number] > 1 else ""
        yield replace(document, id=f"{document.id}#{number}{repeat}", title=title, text=text)


def _with_content(pieces: list[tuple[str, Lines]]) -> list[tuple[str, str]]:
    """Without page numbers, the table of contents, and headings that only introduce other headings."""
    above_text = {title.lower() for title, body in pieces if body}
    kept = []
    for (title, body), (following, _) in pairwise([*pieces, ("", [])]):
        introduces = _DIVISION.match(title) or _number_in(following).startswith(f"{_number_in(title)}.")
        if body or not (title.lower() in above_text or (introduces and not title.endswith("."))):
            kept.append((title, "\n".join(body) or title))
    return [(title, text) for title, text in kept if any(map(str.isalpha, title + text))]


def _lines(document: Document) -> Iterator[str]:
    from crosslex.plugins.segment import segment

    for line in document.text.splitlines():
        spans = segment(line, document.lang) if len(line) > _LONGEST_LINE else [(0, len(line))]
        yield from filter(None, (" ".join(line[start:end].split()) for start, end in spans))


def _pieces(title: str, lines: Lines, rules: Sequence[Rule]) -> Iterator[tuple[str, Lines]]:
    """Cut by the first rule that applies. What is still too long goes on to the later rules."""
    for tried, rule in enumerate(rules, 1):
        if len(starts := set(rule(lines))) < 2:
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
    first, second = lines[0], lines[1] if len(lines) > 1 else ""
    provision = _PROVISION.match(first)
    names_provision = provision and len(first) < min(len(second), _LONGEST_HEADING) and first[-1] != ":"
    if not (names_provision or _is_heading(first, second)):
        return "", lines
    label = _PROVISION.match(first) or _DIVISION.match(first)
    is_bare = label and not any(map(str.isalpha, label["rest"]))
    length = 2 if is_bare and second and _is_heading(second) and not _NUMBER.match(second) else 1
    return " ".join(lines[:length]), lines[length:]


def _is_heading(line: str, following: str = "") -> bool:
    if (
        len(line) > _LONGEST_HEADING
        or line[0].islower()
        or line.endswith((",", ";", ":", "—", " and", " or"))
    ):
        return False
    if not line.rstrip('"”»').endswith((".", "!")):
        return True
    # `4. Term of the lease.` above prose is a heading, but a short item above the next item is none.
    is_short = len(line.split()) <= _MOST_HEADING_WORDS and len(line) < len(following)
    return is_short and bool(_NUMBER.match(line)) and not _NUMBER.match(following)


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
    return sorted({*starts, *divisions}) if len(starts) > 1 else []


def _headings(lines: Lines) -> list[int]:
    """Short lines without a full stop. Where some are numbered, only those count."""
    short = [at for at, pair in enumerate(pairwise(lines)) if _is_heading(*pair) and pair[0][0].isalnum()]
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
