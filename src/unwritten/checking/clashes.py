"""The cases of an aggregate that do not go together: equal terms, overlaps and gaps."""

from datetime import date, time
from itertools import combinations

from unwritten.checking.evidence import Case
from unwritten.rules import syntax as s
from unwritten.rules.build import plus
from unwritten.rules.english.amounts import Amount
from unwritten.rules.english.scopes import opened
from unwritten.rules.english.series import series
from unwritten.rules.english.voice import Voice
from unwritten.rules.english.words import Label, abridged, joined, listing, named, spelt
from unwritten.rules.expand import expanded
from unwritten.rules.walk import names


def clashes(voice: Voice, case: Case, aggregate: s.Aggregate) -> list[str]:
    """Why an `alldifferent`, a `gapless` or a `no_overlap` fails."""
    if aggregate.fold is s.Fold.NO_OVERLAP:
        found = _overlaps(voice, case, aggregate)
    else:
        strict = expanded(s.Rule(s.Scope(), aggregate), case.evidence.example.instance.decisions).body
        assert isinstance(strict, s.Aggregate) and strict.term  # noqa: PT018
        equal: dict[Label, list[Case]] = {}
        for inner in case.within(strict.scope):
            if (value := inner.value(strict.term)) is not None:
                equal.setdefault(value, []).append(inner)
        found = [_repeat(voice, aggregate, value, cases) for value, cases in equal.items() if cases[1:]]
        if aggregate.fold is s.Fold.GAPLESS and not found:
            values = (whole := series(voice, aggregate)) and whole.values()
            figures = listing(abridged([spelt(value) for value in sorted(equal)]))
            found = [f"{values or 'the values'} are {figures}, not 1 to {len(equal)}"]
    return ["; ".join(abridged(found))] if found else []


def _who(voice: Voice, aggregate: s.Aggregate, cases: list[Case]) -> str:
    """`cells 10 and 12`, or `row 1, col 2; row 3, col 1`."""
    nouns = {v: voice.nouns.get(v, "") for v in opened(voice, aggregate.scope)[0] if v in cases[0].where}
    if len(nouns) == 1:
        [(variable, noun)] = nouns.items()
        return named(noun, [case.where[variable] for case in cases], briefly=True)
    each = (", ".join(named(noun, [case.where[v]]) for v, noun in nouns.items()) for case in cases)
    return "; ".join(abridged(list(each)))


def _repeat(voice: Voice, aggregate: s.Aggregate, value: Label, cases: list[Case]) -> str:
    """`value 4 occurs twice in row 3 (cells 10 and 12)`."""
    assert aggregate.term
    found, who = series(voice, aggregate), _who(voice, aggregate, cases)
    if found and found.name:
        where = joined(found.whose and f"among {found.whose}", found.where)
        return joined(named(found.name, [value]), "occurs", Amount(str(len(cases))).times, where, f"({who})")
    if found:
        return joined(voice.term(found.what), "is", spelt(value), "for", who, found.where)
    terms = abridged([voice.at(case.where).term(aggregate.term) for case in cases])
    return f"{listing(terms)} are {'both' if len(cases) == 2 else 'all'} {spelt(value)}"


def _overlaps(voice: Voice, case: Case, aggregate: s.Aggregate) -> list[str]:
    """`talk 4 (09:00 to 10:00) overlaps talk 7 (09:30 to 10:15), among the talks in room A`."""
    assert isinstance(aggregate.term, s.Call)
    start, length = aggregate.term.arguments
    spans = []
    for inner in case.within(aggregate.scope):
        begins, lasts, ends = map(inner.value, (start, length, plus(start, length)))
        if begins is not None and ends is not None and isinstance(lasts, int | float) and lasts > 0:
            text = f"{_who(voice, aggregate, [inner])} ({spelt(begins)} to {spelt(ends)})"
            spans.append((_figure(begins), _figure(begins) + lasts, text))
    pairs = [f"{a[2]} overlaps {b[2]}" for a, b in combinations(sorted(spans), 2) if b[0] < a[1] - 1e-6]
    whole = series(voice, aggregate) if names(aggregate) & case.where.keys() else None
    return [f"among {joined(whole.whose, whole.where)}, {pairs[0]}", *pairs[1:]] if whole and pairs else pairs


def _figure(moment: Label) -> float:
    """In the units that a length is added in: hours for a time, and days for a date."""
    clock = (
        getattr(moment, "hour", 0) + getattr(moment, "minute", 0) / 60 + getattr(moment, "second", 0) / 3600
    )
    if isinstance(moment, date):
        return moment.toordinal() * 24 + clock if hasattr(moment, "hour") else moment.toordinal()
    return clock if isinstance(moment, time) else float(moment)
