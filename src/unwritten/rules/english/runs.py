"""Limits on runs."""

from dataclasses import dataclass

from unwritten.rules import syntax as s
from unwritten.rules.english.amounts import OPPOSITE, Amount, Limit, amount, bounded, extent
from unwritten.rules.english.clauses import PLAIN, Kind, Parts, Phrase, Tone, frame_of
from unwritten.rules.english.patterns import Pattern, uses
from unwritten.rules.english.places import fillers
from unwritten.rules.english.speaker import Speaker
from unwritten.rules.english.words import is_english, is_time, plural, preposition


@dataclass(frozen=True)
class Run:
    """A limit on how long a pattern goes on holding, or failing, along one of its dimensions."""

    voice: Speaker
    pattern: Pattern
    index: int
    holds: bool
    limit: Limit

    @classmethod
    def of(cls, voice: Speaker, body: s.Expression) -> "Run | None":
        match bounded(body):
            case s.Aggregate(fold, test, s.Scope((s.Each(variable, s.Name()),), None)), (limit,) if test:
                signs = {s.Fold.LONGEST_RUN: ("<=", "<"), s.Fold.SHORTEST_RUN: (">=", ">")}.get(fold, ())
                voice = voice.binding(variable)
                if (
                    limit[0] in signs
                    and (found := voice.literal(test))
                    and uses(variable, found[0].scope) == 1
                ):
                    pattern, along = found[0], s.Name(variable)
                    if (
                        along in pattern.places
                        and (index := pattern.places.index(along)) not in frame_of(pattern.decision).roles
                    ):
                        return cls(voice, pattern, index, found[1], limit)
        return None

    def parts(self, when: Phrase, tone: Tone = PLAIN) -> Parts:
        return frame_of(self.pattern.decision).parts(
            {**fillers(self.voice, self.pattern), self.index: when}, tone
        )

    def demand(self, tone: Tone = PLAIN) -> str:
        """`Ann's days without a shift come in runs of at least 2`."""
        frame, own = frame_of(self.pattern.decision), Tone(not self.holds)
        noun = frame.noun(self.index)
        if (
            frame.object not in (None, self.index)
            and frame.subject not in (self.index, *self.pattern.choices)
            and not frame.link
        ):
            having = self.parts(Phrase())
            which = f"{having.subject}'s {plural(noun)} {'with' if self.holds else 'without'} {having.rest}"
        elif self.index == frame.subject:
            which = f"the {plural(noun)} {self.parts(Phrase('that', many=True), own).text}"
        else:
            which = f"the {plural(noun)} {preposition(noun)} which {self.parts(Phrase(), own).text}"
        text = f"{which} {tone.verb('come', many=True)} in runs of {extent((self.limit,), self.voice.term)}"
        return text if "<" in self.limit[0] else f"{text}, except at the edges of the plan"

    def excess(self) -> str | None:
        """What a limit on the longest run denies: `Ann has a shift on more than 5 days running`."""
        frame, (sign, limit) = frame_of(self.pattern.decision), self.limit
        too_many = (
            Amount("two")
            if self.limit == ("<=", s.Number(1))
            else amount(((OPPOSITE[sign], limit),), self.voice.term)
        )
        if "<" not in sign or too_many is None or self.index == frame.subject:
            return None
        noun = frame.noun(self.index)
        if is_time(noun) or not is_english(noun):
            running = Phrase(f"{Kind(noun).counted(too_many).text} running")
        else:
            running = Kind(noun, "consecutive").counted(too_many)
        if self.holds:
            return self.parts(running).text + too_many.tail
        lack = self.parts(Phrase())
        without = {"is": "without being", "has": "without"}.get(lack.verb)
        return without and f"{lack.subject} goes {running.text} {without} {lack.rest}{too_many.tail}"
