"""XML and HTML: parsing within limits, and the paragraphs of a tree."""

import re
from collections.abc import Collection
from dataclasses import dataclass
from typing import Any

from lxml import etree

from crosslex.errors import InputError
from crosslex.readers.prose import tidy

MAX_TAGS = 4_000_000

Element = Any  # lxml has no annotations

_BREAK = "\u2029"
_OPTIONS = {"encoding": "utf-8", "no_network": True, "remove_comments": True, "remove_pis": True}


def parse_xml(text: str) -> Element:
    """The root, with namespaces left out of all tags. No DTD or external entity is loaded."""
    try:
        root = _parse(text, etree.XMLParser(resolve_entities="internal", load_dtd=False, **_OPTIONS))
    except etree.XMLSyntaxError as fault:
        cause = re.sub(r",? (use|try|see) (XML_PARSE_HUGE|xmlCtxt)[\w ]*\.?", "", " ".join(fault.msg.split()))
        raise InputError(f"Its XML is broken, cut short or past a limit ({cause}).") from fault
    if "xmlns" in text:
        for element in root.iter(etree.Element):
            element.tag = element.tag.rpartition("}")[2]
    return root


def parse_html(text: str) -> Element:
    parser = etree.HTMLParser(huge_tree=True, **_OPTIONS)  # old pages nest deeply through unclosed tags
    root = _parse(text, parser) if text.strip() else None
    if root is None:
        raise InputError("Its text is empty.")
    if parser.error_log.filter_from_fatals():  # the parser gives up without raising
        raise InputError("Its HTML is nested past the limit of 2,048 levels.")
    return root


def _parse(text: str, parser: Any) -> Element:
    if text.count("<") > MAX_TAGS:
        raise InputError(f"It has more than the limit of {MAX_TAGS:,} tags; split it.")
    return etree.fromstring(text.lstrip().encode(), parser)


def tags(names: str) -> frozenset[str]:
    return frozenset(names.split())


@dataclass(frozen=True, kw_only=True)
class Layout:
    """What a format's tags mean for its text. Other tags run on with the text around them."""

    blocks: Collection[str]  # make paragraphs
    spaced: Collection[str] = ()  # are set off by a space
    dropped: Collection[str] = ()
    notes: Collection[str] = ()  # move to the end

    def text(self, *roots: Element) -> str:
        pieces: list[str] = []
        notes = [note for root in roots for note in root.iter(*self.notes)] if self.notes else []
        for root in *roots, *notes:
            pieces += [*self._pieces(root), _BREAK]
        return "\n".join(tidy("".join(pieces).split(_BREAK)))

    def line(self, *roots: Element | None) -> str:
        """The text on one line and without notes, as for a title."""
        return " ".join(tidy("".join(self._pieces(root)) for root in roots if root is not None))

    def _pieces(self, root: Element) -> list[str]:
        pieces = []
        walker = etree.iterwalk(root, events=("start", "end"))
        for event, element in walker:
            tag = element.tag
            pieces.append(_BREAK if tag in self.blocks else " " if tag in self.spaced else "")
            if event == "end":
                pieces.append(element.tail or "" if element is not root else "")
            elif tag in self.dropped or (tag in self.notes and element is not root):
                walker.skip_subtree()
            else:
                pieces.append(
                    (element.text or "").replace("\n", _BREAK) if tag == "pre" else element.text or ""
                )
        return pieces
