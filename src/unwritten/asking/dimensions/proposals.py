"""Make up the question, of a few decisions, whose answer is hardest to foresee."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from unwritten.asking.belief import SURE, Belief
from unwritten.asking.completion import Completions
from unwritten.asking.dimensions.catalogue import Catalogue
from unwritten.asking.dimensions.circuit import Draft
from unwritten.asking.dimensions.witness import Witnesses
from unwritten.asking.picks import whole
from unwritten.asking.questions import Valid
from unwritten.asking.space import Wanted
from unwritten.data.examples import Example
from unwritten.ground.rows import Ints, Mask
from unwritten.solving.outcomes import Found

# Drafts are made in rounds, until one gives a question worth this many bits, or later a quarter of that.
_ROUNDS, _DRAFTS, _GOOD = 4, 16, 0.2
# Drafts are joined into one question, so that a "valid" clears them all, up to this many true decisions.
_MOST_JOINED = 16
# The most decisions, true or false, that a question shows; and the most where no rule can be put in words.
_MOST_SHOWN, _MOST_NEEDED = 24, 32
# A candidate is taken to follow from the sure ones after this many failures to break it and keep them.
_STRIKES = 4
# The most times that the solver is consulted for one question.
_GLANCES = 8
_LIKELY = 0.1
# A ladder with less doubt than this is not aimed at.
_NEGLIGIBLE = 1e-3


@dataclass(frozen=True, eq=False)
class _Part:
    promise: float
    aim: int
    shown: Ints


class Proposals:
    """A question is asked only once the solver has completed it under the sure rules.

    Otherwise one expert would refuse it and another not, and either answer would be pinned on the wrong rule.
    """

    def __init__(self, catalogue: Catalogue, completions: Completions) -> None:
        self._catalogue, self._completions = catalogue, completions
        # To break "at least one", a whole line must be shown as false.
        self._most_needed = max(
            _MOST_NEEDED, *(len(objects) + 1 for objects in catalogue.instance.sets.values())
        )
        self._sure = np.zeros(len(catalogue.priors), bool)
        self._strikes = np.zeros(len(catalogue.priors))

    def best(self, wanted: Wanted) -> Valid | None:
        sure = wanted.belief.chances > SURE
        if (self._sure & ~sure).any():
            self._strikes[:] = 0
        self._sure, self._glances, self._wanted = sure, 0, wanted
        witnesses = Witnesses(self._catalogue, wanted.belief.chances, wanted.rng)
        aims = self._aims()
        parts: list[_Part] = []
        best, question = 0.0, None
        for turn in range(_ROUNDS * self._catalogue.is_wired):
            for _, aim in zip(range(_DRAFTS), aims, strict=False):
                if draft := witnesses.breaking(aim, _MOST_SHOWN if wanted.is_brief else self._most_needed):
                    parts.append(_Part(self._promise(draft), aim, draft.shown))
                else:
                    self._strikes[aim] += 0.5
            parts.sort(key=lambda part: -part.promise)
            if draft := self._open_draft(parts, best):
                shown = self._catalogue.question(draft.shown)
                value = wanted.worth(shown, self._catalogue.broken_in(draft))
                best, question = (value, shown) if value > best else (best, question)
            if best > _GOOD / 4**turn:
                break
        return question if question or wanted.is_brief else self._whole()

    def _aims(self) -> Iterator[int]:
        """Candidates to break, the most doubtful first, and those several times."""
        belief, targets, rng = self._wanted.belief, self._wanted.targets, self._wanted.rng
        ladder, chances = self._catalogue.ladder, belief.chances
        # Rungs above a sure one cannot be broken alone.
        before = np.cumsum(chances) - chances
        below = before - before[np.searchsorted(ladder, ladder)]
        needs = targets * (below < 0.99) * (self._strikes < _STRIKES)
        totals = np.bincount(ladder, needs)
        blamed = np.bincount(ladder, belief.blame > 0.05) > 0
        tries = [
            (totals[at] * 0.3 ** min(k, 3), at, k)
            for at in np.flatnonzero(totals > _NEGLIGIBLE).tolist()
            for k in range(12 if blamed[at] else 4)
        ]
        for _, at, k in sorted(tries, key=lambda one: -one[0]):
            first, stop = np.searchsorted(ladder, (at, at + 1))
            own = needs[first:stop]
            if k in (1, 2):
                rung = rng.choice(len(own), p=own / own.sum())
            else:  # the strictest that is in doubt, or the most doubtful
                rung = int(np.argmax(own > 0.02 * own.max() if k == 3 else own))
            if self._strikes[first + rung] < _STRIKES:
                yield int(first + rung)

    def _promise(self, draft: Draft) -> float:
        """A draft that is worth nothing alone may still be, joined with others."""
        broken = self._catalogue.broken_in(draft)
        chance = self._wanted.belief.refusal(broken)
        return self._wanted.worth(self._catalogue.question(draft.shown), broken) or 0.1 * chance * (
            chance < 0.5
        )

    def _open_draft(self, parts: list[_Part], least: float) -> Draft | None:
        """The best parts, joined, if they promise more than `least`. Dead ends are taken off the list."""
        while parts and self._glances < _GLANCES:
            draft, used = self._joined(parts)
            if self._promise(draft) <= least:
                break
            if self._is_open(draft):
                return draft
            # The first part that makes a dead end, by bisection.
            low, high = 0, len(used) - 1
            while low < high:
                middle = (low + high) // 2
                shown = np.unique(np.concatenate([part.shown for part in used[: middle + 1]]))
                is_open = self._is_open(self._catalogue.circuit.draft(shown))
                low, high = (middle + 1, high) if is_open else (low, middle)
            rungs = self._catalogue.rungs(used[low].aim)
            # One that is a dead end by itself may not be so at another place. A likely one is tried again.
            is_likely = self._wanted.targets[used[low].aim] > _LIKELY
            self._strikes[rungs[rungs >= used[low].aim]] += 0.5 if low else 2 if is_likely else _STRIKES
            parts[:] = [p for p in parts if p is not used[low] and self._strikes[p.aim] < _STRIKES]
            if low and self._glances >= _GLANCES:
                return self._joined(used[:low])[0]
        return None

    def _is_open(self, draft: Draft) -> bool:
        kept, forced = self._sure & ~self._catalogue.broken_in(draft), draft.copy()
        if kept.any():  # most dead ends show without the solver
            self._catalogue.implied(forced, kept)
            if (self._catalogue.broken_in(forced) & kept).any():
                return False
        self._glances += 1
        return self._completes(draft.shown, kept)

    def _completes(self, shown: Ints, kept: Mask) -> bool:
        width = self._catalogue.instance.width
        pins = [(node % width, float(node < width)) for node in shown.tolist()]
        rules = self._catalogue.rules(kept)
        return self._completions.can_complete(rules, pins)

    def _joined(self, parts: list[_Part]) -> tuple[Draft, list[_Part]]:
        draft, used = self._catalogue.circuit.draft(parts[0].shown), parts[:1]
        best, width = parts[0].promise, self._catalogue.instance.width
        for part in parts[1 : 2 * _DRAFTS]:
            both = np.union1d(draft.shown, part.shown)
            is_small = (both < width).sum() <= _MOST_JOINED and len(both) <= _MOST_SHOWN
            if is_small and draft.admits(part.shown).all():
                more = draft.copy()
                more.fire(part.shown)
                if (value := self._promise(more)) > best:
                    draft, best, used = more, value, [*used, part]
        return draft, used

    def _whole(self) -> Valid | None:
        """For a suspect that no few decisions break alone, such as a least total."""
        catalogue, targets = self._catalogue, self._wanted.targets
        is_suspect = (self._wanted.belief.blame > 0.05) | (not catalogue.is_wired)
        suspects = np.flatnonzero((targets > 0.05) & is_suspect & (self._strikes < 2 * _STRIKES))
        for aim in suspects[np.argsort(-targets[suspects], kind="stable")][:4].tolist():
            rungs, kept = catalogue.rungs(aim), self._sure.copy()
            kept[rungs] = rungs > aim
            turn = 2 + 3 * int(self._wanted.rng.integers(2**20))
            found = self._completions.solution(catalogue.rules(kept), broken=catalogue.rule(aim), turn=turn)
            if isinstance(found, Found):
                example = Example("", catalogue.instance, found.values)
                if self._wanted.worth(question := whole(example), catalogue.faults([example])[0] > 0):
                    return question
            self._strikes[aim] += _STRIKES
        return None

    def adds_to(self, belief: Belief, candidate: int, rng: np.random.Generator) -> bool:
        catalogue, others = self._catalogue, belief.chances > SURE
        others[candidate] = False
        if not catalogue.is_wired:
            found = self._completions.solution(catalogue.rules(others), broken=catalogue.rule(candidate))
            return isinstance(found, Found)
        witnesses = Witnesses(catalogue, np.where(others, 1 - 1e-9, 0.0), rng)
        drafts = (witnesses.breaking(candidate, catalogue.instance.width) for _ in range(4))
        apart = [draft.shown for draft in drafts if draft and not (catalogue.broken_in(draft) & others).any()]
        return any(self._completes(shown, others) for shown in apart[:2])
