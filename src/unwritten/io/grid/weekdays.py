"""The days of the week by name, in full or shortened, in many languages."""

import re
import unicodedata
from collections.abc import Sequence

# From Monday. A row must be in one language throughout, which is what makes single letters safe to read.
_LANGUAGES = """
monday tuesday wednesday thursday friday saturday sunday
montag dienstag mittwoch donnerstag freitag samstag sonntag
lundi mardi mercredi jeudi vendredi samedi dimanche
lunes martes miércoles jueves viernes sábado domingo
l m x j v s d
dilluns dimarts dimecres dijous divendres dissabte diumenge
segunda-feira terça-feira quarta-feira quinta-feira sexta-feira sábado domingo
lunedì martedì mercoledì giovedì venerdì sabato domenica
luni marți miercuri joi vineri sâmbătă duminică
maandag dinsdag woensdag donderdag vrijdag zaterdag zondag
måndag tisdag onsdag torsdag fredag lördag söndag
mandag tirsdag onsdag torsdag fredag lørdag søndag
maanantai tiistai keskiviikko torstai perjantai lauantai sunnuntai
esmaspäev teisipäev kolmapäev neljapäev reede laupäev pühapäev
poniedziałek wtorek środa czwartek piątek sobota niedziela
pondělí úterý středa čtvrtek pátek sobota neděle
pondelok utorok streda štvrtok piatok sobota nedeľa
ponedjeljak utorak srijeda četvrtak petak subota nedjelja
ponedeljek torek sreda četrtek petek sobota nedelja
hétfő kedd szerda csütörtök péntek szombat vasárnap
pazartesi salı çarşamba perşembe cuma cumartesi pazar
senin selasa rabu kamis jumat sabtu minggu
isnin selasa rabu khamis jumaat sabtu ahad
thứ2 thứ3 thứ4 thứ5 thứ6 thứ7 chủnhật
δευτέρα τρίτη τετάρτη πέμπτη παρασκευή σάββατο κυριακή
понедельник вторник среда четверг пятница суббота воскресенье
понеділок вівторок середа четвер пятниця субота неділя
понеделник вторник сряда четвъртък петък събота неделя
понедељак уторак среда четвртак петак субота недеља
月曜日 火曜日 水曜日 木曜日 金曜日 土曜日 日曜日
一 二 三 四 五 六 日
一 二 三 四 五 六 天
월요일 화요일 수요일 목요일 금요일 토요일 일요일
จันทร์ อังคาร พุธ พฤหัสบดี ศุกร์ เสาร์ อาทิตย์
सोमवार मंगलवार बुधवार गुरुवार शुक्रवार शनिवार रविवार
"""
# Where these are written, the weekend is mostly Friday and Saturday.
_FRIDAY_LANGUAGES = """
اثنين ثلاثاء أربعاء خميس جمعة سبت أحد
שני שלישי רביעי חמישי שישי שבת ראשון
ב ג ד ה ו ש א
"""
_WORD_FOR_DAY = re.compile("^(星期|礼拜|禮拜|周|週|ال|יום|วัน)")
SATURDAY_SUNDAY, FRIDAY_SATURDAY = (5, 6), (4, 5)


def _letters(text: str) -> str:
    """Without accents, punctuation or the word for "day" that some languages put first."""
    plain = unicodedata.normalize("NFKD", text.casefold().replace("ı", "i"))
    return _WORD_FOR_DAY.sub("", "".join(filter(str.isalnum, plain)))


_WEEKS = [
    ([_letters(name) for name in line.split()], weekend)
    for lines, weekend in ((_LANGUAGES, SATURDAY_SUNDAY), (_FRIDAY_LANGUAGES, FRIDAY_SATURDAY))
    for line in lines.strip().splitlines()
]


def _is_short_for(short: str, name: str) -> bool:
    rest = iter(name)
    return bool(short) and short[0] == name[0] and all(letter in rest for letter in short)


def meanings(text: str) -> set[tuple[int, int]]:
    """Each language, by number, in which the text may name a day, with that day; Monday is 0."""
    short = _letters(text)
    return {
        (language, day)
        for language, (names, _) in enumerate(_WEEKS)
        for day, name in enumerate(names)
        if _is_short_for(short, name)
    }


def first_weekday(texts: Sequence[str], offsets: Sequence[int]) -> tuple[int, tuple[int, int]] | None:
    """The weekday at offset 0, and the weekend, if the texts name the days at these offsets."""
    fits: set[tuple[int, int]] | None = None
    for text, offset in {(text, offset % 7) for text, offset in zip(texts, offsets, strict=True)}:
        starts = {(language, (day - offset) % 7) for language, day in meanings(text)}
        if not (fits := starts if fits is None else fits & starts):
            return None
    found = {(start, _WEEKS[language][1]) for language, start in fits or ()}
    return found.pop() if len(found) == 1 else None
