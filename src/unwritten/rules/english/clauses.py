"""A clause about one decision: which dimension is the subject, which the object, and what the verb is."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from functools import cached_property, lru_cache

from unwritten.rules.english.amounts import Amount
from unwritten.rules.english.words import (
    Label,
    indefinite,
    is_time,
    joined,
    named,
    plural,
    preposition,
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

    @property
    def narrowed(self) -> bool:
        return bool(self.before or self.after or self.labels)

    @property
    def plain(self) -> bool:
        return not (self.narrowed or self.within)

    @property
    def one(self) -> str:
        if self.labels:
            return f"of {named(self.noun, self.labels, subject=True)}"
        return joined(self.before, self.noun, self.within, self.after)

    @property
    def many(self) -> str:
        return replace(self, noun=self.noun if self.labels else plural(self.noun)).one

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


Fillers = Mapping[int, Phrase | Kind]  # by dimension
REGION = -1  # the place of words about several dimensions together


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
        return self.decision.dimensions[index].name.replace("_", " ")

    def noun(self, index: int) -> str:
        return (
            self.decision.dimensions[index].set.replace("_", " ")
            if index in self.roles
            else self.title(index)
        )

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

    @property
    def verb(self) -> str:
        return _VERBS.get(self.decision.name, "have")

    @property
    def names_itself(self) -> bool:
        """Whether its clauses tell it from other decisions."""
        return self.decision.name == "assigned" or (self.decision.name in _VERBS and not self.roles)

    def leader(self, fillers: Fillers) -> int:
        """The subject of this clause: where there are roles, the first that anything is said of."""
        return next((i for i in self.roles if not is_plain(fillers[i])), self.subject)

    def adjunct(self, index: int, filler: Phrase | Kind) -> str:
        """`on day 4`, `with Ann as away`; nothing for any day at all."""
        if isinstance(filler, Kind):
            if filler.plain or (is_time(filler.noun) and not filler.narrowed):
                return filler.within
            filler = Phrase(filler.some(subject=index in self.roles))
        if filler.bare or not filler.text:
            return filler.text
        if index in self.roles:
            return f"with {filler.text} as {self.title(index)}"
        return f"{preposition(self.noun(index))} {filler.text}"

    def adjuncts(self, fillers: Fillers, *said: int | None) -> str:
        rest = sorted(
            (i for i in fillers if i not in said), key=lambda i: (i == REGION, is_time(self.noun(i)))
        )
        return joined(*(self.adjunct(i, fillers[i]) for i in rest))

    def parts(self, fillers: Fillers, tone: Tone = PLAIN, times: str = "") -> Parts:
        """A Kind stands for at least one such object."""
        leader = self.leader(fillers)
        subject = fillers[leader]
        if isinstance(subject, Kind) and tone.negated:
            nobody = Phrase(subject.none)
            parts = self.parts({**fillers, leader: nobody}, ~tone, times)
            # `No nurse must` would deny the need, not the deed.
            return replace(parts, verb=parts.verb.replace("must", "may"), denies=True)
        if isinstance(subject, Kind):
            subject = Phrase(subject.some(subject=True))
        verb, denies, target = self.verb, tone.negated, None if self.object is None else fillers[self.object]
        if leader in self.roles:
            verb, complement = "be", self.title(leader)
        elif target is None or target == Phrase() or (times and is_plain(target)):
            participle = self.decision.name if self.decision.name.endswith(("ed", "en")) else "assigned"
            verb, complement = ("be", participle) if verb == "have" else (verb, "")
        elif isinstance(target, Phrase):
            complement = target.text
        elif tone.negated and not target.labels:
            complement, tone = f"no {target.one}", ~tone
        else:
            complement = target.some()
        rest = joined(complement, times, self.adjuncts(fillers, leader, self.object))
        words = tone.verb(verb, subject.many)
        if (
            tone.negated
            and not tone.must
            and any(is_plain(f) and is_time(self.noun(i)) for i, f in fillers.items())
        ):
            words = (
                f"{words.removesuffix(' not')} never"
                if verb == "be"
                else f"never {PLAIN.verb(verb, subject.many)}"
            )
        return Parts(subject.text, words, rest, denies, tone.verb(verb, many=True))

    def clause(self, fillers: Fillers, tone: Tone = PLAIN, times: str = "") -> str:
        return self.parts(fillers, tone, times).text

    def gathered(self, fillers: Fillers, head: int) -> str:
        """One dimension's objects in the true decisions: `the nurse's shifts in that week`."""
        kind = fillers[head]
        assert isinstance(kind, Kind)
        if head == self.subject and self.object is None:
            return f"the {kind.many} {self.clause({**fillers, head: Phrase('that', many=True)})}"
        index = self.subject if head != self.subject else self.object
        owner = None if index is None else fillers[index]
        if isinstance(owner, Phrase) and owner.text and owner.text.count(" ") < 3:
            return joined(f"{owner.text}'s {kind.many}", self.adjuncts(fillers, head, index))
        if isinstance(owner, Kind) and owner.plain and index == self.subject and owner.many.endswith("s"):
            return joined(f"the {owner.many}' {kind.many}", self.adjuncts(fillers, head, index))
        if owner is not None and index == self.subject:
            whose = owner.together() if isinstance(owner, Kind) else owner
            return joined(f"the {kind.many} of {whose.text}", self.adjuncts(fillers, head, index))
        return joined(f"the {kind.many}", self.adjuncts(fillers, head))


@lru_cache
def frame_of(decision: Decision) -> Frame:
    """The same frame each time, because thousands of messages may need it."""
    return Frame(decision)


def is_plain(filler: Phrase | Kind) -> bool:
    return isinstance(filler, Kind) and filler.plain
