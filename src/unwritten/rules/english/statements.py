"""A whole rule as people say it."""

from dataclasses import replace

from unwritten.rules import syntax as s
from unwritten.rules.build import all_of, conjuncts, plus, size
from unwritten.rules.english.amounts import bounded
from unwritten.rules.english.bans import ban, breach, combination, pairing
from unwritten.rules.english.clauses import Kind, Phrase, frame_of
from unwritten.rules.english.conditions import side_of
from unwritten.rules.english.counts import distinct, parts
from unwritten.rules.english.opening import Opening, mark
from unwritten.rules.english.pairs import placed, spread, supported
from unwritten.rules.english.patterns import Pattern, uses
from unwritten.rules.english.places import fillers
from unwritten.rules.english.rewording import reworded, with_sole_objects
from unwritten.rules.english.runs import Run
from unwritten.rules.english.scopes import opened, pair
from unwritten.rules.english.shares import shared_out
from unwritten.rules.english.speaker import Speaker
from unwritten.rules.english.words import is_calendar, joined, listing, plural, spaced
from unwritten.rules.walk import descendants, names, substitute

_TOTALS = (s.Fold.COUNT, s.Fold.SUM, s.Fold.DISTINCT)


def statement(voice: Speaker, rule: s.Rule) -> str:
    """What the rule asks, without a capital or a full stop."""
    rule = reworded(rule, voice.decisions)
    if said := shared_out(voice, rule) or spread(voice, rule):
        return (
            f"over the whole plan, {said}"
            if _spans_the_plan(voice.among(opened(voice, rule.scope)[0]), rule.body)
            else said
        )
    if said := _valued(voice, rule) or placed(voice, rule) or supported(voice, rule):
        return said
    if said := ban(voice, rule) or _symmetry(voice, rule) or _both_or_neither(voice, rule):
        return said
    rule = with_sole_objects(_without_deciding_binders(voice, rule))
    opening = Opening(voice, rule.scope, rule.body)
    voice, body = opening.voice, rule.body
    if run := Run.of(voice, body):
        if (excess := run.excess()) and (subject := opening.subject(excess)):
            return opening.closed(excess, {subject: opening.kinds[subject].none})
        return opening.each(run.demand())
    if said := combination(opening, body) or _alike(opening, body):
        return said
    if isinstance(body, s.Implies):
        said = opening.whenever(_side(voice, body.premise), _side(voice, body.conclusion))
    else:
        quantity = (bounded(body) or (body,))[0]
        said = opening.each(
            voice.condition(body), counts=bool(voice.counted(quantity) or distinct(voice, quantity))
        )
    return f"over the whole plan, {said}" if _spans_the_plan(voice, body) else said


def _valued(voice: Speaker, rule: s.Rule) -> str | None:
    """Each task has a start: where all that is decided is a value, having a row says only that."""
    opening = Opening(voice, rule.scope, rule.body) if isinstance(rule.body, s.Call) else None
    if not (opening and (pattern := opening.voice.asked(rule.body))) or pattern.choices:
        return None
    frame = frame_of(pattern.decision)
    values = [
        spaced(other.name)
        for other in voice.decisions.values()
        if other.dimensions == pattern.decision.dimensions and other.sort is not s.Sort.BOOLEAN
    ]
    filled = fillers(opening.voice, pattern)
    if not values or frame.roles or not isinstance(owner := filled[frame.subject], Phrase):
        return None
    what = Kind(values[0]).some() if values == ["start"] else f"a value for {listing(values)}"
    return opening.each(joined(owner.text, "has", what, frame.adjuncts(filled, frame.subject)))


def _spans_the_plan(voice: Speaker, body: s.Expression) -> bool:
    """Whether the body's first total runs over all the days, which a reader might take for a week's."""
    total = next((n for n in descendants(body) if isinstance(n, s.Aggregate) and n.fold in _TOTALS), None)
    if total is None or ((found := voice.literal(body)) and not found[1]):
        return False
    periods = {
        v for v, referent in voice.referents.items() if is_calendar(referent.noun) or not voice.nouns.get(v)
    }
    scopes = [node for node in descendants(total) if isinstance(node, s.Scope)]
    scopes += [s.Scope((test,)) for test in conjuncts(total.scope.condition) if isinstance(test, s.Call)]
    nouns = [voice.noun_of(c) for scope in scopes for c in opened(voice, scope)[0].values() if c]
    is_limited = names(total) & periods or any(isinstance(node, s.Range) for node in descendants(total))
    return any(map(is_calendar, nouns)) and not is_limited


def _without_deciding_binders(voice: Speaker, rule: s.Rule) -> s.Rule:
    """`for assigned(n, d, "N"): ...` as `for n in nurse, d in day: assigned(n, d, "N") -> ...`."""
    variables, tests = opened(voice, rule.scope)
    calls = [binder for binder in rule.scope.binders if isinstance(binder, s.Call) and voice.asked(binder)]
    facts = [test for test in tests if not (isinstance(test, s.Call) and test.name in voice.decisions)]
    premise = all_of(calls)
    if not (premise and all(variables.values())) or len(calls) + len(facts) < len(tests):
        return rule
    if any(voice.depends_on_decisions(fact) or not names(fact) <= names(rule) for fact in facts):
        return rule
    binders = tuple(s.Each(v, c) for v, c in variables.items() if c and v in names(rule))
    broken = [*facts, *breach(rule.body)]
    if (two := pair(voice, variables, [*calls, *broken])) and set(calls) <= set(two.tests):
        # Two in one place are named as such, unless all that the rule says is which two must not be.
        if set(broken) <= set(two.tests) and not voice.depends_on_decisions(rule.body):
            return s.Rule(s.Scope(binders, all_of(broken)), s.Not(premise))
        return rule
    return s.Rule(s.Scope(binders, all_of(facts)), s.Implies(premise, rule.body))


def _side(voice: Speaker, side: s.Expression) -> str:
    if (found := voice.literal(side)) and found[1]:
        return parts(voice, found[0]).text
    return side_of(voice, side)


def _alike(opening: Opening, body: s.Expression) -> str | None:
    """Two subjects that go together. Where each is in one place, one following the other is the same."""
    match body:
        case s.Iff(left, right) | s.Implies(left, right):
            one, other = opening.voice.asked(left), opening.voice.asked(right)
            if one and other and (isinstance(body, s.Iff) or len(one.places) == 2):
                return pairing(opening, [one, other], alike=True) or _go_together(opening, body, one, other)
    return None


def _go_together(opening: Opening, body: s.Expression, one: Pattern, other: Pattern) -> str | None:
    """Any two tasks paired in request have the same vans: the two are objects, and not subjects."""
    two, frame = opening.pair, frame_of(one.decision)
    if not (two and isinstance(body, s.Iff) and len(opening.kinds) == 1) or one.decision != other.decision:
        return None
    [(variable, holders)] = opening.kinds.items()
    places = {(s.Name(variable), s.Name(each)) for each in (two.first, two.second)}
    if holders.labels or {tuple(p.places[i] for i in frame.order) for p in (one, other)} != places:
        return None
    return f"any two {two.kind.many} have the same {holders.many}"


def _both_or_neither(voice: Speaker, rule: s.Rule) -> str | None:
    """Each nurse has a shift on both or neither of any two consecutive weekend days."""
    body, tests = rule.body, conjuncts(rule.scope.condition)
    for day in (binder.variable for binder in rule.scope.binders if isinstance(binder, s.Each)):
        step, own = {day: plus(s.Name(day), 1)}, [test for test in tests if day in names(test)]
        tomorrow = [moved for test in own if (moved := substitute(test, step)) in own]
        if (
            not isinstance(body, s.Iff)
            or substitute(body.left, step) != body.right
            or len(own) != 2 * len(tomorrow)
        ):
            continue
        scope = replace(rule.scope, condition=all_of(test for test in tests if test not in tomorrow))
        opening = Opening(voice, scope, body.left)
        pattern, days = opening.voice.asked(body.left), opening.kinds.get(day)
        if pattern and days and is_calendar(days.noun) and not days.labels and uses(day, body) == 2:
            filled = fillers(opening.voice, pattern)
            words = {
                v: f"each {k.one}" for v, k in opening.kinds.items() if Phrase(mark(v)) in filled.values()
            }
            words[day] = f"both or neither of any two consecutive {days.many}"
            return opening.closed(frame_of(pattern.decision).clause(filled), words)
    return None


def _symmetry(voice: Speaker, rule: s.Rule) -> str | None:
    """The second half of the rounds mirrors the first, with home and away exchanged."""
    variables, tests = opened(voice, rule.scope)
    if tests or not isinstance(rule.body, s.Iff):
        return None
    one, other = map(voice.among(variables).asked, (rule.body.left, rule.body.right))
    if (
        not (one and other)
        or len(variables) != len(one.places)
        or set(one.places) != set(map(s.Name, variables))
    ):
        return None
    frame, also = frame_of(one.decision), ""
    if frame.roles and all(one.places[i] == other.exchanged.places[i] for i in frame.roles):
        other, also = other.exchanged, f", with {listing(map(frame.title, frame.roles))} exchanged"
    match [(i, a, b) for i, (a, b) in enumerate(zip(one.places, other.places, strict=False)) if a != b]:
        case [(index, s.Name() as start, moved)] if all(isinstance(c, s.Name) for c in variables.values()):
            many, whole = plural(frame.noun(index)), one.decision.dimensions[index].set
        case _:
            return None
    if moved == plus(start, s.Arithmetic("/", size(whole), s.Number(2))):
        return f"the second half of the {many} {'mirrors' if also else 'repeats'} the first{also}"
    if moved == s.Arithmetic("-", plus(*(s.Call(end, (s.Name(whole),)) for end in ("first", "last"))), start):
        return f"the solution is the same with the {many} in reverse order{also}"
    match moved:
        case s.Arithmetic("+", base, s.Number(int(period))) if base == start and period > 1:
            return f"the solution repeats every {period} {many}{also}"
    return None
