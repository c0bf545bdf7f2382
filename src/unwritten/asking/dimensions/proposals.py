"""Make up the question, of a few decisions, whose answer is hardest to foresee."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from unwritten.asking.belief import SURE, Belief
from unwritten.asking.dimensions.catalogue import Catalogue
from unwritten.asking.dimensions.circuit import Draft
from unwritten.asking.dimensions.completion import is_dead_end, solution
from unwritten.asking.dimensions.witness import Witnesses
from unwritten.asking.questions import Valid
from unwritten.asking.space import Worth
from unwritten.data.examples import Example
from unwritten.ground.rows import Floats, Ints, Mask

# Drafts are made in rounds, until one gives a question worth this many bits.
_ROUNDS, _DRAFTS, _GOOD = 4, 24, 0.2
# Drafts are joined into one question, so that a "valid" clears them all, up to this many true decisions.
_MOST_JOINED = 16
# Enough to show a whole line of any two dimensions of modest size as false.
_MOST_SHOWN = 120
# A candidate is taken to follow from the sure ones after this many failures to break it and keep them.
_STRIKES = 4
# The most times that the solver is consulted for one question.
_GLANCES = 8


@dataclass(frozen=True, eq=False)
class _Part:
    promise: float
    aim: int
    shown: Ints


class Proposals:
    """A question that the sure rules forbid only in combination is not asked.

    One expert would refuse it and another would not, and either answer would be pinned on the wrong rule.
    """

    def __init__(self, catalogue: Catalogue) -> None:
        self._catalogue = catalogue
        self._most_shown = max(
            _MOST_SHOWN, *(len(objects) + 1 for objects in catalogue.instance.sets.values())
        )
        self._sure = np.zeros(len(catalogue.priors), bool)
        self._strikes = np.zeros(len(catalogue.priors))

    def best(self, belief: Belief, targets: Floats, worth: Worth, rng: np.random.Generator) -> Valid | None:
        sure = belief.chances > SURE
        if (self._sure & ~sure).any():
            self._strikes[:] = 0
        self._sure, self._glances = sure, 0
        witnesses = Witnesses(self._catalogue, belief.chances, rng)
        aims = self._aims(belief, targets, rng)
        parts: list[_Part] = []
        best, question = 0.0, None
        for _ in range(_ROUNDS):
            for _, aim in zip(range(_DRAFTS), aims, strict=False):
                if draft := witnesses.breaking(aim, self._most_shown):
                    parts.append(_Part(self._promise(belief, worth, draft), aim, draft.shown))
                else:
                    self._strikes[aim] += 0.5
            parts.sort(key=lambda part: -part.promise)
            if draft := self._open_draft(parts, belief, worth):
                shown = self._catalogue.question(draft.shown)
                value = worth(shown, self._catalogue.broken_in(draft))
                best, question = (value, shown) if value > best else (best, question)
            if best > _GOOD:
                break
        return question or self._whole(belief, targets, worth, rng)

    def _aims(self, belief: Belief, targets: Floats, rng: np.random.Generator) -> Iterator[int]:
        """Candidates to break, the most doubtful first, and those several times."""
        aims: list[tuple[float, int]] = []
        for rungs in np.split(np.arange(len(targets)), np.flatnonzero(np.diff(self._catalogue.ladder)) + 1):
            # Rungs above a sure one cannot be broken alone.
            chances = belief.chances[rungs]
            needs = targets[rungs] * (np.cumsum(chances) - chances < 0.99) * (self._strikes[rungs] < _STRIKES)
            if (total := needs.sum()) > 1e-4:
                strictest = rungs[np.argmax(needs > 0.02 * needs.max())]
                tries = [rungs[needs.argmax()], *rng.choice(rungs, 2, p=needs / total), strictest]
                tries += [rungs[needs.argmax()]] * 8 * bool(belief.blame[rungs].max() > 0.05)
                aims += [(total * 0.3 ** min(k, 3), int(aim)) for k, aim in enumerate(tries)]
        return (aim for _, aim in sorted(aims, key=lambda pair: -pair[0]) if self._strikes[aim] < _STRIKES)

    def _promise(self, belief: Belief, worth: Worth, draft: Draft) -> float:
        """A draft that is worth nothing alone may still be, joined with others."""
        broken = self._catalogue.broken_in(draft)
        chance = belief.refusal(broken)
        return worth(self._catalogue.question(draft.shown), broken) or 0.1 * chance * (chance < 0.5)

    def _open_draft(self, parts: list[_Part], belief: Belief, worth: Worth) -> Draft | None:
        """The best parts, joined. Those that are found to be dead ends are taken off the list."""
        while parts:
            draft, used = self._joined(parts, belief, worth)
            if not self._promise(belief, worth, draft) or not self._is_dead_end(draft):
                return draft
            alone = (self._catalogue.circuit.draft(part.shown) for part in used)
            dead = next(
                (p for p, d in zip(used, alone, strict=True) if not used[1:] or self._is_dead_end(d)), None
            )
            if dead:
                rungs = self._catalogue.rungs(dead.aim)
                self._strikes[rungs[rungs >= dead.aim]] += 2
            culprit = dead or used[-1]
            parts[:] = [p for p in parts if p is not culprit and self._strikes[p.aim] < _STRIKES]
        return None

    def _is_dead_end(self, draft: Draft) -> bool:
        self._glances += 1
        kept = self._catalogue.rules(self._sure & ~self._catalogue.broken_in(draft))
        return self._glances <= _GLANCES and is_dead_end(self._catalogue.instance, kept, draft.shown)

    def _joined(self, parts: list[_Part], belief: Belief, worth: Worth) -> tuple[Draft, list[_Part]]:
        draft, used = self._catalogue.circuit.draft(parts[0].shown), parts[:1]
        best, width = parts[0].promise, self._catalogue.instance.width
        for part in parts[1 : 2 * _DRAFTS]:
            both = np.union1d(draft.shown, part.shown)
            is_small = (both < width).sum() <= _MOST_JOINED and len(both) <= self._most_shown
            if is_small and draft.admits(part.shown).all():
                more = draft.copy()
                more.fire(part.shown)
                if (value := self._promise(belief, worth, more)) > best:
                    draft, best, used = more, value, [*used, part]
        return draft, used

    def _whole(self, belief: Belief, targets: Floats, worth: Worth, rng: np.random.Generator) -> Valid | None:
        """For a suspect that no few decisions break alone, such as a least total."""
        catalogue = self._catalogue
        suspects = np.flatnonzero((targets > 0.05) & (belief.blame > 0.05) & (self._strikes < 2 * _STRIKES))
        for aim in suspects[np.argsort(-targets[suspects], kind="stable")][:2].tolist():
            rungs, kept = catalogue.rungs(aim), self._sure.copy()
            kept[rungs] = rungs > aim
            values = solution(catalogue.instance, catalogue.rules(kept), 2, rng, catalogue.rule(aim))
            if values is not None:
                question = whole_question(catalogue, values)
                if worth(question, catalogue.broken_by([Example("", catalogue.instance, values)])[0]):
                    return question
            self._strikes[aim] += _STRIKES
        return None

    def adds_to(self, belief: Belief, candidate: int, rng: np.random.Generator) -> bool:
        catalogue, others = self._catalogue, belief.chances > SURE
        others[candidate] = False
        witnesses = Witnesses(catalogue, np.where(others, 1 - 1e-9, 0.0), rng)
        drafts = (witnesses.breaking(candidate, catalogue.instance.width) for _ in range(4))
        apart = [draft.shown for draft in drafts if draft and not (catalogue.broken_in(draft) & others).any()]
        return any(not is_dead_end(catalogue.instance, catalogue.rules(others), shown) for shown in apart[:2])


def whole_question(catalogue: Catalogue, values: Mask) -> Valid:
    return catalogue.question(np.sort(np.arange(len(values)) + len(values) * ~values))
