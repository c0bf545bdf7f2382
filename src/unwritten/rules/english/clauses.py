"""A clause about one decision: which dimension is the subject, which the object, and what the verb is."""

import re
from collections.abc import Mapping
from dataclasses import dataclass, replace
from functools import cached_property, lru_cache

from unwritten.rules.english.amounts import Amount
from unwritten.rules.english.words import (
    Label,
    indefinite,
    is_coordinate,
    is_time,
    joined,
    named,
    plural,
    preposition,
    spaced,
)
from unwritten.rules.names import normal
from unwritten.rules.syntax import Decision

# Verbs that a user may give a decision as its name, with their plain forms. A guess from the ending alone
# would take `shifts` and `queens` for verbs.
_VERBS = {"carries": "carry", "does": "do", "flies": "fly", "occupies": "occupy", "teaches": "teach"} | {
    f"{verb}s": verb
    for verbs in (
        ("attend", "contain", "cover", "drive", "get", "handle", "hold", "host", "lead", "like", "make"),
        ("operate", "own", "perform", "play", "receive", "run", "serve", "take", "use", "visit", "work"),
    )
    for verb in verbs
}
_THIRD_PERSON = {plain: third for third, plain in _VERBS.items()} | {"have": "has"}
# Where two columns share a set that the data never name, the set is called `home_or_away`.
_SHARED = {"home": "team", "host": "team", "white": "player", "from": "place", "origin": "place"}
_COUNTABLE = {"personnel": "staff member", "staff": "staff member"}
_SIDES = {"home": "at home", "away": "away"}


@dataclass(frozen=True)
class Tone:
    """Whether a clause denies, and whether it demands."""

    negated: bool = False
    must: bool = False
    limiting: bool = False  # the demand is an upper limit, which reads better with `may`

    def __invert__(self) -> "Tone":
        return Tone(not self.negated, self.must)

    def verb(self, plain: str, many: bool = False) -> str:
        no = "not" if self.negated else ""
        if self.must:
            return joined("may" if self.limiting else "must", no, plain)
        if plain == "be":
            return joined("are" if many else "is", no)
        if self.negated:
            return f"{'do' if many else 'does'} not {plain}"
        return plain if many else _THIRD_PERSON.get(plain, f"{plain}s")


PLAIN = Tone()


@dataclass(frozen=True)
class Phrase:
    """Definite words for one place of a clause. `bare` words need no preposition; no words leave it out."""

    text: str = ""
    many: bool = False
    bare: bool = False


@dataclass(frozen=True)
class Kind:
    """A sort of object: `senior` nurse `other than Ann` `in that team`, or one of the `labels`."""

    noun: str
    before: str = ""
    after: str = ""
    within: str = ""
    labels: tuple[Label, ...] = ()
    alias: str = ""  # a noun that says it all: `Saturday`

    @property
    def narrowed(self) -> bool:
        return bool(self.before or self.after or self.labels or self.alias)

    @property
    def plain(self) -> bool:
        return not (self.narrowed or self.within)

    @property
    def one(self) -> str:
        if self.labels:
            return f"of {named(self.noun, self.labels, subject=True)}"
        within = re.sub(f"^on (?={re.escape(plural(self.noun))} )", "among ", self.within)
        return joined(self.before, self.alias or self.noun, within, self.after)

    @property
    def many(self) -> str:
        return self.one if self.labels else replace(self, alias=plural(self.alias or self.noun)).one

    @property
    def none(self) -> str:
        if len(self.labels) == 2:
            return "neither " + " nor ".join(named(self.noun, [label], subject=True) for label in self.labels)
        return f"{'none' if self.labels else 'no'} {self.one}"

    def some(self, *, subject: bool = False) -> str:
        if self.labels:
            return named(self.noun, self.labels, "or", subject=subject)
        return indefinite(self.one, self.noun)

    def counted(self, amount: Amount) -> Phrase:
        return Phrase(f"{amount.words} {self.one if amount.single else self.many}", many=not amount.single)

    def called(self, letter: str) -> "Kind":
        return replace(self, alias=joined(self.alias or self.noun, letter))

    def together(self) -> Phrase:
        text = named(self.noun, self.labels, subject=True) if self.labels else f"the {self.many}"
        return Phrase(text, many=len(self.labels) != 1)


@dataclass(frozen=True)
class Parts:
    """A clause, in pieces that can be shared with the next one."""

    subject: str
    verb: str
    rest: str
    denies: bool
    plural_verb: str

    @property
    def text(self) -> str:
        return joined(self.subject, self.verb, self.rest)


Fillers = Mapping[int, Phrase | Kind]  # by dimension, or by one of the two places below
REGION = -1  # words about several dimensions together
EITHER = -2  # filled if it does not matter who plays which role


@dataclass(frozen=True)
class Frame:
    """The grammar of one decision."""

    decision: Decision

    @cached_property
    def roles(self) -> list[int]:
        """The dimensions that name the parts which one set's objects can play, such as home and away."""
        dimensions = self.decision.dimensions
        own = {dimension.set for dimension in dimensions if normal(dimension.name) == dimension.set}
        sets = [dimension.set for dimension in dimensions if dimension.set not in own]
        return [i for i, dimension in enumerate(dimensions) if sets.count(dimension.set) > 1]

    def title(self, index: int) -> str:
        return spaced(self.decision.dimensions[index].name)

    def noun(self, index: int) -> str:
        if index not in self.roles:
            return _COUNTABLE.get(self.title(index), self.title(index))
        name = self.decision.dimensions[index].set
        if "_or_" not in name:
            return spaced(name)
        return next((_SHARED[word] for word in name.split("_") if word in _SHARED), "participant")

    @cached_property
    def _things(self) -> list[int]:
        """The dimensions that are not times: first the subject, last the object."""
        everything = range(len(self.decision.dimensions))
        things = [i for i in everything if not is_time(self.noun(i))] or list(everything)
        agents = [i for i in things if not preposition(self.noun(i), "") and i != self.value]
        return sorted(things, key=lambda i: i not in agents[:1])

    @cached_property
    def value(self) -> int | None:
        """The dimension whose objects are the numbers chosen."""
        last = len(self.decision.dimensions) - 1
        return last if last > 0 and normal(self.title(last)) == "value" else None

    @property
    def subject(self) -> int:
        return (self.roles or self._things)[0]

    @property
    def object(self) -> int | None:
        return self._things[-1] if len(self._things) > 1 and not self.roles else None

    @cached_property
    def order(self) -> list[int]:
        """The dimensions as a clause speaks them."""
        first = [*(self.roles or [self.subject]), *([] if self.object is None else [self.object])]
        rest = (i for i in range(len(self.decision.dimensions)) if i not in first)
        return [*first, *sorted(rest, key=lambda i: is_time(self.noun(i)))]

    @property
    def verb(self) -> str:
        return _VERBS.get(self.decision.name, "have")

    @cached_property
    def link(self) -> str:
        """`at`, where a subject is at its object, as a guest is at a table, and does not have it."""
        word = "" if self.object is None or self.verb != "have" else preposition(self.noun(self.object), "")
        return word if word in ("in", "at") and not is_coordinate(self.noun(self.subject)) else ""

    @property
    def participle(self) -> str:
        name = self.decision.name
        if name != "assigned" and name.endswith(("ed", "en")):
            return name
        return "chosen" if len(self.decision.dimensions) == 1 else "assigned"

    @property
    def names_itself(self) -> bool:
        """Whether its clauses tell it from other decisions."""
        return self.decision.name == "assigned" or (self.decision.name in _VERBS and not self.roles)

    def leader(self, fillers: Fillers) -> int:
        """The subject of this clause: where there are roles, the first that anything is said of."""
        return next((i for i in self.roles if not is_plain(fillers[i])), self.subject)

    def adjunct(self, index: int, filler: Phrase | Kind) -> str:
        """`on day 4`, `with Ann as Team 2`; nothing for any day at all."""
        if isinstance(filler, Kind):
            if filler.plain or (is_time(filler.noun) and not filler.narrowed):
                return filler.within
            filler = Phrase(filler.some(subject=index in self.roles))
        if filler.bare or not filler.text:
            return filler.text
        if index in self.roles:
            return f"to {filler.text}" if self._side(index) else f"with {filler.text} as {self.title(index)}"
        return f"{preposition(self.noun(index))} {filler.text}"

    def adjuncts(self, fillers: Fillers, *said: int | None) -> str:
        rest = sorted((i for i in fillers if i not in said), key=lambda i: (i < 0, is_time(self.noun(i))))
        return joined(*(self.adjunct(i, fillers[i]) for i in rest))

    def _side(self, index: int) -> str:
        """`at home`, if the roles are home and away."""
        sides = {i: _SIDES.get(normal(self.title(i)).split("_")[0], "") for i in self.roles}
        return sides[index] if all(sides.values()) else ""

    def parts(self, fillers: Fillers, tone: Tone = PLAIN, times: str = "") -> Parts:
        """A Kind stands for at least one such object."""
        leader = self.leader(fillers)
        subject = fillers[leader]
        if isinstance(subject, Kind) and tone.negated:
            parts = self.parts({**fillers, leader: Phrase(subject.none)}, ~tone, times)
            # `No nurse must` would deny the need, not the deed.
            return replace(parts, verb=parts.verb.replace("must", "may"), denies=True)
        subject = Phrase(subject.some(subject=True)) if isinstance(subject, Kind) else subject
        verb, denies, target = self.verb, tone.negated, None if self.object is None else fillers[self.object]
        said: list[int | None] = [leader, self.object]
        if EITHER in fillers:
            said = [*self.roles]
            other = fillers[sum(self.roles) - leader]
            verb, complement = "play" if self.noun(leader) in ("team", "player") else "appear", ""
            if isinstance(other, Phrase):
                subject, verb = Phrase(f"{subject.text} and {other.text}", many=True), "meet"
            elif not other.plain:
                verb, complement = "meet", other.some(subject=True)
        elif leader in self.roles:
            verb, complement = "be", self._side(leader) or self.title(leader)
            complement = joined(complement, self.adjuncts({i: fillers[i] for i in self.roles}, leader))
            said = [*self.roles]
        elif target is None or target == Phrase() or (times and is_plain(target)):
            verb, complement = ("be", self.participle) if verb == "have" else (verb, "")
        else:
            if isinstance(target, Kind) and tone.negated and not target.labels:
                target, tone = Phrase(f"no {target.one}"), ~tone
            complement = joined(self.link, target.text if isinstance(target, Phrase) else target.some())
            for stammer, words in ("at at most ", "at no more than "), ("at at least ", "at no fewer than "):
                complement = complement.replace(stammer, words)
            verb = "be" if self.link else verb
        words = tone.verb(verb, subject.many)
        if tone == ~PLAIN and any(is_plain(f) and is_time(self.noun(i)) for i, f in fillers.items()):
            plain = PLAIN.verb(verb, subject.many)
            words = f"{plain} never" if verb == "be" else f"never {plain}"
        rest = joined(complement, times, self.adjuncts(fillers, *said))
        return Parts(subject.text, words, rest, denies, tone.verb(verb, many=True))

    def clause(self, fillers: Fillers, tone: Tone = PLAIN, times: str = "") -> str:
        return self.parts(fillers, tone, times).text

    def held(self, fillers: Fillers, holder: int, tone: Tone = PLAIN) -> Parts:
        """The clause turned round, so that the holder has the subjects: `that table has no child guest`."""
        owner, guests, denies = fillers[holder], fillers[self.subject], tone.negated
        assert isinstance(owner, Phrase)
        if isinstance(guests, Kind):
            guests = Phrase(guests.none if denies else guests.some(subject=True))
            tone = ~tone if denies else tone
        verb = "needs" if tone.must and not (tone.limiting or denies) else tone.verb("have", owner.many)
        rest = joined(guests.text, self.adjuncts(fillers, self.subject, holder))
        return Parts(owner.text, verb, rest, denies, tone.verb("have", many=True))

    def gathered(self, fillers: Fillers, head: int) -> str:
        """One dimension's objects in the true decisions: `the nurse's shifts in that week`."""
        kind, index = fillers[head], self.subject if head != self.subject else self.object
        assert isinstance(kind, Kind)
        if index is None:
            kind = replace(kind, before=joined(self.participle, kind.before))
        if index is None or is_plain(owner := fillers[index]) or (index == self.object and self.link):
            return joined(kind.together().text, self.adjuncts(fillers, head))
        whose, rest = (
            owner.together() if isinstance(owner, Kind) else owner,
            self.adjuncts(fillers, head, index),
        )
        if whose.text.count(" ") < 2 and not (whose.many or kind.labels):
            return joined(f"{whose.text}'s {kind.many}", rest)
        return joined(kind.together().text, "of", whose.text, rest)


@lru_cache
def frame_of(decision: Decision) -> Frame:
    """The same frame each time, because thousands of messages may need it."""
    return Frame(decision)


def is_plain(filler: Phrase | Kind) -> bool:
    return isinstance(filler, Kind) and filler.plain
