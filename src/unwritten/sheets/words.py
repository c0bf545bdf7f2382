"""What titles and labels hint at. A hint settles ties and lowers a price; only the numbers make a formula."""

from enum import Enum

from unwritten.rules.names import normal


class Hint(Enum):
    """Each with its words, in the languages that spreadsheets are most often kept in."""

    TOTAL = (
        "total totals subtotal subtotals sum summe gesamt zwischensumme insgesamt totale totaal totaux somme "
        "suma soma summa razem итого всего 合計 小計 合计 总计 小计 합계"
    )
    MEAN = "average avg mean durchschnitt mittelwert moyenne promedio media média gemiddelde среднее 平均"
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
    SETTING = "weight weights weighting gewicht gewichtung coefficient peso"


_HINTS = {word: hint for hint in Hint for word in hint.value.split()}


def hints(text: str) -> frozenset[Hint]:
    return frozenset(_HINTS[word] for word in normal(text).split("_") if word in _HINTS)
