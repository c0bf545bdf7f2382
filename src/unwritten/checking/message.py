"""What is wrong in each broken case, in the user's terms and with the actual figures and objects."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import groupby

from unwritten.checking.clashes import clashes
from unwritten.checking.evidence import Case, Evidence, Where
from unwritten.checking.figures import compared, count_of, found_in
from unwritten.checking.runs import run_messages
from unwritten.data.examples import Example
from unwritten.ground.probe import Probe
from unwritten.rules import syntax as s
from unwritten.rules.build import conjuncts, number
from unwritten.rules.english.clauses import Parts, Tone
from unwritten.rules.english.conditions import condition
from unwritten.rules.english.voice import Voice
from unwritten.rules.english.words import abridged, joined, listing, modifier, plural
from unwritten.rules.expand import run_limit
from unwritten.rules.walk import children, descendants, map_children


def messages(rule: s.Rule, example: Example, wheres: Sequence[Where]) -> list[str]:
    """A message for each case that the example breaks, without a capital or a full stop."""
    if not wheres:
        return []
    voice = Voice.of(rule, example.instance.decisions)
    rule = replace(rule, body=_sized(rule.body, Probe(example)))
    if run := run_limit(rule.body):
        return run_messages(voice, rule, run, example, wheres)
    evidence = Evidence(example, rule.scope, wheres)
    # A count that misses its bound speaks for itself. A forbidden decision needs the facts that forbid it.
    is_figure = isinstance(rule.body, s.Compare)
    grounds = [test for test in _grounds(rule.scope) if not is_figure or voice.asked(test)]

    def message(case: Case) -> str:
        here = voice.at(case.where)
        fault = _told(list(_reasons(here, case, rule.body, holds=False)))
        facts = [reason for ground in grounds for reason in _reasons(here, case, ground, holds=True)]
        return f"{fault}, although {_alike(here, grounds) or _told(facts)}" if facts else fault

    return [message(Case(evidence, k)) for k in range(len(wheres))]


def _sized(expression: s.Expression, probe: Probe) -> s.Expression:
    """With this example's figure for each formula of its sizes: 17 for `size(round) / 2`."""
    if isinstance(expression, s.Arithmetic | s.Call) and _is_size(expression, probe):
        value = probe.value(expression, {})
        return number(value) if isinstance(value, int | float) else expression
    return map_children(expression, lambda part: _sized(part, probe))


def _is_size(node: s.Node, probe: Probe) -> bool:
    instance = probe.example.instance
    match node:
        case s.Call(name) if name in instance.relations or name in instance.spans:
            return False
        case s.Call("size", (s.Name(),)):
            return True
    return isinstance(node, s.Number | s.Arithmetic | s.Call) and all(
        _is_size(p, probe) for p in children(node)
    )


def _grounds(scope: s.Scope) -> list[s.Expression]:
    """The facts that bring a case under the rule."""
    tests = [*(binder for binder in scope.binders if isinstance(binder, s.Call)), *conjuncts(scope.condition)]
    return [test for test in tests if any(isinstance(n, s.Call | s.Attribute) for n in descendants(test))]


def _alike(voice: Voice, grounds: list[s.Expression]) -> str | None:
    """`day 13 and day 14 are both weekend days`."""
    match grounds:
        case [s.Attribute(one, flag), s.Attribute(other, same)] if flag == same and (word := modifier(flag)):
            first, second = voice.referent(one), voice.referent(other)
            if first and second and first.noun == second.noun:
                return f"{first.text} and {second.text} are both {word} {plural(first.noun)}"
    return None


def _reasons(voice: Voice, case: Case, test: s.Expression, *, holds: bool) -> Iterator[Parts | str]:
    """What in the example makes the test hold, or fail."""

    def each(*parts: s.Expression, only: bool | None = None) -> list[Parts | str]:
        truths = [(part, bool(value)) for part in parts if (value := case.value(part)) is not None]
        wanted = [(part, truth) for part, truth in truths if only in (None, truth)]
        return [reason for part, truth in wanted for reason in _reasons(voice, case, part, holds=truth)]

    reasons: Sequence[Parts | str] = []
    match test:
        case _ if (pattern := voice.asked(test)) and not pattern.either:
            reasons = found_in(voice, case, pattern, holds=holds)
        case s.Not(operand):
            reasons = list(_reasons(voice, case, operand, holds=not holds))
        case s.And(operands) | s.Or(operands):
            reasons = each(*operands, only=holds)
        case s.Implies(premise, conclusion) if holds:
            reasons = each(premise, only=False) or each(conclusion)
        case s.Implies(left, right):
            reasons = each(left, right)
        case s.Iff(left, right):
            reasons = each(left, right, only=True) + each(left, right, only=False)
        case s.Conditional(choice, then, otherwise):
            reasons = each(choice, then if case.value(choice) else otherwise)
        case s.Compare() if (found := voice.literal(test)) and not found[1] and not found[0].either:
            reasons = found_in(voice, case, found[0], holds=not holds)
        case s.Compare() if holds and not voice.depends_on_decisions(test):
            pass
        case s.Compare():
            reasons = compared(voice, case, test, holds=holds)
        case s.Member(item, _) if figure := count_of(voice, case, item):
            reasons = [figure]
        case s.Aggregate(s.Fold.ALLDIFFERENT | s.Fold.GAPLESS | s.Fold.NO_OVERLAP) if not holds:
            reasons = clashes(voice, case, test)
        case s.Aggregate(s.Fold.ALL, term, scope) if term and not holds:
            failing = [inner for inner in case.within(scope) if inner.value(term) == 0]
            told = [_told(list(_reasons(voice.at(c.where), c, term, holds=False))) for c in failing]
            reasons = ["; ".join(abridged(list(dict.fromkeys(told))))] if told else []
    yield from reasons or [condition(voice, test, Tone(negated=not holds))]


def _told(reasons: list[Parts | str]) -> str:
    """The reasons in one breath, without saying a subject or a verb twice running."""
    reasons = list(dict.fromkeys(reasons))
    parts = [reason for reason in reasons if isinstance(reason, Parts) and not reason.denies]
    if len(parts) == len(reasons) > 1 and len({(part.plural_verb, part.rest) for part in parts}) == 1:
        every, verb = "both" if len(parts) == 2 else "all", parts[0].plural_verb
        agreeing = f"{verb} {every}" if verb == "are" else f"{every} {verb}"
        return joined(listing(abridged([part.subject for part in parts])), agreeing, parts[0].rest)
    clauses: list[str] = []
    for subject, run in groupby(reasons, lambda r: r.subject if isinstance(r, Parts) else None):
        if subject is None:
            clauses += map(str, run)
        else:
            clauses.append(joined(subject, _deeds([reason for reason in run if isinstance(reason, Parts)])))
    clauses = abridged(clauses)
    if any("," in clause or ";" in clause for clause in clauses):
        return "; ".join(clauses)
    is_contrast = [isinstance(reason, Parts) and reason.denies for reason in reasons] == [False, True]
    return listing(clauses, "but" if is_contrast else "and")


def _deeds(parts: list[Parts]) -> str:
    """What one subject has and has not."""
    deeds = [
        joined(verb, listing(abridged([part.rest for part in same])))
        for (verb, _), same in groupby(parts, lambda part: (part.verb, part.denies))
    ]
    return listing(deeds, "but" if len(deeds) == 2 and parts[0].denies != parts[-1].denies else "and")
