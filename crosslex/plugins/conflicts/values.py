"""The periods, amounts, dates, places and governing law that a norm states."""

import re
from collections import Counter, defaultdict

from crosslex.plugins.conflicts.words import WORD

_SMALL = """zero one two three four five six seven eight nine ten eleven twelve thirteen fourteen fifteen
    sixteen seventeen eighteen nineteen"""
_TENS = "twenty thirty forty fifty sixty seventy eighty ninety"
_NUMBERS = {word: n for n, word in enumerate(_SMALL.split())} | {
    word: 10 * n for n, word in enumerate(_TENS.split(), 2)
}
_ORDINAL_WORDS = """last first second third fourth fifth sixth seventh eighth ninth tenth eleventh twelfth
    thirteenth fourteenth fifteenth sixteenth seventeenth eighteenth nineteenth twentieth"""
_ORDINALS = _ORDINAL_WORDS.split()
_SCALES = {"hundred": 100, "thousand": 10**3, "million": 10**6, "billion": 10**9}
_NUMERAL = "|".join([*_NUMBERS, *_SCALES])
_DAYS = {"hour": 1 / 24, "day": 1, "week": 7, "month": 30, "year": 360}
_FREQUENCIES = {"daily": 1, "weekly": 7, "monthly": 30, "quarterly": 90, "annual": 360, "yearly": 360}
_TIMES = {"once": 1, "twice": 2}
_MONTH = "jan(?:uary)?|feb(?:ruary)?|march|april|may|june|july|august|september|october|november|december"
_AMOUNT = rf"(?:\d+(?:[.,]\d+)*|(?:{_NUMERAL})\b)(?:[\s-]+(?:{_NUMERAL})\b){{0,8}}"
_VALUE = re.compile(
    rf"""\b(?P<day>\d\d?)(?:st|nd|rd|th)?\s(?:of\s)?(?P<month>{_MONTH})\b
    | \b(?P<month_first>(?!may\s\D)(?:{_MONTH}))\b(?:\s(?P<day_second>\d\d?)(?:st|nd|rd|th)?\b)?
    | \b(?P<nth>\d\d?(?:st|nd|rd|th)|{"|".join(_ORDINALS)})(?=\s(?:business\s)?day\sof\b)
    | \b(?P<times>once|twice|{_AMOUNT}(?:\s\(\d+\))?\stimes?)\s(?:an?|per|each|every)\s(?:calendar\s)?
      (?P<per>{"|".join(_DAYS)})\b
    | \b(?P<frequency>{"|".join(_FREQUENCIES)})(?:ly)?\b
    | (?P<currency>[$€£]\s?|\b(?:usd|eur|gbp)\s?)?(?<!\w)(?P<amount>{_AMOUNT})(?:st|nd|rd|th)?
      (?P<spelled>\s(?:percent|dollars))?(?:\s?\((?P<repeated>[$€£]?[\d.,]+%?)\))?[\s-]?
      (?:(?:calendar|business|working|consecutive)\s)?
      (?P<unit>%|(?:per\s?cent|dollar|euro|pound|{"|".join(_DAYS)})(?=s?\b))?s?""",
    re.VERBOSE | re.IGNORECASE | re.ASCII,
)
_PLACE = re.compile(
    r"""(?:\b(?:in|at|location)|(?<=\bcourts\s)of)\s
    (?:the\s(?:State|Commonwealth|City|Republic)\sof\s)?
    (?!Exhibit|Schedule|Annex|Appendix|Attachment|Section|Article)((?:New\s|San\s|Los\s)?[A-Z][a-z]*)\b(?!')""",
    re.VERBOSE,
)
_LAW = re.compile(
    r"""(?i:(?:(?<=\blaw\s)|(?<=\blaws\s))of\s(?:the\s)?(?:(?:state|commonwealth|province|republic)\sof\s)?)
      (?P<name>(?i:new\s|north\s|south\s|west\s|united\s)?(?!STATE|State|THE|ANY)[A-Z][A-Za-z]+)
    | \b(?!(?:Applicable|Governing|Federal|State|Such|Any|All|The|No|By)\s)
      (?P<epithet>(?:New\s)?[A-Z][a-z]+)(?=\slaws?\b)""",
    re.VERBOSE,
)
_EPITHETS = """argentine/argentina argentinian/argentina belgian/belgium brazilian/brazil canadian/canada
    chilean/chile chinese/china cypriot/cyprus danish/denmark dutch/netherlands egyptian/egypt english/england
    finnish/finland french/france german/germany greek/greece hungarian/hungary icelandic/iceland irish/ireland
    israeli/israel italian/italy japanese/japan maltese/malta mexican/mexico moroccan/morocco norwegian/norway
    pakistani/pakistan panamanian/panama peruvian/peru philippine/philippines polish/poland portuguese/portugal
    scots/scotland scottish/scotland singaporean/singapore spanish/spain swedish/sweden swiss/switzerland
    taiwanese/taiwan texan/texas thai/thailand turkish/turkey ukrainian/ukraine vietnamese/vietnam"""
_COUNTRIES = dict(pair.split("/") for pair in _EPITHETS.split())
_NOUN = re.compile(r"(?: ?\([\d.,]+\))?[ -]?[a-z]| ?\(\d|:\d| [A-Z][a-z]+s\b")


def take_values(text: str) -> tuple[str, dict[str, Counter[float | str]]]:
    """The text without its values, and those by kind. `two (2) weeks` and `14 days` are one period."""
    values: dict[str, Counter[float | str]] = defaultdict(Counter)

    def take(match: re.Match[str]) -> str:
        kind, value = _read_value(match)
        if kind:
            values[kind][value] += 1
        return " "

    return _PLACE.sub(take, _LAW.sub(take, _VALUE.sub(take, text))), dict(values)


def _read_value(match: re.Match[str]) -> tuple[str, float | str]:
    if match.re is _PLACE:
        return "place", match[1]
    if match.re is _LAW:
        return "law", _name_of_law(match["name"] or match["epithet"])
    found = {name: (text or "").lower() for name, text in match.groupdict().items()}
    if month := found["month"] or found["month_first"]:
        return "date", f"{month[:3]} {int(found['day'] or found['day_second'] or 0)}"
    if nth := found["nth"]:
        return "date", _ORDINALS.index(nth) if nth in _ORDINALS else int(nth[:-2])
    if found["frequency"]:
        return "frequency", _FREQUENCIES[found["frequency"]]
    if times := found["times"]:
        count = _TIMES.get(times) or _read_number(re.sub(r"\(.*|times?$", "", times))
        return "frequency", round(_DAYS[found["per"]] / (count or 1), 3)
    amount = _read_number(found["repeated"] or found["amount"])
    if found["unit"] in _DAYS:
        return "period", round(amount * _DAYS[found["unit"]], 3)
    marks = found["currency"] + found["spelled"] + found["repeated"] + found["unit"]
    if "%" in marks or "cent" in marks:
        return "percentage", amount
    if re.search(r"[^\d.,]", marks):
        return "amount", amount
    if re.fullmatch(r"(?:19|20)\d\d", found["amount"]):
        return "year", amount
    # A number that counts nothing is a page number or the like.
    return "quantity" if _NOUN.match(match.string, match.end("amount")) else "", amount


def _name_of_law(name: str) -> str:
    """`Austrian` is `Austria`; the adjectives that are formed otherwise are listed."""
    return re.sub("an$", "a", _COUNTRIES.get(name := " ".join(name.lower().split()), name))


def _read_number(text: str) -> float:
    total = group = 0.0
    for word in WORD.findall(text):
        if word == "hundred":
            group = (group or 1) * 100
        elif word in _SCALES:
            total, group = total + (group or 1) * _SCALES[word], 0
        elif word in _NUMBERS:
            group += _NUMBERS[word]
        else:
            whole, _, fraction = word.replace(",", "").partition(".")
            group += float(f"{whole}.{fraction.replace('.', '')}")
    return total + group
