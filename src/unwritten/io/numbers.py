"""Numbers as people write them: decimal commas, grouped digits, accountants' negatives, units."""

import math
import re
import unicodedata
from collections.abc import Iterable

from unwritten.io.cells import Cell

_POINT = re.compile(r"(\d+|[1-9]\d{0,2}(,\d{2,3})*,\d{3})?(\.\d*)?([eE][-+]?\d{1,3})?")
_COMMA = re.compile(r"(\d+|[1-9]\d{0,2}(\.\d{3})+)?(,\d+)?([eE][-+]?\d{1,3})?")
_SPACED = re.compile(r"[1-9]\d{0,2}([ '’]\d{3})+([.,]\d+)?")
_WITH_UNIT = re.compile(
    r"([-+]?)([$€£¥₹]?) ?([-+−]?[\d.,' ]*\d)( ?[%$€£¥₹]| ?°[CF]?| [^\W\d]{1,7}|h|min|kg|g|[mck]m)?"
)
_LONGEST = 40  # characters; anything longer is an identifier

Number = int | float


def readings(text: str) -> tuple[Number | None, Number | None]:
    """The number that the text is with a decimal point, and with a decimal comma."""
    if not text.isascii():
        text = unicodedata.normalize("NFKC", text) if re.search("[０-９]", text) else text
        text = text.replace("−", "-").replace("–", "-")
    if len(text) > _LONGEST or not re.search(r"\d", text):
        return None, None
    sign = 1
    if text[0] in "+-":
        sign, text = (-1 if text[0] == "-" else 1), text[1:]
    elif text[-1] == "-" or (text[0], text[-1]) == ("(", ")"):
        sign, text = -1, text[:-1].removeprefix("(")
    if _SPACED.fullmatch(text):
        text = re.sub("[ '’]", "", text)
    point = _number(text.replace(",", ""), sign) if _POINT.fullmatch(text) else None
    comma = _number(text.replace(".", "").replace(",", "."), sign) if _COMMA.fullmatch(text) else None
    return point, comma


def is_code(text: str) -> bool:
    """Whether digits are a name, since a number would not be written so: 007, or a card's sixteen."""
    return bool(re.match(r"0\d|\+?\d{16}", text))


def decimal_mark(cells: Iterable[Cell]) -> str | None:
    """ "point" or "comma", if some cells can be read only so and none only the other way."""
    marks = set()
    for cell in cells:
        if isinstance(cell, str) and ("." in cell or "," in cell):
            point, comma = readings(cell)
            if (point is None) != (comma is None):
                marks.add("comma" if point is None else "point")
    return marks.pop() if len(marks) == 1 else None


def split_unit(text: str) -> tuple[str, str]:
    """ "7.5 h" is "7.5" and "h". The unit is empty if the text is not a number with one."""
    if match := _WITH_UNIT.fullmatch(text):
        return match[1] + match[3], match[2] + (match[4] or "").strip()
    return text, ""


def _number(digits: str, sign: int) -> Number | None:
    if digits.isdecimal():
        return sign * int(digits)
    try:
        number = sign * float(digits)
    except ValueError:
        return None
    if not math.isfinite(number):
        return None
    return int(number) if number.is_integer() and abs(number) < 2**53 else number
