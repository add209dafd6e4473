"""Formex 4, the XML of the EU's Official Journal and of its consolidated acts."""

import re

from crosslex.documents import Document
from crosslex.readers.celex import celex_of_title
from crosslex.readers.dates import first_date
from crosslex.readers.markup import Element, Layout, tags

_ACTS = tags("ACT CONS.ACT CONS.DOC ANNEX CONS.ANNEX AGR CORR GENERAL JUDGMENT ORDER CONCLUSION OPINION CJT")
_DESCRIPTORS = tags("DOC PUBLICATION")
_LAYOUT = Layout(
    blocks=tags(
        """P ALINEA TI STI TI.ART STI.ART ARTICLE PARAG ITEM NP NP.ECR CONSID VISA PREAMBLE.INIT
        PREAMBLE.FINAL GR.CONSID.INIT ROW DLIST.ITEM SIGNATORY PL.DATE TOC.ITEM KEYWORD"""
    ),
    spaced=tags("NO.P NO.PARAG NO.GR.SEQ NO.ITEM CELL TXT TERM DEFINITION PREFIX"),
    dropped=tags(
        """BIB.INSTANCE BIB.DOC BIB.JUDGMENT BIB.ORDER BIB.CONCLUSION BIB.OPINION
        CURR.TITLE FAM.COMP INFO.CONSLEG"""
    ),
    notes=tags("NOTE"),
)


def describes(root: Element) -> bool:
    if root.tag in _DESCRIPTORS:
        return root.xpath("boolean(FMX | BIB.DOC | PUBLICATION.REF | OJ)") is True
    return root.tag in _ACTS or root.find("BIB.INSTANCE") is not None


def acts(root: Element) -> list[Document]:
    if root.tag in _DESCRIPTORS:
        return []
    _write_quotation_marks(root)
    body = next(root.iter("CONS.DOC"), root)
    title = _LAYOUT.line(body.find("TITLE"))
    dates = body.xpath("FAM.COMP/BIB.DATA/DATE/@ISO") or body.xpath("(TITLE//DATE | BIB.INSTANCE/DATE)/@ISO")
    return [
        Document(
            id=_celex(root, title),
            lang=root.findtext(".//LG.DOC", "").strip(),
            title=title,
            text=_LAYOUT.text(body),
            date=first_date(dates),
        )
    ]


def _celex(root: Element, title: str) -> str:
    if "ANNEX" in root.tag:  # a file of its own, which must not take the id of its act
        return ""
    if (consolidation := root.find("INFO.CONSLEG")) is not None and consolidation.get("CONSLEG.REF"):
        return f"0{consolidation.get('CONSLEG.REF')}-{consolidation.get('START.DATE', '')}".rstrip("-")
    return root.findtext("*/NO.CELEX", "").strip() or celex_of_title(title)


def _write_quotation_marks(root: Element) -> None:
    for mark in root.iter("QUOT.START", "QUOT.END"):
        code = mark.get("CODE", "")
        mark.text = chr(int(code, 16)) if re.fullmatch("(00[2AB]|20[13])[0-9A-F]", code) else '"'
