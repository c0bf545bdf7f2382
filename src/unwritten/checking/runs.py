"""Messages about runs that are too long or too short."""

from collections.abc import Sequence

from unwritten.checking.evidence import Case, Evidence, Where
from unwritten.checking.figures import shortfall
from unwritten.data.examples import Example
from unwritten.data.instance import Value
from unwritten.rules import syntax as s
from unwritten.rules.build import each, plus
from unwritten.rules.english.clauses import Phrase, Tone
from unwritten.rules.english.conditions import condition
from unwritten.rules.english.runs import Run
from unwritten.rules.english.voice import Voice
from unwritten.rules.english.words import LISTED, named, preposition, spelt
from unwritten.rules.expand import RunLimit


def run_messages(
    voice: Voice, rule: s.Rule, run: RunLimit, example: Example, wheres: Sequence[Where]
) -> list[str]:
    """Each `where` has the run's variable at the run's first object."""
    owners = [{v: label for v, label in where.items() if v != run.variable} for where in wheres]
    evidence = Evidence(example, rule.scope, owners)
    noun = voice.noun_of(s.Name(run.set))
    said = []
    for number, labels in enumerate(_runs(evidence, run, [where[run.variable] for where in wheres])):
        case, here = Case(evidence, number), voice.at(owners[number])
        when = (
            named(noun, labels)
            if len(labels) <= LISTED
            else f"every {noun} from {spelt(labels[0])} to {spelt(labels[-1])}"
        )
        if idiom := Run.of(here, rule.body):
            text = idiom.parts(Phrase(when, many=len(labels) > 1), Tone(not idiom.holds)).text
        else:
            text = f"{preposition(noun)} {when}, {condition(here.binding(run.variable), run.condition)}"
        if run.fold is s.Fold.SHORTEST_RUN:
            text += f", a run of only {len(labels)}{shortfall(here, case, ('>=', run.limit))}"
        elif not isinstance(run.limit, s.Number):
            text += f", a run of {len(labels)}{shortfall(here, case, ('<=', run.limit))}"
        said.append(text)
    return said


def _runs(evidence: Evidence, run: RunLimit, starts: list[Value]) -> list[list[Value]]:
    """The objects of each run: from its start for as long as the condition holds and there is no gap."""
    labels = evidence.example.instance.sets[run.set].labels
    owners = {tuple(where.values()): where for where in evidence.wheres}
    everywhere = [{**where, run.variable: label} for where in owners.values() for label in labels]
    along = Evidence(evidence.example, evidence.around(s.Scope((each(run.variable, run.set),))), everywhere)
    holds = dict(
        zip((tuple(where.values()) for where in everywhere), along.values(run.condition), strict=True)
    )
    steps = along.probe.values(plus(s.Name(run.variable), 1), everywhere[: len(labels)])
    following = {a: b for a, b in zip(labels, steps, strict=True) if b is not None}
    runs = []
    for where, start in zip(evidence.wheres, starts, strict=True):
        found = [start]
        while found[-1] in following and holds.get((*where.values(), following[found[-1]])):
            found.append(following[found[-1]])
        runs.append(found)
    return runs
