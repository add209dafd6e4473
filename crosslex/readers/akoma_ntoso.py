"""Akoma Ntoso (OASIS LegalDocML): acts, bills, judgments and collections of them."""

from crosslex.documents import Document
from crosslex.readers.celex import CELEX
from crosslex.readers.dates import first_date
from crosslex.readers.markup import Element, Layout, tags
from crosslex.readers.records import WEB_ADDRESS

_LAYOUT = Layout(
    blocks=tags(
        """p block tr li item tocItem listIntroduction listWrapUp crossHeading subheading heading eol br
        article section subsection paragraph subparagraph point clause subclause recital hcontainer
        book part title chapter division level indent alinea rule"""
    ),
    spaced=tags("num td th docStage docType docPurpose"),
    dropped=tags("meta marker del"),
    notes=tags("authorialNote note"),
)
_UNSTATED_LANGUAGES = ("mul", "und")


def describes(root: Element) -> bool:
    return root.tag == "akomaNtoso" and len(root) > 0


def acts(root: Element) -> list[Document]:
    def values(path: str) -> list[str]:
        return [str(value).strip() for value in root.xpath(f"*[1]/meta/identification/{path}")]

    front = "*[1]/*[self::coverPage or self::preface or self::header]"
    titles = (
        title for tag in ("shortTitle", "docTitle", "longTitle") for title in root.xpath(f"{front}//{tag}")
    )
    names = values("FRBRWork/FRBRalias[@name='title']/@value") + root.xpath(
        "*[1]/meta//proprietary/title/text()"
    )
    languages = set(values("FRBRExpression/FRBRlanguage/@language")).difference(_UNSTATED_LANGUAGES)
    return [
        Document(
            id=next(filter(CELEX.fullmatch, values("FRBRWork/FRBRalias/@value")), ""),
            lang=languages.pop() if len(languages) == 1 else "",
            title=next(filter(None, [*map(str, names), *map(_LAYOUT.line, titles)]), ""),
            text=_LAYOUT.text(root),
            date=first_date(root.xpath(f"({front}//docDate)[1]/@date") + values("FRBRWork/FRBRdate/@date")),
            url=next(filter(WEB_ADDRESS.match, values("FRBRExpression/FRBRuri/@value")), ""),
        )
    ]
