"""Dates as people spell them. One that could be read two ways is refused, never guessed."""

import re
from datetime import date, datetime, timedelta

from dateutil import parser

_TIME = re.compile(r"[T ]\d{1,2}:\d{2}.*$")
_YEAR_FIRST = re.compile(r"(\d{4})[-/. ](\d{1,2})[-/. ](\d{1,2})|(\d{4})(\d{2})(\d{2})")
_YEAR_LAST = re.compile(r"(\d{1,2})[-/.] ?(\d{1,2})[-/.] ?(\d{4}|\d{2})")
_SPREADSHEET_DAY = re.compile(r"[2-6]\d{4}(\.0+)?")
_SPREADSHEET_EPOCH = date(1899, 12, 30)
_MONTHS = "January February March April May June July August September October November December".split()  # noqa: SIM905


def read_dates(text: str, order: str | None = None) -> set[date]:
    """Every date that the text can mean: none, one, or two when day and month could swap."""
    text = _TIME.sub("", text.strip()).rstrip(",")
    if match := _YEAR_FIRST.fullmatch(text):
        year, month, day = (int(part) for part in match.groups() if part)
        return _existing(year, month, day)
    if match := _YEAR_LAST.fullmatch(text):
        first, second, year = map(int, match.groups())
        year += 0 if year > 99 else 2000 if year < 70 else 1900
        day_first = _existing(year, second, first) if order != "month-first" else set()
        return day_first | (_existing(year, first, second) if order != "day-first" else set())
    if _SPREADSHEET_DAY.fullmatch(text):
        return {_SPREADSHEET_EPOCH + timedelta(days=int(float(text)))}
    return _with_month_name(text)


def _existing(year: int, month: int, day: int) -> set[date]:
    try:
        return {date(year, month, day)}
    except ValueError:
        return set()


def _with_month_name(text: str) -> set[date]:
    if len(text) > 60 or not re.search(r"[A-Za-z]{3}", text):
        return set()
    # dateutil fills in whatever is absent, so a date is complete only when two defaults give the same one.
    try:
        readings = {
            parser.parse(text, default=default).date() for default in (datetime(2000, 1, 1), datetime(2004, 3, 3))
        }
    except (ValueError, OverflowError):
        return set()
    return readings if len(readings) == 1 else set()


def spell(day: date) -> str:
    """'1 March 2026', whatever the locale."""
    return f"{day.day} {_MONTHS[day.month - 1]} {day.year}"
