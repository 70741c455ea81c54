"""Parses dates as people spell them. One that could be read two ways is refused, never guessed."""

import re
import unicodedata
from datetime import date, datetime, timedelta
from functools import cache, lru_cache
from typing import Any

from cmbench.errors import UserError

_LANGUAGES = (
    "january february march april may june july august september october november december",
    "januar februar marz april mai juni juli august september oktober november dezember",
    "janvier fevrier mars avril mai juin juillet aout septembre octobre novembre decembre",
    "enero febrero marzo abril mayo junio julio agosto septiembre octubre noviembre diciembre",
    "gennaio febbraio marzo aprile maggio giugno luglio agosto settembre ottobre novembre dicembre",
    "janeiro fevereiro marco abril maio junho julho agosto setembro outubro novembro dezembro",
    "januari februari maart april mei juni juli augustus september oktober november december",
    "jan feb mrz apr mai jun jul aug sep okt nov dez",
    "jan feb mrt apr mei jun jul aug sep okt nov dec",
)
_TIME = re.compile(
    r"(t|\s+(at )?)\d\d?:\d\d(:\d\d([.,]\d+)?)?\s*([ap]\.?m\.?)?\s*\(?(z|utc|gmt|[a-z]{2,3}t)?\s*([+-][\d:]+)?\)?"
)
_DASHES = dict.fromkeys(range(0x2010, 0x2016), "-") | {0x2212: "-"}
_NUMBERS = re.compile(r"(\d{1,4}) ?[-/. 年년] ?(\d\d?) ?[-/. 月월] ?(\d{1,4}) ?[.日일]?")
_LONGEST = 80
_PLACES = {"day-first": (2, 1, 0), "month-first": (2, 0, 1), "year-first": (0, 1, 2)}  # of year, month and day


def iso_date(text: str, order: str | None) -> str:
    """The one date that a cell means. `order` is a world's `date_order`."""
    readings = _readings(text)
    days = sorted({day for needs, day in readings.items() if not order or needs in (None, order)})
    if len(days) > 1:
        raise UserError(
            f"{text!r} could be {' or '.join(map(str, days))}; set date_order to "
            f"{' or '.join(map(str, readings))} in world.yaml"
        )
    if not days:
        raise UserError(f"{text[:_LONGEST]!r} is not a {f'{order} ' if readings else ''}date; write it like 2026-09-07")
    return days[0].isoformat()


def is_date(text: str) -> bool:
    """Whether the text can be read as a date, even ambiguously."""
    return bool(_readings(text))


def read_dates(text: str) -> set[date]:
    """Every date that a piece of a reply can mean: none, one, or two when day and month could swap."""
    readings = _readings(re.sub(r"[T ]\d\d?:\d\d.*$", "", text.strip()))
    return {day for order, day in readings.items() if order != "year-first"}


def spell(day: date) -> str:
    """Format a date as '1 March 2026', whatever the locale."""
    return f"{day.day} {_LANGUAGES[0].split()[day.month - 1].title()} {day.year}"


@lru_cache(maxsize=16384)
def _readings(typed: str) -> dict[str | None, date]:
    """Each date that the text can mean, under the order that it needs, if any."""
    if len(typed) > _LONGEST:
        return {}
    letters = (c for c in unicodedata.normalize("NFKD", typed) if unicodedata.category(c) not in ("Mn", "Cf"))
    text = unicodedata.normalize("NFC", "".join(letters)).translate(_DASHES).casefold()
    text = _TIME.sub(" ", text).strip(" ,'")
    # Not by dateutil, which swaps day and month unasked wherever the order that it is given does not fit.
    if match := _NUMBERS.fullmatch(text):
        parts = match.groups()
        if len(parts[0]) == 4 or not {"年", "년"}.isdisjoint(text):
            return _day(None, *parts)
        return {o: day for o, places in _PLACES.items() for day in _day(o, *(parts[n] for n in places)).values()}
    if match := re.fullmatch(r"([2-7]\d{4}|2958465)([.,]\d+)?", text):  # a spreadsheet's day, up to its last one
        return {None: date(1899, 12, 30) + timedelta(days=int(match[1]))}
    if re.fullmatch(r"\d{12,13}", text) and int(text) % 86_400_000 == 0:  # a day as pandas writes it in JSON
        return {None: date(1970, 1, 1) + timedelta(milliseconds=int(text))}
    if re.fullmatch(r"(19|20|21|99)\d{6}", text):
        return _day(None, text[:4], text[4:6], text[6:])
    if len(numbers := re.findall(r"\d+", text)) != 2 or re.fullmatch(r"[^\d-]*\d\d? ?- ?\d\d?[^\d-]*", text):
        return {}  # "1-15 March" is a range with no year, not a day of 2015
    day, year = reversed(numbers) if len(numbers[0]) == 4 else numbers
    try:  # dateutil fills in an absent month, so the text names one only if two defaults agree
        words = " ".join(re.findall(r"[^\W\d_]+", text))
        (month,) = {_parser().parse(words, datetime(2000, default, 1)).month for default in (1, 7)}
    except ValueError:
        return {}
    return _day(None, year, str(month), day)


@cache
def _parser() -> Any:
    from dateutil import parser  # slow to import, and most dates are ISO

    months = zip(*map(str.split, _LANGUAGES), strict=True)
    starts = [{name[:n] for name in names for n in range(3, 11)} - {"jui"} for names in months]  # juin or juillet
    jump = [*parser.parserinfo.JUMP, "er", "o", "de", "del", "the", "tues", "thur", "thurs"]
    return parser.parser(type("Words", (parser.parserinfo,), {"MONTHS": list(map(tuple, starts)), "JUMP": jump})())


def _day(order: str | None, year: str, month: str, day: str) -> dict[str | None, date]:
    if len(year) not in (2, 4) or len(day) > 2:
        return {}
    century = 0 if len(year) == 4 else 2000 if int(year) < 70 else 1900
    try:
        return {order: date(century + int(year), int(month), int(day))}
    except ValueError:
        return {}
