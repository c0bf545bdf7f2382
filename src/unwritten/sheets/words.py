"""What titles and labels hint at. A hint settles ties and lowers a price; only the values make a formula."""

import re
from collections.abc import Iterable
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
    COUNT = "count number n no how anzahl nombre countif countifs counta headcount"
    SPREAD = "median deviation stdev sd std variance"
    RANK = "rank ranking position pos place standing rang platz puesto 順位"
    REMAINDER = (
        "net profit margin balance variance var difference diff change remaining remainder left outstanding "
        "due owed owing surplus gap saldo rest gewinn differenz netto solde écart available free unpaid "
        "markup saving savings shortfall excess gain loss delta deviation principal closing spare income "
        "contribution ebit ebitda range days duration"
    )
    RESULT = "amount value cost costs revenue gross pay tax vat betrag montant importe payment"
    PERCENTAGE = (
        "tax vat gst hst mwst ust tva iva btw moms discount rebate rabatt remise descuento commission tip "
        "gratuity service contingency overhead overheads interest zinsen deposit bonus pension"
    )
    RATIO = (
        "per percent percentage pct ratio share margin growth return monthly annual yearly weekly daily even"
    )
    SETTING = "weight weights weighting gewicht gewichtung coefficient peso possible"
    DRIVER = "revenue revenues sales turnover"  # of which a model works out most other lines
    LIMIT = (
        "threshold limit target quota goal cutoff cut min minimum max maximum pass passing level over above"
    )
    VERDICT = (
        "status result pass fail passed grade letter met eligible qualifies qualified flag remark check "
        "rating reorder outcome decision award question bonus performance alert warning band"
    )
    TODAY = "today todays now current heute"


_WORDS = {hint: set(hint.value.split()) for hint in Hint}
_SOURCES = (
    "master list lists lookup lookups catalog catalogue prices products items rates data raw input inputs"
)
_SOURCES += " reference source stammdaten preise assumptions settings"
_PERIODS = "jan feb mar apr may jun jul aug sep oct nov dec mon tue wed thu fri sat sun mär mai okt dez"
_EMPTY_WORDS = {"the", "and", "for", "per", "total", "with", "from"}


@lru_cache(maxsize=65536)
def hints(text: str) -> frozenset[Hint]:
    own = set(normal(text.replace("%", " percent ").replace("?", " question ")).split("_"))
    return frozenset(hint for hint, known in _WORDS.items() if own & known)


@lru_cache(maxsize=65536)
def words(text: str) -> frozenset[str]:
    """Those that tell one label from another, cut short so that "month" and "monthly" are one."""
    found = normal(text).split("_")
    return frozenset(
        word.removesuffix("s")[:5] for word in found if len(word) > 2 and word not in _EMPTY_WORDS
    )


def are_periods(titles: Iterable[str]) -> bool:
    """Months, quarters, "Year 1" and the like. A date or a number is given as no text at all."""
    stems = [re.sub(r"[\d\W_]+", "", title).casefold() for title in titles]
    return len(set(stems)) <= 1 + len(stems) // 3 or 2 * sum(x[:3] in _PERIODS.split() for x in stems) > len(
        stems
    )


def names_a_source(sheet: str) -> bool:
    """Other sheets are likelier to fetch from it than it is from them."""
    return not set(_SOURCES.split()).isdisjoint(normal(sheet).split("_"))


def stated(text: str) -> set[float]:
    """The numbers in a title such as "VAT 21%" or "Over 1,000"."""
    found = re.findall(r"(?<![\w.])(\d+(?:[.,]\d+)?)\s?(%|k\b|)", re.sub(r"(?<=\d),(?=\d{3})", "", text))
    scales = {"%": 0.01, "k": 1000, "": 1}
    return {round(float(digits.replace(",", ".")) * scales[unit], 8) for digits, unit in found}
