"""Normalises signs, fractions and operators, so that none is lost when a text is split into tokens."""

import re
from fractions import Fraction

from text_to_num import alpha2digit

MINUS = "−"  # a sign, where a hyphen joins words and a spaced dash may only be a pause
SMALL = (
    "zero|one|two|three|four|five|six|seven|eight|nine|ten|eleven|twelve|thirteen|fourteen|fifteen|sixteen|seventeen"
    "|eighteen|nineteen|twenty|thirty|forty|fifty|sixty|seventy|eighty|ninety"
)
MONTH = (
    "(?:january|february|march|april|may|june|july|august|september|october|november|december"
    "|jan|feb|mar|apr|jun|jul|aug|sept?|oct|nov|dec)"
)
_ORDINAL = r"\b(?:(?:twenty|thirty)[ -])?(?:first|second|third|[a-z]{2,8}[nrfxhe]th|fifth|sixth|ninth|tenth)\b"
_QUARTERS = {"fir": "q1", "1st": "q1", "sec": "q2", "2nd": "q2", "thi": "q3", "3rd": "q3", "fou": "q4", "4th": "q4"}
CODES = "eur|usd|gbp|chf|jpy|cad|aud|sek|nok|dkk|inr|cny|nzd|pln|brl"
_CURRENCY = rf"(?:(?:us)?[$€£¥₹]|\b(?:{CODES}))"
_AMOUNT = rf"(?:{_CURRENCY} ?)?(?:\.?\d|(?:{SMALL})\b)"
# Where a plus or a minus has nothing before it to add to.
_OPENING = r"(^|[(:;,=<>] ?|- |\b(?:is|was|be|of|at|to|by|or|and|not|than|about|under|over|below|above|now) )"
_PARTS = {"a half": "five", "one half": "five", "a quarter": "two five", "three quarters": "seven five"}
_PART = "|".join(_PARTS).replace(" ", "[ -]")
_DENOMINATORS = (2, 3, 4, 5, 6, 8, 10, 16)  # 24/7 and 7/31 are no fractions
_SUPERSCRIPT = "⁰¹²³⁴-⁹"
_ACCOUNTING = re.compile(rf"\s*\(({_CURRENCY}? ?\d[\d,. ]*(?:%|k|m|bn|million|{_CURRENCY})?)\)\.?\s*", re.IGNORECASE)


def spaced_out(text: str) -> str:
    """Separate what Unicode's normal form would run together: 2½ is not 21/2, and 10² is not 102."""
    text = re.sub(rf"(?<=\d)(?=[¼-¾⅐-⅞]|[{_SUPERSCRIPT}]{{1,2}}[⁄/])", " ", text)
    return re.sub(rf"(?<=\d)(?=[⁻{_SUPERSCRIPT}])", "^", re.sub(r"^\s*− ", "-", text))


def as_signed(value: str) -> str:
    """Rewrite a value in brackets as a negative one, which is what accountants mean by it."""
    return f"-{match[1]}" if (match := _ACCOUNTING.fullmatch(value)) else value


def _decimal(match: re.Match[str]) -> str:
    whole, above, below = (int(part or 0) for part in match.groups())
    if below not in _DENOMINATORS or not 0 < above < below:
        return match[0]
    return f"{float(whole + Fraction(above, below)):.6f}".rstrip("0")


def _and_a_part(match: re.Match[str]) -> str:
    whole, unit, spelt = match[1], match[2] or "", _PARTS[match[3].replace("-", " ")]
    digits = spelt.replace("two ", "2").replace("seven ", "7").replace("five", "5")
    return f"{whole}.{digits}{unit}" if whole.isdecimal() else f"{whole} point {spelt}{unit}"


def _day(match: re.Match[str]) -> str:
    return str(alpha2digit(match[0].replace(" the ", " "), "en", threshold=0))


def _quarter(match: re.Match[str]) -> str:
    return _QUARTERS.get(match[1][:3], match[0])


# Each has a piece of text without which it cannot apply. They are applied in order, to lower-case text.
REWRITES = (
    ("half", r"\ban? (?=[a-z]+ and a half\b)", "1 "),
    ("and", rf"\b(\d{{1,9}}|{SMALL})( ?%| [a-z]+)??[ -]and[ -]({_PART})\b", _and_a_part),
    ("half", r"\b(?:(?:a |one[ -])?half (?:of )?an?\b|(?:a|one)[ -]half\b(?! of))", "0.5"),
    ("quarter", r"\b(?:a|one)[ -]quarter(?: of an?\b|(?= per ?cent))", "0.25"),
    ("quarter", r"\b(first|second|third|fourth|[1-4]\w\w)[ -]quarter(?=(?: of|,)? \d{4}\b|\.?$)", _quarter),
    ("third", r"\b(?:a|one)[ -]third(?= of\b|\.?$)", "1/3"),
    ("thirds", r"\btwo[ -]thirds\b", "2/3"),
    ("single", r"\ba single (?=(?:minute|hour|day|week|month|year)\b)", "1 "),
    ("", rf"{_ORDINAL}(?= of {MONTH}\b)|\b{MONTH} (?:the )?{_ORDINAL}(?=,? \d{{4}}|[,.;)]|$)", _day),
    ("", r"\b(net|iso|tier|level|grade|band|phase|stage|zone)-?(?=\d+(?![\w-]))", r"\1 "),  # no identifiers
    ("quarter", r"\bthree[ -]quarters of an?\b", "0.75"),
    ("/", r"(?<![\w/.,])(?<!\w-)(?:(\d{1,9})(?: and |[ -]))?([1-9]\d?)/([1-9]\d?)(?![\d/]|[.,]\d)", _decimal),
    ("minus", r"\bplus(?: or |/|-)minus\b", "±"),
    ("+", r"\+/?-(?= ?\W?\d)", "±"),
    ("+", rf"{_OPENING}\+(?={_AMOUNT})", r"\1"),
    ("plus", rf"^plus (?={_AMOUNT})", ""),
    ("+", r"(?<=[\w)%])( ?)\+\1(?=[\w($€£])", " plus "),
    ("*", r"(?<=[\w)%])( ?)\*\1(?=[\w($€£])", " × "),
    ("<>", "<>", "!="),
    ("==", "={2,3}", "="),
    ("!", r"(?<![\w!)])!(?=[\w(])", "not "),
    ("minus", rf"{_OPENING}minus (?={_AMOUNT})", rf"\1{MINUS}"),
    ("below zero", r"(?<![\w.,-])(\d[\d.]{0,9} ?(?:°\w?|degrees(?: \w+)?)) below zero", rf"{MINUS}\1"),
    ("negative", rf"\bnegative (?={_AMOUNT})", MINUS),
    ("(", rf"(?<!\d)(?<!\d )({_CURRENCY}) ?\((\d[\d,. ]{{0,30}}[a-z]{{0,7}})\)", rf"{MINUS}\1 \2"),
    ("-", rf"^({_CURRENCY}? ?\d[\d,.]*%?)-$", rf"{MINUS}\1"),
    ("-", rf"(?<![\w%)-])-(?={_CURRENCY} ?\.?\d|\.\d)", MINUS),
    ("-", r"(?<=\))-|(?<=\w)-(?=\()", " - "),
    ("-", r"(^|[(=<>×/^] ?|plus | - )-(?=[^\W\d]|\()", rf"\1{MINUS}"),
    ("-", r"\b([a-z]{1,3})-(?![\w-]| ?(?:and|or|to)\b)", rf"\1{MINUS}"),  # the grade A-
)
