"""HTML and XHTML: the act without the menus, in each of EUR-Lex's layouts and on other sites."""

import re

from crosslex.documents import Document
from crosslex.errors import InputError
from crosslex.readers.celex import CELEX, celex_of_title
from crosslex.readers.files import decode
from crosslex.readers.markup import Element, Layout, parse_html, tags
from crosslex.readers.prose import opening_title, tidy
from crosslex.readers.records import WEB_ADDRESS

LAYOUT = Layout(
    blocks=tags(
        """p div br hr h1 h2 h3 h4 h5 h6 li dt dd tr table caption pre blockquote center address section
        article header footer figcaption"""
    ),
    spaced=tags("td th"),
    dropped=tags("head title script style noscript template nav aside button select textarea svg iframe del"),
)

# Where the act lies, best first: EUR-Lex's portal and its oldest pages, BOE, legislation.gov.uk, any site.
_CONTENT = (
    "//div[translate(@id, '123456789', '000000000') = 'document0']",
    "(//*[@id='TexteOnly'])[1]",
    "(//*[@id='textoxslt' or @id='viewLegSnippet'])[1]",
    "(//*[@id='originalTitle'])[1]",  # a portal page that offers the act only as a download
    "(//*[self::main or @role='main'])[1]",
    "//body",
)
_FURNITURE = (
    "//*[self::header or self::footer][not(ancestor::main or ancestor::article or ancestor::section)]",
    "//*[@role='navigation' or @role='banner' or @role='contentinfo' or @role='search' or @role='dialog']",
    "//*[@id='banner' or @hidden[. != 'until-found']]",
    "//p[@class='disclaimer' or @class='arrow' or @class='modref' or @class='reference']",
    "//p[starts-with(@class, 'oj-hd-') or starts-with(@class, 'hd-')]",
)
_TITLE_CLASSES = ("oj-doc-ti", "doc-ti", "title-doc-first")
_AMENDMENT_MARKS = re.compile(r"[►▼][A-Z]\d*|◄")
_HTML_START = re.compile(r"\s*(<\?[^>]*>\s*|<!--[^>]*>\s*)*<(!doctype )?html", re.IGNORECASE)


def is_html(text: str) -> bool:
    return bool(_HTML_START.match(text[:5000]))


def parse(data: bytes) -> list[Document]:
    markup = decode(data)
    if "www.w3.org/1999/xhtml" in markup[:1000] and "</html" not in markup.lower():
        raise InputError("Its XHTML is cut short; get a new copy.")
    page = parse_html(markup)
    celex, official_title = _stated_celex(page), _official_title(page)
    for path in _FURNITURE:
        for element in page.xpath(path):
            element.tag = "nav"  # which the layout drops
    texts = (LAYOUT.text(*page.xpath(path)) for path in _CONTENT)
    paragraphs = tidy(_AMENDMENT_MARKS.sub("", next(filter(None, texts), "")).split("\n"))
    return [
        Document(
            id=celex or celex_of_title(official_title),
            title=official_title or _page_title(page) or opening_title(paragraphs),
            text="\n".join(paragraphs),
            url=""
            if celex
            else next(filter(WEB_ADDRESS.match, _values(page, "//link[@rel='canonical']/@href")), ""),
        )
    ]


def _values(page: Element, path: str) -> list[str]:
    return [str(value).strip() for value in page.xpath(path)]


def _stated_celex(page: Element) -> str:
    """EUR-Lex states it in these places. A number anywhere else may be that of an act that is cited."""
    reference = "".join(_values(page, "(//p[@class='reference'])[1]//text()"))
    if consolidated := re.match(r"0?(\d{4}[A-Z]\S+)\s+—.*?(\d\d)\.(\d\d)\.(\d{4})", reference):
        return consolidated.expand(r"0\1-\4\3\2")
    stated = _values(page, "//meta[@name='WT.z_docID' or @name='DC.title']/@content | //head/title/text()")
    candidates = (re.sub(r"^EUR-Lex - | - [A-Z]{2}( - EUR-Lex)?$", "", value) for value in stated)
    return next(filter(CELEX.fullmatch, candidates), "")


def _official_title(page: Element) -> str:
    if portal_title := LAYOUT.line(*page.xpath("//*[@id='originalTitle']")):
        return portal_title
    for first in page.iter("p"):
        if (style := first.get("class")) in _TITLE_CLASSES:
            lines = [first]
            while (line := lines[-1].getnext()) is not None and line.get("class") == style:
                lines.append(line)
            return " ".join(_AMENDMENT_MARKS.sub("", LAYOUT.line(*lines)).split())
    return "".join(_values(page, "/html[.//*[@id='TexteOnly']]//meta[@name='DC.description']/@content"))


def _page_title(page: Element) -> str:
    """The heading that the page's title repeats, else that title, unless it is a file name or an id."""
    title = " ".join(page.findtext("head/title", "").split())
    headings = [
        LAYOUT.line(heading)
        for heading in page.xpath("(//*[self::h1 or self::h2 or self::h3])[position() < 20]")
    ]
    repeated = [heading for heading in headings if " " in heading and heading in title]
    if repeated:
        return max(repeated, key=len)
    return title if title.count(" ") >= 2 and not title.startswith("EUR-Lex") else ""
