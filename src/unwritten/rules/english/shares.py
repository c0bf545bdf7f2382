"""Parts of a whole: a fair share of the work, and a proportion of someone's own."""

from dataclasses import dataclass, replace

from unwritten.rules import syntax as s
from unwritten.rules.build import conjuncts
from unwritten.rules.english.amounts import MIRRORED, RELATIONS, Limit, bounded, multiple
from unwritten.rules.english.clauses import Kind, Phrase, Tone, frame_of, is_plain
from unwritten.rules.english.counts import work_of
from unwritten.rules.english.patterns import Choice, Pattern
from unwritten.rules.english.places import STATES, fillers, kind, own_name
from unwritten.rules.english.speaker import Speaker
from unwritten.rules.english.words import is_time, joined, plural, preposition, spelt
from unwritten.rules.walk import names, substitute

_FRACTIONS = {2: "half", 3: "a third", 4: "a quarter", 5: "a fifth"}


@dataclass(frozen=True)
class Share:
    """`whole / size(nurse)`, or `whole * n.hours / sum(m.hours for m in nurse)`."""

    whole: s.Expression
    sharers: s.Each
    tests: tuple[s.Expression, ...]  # which of them take part
    owner: s.Name | None = None  # whose weight it is
    weight: s.Expression | None = None

    @classmethod
    def of(cls, term: s.Expression) -> "Share | None":
        match term:
            case s.Arithmetic("/", s.Aggregate() as whole, s.Call("size", (s.Name() as sharers,))):
                return cls(whole, s.Each("", sharers), ())
            case s.Arithmetic("/", top, s.Aggregate(fold, theirs, s.Scope((s.Each() as each,), condition))):
                tests = conjuncts(condition)
            case _:
                return None
        match top:
            case s.Aggregate() if fold is s.Fold.COUNT:
                return cls(top, each, tests)
            case s.Arithmetic("*", s.Aggregate() as whole, weight) if fold is s.Fold.SUM and theirs:
                for owner in map(s.Name, sorted(names(weight))):
                    if substitute(s.Not(theirs), {each.variable: owner}).operand == weight:
                        return cls(whole, each, tests, owner, weight)
        return None

    def text(self, voice: Speaker) -> str:
        pattern = voice.counted(self.whole)
        whole = (pattern and work_of(voice, pattern)) or voice.term(self.whole)
        if self.owner and self.weight:
            basis = _basis(voice, self.weight, self.owner)
            among = f"among {self.among(voice)}, " * bool(self.tests)
            return f"{voice.term(self.owner)}'s share of {whole} ({among}in proportion to {basis})"
        among = f" (among {self.among(voice)})" * bool(self.tests)
        return f"one {voice.noun_of(self.sharers.collection)}'s equal share of {whole}{among}"

    def among(self, voice: Speaker) -> str:
        members = Kind(voice.noun_of(self.sharers.collection))
        return kind(voice, self.sharers.variable, self.tests, members).together().text


def _basis(voice: Speaker, weight: s.Expression, owner: s.Name) -> str:
    match weight:
        case s.Arithmetic("*", left, right):
            return f"{_basis(voice, left, owner)} and to {_basis(voice, right, owner)}"
        case s.Arithmetic(
            "-", s.Call("size", (days,)), s.Aggregate(s.Fold.COUNT, _, s.Scope((s.Call(name, keys),), None))
        ) if {*keys} == {owner, s.Wildcard()} and name not in voice.decisions:
            return f"{plural(voice.noun_of(days))} not {STATES.get(name, f'listed in {name}')}"
    return own_name(voice, weight, owner) or voice.term(weight)


def shared_out(voice: Speaker, rule: s.Rule) -> str | None:
    """The shifts are shared among the nurses in proportion to hours, to within 2."""
    match rule.scope.binders, bounded(rule.body):
        case (s.Each(variable, sharers),), (
            s.Call("abs", (s.Arithmetic("-", own, fair),)),
            (("<=", s.Number(slack)),),
        ):
            within = f"to within {spelt(slack)} each"
        case (s.Each(variable, sharers),), (
            own,
            ((">=", s.Call("floor", (fair,))), ("<=", s.Call("ceil", (same,)))),
        ) if fair == same:
            within = "as nearly as whole numbers allow"
        case _:
            return None
    share, who = Share.of(fair), s.Name(variable)
    ours = voice.binding(variable).counted(own)
    if not (share and ours and (every := voice.counted(share.whole))) or who not in ours.places:
        return None
    other, index = share.sharers.variable or variable, ours.places.index(who)
    tests = tuple(substitute(test, {variable: s.Name(other)}) for test in conjuncts(rule.scope.condition))
    everyone = ours.placed(index, Choice(other))
    fits = every.is_like(replace(everyone, tests=(*ours.tests, *tests))) and share.owner in (None, who)
    if not fits or (share.tests, share.sharers.collection) != (tests, sharers):
        return None
    if not (work := work_of(voice, everyone)):
        return None
    basis = share.weight and f"in proportion to {_basis(voice.binding(variable), share.weight, who)}"
    evenly = "" if basis else "evenly"
    return f"{joined(work, 'are shared', evenly, 'among', share.among(voice), basis or '')}, {within}"


def proportion(voice: Speaker, quantity: s.Expression, limits: tuple[Limit, ...], tone: Tone) -> str | None:
    """At least 70% of Ann's shifts are shift N."""
    (times, left), (sign, limit) = multiple(quantity), limits[0]
    factor, right = multiple(limit)
    one, other = voice.counted(left), voice.counted(right)
    if limits[1:] or not (one and other) or one.decision != other.decision or sign == "!=":
        return None
    if not (found := _part_of(voice, one, other)):
        found, sign, times, factor = _part_of(voice, other, one), MIRRORED[sign], factor, times
    if not found or times <= 0 or not 0 <= factor < times:
        return None
    if factor == 0:
        size = "none" if sign in ("<=", "=") else ""
    elif (times / factor) in _FRACTIONS:
        size = joined(RELATIONS[sign] or "exactly", _FRACTIONS[int(times / factor)])
    elif times == 1 or factor == 1:
        figure = f"{spelt(100.0 * factor)}%" if times == 1 else f"1 in {spelt(times)}"
        size = joined(RELATIONS[sign] or "exactly", figure)
    else:
        return None
    verb = replace(tone, limiting=sign == "<=").verb("be", many=True)
    return joined(size, "of", found[0], verb, found[1]) if size else None


def _part_of(voice: Speaker, part: Pattern, whole: Pattern) -> tuple[str, str] | None:
    """The whole in words, and what sets the part apart, where that is said in one place."""
    frame, ours, all_of_them = frame_of(part.decision), fillers(voice, part), fillers(voice, whole)
    differing = [i for i in {*ours, *all_of_them} if ours.get(i) != all_of_them.get(i)]
    if frame.roles or len(differing) != 1 or (index := differing[0]) < 0 or not is_plain(all_of_them[index]):
        return None
    # Objects are counted only where each stands for one decision, or is a piece of work.
    head = index if [index] == [*whole.choices] else frame.object
    if head not in whole.choices or (len(whole.choices) > 1 and preposition(frame.noun(head)) != "on"):
        return None
    own = ours[index]
    what = own.text if isinstance(own, Phrase) else own.some() if own.labels else own.many
    if index != head:
        what = joined("for" if index == frame.subject else preposition(frame.noun(index)), what)
    elif is_time(frame.noun(head)) and head != frame.subject:
        days = frame.clause({**all_of_them, head: Phrase()})
        return f"the {plural(frame.noun(head))} {preposition(frame.noun(head))} which {days}", what
    return frame.gathered(all_of_them, head), what
