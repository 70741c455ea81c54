"""Splits text into normalised tokens, so that nothing matches by substring and no formatting changes a score."""

import re
import unicodedata
from decimal import Decimal
from functools import cache, lru_cache
from typing import Any, Literal, NamedTuple

from text_to_num import text2num

from cmbench.text import notation
from cmbench.text.dates import read_dates
from cmbench.text.notation import CODES, MINUS, MONTH, SMALL
from cmbench.text.units import CURRENCIES

Kind = Literal["word", "number", "identifier", "date", "mark"]


class Token(NamedTuple):
    """A token's kind and normalised text.

    A number's is its plain decimal, a date's is ISO, and an identifier's has no separators.
    """

    kind: Kind
    text: str


def words(text: str) -> frozenset[str]:
    """Split a word list into a set."""
    return frozenset(text.split())


FUNCTION_WORDS = words("""
a an the this that these those it its they their them we our you your he she his her i is are was were be been being am
has have had having do does did of in on at to for from by as with into onto and or but nor so if then than which who
whom whose what when where while whether there here also any all each every some such both either neither will would
shall should can could may might must per via upon about because since though although however still only just
""")

_DAY = r"\d{1,2}(?:st|nd|rd|th)?"
_LARGE = "hundred|thousand|million|billion"
_IDEOGRAPHS = "\u3040-\u30ff\u3400-\u9fff\u0e00-\u0e7f"
_ALNUM, _LETTER = rf"[^\W_{_IDEOGRAPHS}]", rf"[^\W\d_{_IDEOGRAPHS}]"
_SCAN = re.compile(
    rf"""
    (?=\S) (?:
    (?P<date> \d{{4}}-\d\d-\d\d(?:t[\d:.+z]+)? (?!\d) | \d{{4}}/\d\d?/\d\d? | \d\d?[/.]\d\d?[/.]\d{{4}}\b
      | (?: {_DAY}[ -](?:of\ )?{MONTH}\b\.?,?[ -]\d{{4}} | {MONTH}\.?\ {_DAY},?\ \d{{4}} )\b )
  | (?P<time> (?<![\d:.,]) (?: (?:0?[1-9]|1[0-2])(?:[:.][0-5]\d)?\ ?[ap](?:m\b|\.m\b\.?)
      | (?:[01]?\d|2[0-3]):[0-5]\d(?![\d%]|[.,]\d) ) )
  | (?P<power> (?:(?<![\w%)])-)? \d+(?:\.\d+)?e[-+]?\d+(?!\w) )
  | (?P<code> (?:{CODES})(?=\d) | (?:m2|m3|co2e?|°\ ?[cf])\b )
  | (?P<identifier> {_LETTER}+ (?:[-_]{_LETTER}+){{0,8}} [-_]? \d{_ALNUM}* (?:[-_]{_ALNUM}+ | \.\d{_ALNUM}*)*
      | \d+{_LETTER}+\d{_ALNUM}* | \d+(?:\.\d+){{2,}}(?<!\.\d{{3}})(?![\d,]) )
  | (?P<number> (?:(?<![\w%)])-(?=\d))? (?: \d{{1,3}}(?:(?:,\d\d){{0,6}},\d{{3}}(?!\d))+(?:\.\d+)?
      | \d{{1,3}}(?:[ ']\d{{3}}(?!\d))+(?:[.,]\d+)? | \d{{1,3}}(?:\.\d{{3}})+,\d+ | \d{{1,3}}(?:\.\d{{3}}){{2,}}
      | \d+(?:\.\d+|,\d\d?(?!\d))? | (?<![\w.])\.\d+ ) )
  | (?P<spelt> (?:{SMALL}|a(?=\ (?:{_LARGE})))\b
      (?:(?:[ -]|(?:(?<=hundred)|(?<=thousand)),?\ (?:and\ )?|\ point\ )(?:{SMALL}|{_LARGE})\b)* )
  | (?P<word> {_LETTER}+ | [{_IDEOGRAPHS}] )
  | (?P<mark> <=|>=|!=|&&|\|\||(?<!\S)-+(?=\s)|[^\s\w*`"'-] ) )
    """,
    re.VERBOSE,
)
_PLAIN = str.maketrans(
    {"’": "'", "‘": "'", "“": '"', "”": '"', "—": " - ", "―": " - ", "⁄": "/", "∕": "/", "÷": "/", "∗": "*"}
    | {**dict.fromkeys("−‐‑‒–➖", "-"), **dict.fromkeys("≤⩽≦", "<="), **dict.fromkeys("≥⩾≧", ">="), "≠": "!="}
)
# A pattern is tried only on a text that has its sign, which is many times faster to look for.
_REWRITES = [
    (sign, re.compile(pattern), plain)
    for sign, pattern, plain in (
        ("", r"[^\S\n](?:[^\S\n]+|(?<! ))", " "),
        ("\n", r" ?\n\s*", "; "),
        ("can", r"\b(?:can't|cannot)", "can not"),
        ("n't", r"n't\b", " not"),
        ("'s", r"'s\b", ""),
        ("twice", r"\btwice\b", "2 times"),
        (".", r"\b(?:i\.e|e\.g)\.", ""),
        (".", r"\b(approx|vs|incl|excl)\.", r"\1"),
        ("&", r"(?<=\w) ?& ?(?=\w)", " and "),
        *notation.REWRITES,
        (" a", r"\b(over|under|than|within|least|most|after) an? (?=(?:minute|hour|day|week|month|year)\b)", r"\1 1 "),
        ("y ", r"\b([fc]y) (?=\d\d(?:\d\d)?\b)", r"\1"),
        ("business day", r"\bbusiness(?= day)", "working"),
        ("e-mail", r"\be-mail", "email"),
    )
]
_WRAP = re.compile(r"(?<=[\w,]) ?\r?\n(?=[a-z]+ )")
_SIGN = Token("mark", MINUS)


def _is_accent(letter: str) -> bool:
    """Whether a character is an accent to drop.

    From Devanagari on, a combining mark makes another word, so it stays.
    """
    category = unicodedata.category(letter)
    return category == "Cf" or (category == "Mn" and not "\u0900" <= letter < "\ufb00")


def fold(text: str) -> str:
    """Normalise text to lower case, without accents or typographic variants."""
    if not text.isascii():
        letters = (
            unicodedata.normalize("NFKD", notation.spaced_out(text).translate(_PLAIN)).translate(_PLAIN).casefold()
        )
        text = unicodedata.normalize("NFC", "".join(letter for letter in letters if not _is_accent(letter)))
    folded = text.casefold().strip()
    for sign, pattern, plain in _REWRITES:
        if sign in folded:
            folded = pattern.sub(plain, folded)
    return folded


@cache
def _stemmer() -> Any:
    import snowballstemmer  # it loads thirty languages, and most jobs never stem

    return snowballstemmer.stemmer("english")


@lru_cache(maxsize=65536)
def stem(word: str) -> str:
    stemmed: str = _stemmer().stemWord(re.sub(r"(?<=\w{3})iz(?=e|ing|ation)", "is", word))
    return stemmed


@lru_cache(maxsize=2048)
def tokenize(text: str) -> tuple[Token, ...]:
    tokens: list[Token] = []
    # A line break ends a clause, unless the sentence only wraps.
    for match in _SCAN.finditer(fold(_WRAP.sub(" ", text) if "\n" in text else text)):
        found = match[0]
        if match.lastgroup == "word":
            tokens.append(Token("word", found))
        elif match.lastgroup == "date":
            days = read_dates(found.upper())
            tokens.append(Token("date", days.pop().isoformat() if len(days) == 1 else found))
        elif match.lastgroup == "time":
            tokens.append(Token("identifier", _time(found)))
        elif match.lastgroup == "power":  # with more than two digits in its exponent, no quantity of any record
            small = re.search(r"e[-+]?\d\d?$", found)
            tokens.append(Token("number", f"{Decimal(found):f}") if small else Token("identifier", found))
        elif match.lastgroup == "identifier":
            tokens.append(Token("identifier", re.sub(r"(?<!\d)[-_]|[-_](?!\d)", "", found).replace("_", "-")))
        elif match.lastgroup == "number":
            tokens.append(Token("number", _digits(found)))
        elif match.lastgroup == "spelt":
            tokens += _spelt(found)
        else:
            tokens.append(Token("mark" if match.lastgroup == "mark" else "word", found.replace(" ", "")))
    return tuple(_signed(tokens) if _SIGN in tokens else tokens)


def _signed(tokens: list[Token]) -> list[Token]:
    """Moves each minus sign into its number, past any currency."""
    for at in reversed([n for n, token in enumerate(tokens) if token == _SIGN]):
        for place, token in enumerate(tokens[at + 1 : at + 4], start=at + 1):
            between = tuple(text for _, text in tokens[at + 1 : place])
            if (token.kind == "number" or token.text == "one") and (not between or between in CURRENCIES):
                tokens[place] = Token("number", str(Decimal(token.text.replace("one", "1")).copy_negate()))
                del tokens[at]
                break
    return tokens


def _time(text: str) -> str:
    hour, minute = (*map(int, re.findall(r"\d+", text)), 0)[:2]
    return f"{hour % 12 + 12 * ('p' in text) if 'm' in text else hour}:{minute:02}"


def _digits(text: str) -> str:
    decimal_comma = re.search(r",\d\d?$|\.\d{3},\d+$|\.\d{3}\.\d{3}$", text)
    return re.sub("[ ']", "", text.replace(".", "").replace(",", ".") if decimal_comma else text.replace(",", ""))


def _spelt(text: str) -> list[Token]:
    whole, _, fraction = re.sub("^a ", "one ", text).replace(",", "").partition(" point ")
    parts = re.split("[ -]", fraction) if fraction else []
    scale = [Token("word", parts.pop())] if parts and re.fullmatch(_LARGE, parts[-1]) else []
    try:
        number = ".".join(filter(None, [str(text2num(whole, "en")), "".join(str(text2num(p, "en")) for p in parts)]))
    except ValueError:
        return [Token("word", word) for word in re.split("[ ,-]+", text)]
    # Alone, "one" is as often a pronoun, so it stays a word until a unit shows otherwise.
    return [Token("word", "one")] if text == "one" else [Token("number", str(Decimal(number))), *scale]


def name_key(tokens: tuple[Token, ...]) -> str:
    """A name without its spacing and punctuation: `doc 08` is DOC-08, and `DOC-8` is not."""
    key = ""
    for kind, text in tokens:
        if kind != "mark":
            key += f"-{text}" if key[-1:].isdecimal() and text[:1].isdecimal() else text
    return key or "".join(token.text for token in tokens)
