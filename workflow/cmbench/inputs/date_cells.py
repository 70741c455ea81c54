"""The one date that a cell means. A cell holds a date and nothing else, so it may be spelt in more ways than prose."""

import re
import unicodedata
from datetime import date, timedelta
from functools import lru_cache

from cmbench.errors import UserError

_MONTH_NAMES = (
    "january february march april may june july august september october november december",
    "januar februar marz april mai juni juli august september oktober november dezember",
    "janvier fevrier mars avril mai juin juillet aout septembre octobre novembre decembre",
    "enero febrero marzo abril mayo junio julio agosto septiembre octubre noviembre diciembre",
    "gennaio febbraio marzo aprile maggio giugno luglio agosto settembre ottobre novembre dicembre",
    "janeiro fevereiro marco abril maio junho julho agosto setembro outubro novembro dezembro",
    "januari februari maart april mei juni juli augustus september oktober november december",
)
_MONTHS = [(name, n) for names in _MONTH_NAMES for n, name in enumerate(names.split(), 1)] + [("mrz", 3), ("mrt", 3)]
_FILLER = re.compile(r"st|nd|rd|th|er|o|of|de|del|the|(mon|tues?|wed(nes)?|thu(rs?)?|fri|sat(ur)?|sun)(day)?")
_TIME = re.compile(
    r"(t|\s+(at )?)\d\d?:\d\d(:\d\d([.,]\d+)?)?\s*([ap]\.?m\.?)?\s*(z|utc|gmt|[a-z]{2,3}t)?\s*([+-][\d:]+)?"
)
_DASHES = dict.fromkeys(range(0x2010, 0x2016), "-") | {0x2212: "-"}
_NUMBERS = re.compile(r"(\d{1,4}) ?[-/. 年년] ?(\d\d?) ?[-/. 月월] ?(\d{1,4}) ?[.日일]?")
_LONGEST = 80
_PLACES = {"day-first": (2, 1, 0), "month-first": (2, 0, 1), "year-first": (0, 1, 2)}  # of year, month and day


def iso_date(text: str, order: str | None) -> str:
    """`order` is a world's `date_order`."""
    readings = _readings(text) if len(text) <= _LONGEST else {}
    days = sorted({day for needs, day in readings.items() if not order or needs in (None, order)})
    if len(days) > 1:
        raise UserError(
            f"{text!r} could be {' or '.join(map(str, days))}; set date_order to "
            f"{' or '.join(map(str, readings))} in world.yaml"
        )
    if not days:
        raise UserError(f"{text[:_LONGEST]!r} is not a {f'{order} ' if readings else ''}date; write it like 2026-09-07")
    return days[0].isoformat()


@lru_cache(maxsize=16384)
def _readings(typed: str) -> dict[str | None, date]:
    """Each date that the text can mean, under the order that it needs, if any."""
    letters = (c for c in unicodedata.normalize("NFKD", typed) if unicodedata.category(c) not in ("Mn", "Cf"))
    text = unicodedata.normalize("NFC", "".join(letters)).translate(_DASHES).casefold()
    text = _TIME.sub(" ", text).strip(" ,'")
    if match := _NUMBERS.fullmatch(text):
        parts = match.groups()
        if len(parts[0]) == 4 or not {"年", "년"}.isdisjoint(text):
            return _day(None, *parts)
        found: dict[str | None, date] = {}
        for order, places in _PLACES.items():
            found |= _day(order, *(parts[place] for place in places))
        return found
    if match := re.fullmatch(r"([2-7]\d{4}|2958465)([.,]\d+)?", text):  # a spreadsheet's day, up to its last one
        return {None: date(1899, 12, 30) + timedelta(days=int(match[1]))}
    if re.fullmatch(r"\d{12,13}", text) and int(text) % 86_400_000 == 0:  # a day as pandas writes it in JSON
        return {None: date(1970, 1, 1) + timedelta(milliseconds=int(text))}
    if re.fullmatch(r"\d{8}", text):
        return _day(None, text[:4], text[4:6], text[6:]) if text[:2] in ("19", "20", "21", "99") else {}
    return _with_month_name(text)


def _with_month_name(text: str) -> dict[str | None, date]:
    words = [word for word in re.findall(r"[^\W\d_]+", text) if not _FILLER.fullmatch(word)]
    numbers = re.findall(r"\d+", text)
    if len(words) != 1 or len(words[0]) < 3 or len(numbers) != 2:
        return {}
    months = {number for name, number in _MONTHS if name.startswith(words[0])}
    day, year = reversed(numbers) if len(numbers[0]) == 4 else numbers
    return _day(None, year, str(months.pop()), day) if len(months) == 1 else {}


def _day(order: str | None, year: str, month: str, day: str) -> dict[str | None, date]:
    if len(year) not in (2, 4) or len(day) > 2:
        return {}
    century = 0 if len(year) == 4 else 2000 if int(year) < 70 else 1900
    try:
        return {order: date(century + int(year), int(month), int(day))}
    except ValueError:
        return {}
