"""Dates as people write them in the supported languages."""

import datetime
import re
import unicodedata
from collections.abc import Iterable
from contextlib import suppress

from crosslex.errors import InputError

_MONTH_NAMES = (
    "january enero janvier janeiro januar jänner",
    "february febrero février fevrier fevereiro februar",
    "march marzo mars março marco märz mrz",
    "april abril avril",
    "may mayo mai maio",
    "june junio juin junho juni",
    "july julio juillet julho juli",
    "august agosto août aout",
    "september septiembre setiembre septembre setembro",
    "october octubre octobre outubro oktober",
    "november noviembre novembre novembro",
    "december diciembre décembre decembre dezembro dezember",
)
_MONTHS = {
    spelling: number
    for number, names in enumerate(_MONTH_NAMES, 1)
    for name in names.split()
    for spelling in (name, name[:3], name[:4], name[:5])
    if spelling != "jui"  # juin or juillet
}
_DAY = r"(?P<day>\d{1,2})(?:st|nd|rd|th|er|\.?[ºo°])?"
_MONTH = rf"(?P<month>{'|'.join(_MONTHS)})"
_YEAR = r"(?P<year>\d{4})"
_GAP = r"[ .,/-]+(?:(?:de|del|of) )?"
_IN_WORDS = _DAY + _GAP + _MONTH + _GAP + _YEAR, _MONTH + _GAP + _DAY + _GAP + _YEAR
_SPELLINGS = (
    _YEAR + r"(?:[-/.](?P<month>\d\d?)(?:[-/.](?P<day>\d\d?))?)?",
    _YEAR + r"(?P<month>\d\d)(?P<day>\d\d)",
    r"(?:(?P<day>\d\d?)\. ?)?(?P<month>\d\d?)\. ?" + _YEAR,  # dots always put the day first
    r"(?P<month>\d\d?)[-/]" + _YEAR,
    *_IN_WORDS,
    _MONTH + _GAP + _YEAR,
)
_EITHER_ORDER = re.compile(r"\s*(\d\d?)[-/](\d\d?)[-/](\d{4})\b")
_TIME = re.compile(r"([t ,]{1,2}\d\d?:\d\d[\d:.]*( ?[ap]m)?)? ?(z|utc|gmt|[+-]\d\d:\d\d|\+\d{2,4})?$")
_WEEKDAY = re.compile(r"^[^\W\d][\w-]+\.?, ")
_MAX_CHARACTERS = 80


def parse_date(text: str, *, day_first: bool | None = None) -> str:
    """YYYY-MM-DD, or YYYY-MM or YYYY where `text` says no more. `day_first` settles 01/02/2024."""
    text = " ".join(unicodedata.normalize("NFC", text).split())[:_MAX_CHARACTERS]
    plain = _TIME.sub("", text.lower(), count=1)
    if numbers := _EITHER_ORDER.fullmatch(plain):
        if is_ambiguous(plain) and day_first is None:
            raise InputError(
                f"The date '{text}' may have the day or the month first; write it as YYYY-MM-DD."
            )
        day, month, year = numbers.groups()
        in_order = day_first if is_ambiguous(plain) else puts_day_first(plain)
        plain = f"{year}-{month}-{day}" if in_order else f"{year}-{day}-{month}"
    for spelling in _SPELLINGS:
        if match := re.fullmatch(spelling, plain) or re.fullmatch(spelling, _WEEKDAY.sub("", plain)):
            with suppress(ValueError):
                return _iso(**match.groupdict())
    raise InputError(f"'{text}' is not a date with a four-digit year; write it as YYYY-MM-DD.")


def first_date(values: Iterable[str]) -> str:
    """The first of a file's stated dates that can be read, or an empty string."""
    for value in values:
        with suppress(InputError):
            return parse_date(value)
    return ""


def is_ambiguous(text: str) -> bool:
    numbers = _EITHER_ORDER.match(text)
    return numbers is not None and int(numbers[1]) != int(numbers[2]) and puts_day_first(text) is None


def puts_day_first(text: str) -> bool | None:
    """True for 25/02/2024 and False for 02/25/2024; None where the date does not show it."""
    numbers = _EITHER_ORDER.match(text)
    if numbers is None or (int(numbers[1]) > 12) == (int(numbers[2]) > 12):
        return None
    return int(numbers[1]) > 12


def find_date(text: str) -> str:
    """The first date that `text` spells out, as in 'of 27 April 2016', or an empty string."""
    matches = filter(None, (re.search(rf"\b{spelling}\b", text.lower()) for spelling in _IN_WORDS))
    with suppress(ValueError):
        return _iso(**min(matches, key=re.Match.start).groupdict())
    return ""


def _iso(year: str, month: str | None = None, day: str | None = None) -> str:
    month_number = _MONTHS.get(month or "") or int(month or 1)
    whole = datetime.date(int(year), month_number, int(day or 1)).isoformat()
    return whole if day else whole[:7] if month else whole[:4]
