"""CELEX numbers, which name EU acts: 32016R0679 is sector 3, year 2016, regulation 679."""

import re
from urllib.parse import quote, unquote

CELEX = re.compile(
    r"[0-9CE](?P<year>(?:19|20)\d\d)[A-Z]{1,2}(?:\d{3,4}|\d*(?:/[\dA-Z]{1,3})+)(?:R?\(\d\d\))*(?:-\d{8})?"
)

# 32016R0679.oj.en.xhtml and CELEX_32016R0679_EN_TXT.pdf, but not 32016R0679-comments.docx.
_FILE_NAME = re.compile(rf"(?:CELEX[-_: ]*)?({CELEX.pattern})(?:[-_: ](?:[A-Z]{{2}}|TXT))*(?: \(\d+\))?\.")
_KINDS = {
    "R": "regulation|reglamento|règlement|regulamento|verordnung",
    "L": "directive|directiva|diretiva|richtlinie",
    "D": "decision|decisión|décision|decisão|beschluss",
}
_BEFORE_KIND = r"(?:(?:council|commission|implementing|delegated|delegierter?) |durchführungs)*"
_AFTER_KIND = r"(?: (?:de ejecución|de execução|d.exécution|delegad[oa]|déléguée?))?"
_NUMBERS = {
    r"\([a-z, ]+\) (?P<year>20\d\d)/(?P<number>\d{1,4})\b": "RLD",  # since 2015
    r"\([a-z, ]+\) n[.or°º ]+(?P<number>\d{1,4})/(?P<year>\d{4}|\d\d)\b": "R",
    r"(?P<year>\d{4}|\d\d)/(?P<number>\d{1,4})/[a-z]": "LD",
}


def celex_in_name(name: str) -> str:
    match = _FILE_NAME.match(unquote(name).upper())
    return match[1] if match else ""


def celex_of_title(title: str) -> str:
    """The number of the regulation, directive or decision that the Official Journal titles so."""
    for numbering, kinds in _NUMBERS.items():
        for kind in kinds:
            if match := re.match(f"{_BEFORE_KIND}(?:{_KINDS[kind]}){_AFTER_KIND} {numbering}", title.lower()):
                year = match["year"] if len(match["year"]) == 4 else f"19{match['year']}"
                return f"3{year}{kind}{match['number']:0>4}"
    return ""


def official_url(id: str, lang: str) -> str:
    """The act on EUR-Lex, or an empty string if `id` is no CELEX number."""
    if not CELEX.fullmatch(id):
        return ""
    return f"https://eur-lex.europa.eu/legal-content/{lang.upper() or 'EN'}/TXT/?uri=CELEX:{quote(id)}"
