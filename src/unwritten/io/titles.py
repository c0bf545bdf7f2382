"""The few things that only a column's title can say, in English and some other languages."""

from collections.abc import Iterable

from unwritten.io.calendars import letters


class Words:
    """A title is `in` them if one of its words is."""

    def __init__(self, words: str) -> None:
        self.words = frozenset(map(letters, words.split()))

    def __contains__(self, name: str) -> bool:
        return not self.words.isdisjoint(map(letters, name.split("_")))

    def among(self, names: Iterable[str]) -> bool:
        return any(name in self for name in names)


_DAYS = "date day datum tag dag fecha día data giorno jour dzień päivä 日付 日期 дата день"
_WEEKS = "week woche kw semaine semana"
_MONTHS = "month monat mois mes maand mese"
_PERIODS = f"{_WEEKS} {_MONTHS} weekday weekend matchday wochentag"
DAYS, WEEKS, MONTHS = Words(_DAYS), Words(_WEEKS), Words(_MONTHS)
MINUTES = Words("minutes mins minuten")
CALENDAR = Words(f"{_DAYS} {_PERIODS}")
COUNTED = Words(f"{_DAYS} {_PERIODS} hour minute period slot round year step stop position order sequence")
DURATIONS = Words("hours hrs duration length contract contracted stunden dauer heures durée horas uren ore")
LENGTHS = Words("minutes mins hours days duration length service processing dauer minuten durée")
STARTS = Words(
    "start starts begin begins from first since open opens earliest von beginn anfang début du desde inicio "
    "van inizio dal od entrada alku начало 開始 starttime startzeit dienstbeginn arbeitsbeginn"
)
ENDS = Words(
    "end ends finish finishes to until till through last close closes latest bis ende fin au hasta tot einde "
    "fine al do slut eind salida saída loppu конец 終了 endtime endzeit dienstende arbeitsende"
)
EVENTS = Words("hired joined left due deadline release released expires expiry")
DEPARTURES = Words("departure depart departs dep abfahrt")
ARRIVALS = Words("arrival arrive arrives arr ankunft")
AMOUNTS = Words(
    "amount quantity qty units count volume weight mass dose dosage load output production produced made "
    "ordered shipped flow share percent pct ratio rate level heads headcount pieces pallets trucks "
    "minutes mins seconds days weeks kg grams mg tonnes tons litres liters ml mw mwh kw kwh menge anzahl "
    "quantité cantidad aantal"
)
MONEY = Words(
    "cost costs price prices profit margin revenue fee tariff penalty preis kosten prix coût precio"
)
CEILINGS = Words("max maximum latest closes deadline limit cap capacity")
FLOORS = Words("min minimum earliest opens release ready")
PRIZES = Words("prize prizes reward score points profit revenue")
SIZES = Words("size length width height depth price cost value grade factor")
_REMARKS = (
    "note notes remark remarks comment comments description bemerkung bemerkungen anmerkung anmerkungen "
    "hinweis hinweise notizen kommentar kommentare remarque remarques commentaire commentaires observations "
    "notas observaciones observações opmerkingen uwagi poznámky примечание примечания 備考"
)
REMARKS = tuple(_REMARKS.split())  # each is a whole title
POSITIONS = Words("stop position pos order sequence seq rank place visit leg reihenfolge ordre orden")
LABELS = Words(
    f"{_DAYS} {_PERIODS} year hour period slot timeslot round session sitting shift id no nr number code "
    "index row col column cell square colour color bin box group team class table seat room hall gate "
    "berth bay line machine vehicle van bus truck crew route person nurse staff employee worker doctor "
    "customer node site"
)


def is_moment(name: str) -> bool:
    return name in STARTS or name in ENDS or name in DEPARTURES or name in ARRIVALS


def is_measure(name: str) -> bool:
    return is_moment(name) or name in AMOUNTS or name in DURATIONS


def is_span(start: str, end: str) -> bool:
    """Whether two titles are a start and its end, such as `break_start` and `break_end`."""
    rest = [
        {word for word in name.split("_") if word not in words}
        for name, words in ((start, STARTS), (end, ENDS))
    ]
    return start in STARTS and end in ENDS and rest[0] == rest[1]
