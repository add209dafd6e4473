"""JRC-Acquis in TEI: version 3.0, and the older layout without labels or divisions."""

import re
from html.entities import html5

from crosslex.documents import Document
from crosslex.readers.markup import Element, Layout, tags
from crosslex.readers.prose import tidy

_LAYOUT = Layout(blocks=tags("head p div ab item row"), spaced=tags("cell lb"), notes=tags("note"))
_ENTITY = re.compile(r"%([A-Za-z][A-Za-z\d]{1,7})%")
_PLACEHOLDER = re.compile(
    r"\+\+\+\+\+[^+\n]{1,40}\+{5}"
)  # spelled out, since a literal start is quick to find


def describes(root: Element) -> bool:
    return root.tag in ("TEI.2", "TEI", "teiCorpus.2", "teiCorpus", "teiHeader")


def acts(root: Element) -> list[Document]:
    return [_act(tei) for tei in root.iter("TEI.2", "TEI")]


def _act(tei: Element) -> Document:
    titles = [_LAYOUT.line(title) for title in tei.iterfind("teiHeader/fileDesc/titleStmt/title")]
    titles = [title for title in titles if title and not title.upper().startswith("JRC-ACQUIS")]
    labels = (code.text or "" for code in tei.iterfind("teiHeader//classCode[@scheme='eurovoc']"))
    return Document(
        id=tei.get("n", ""),
        lang=tei.get("lang", ""),
        title=_repaired(titles[0] if titles else _LAYOUT.line(tei.find("text/body/head"))),
        text=_repaired(_LAYOUT.text(*tei.iterfind("text"))),
        labels=tuple(dict.fromkeys(filter(None, map(str.strip, labels)))),
    )


def _repaired(text: str) -> str:
    """The corpus writes é as %eacute%, and marks where pictures and annexes were."""
    repaired = _ENTITY.sub(lambda entity: html5.get(f"{entity[1]};", entity[0]), text)
    repaired = _PLACEHOLDER.sub("", repaired).replace("[pic]", "")
    return text if repaired == text else "\n".join(tidy(repaired.split("\n")))
