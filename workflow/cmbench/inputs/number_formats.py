"""Formats a spreadsheet's number as its cell shows it, since 007, 1,250 and 18% are stored as a number and a format."""

import re
from decimal import ROUND_HALF_UP, Context, Decimal

_PART = re.compile(
    r'"(?P<quoted>[^"]*)"|\\(?P<escaped>.)|\[\$(?P<currency>[^\]-]*)[^\]]*\]|\[[^\]]*\]|[_*].|(?P<bare>.)'
)
_DIGITS = re.compile(r"(?P<whole>[#0?]+(?:,[#0?]+)*)(?:\.(?P<fraction>[#0?]*))?")


def shown(number: float, number_format: str) -> str:
    """Apply a number format. One with fractions, exponents, scaling or conditions gives the plain number."""
    value = Decimal(number if isinstance(number, int) else f"{number:.15g}")  # a spreadsheet keeps 15 digits
    plain, sections = f"{value:f}", number_format.split(";")
    own_sign = value < 0 and len(sections) > 1
    before, digits, after, percent = "", "", "", False
    for part in _PART.finditer(sections[own_sign]):
        if part["bare"] and part["bare"] in "#0?,.":
            if after:
                return plain
            digits += part["bare"]
            continue
        percent |= part["bare"] == "%"
        literal = part[part.lastgroup] if part.lastgroup else ""
        before, after = (before, after + literal) if digits else (before + literal, after)
    pattern = _DIGITS.fullmatch(digits)
    if not pattern or re.search(r"\[[<>=]", number_format) or not value.is_finite():
        return plain
    fraction = pattern["fraction"] or ""
    size = abs(value * 100 if percent else value)
    rounded = size.quantize(Decimal(1).scaleb(-len(fraction)), ROUND_HALF_UP, Context(prec=1000))
    whole, _, decimals = f"{rounded:{',' if ',' in digits else ''}f}".partition(".")
    decimals = decimals.rstrip("0").ljust(fraction.count("0"), "0")
    # A format may mark a negative number by colour alone, which text cannot.
    sign = "-" if value < 0 and not (own_sign and set("-(") & set(before + after)) else ""
    return f"{sign}{before}{whole.zfill(pattern['whole'].count('0'))}{'.' if decimals else ''}{decimals}{after}"
