"""The candidates for one instance, numbered, and wired so that a question is judged against all at once."""

from collections.abc import Iterable, Sequence
from contextlib import suppress
from dataclasses import replace

import numpy as np

from unwritten.asking.dimensions.circuit import Circuit, Draft, Wiring, wired
from unwritten.asking.dimensions.ladders import Ladder
from unwritten.asking.picks import picks_at
from unwritten.asking.questions import Valid
from unwritten.data.examples import Example
from unwritten.data.instance import Instance
from unwritten.findings import Effort
from unwritten.ground.arrays import TooLarge
from unwritten.ground.batch import Batch, batches
from unwritten.ground.grounder import ground
from unwritten.ground.rows import Floats, Ints, Mask, Rows
from unwritten.ground.stack import Stack
from unwritten.rules.syntax import Rule, Sort

# Candidates are added, likeliest forms first, up to this many edges and nodes: about 300 MB.
_MOST_WIRES = 5_000_000


class Catalogue:
    """Candidates are the rungs of the ladders, in order. Call `connect` after adding any."""

    def __init__(self, instance: Instance, settled: Sequence[int]) -> None:
        self.instance, self._stack, self._settled = instance, Stack([instance]), settled
        # Decided values are judged only in whole solutions.
        self.is_wired = all(decision.sort is Sort.BOOLEAN for decision in instance.decisions)
        self._ladders: list[Ladder] = []
        self._rows: list[Rows] = []
        self._wirings: list[Wiring] = []
        self._meanings: set[tuple[bytes, float]] = set()
        self._size = 0
        self._numbers: dict[Rule, int] = {}

    def extend(self, ladders: Iterable[Ladder], effort: Effort) -> None:
        for ladder in ladders:
            if self._size > _MOST_WIRES or effort.expired:
                return
            if len(ladder.margins):
                with suppress(TooLarge):
                    self.add(ladder)

    def add(self, ladder: Ladder, always: bool = False) -> None:
        """Only the rungs that can be broken and say something new, unless `always`."""
        rows = ground(ladder.rule(0), self._stack)
        wiring = wired(rows, self.is_wired)
        shape, level = wiring.signature(self.instance.width)
        meanings = [(shape, round(level + margin, 4)) for margin in ladder.margins.tolist()]
        new = np.array([always or meaning not in self._meanings for meaning in meanings])
        if always or (new.any() and len(wiring.sources)):
            self._meanings.update(meanings)
            self._ladders.append(replace(ladder, priors=ladder.priors[new], margins=ladder.margins[new]))
            self._rows.append(rows)
            self._wirings.append(wiring)
            self._size += len(wiring.sources) + 2 * len(wiring.slack)

    def connect(self) -> None:
        self.circuit = Circuit(self.instance.width, self._wirings, self._settled)
        self.ladder: Ints = np.repeat(np.arange(len(self._ladders)), [len(x.margins) for x in self._ladders])
        self.margins: Floats = np.concatenate([[], *(ladder.margins for ladder in self._ladders)])
        priors = np.concatenate([[], *(ladder.priors for ladder in self._ladders)])
        self.priors: Floats = np.where(self.broken_in(self.circuit.draft()) & (priors < 1), 0, priors)
        kinds: dict[object, list[int]] = {}
        for candidate, ladder in enumerate(self.ladder.tolist()):
            kinds.setdefault(self._ladders[ladder].kin, []).append(candidate)
        self.siblings = [np.array(some) for kin, some in kinds.items() if kin is not None]

    def rule(self, candidate: int) -> Rule:
        return self._ladders[int(self.ladder[candidate])].rule(self.margins[candidate])

    def rules(self, chosen: Mask) -> list[Rule]:
        """The strictest of each ladder's."""
        candidates = np.flatnonzero(chosen)
        return [self.rule(c) for c in candidates[np.unique(self.ladder[candidates], return_index=True)[1]]]

    def find(self, rule: Rule) -> int | None:
        if rule not in self._numbers:
            alike = [i for i, ladder in enumerate(self._ladders) if ladder.rule(0).scope == rule.scope]
            rungs = np.flatnonzero(np.isin(self.ladder, alike)).tolist()
            if (found := next((c for c in rungs if self.rule(c) == rule), None)) is None:
                return None
            self._numbers[rule] = found
        return self._numbers[rule]

    def rungs(self, candidate: int) -> Ints:
        """The candidates of its ladder, from the strictest."""
        return np.arange(*np.searchsorted(self.ladder, self.ladder[candidate] + np.arange(2)))

    def broken_in(self, draft: Draft) -> Mask:
        return draft.overshoots[self.ladder] > self.margins

    def implied(self, draft: Draft, firm: Mask) -> None:
        """Add to the draft what the firm candidates then force."""
        chosen = np.flatnonzero(firm)
        faults = [self.circuit.faults[ladder] for ladder in self.ladder[chosen]]
        draft.propagate(np.concatenate(faults), np.repeat(self.margins[chosen], list(map(len, faults))))

    def faults(self, examples: Sequence[Example]) -> Floats:
        """(examples, candidates)."""
        if examples and all(example.instance is self.instance for example in examples):
            values = np.array([example.values for example in examples], float).T
            batch = Batch(self._stack, values, np.arange(len(examples))[None])
            found = [
                ladder.faults([batch], rows) for ladder, rows in zip(self._ladders, self._rows, strict=True)
            ]
        else:
            batched = list(batches(examples))
            found = [ladder.faults(batched) for ladder in self._ladders]
        return np.hstack([np.zeros((len(examples), 0)), *found])

    def question(self, shown: Ints) -> Valid:
        """The question that shows these nodes of the circuit."""
        instance, width = self.instance, self.instance.width
        true, false = shown[shown < width], shown[shown >= width] - width
        return Valid(picks_at(instance, true), picks_at(instance, false), instance=instance)
