"""The candidates for one true/false decision over dimensions, and the questions that tell them apart."""

from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from dataclasses import replace
from itertools import chain

import numpy as np

from unwritten.asking.belief import SURE, Belief
from unwritten.asking.dimensions import guesses, patterns
from unwritten.asking.dimensions.circuit import Circuit, Draft, Wiring, wired
from unwritten.asking.dimensions.ladders import Ladder, overshoots
from unwritten.asking.dimensions.witness import Witnesses
from unwritten.asking.picks import picks_at, places_of, values_of
from unwritten.asking.questions import Valid
from unwritten.asking.space import Stated, Worth
from unwritten.data.examples import Example
from unwritten.data.instance import Instance
from unwritten.findings import Effort, Finding, Findings
from unwritten.ground.arrays import TooLarge
from unwritten.ground.grounder import ground
from unwritten.ground.rows import Floats, Ints, Mask, Rows
from unwritten.learning.candidates import basic_sources, further_sources, generate
from unwritten.learning.candidates.schema import Schema
from unwritten.learning.default.naming import declared
from unwritten.learning.default.tidy import tidy
from unwritten.learning.sample import Sample, draw
from unwritten.rules.syntax import Rule
from unwritten.solving.limit import Limit
from unwritten.solving.outcomes import Found
from unwritten.solving.problem import Problem

# Candidates are added, likeliest forms first, up to this many edges and nodes: about 300 MB.
_MOST_WIRES = 5_000_000
# Of the other candidates that the examples keep, the simplest are asked about.
_MOST_MINED = 100
# Drafts are made in rounds, until one gives a question worth this many bits.
_ROUNDS, _DRAFTS, _GOOD = 4, 40, 0.3
# Drafts are joined into one question, so that a "valid" clears them all, up to this many true decisions.
_MOST_JOINED = 16
_WORK = 0.3  # of the solver, for a whole solution


class DimensionSpace:
    """`valid` examples rule candidates out, and suggest more."""

    def __init__(
        self, instance: Instance, stated: Sequence[Stated], valid: Sequence[Example], effort: Effort
    ) -> None:
        self.instance = instance
        self._schema = schema = Schema(Sample([Example("", instance, np.zeros(instance.width, bool))]))
        self._ladders: list[Ladder] = []
        self._rows: list[Rows] = []
        self._wirings: list[Wiring] = []
        self._signatures: set[tuple[bytes, int]] = set()
        self._numbers: dict[Rule, int] = {}
        for one in stated:
            self._add(Ladder.of(one.rule, one.prior), always=True)
        drawn = [valid[i] for i in draw(valid, np.arange(len(valid)), np.zeros(0, np.int64), effort.seed)]
        for source in (
            guesses.counts,
            patterns.related,
            patterns.overlaps,
            patterns.sequences,
            guesses.some_counts,
        ):
            with suppress(TooLarge):
                self._extend(_kept_by(source(schema), drawn), effort)
        if drawn:
            self._extend(_mined(drawn, effort), effort)
        self._connect()

    def _extend(self, ladders: Iterable[Ladder], effort: Effort) -> None:
        size = sum(len(w.sources) + 2 * len(w.slack) for w in self._wirings)
        for ladder in ladders:
            if size > _MOST_WIRES or effort.expired:
                return
            with suppress(TooLarge):
                size += self._add(ladder)

    def _add(self, ladder: Ladder, always: bool = False) -> int:
        rows = ground(ladder.rule(0), self._schema.stack)
        wiring = wired(rows)
        signature = wiring.signature(self.instance.width), len(ladder.margins)
        if not always and (signature in self._signatures or not len(wiring.sources)):
            return 0
        self._signatures.add(signature)
        self._ladders.append(ladder)
        self._rows.append(rows)
        self._wirings.append(wiring)
        return len(wiring.sources) + 2 * len(wiring.slack)

    def _connect(self) -> None:
        self._circuit = Circuit(self.instance.width, self._wirings)
        self._ladder: Ints = np.repeat(np.arange(len(self._ladders)), [len(x.margins) for x in self._ladders])
        self._margins = np.concatenate([[], *(ladder.margins for ladder in self._ladders)])
        priors = np.concatenate([[], *(ladder.priors for ladder in self._ladders)])
        self.priors: Floats = np.where(self._broken_in(self._circuit.draft()) & (priors < 1), 0, priors)

    def rule(self, candidate: int) -> Rule:
        return self._ladders[self._ladder[candidate]].rule(self._margins[candidate])

    def find(self, rule: Rule) -> int | None:
        if rule not in self._numbers and (spelt := self._spelt_as(rule)):
            self._numbers[rule] = spelt[0]
        return self._numbers.get(rule)

    def twins(self, candidate: int) -> list[int]:
        return self._spelt_as(self.rule(candidate))

    def _spelt_as(self, rule: Rule) -> list[int]:
        alike = [i for i, ladder in enumerate(self._ladders) if ladder.rule(0).scope == rule.scope]
        return [c for c in np.flatnonzero(np.isin(self._ladder, alike)).tolist() if self.rule(c) == rule]

    def stricter(self, candidate: int) -> Ints:
        return np.arange(np.searchsorted(self._ladder, self._ladder[candidate]), candidate + 1)

    def broken(self, question: Valid) -> Mask:
        instance = question.instance
        if len(question.true) + len(question.false) == instance.width:
            return np.asarray(self.broken_by([Example("", instance, values_of(instance, question.true))])[0])
        if instance is not self.instance:
            return np.zeros(len(self.priors), bool)
        false = [instance.width + place for place in places_of(instance, question.false)]
        return self._broken_in(
            self._circuit.draft(np.array(places_of(instance, question.true) + false, np.int64))
        )

    def broken_by(self, examples: Sequence[Example]) -> Mask:
        if examples and all(example.instance is self.instance for example in examples):
            values = np.array([example.values for example in examples], float).T
            worst = np.reshape(
                [rows.excess(values).max(0, initial=0) for rows in self._rows], (-1, len(examples))
            ).T
        else:
            worst = overshoots(self._ladders, examples)
        return worst[:, self._ladder] > self._margins + 1e-7

    def _broken_in(self, draft: Draft) -> Mask:
        return draft.overshoots[self._ladder] > self._margins

    def proposal(
        self, belief: Belief, targets: Floats, worth: Worth, rng: np.random.Generator
    ) -> Valid | None:
        witnesses = Witnesses(self._circuit, self._ladder, self._margins, belief.chances, rng)
        aims = self._aims(belief, targets, rng)
        scored: list[tuple[float, Ints]] = []
        best, question = 0.0, None
        for start in range(0, min(len(aims), _ROUNDS * _DRAFTS), _DRAFTS):
            drafts = (witnesses.breaking(aim, self._most_shown) for aim in aims[start : start + _DRAFTS])
            scored += [(self._promise(belief, worth, draft), draft.shown) for draft in drafts if draft]
            scored.sort(key=lambda pair: -pair[0])
            if scored and (joined := self._joined([shown for _, shown in scored], belief, worth)):
                value = worth(shown := self._question(joined.shown), self._broken_in(joined))
                best, question = (value, shown) if value > best else (best, question)
            if best > _GOOD:
                break
        return question or self._whole_proposal(belief, targets, worth, rng)

    @property
    def _most_shown(self) -> int:
        """Enough to show a whole line of any two dimensions of modest size as false."""
        return max(120, *(axis.size + 1 for axis in self._schema.axes))

    def _aims(self, belief: Belief, targets: Floats, rng: np.random.Generator) -> list[int]:
        """Candidates to break, the most doubtful first, and those several times."""
        aims: list[tuple[float, int]] = []
        for rungs in np.split(np.arange(len(targets)), np.flatnonzero(np.diff(self._ladder)) + 1):
            # Rungs above a sure one cannot be broken alone.
            chances = belief.chances[rungs]
            needs = targets[rungs] * (np.cumsum(chances) - chances < 0.99)
            if (total := needs.sum()) > 1e-4:
                strictest = rungs[np.argmax(needs > 0.02 * needs.max())]
                tries = [rungs[needs.argmax()], *rng.choice(rungs, 2, p=needs / total), strictest]
                tries += [rungs[needs.argmax()]] * 8 * bool(belief.blame[rungs].max() > 0.05)
                aims += [(total * 0.3 ** min(k, 3), int(aim)) for k, aim in enumerate(tries)]
        return [aim for _, aim in sorted(aims, key=lambda pair: -pair[0])]

    def _promise(self, belief: Belief, worth: Worth, draft: Draft) -> float:
        """A draft that is worth nothing alone may still be, joined with others."""
        broken = self._broken_in(draft)
        return worth(self._question(draft.shown), broken) or 0.1 * (chance := belief.refusal(broken)) * (
            chance < 0.5
        )

    def _joined(self, parts: list[Ints], belief: Belief, worth: Worth) -> Draft:
        draft = self._circuit.draft(parts[0])
        best, width = self._promise(belief, worth, draft), self.instance.width
        for shown in parts[1:]:
            both = np.union1d(draft.shown, shown)
            if (
                (both < width).sum() <= _MOST_JOINED
                and len(both) <= self._most_shown
                and draft.admits(shown).all()
            ):
                more = draft.copy()
                more.fire(shown)
                if (value := self._promise(belief, worth, more)) > best:
                    draft, best = more, value
        return draft

    def _whole_proposal(
        self, belief: Belief, targets: Floats, worth: Worth, rng: np.random.Generator
    ) -> Valid | None:
        """For a suspect that no few decisions break alone, such as a least total."""
        suspects = np.flatnonzero((targets > 0.05) & (belief.blame > 0.05))
        for aim in suspects[np.argsort(-targets[suspects], kind="stable")][:3].tolist():
            kept = (belief.chances > SURE) & (self._ladder != self._ladder[aim])
            looser = aim + 1 if self._ladder[aim + 1 :][:1].tolist() == [self._ladder[aim]] else None
            if looser:
                kept[looser] = True
            question = self._solved(kept, rng, 0.5, self.rule(aim))
            if question and worth(question, self.broken(question)):
                return question
        return None

    def adds_to(self, belief: Belief, candidate: int, rng: np.random.Generator) -> bool:
        others = belief.chances > SURE
        others[candidate] = False
        witnesses = Witnesses(self._circuit, self._ladder, self._margins, others * (1 - 1e-9), rng)
        drafts = (witnesses.breaking(candidate, self._most_shown) for _ in range(4))
        return any(draft and not (self._broken_in(draft) & others).any() for draft in drafts)

    def solution(self, belief: Belief, rng: np.random.Generator, turn: int) -> Valid | None:
        """In turn as full as the rules allow, and as empty."""
        return self._solved(belief.likeliest, rng, (0.8, 0.0, 0.3)[turn % 3])

    def _solved(
        self, kept: Mask, rng: np.random.Generator, density: float, broken: Rule | None = None
    ) -> Valid | None:
        width = self.instance.width
        rules = [self.rule(candidate) for candidate in np.flatnonzero(kept).tolist()]
        problem = Problem(self.instance, rules, watched=[broken] if broken else [])
        if broken:
            problem.formula.clause(problem.bridge(broken).broken())
        wanted = rng.random(width) < density
        cost = problem.weighted(rng.integers(1, 10, width) * np.where(wanted, -1.0, 1.0))
        found = problem.solve(Limit(_WORK, patience=_WORK / 3), int(rng.integers(2**31)), costs=[cost])
        if not isinstance(found, Found):
            return None
        return self._question(np.sort(np.arange(width) + width * (found.values == 0)))

    def _question(self, shown: Ints) -> Valid:
        instance, width = self.instance, self.instance.width
        true, false = (
            picks_at(instance, shown[shown < width]),
            picks_at(instance, shown[shown >= width] - width),
        )
        return Valid(true, false, instance=instance)

    def suspect(self, refused: Valid) -> None:
        if refused.instance is self.instance:
            for ladder in patterns.nogoods(self._schema, refused):
                self._add(ladder)
            self._connect()

    def tidied(self, found: list[Finding]) -> Findings:
        return declared(tidy(found, self._schema), self._schema, rename=False)


def _kept_by(ladders: Iterable[Ladder], examples: Sequence[Example]) -> Iterator[Ladder]:
    """Without the rungs that an example breaks."""
    if not examples:
        yield from ladders
        return
    for ladder, worst in zip(listed := list(ladders), overshoots(listed, examples).max(0), strict=True):
        if (kept := ladder.margins + 1e-7 >= worst).any():
            yield replace(ladder, priors=ladder.priors[kept], margins=ladder.margins[kept])


def _mined(examples: Sequence[Example], effort: Effort) -> Iterator[Ladder]:
    """The default learner's other candidates, which have more forms than can be tried without examples."""
    schema = Schema(Sample(examples))
    found = generate([*basic_sources(schema), *further_sources(schema)], effort)
    simplest = sorted((c for c in found if not c.broken.any()), key=lambda c: c.price)[:_MOST_MINED]
    return chain.from_iterable(
        (Ladder.of(rule, min(0.1, 2 ** -(0.7 * c.price))) for rule in c.rules) for c in simplest
    )
