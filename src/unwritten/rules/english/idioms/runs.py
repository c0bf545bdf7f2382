"""Limits on runs."""

from dataclasses import dataclass

from unwritten.rules import syntax as s
from unwritten.rules.english.amounts import OPPOSITE, Amount, amount, bounded, extent
from unwritten.rules.english.clauses import PLAIN, Kind, Phrase, Tone, frame_of
from unwritten.rules.english.opening import Opening
from unwritten.rules.english.patterns import Pattern, uses
from unwritten.rules.english.places import fillers
from unwritten.rules.english.terms import term
from unwritten.rules.english.voice import Voice
from unwritten.rules.english.words import is_english, is_time, plural, preposition


@dataclass(frozen=True)
class Run:
    """A limit on how long a pattern goes on holding, or failing, along one of its dimensions."""

    pattern: Pattern
    index: int
    variable: str
    negated: bool
    is_longest: bool
    limit: tuple[s.Comparator, s.Expression]

    @classmethod
    def of(cls, voice: Voice, body: s.Expression) -> "Run | None":
        match bounded(body):
            case s.Aggregate(fold, test, s.Scope((s.Each(variable, s.Name()),), None)), (limit,) if test:
                operators = {s.Fold.LONGEST_RUN: ("<=", "<"), s.Fold.SHORTEST_RUN: (">=", ">")}.get(fold, ())
                core = test.operand if isinstance(test, s.Not) else test
                pattern = voice.binding(variable).asked(core)
                if pattern and limit[0] in operators and uses(variable, test) == 1:
                    frame = frame_of(pattern.decision)
                    for index, place in enumerate(pattern.places):
                        if place == s.Name(variable) and index not in frame.roles:
                            is_longest = fold is s.Fold.LONGEST_RUN
                            return cls(pattern, index, variable, core is not test, is_longest, limit)
        return None

    @property
    def noun(self) -> str:
        return frame_of(self.pattern.decision).noun(self.index)

    def bind(self, voice: Voice) -> Voice:
        return voice.binding(self.variable)

    def clause(self, voice: Voice, when: Phrase) -> str:
        filled = {**fillers(self.bind(voice), self.pattern), self.index: when}
        return frame_of(self.pattern.decision).clause(filled, Tone(self.negated))

    @property
    def is_possessed(self) -> bool:
        """Whether these can be called someone's days, with or without something."""
        frame = frame_of(self.pattern.decision)
        return frame.object not in (None, self.index) and frame.subject not in (
            self.index,
            *self.pattern.choices,
        )

    def demand(self, voice: Voice, tone: Tone = PLAIN) -> str:
        """`each nurse's days without a shift come in runs of at least 2`."""
        frame, days = frame_of(self.pattern.decision), plural(self.noun)
        if self.is_possessed:
            parts = frame.parts({**fillers(self.bind(voice), self.pattern), self.index: Phrase()})
            which = f"{parts.subject}'s {days} {'without' if self.negated else 'with'} {parts.rest}"
        elif self.index == frame.subject:
            which = f"the {days} {self.clause(voice, Phrase('that', many=True))}"
        else:
            which = f"the {days} {preposition(self.noun)} which {self.clause(voice, Phrase())}"
        length = extent((self.limit,), lambda part: term(voice, part))
        text = f"{which} {tone.verb('come', many=True)} in runs of {length}"
        return text if self.is_longest else f"{text}, except at the start, at the end or beside a gap"


def run_length(opening: Opening, body: s.Expression) -> str | None:
    """No team is home in more than 2 rounds running."""
    if not (run := Run.of(opening.inside, body)):
        return None
    frame = frame_of(run.pattern.decision)
    leader = frame.leader(fillers(run.bind(opening.inside), run.pattern))
    subject = run.pattern.places[leader]
    members = opening.alone(subject.name) if isinstance(subject, s.Name) else None
    if (
        not (isinstance(subject, s.Name) and members)
        or members.labels
        or uses(subject.name, run.pattern.scope) > 1
    ):
        return opening.before(run.demand)
    if not run.is_longest or (run.negated and not (run.is_possessed or frame.verb == "have")):
        if run.is_possessed and not (members.after or members.within):
            opening = opening.placing(subject.name, f"each {members.one}")
        return opening.before(run.demand)

    def say(inner: Voice) -> str:
        operator, limit = run.limit
        excess = amount(((OPPOSITE[operator], limit),), lambda part: term(inner, part))
        excess = Amount("two") if run.limit == ("<=", s.Number(1)) else excess
        if is_time(run.noun) or not is_english(run.noun):
            running = Phrase(f"{Kind(run.noun).counted(excess).text} running")
        else:
            running = Kind(run.noun, "consecutive").counted(excess)
        filled = {**fillers(run.bind(inner), run.pattern), run.index: running}
        if not run.negated:
            return frame.clause(filled) + excess.tail
        lack = frame.parts({**filled, run.index: Phrase()})
        without = "without being" if lack.verb == "is" else "without"
        return f"{lack.subject} goes {running.text} {without} {lack.rest}{excess.tail}"

    return opening.placing(subject.name, f"no {members.one}").before(say)
