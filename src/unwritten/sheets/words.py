"""What titles and labels hint at. A hint settles ties and lowers a price; only the numbers make a formula."""

import re
from enum import Enum
from functools import lru_cache

from unwritten.rules.names import normal


class Hint(Enum):
    """Each with its words, in the languages that spreadsheets are most often kept in."""

    TOTAL = (
        "total totals subtotal subtotals sum summe gesamt zwischensumme insgesamt totale totaal totaux somme "
        "suma soma summa razem итого всего 合計 小計 合计 总计 小计 합계"
    )
    MEAN = "average avg mean gpa durchschnitt mittelwert moyenne promedio media média gemiddelde среднее 平均"
    MIN = "min minimum lowest smallest least worst cheapest earliest shortest fewest coldest youngest"
    MAX = "max maximum highest largest biggest most best top peak latest longest greatest warmest oldest"
    COUNT = "count number n no how anzahl nombre"
    RANK = "rank ranking position pos place standing rang platz puesto 順位"
    REMAINDER = (
        "net profit margin balance variance var difference diff change remaining remainder left outstanding "
        "due owed owing surplus gap saldo rest gewinn differenz netto solde écart available free unpaid "
        "markup saving savings shortfall excess gain loss delta deviation principal closing spare income"
    )
    RESULT = "amount value cost revenue gross pay tax vat betrag montant importe payment"
    PERCENTAGE = (
        "tax vat gst hst mwst ust tva iva btw moms discount rebate rabatt remise descuento commission tip "
        "gratuity service contingency overhead overheads interest zinsen deposit bonus pension"
    )
    SETTING = "weight weights weighting gewicht gewichtung coefficient peso"


_WORDS = {hint: set(hint.value.split()) for hint in Hint}
_SOURCES = {"master", "list", "lists", "lookup", "lookups", "catalog", "catalogue", "prices", "products"}
_SOURCES |= {
    "items",
    "rates",
    "data",
    "raw",
    "input",
    "inputs",
    "reference",
    "source",
    "stammdaten",
    "preise",
}


@lru_cache(maxsize=4096)
def hints(text: str) -> frozenset[Hint]:
    words = set(normal(text).split("_"))
    return frozenset(hint for hint, own in _WORDS.items() if words & own)


def names_a_source(sheet: str) -> bool:
    """Other sheets are likelier to fetch from it than it is from them."""
    return not _SOURCES.isdisjoint(normal(sheet).split("_"))


def percentages(text: str) -> set[float]:
    """Those that a title such as "VAT 21%" states, as fractions."""
    found = re.findall(r"(?<![\d.,])(\d{1,3}(?:[.,]\d{1,4})?)\s?%", text)
    return {round(float(digits.replace(",", ".")) / 100, 6) for digits in found}
