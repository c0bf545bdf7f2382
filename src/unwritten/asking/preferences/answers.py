"""Scores, comparisons and improvements as evidence about weights."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import pairwise

import numpy as np

from unwritten.asking import questions as q
from unwritten.asking.picks import values_of
from unwritten.asking.preferences.belief import Evidence
from unwritten.asking.preferences.space import Space
from unwritten.data.instance import Instance
from unwritten.ground.rows import Floats

_ABOUT_EQUAL = 0.15  # in cost, where a feature that matters moves it by about 1
_FAR = 1e3  # a score so far out is wrong, and one further out would cost the others their digits


@dataclass(frozen=True, eq=False)
class Answers:
    """Arrays of solutions are (solutions, decisions)."""

    worse: Floats
    better: Floats  # than the `worse` in the same row
    scored: Floats
    scores: Floats
    perfect: Floats  # those that could not be improved
    tied: tuple[Floats, Floats]  # about as good as each other, row by row

    @staticmethod
    def of(exchanges: Sequence[q.Exchange], instance: Instance) -> "Answers":
        worse, better, scored, scores, perfect = [], [], [], [], []
        tied: list[tuple[q.Picks, q.Picks]] = []
        for exchange in exchanges:
            match exchange.question, exchange.answer:
                case q.Compare(options), int(best):
                    worse += [option for i, option in enumerate(options) if i != best]
                    better += [options[best]] * (len(options) - 1)
                case q.Compare(options), q.EQUAL:
                    tied += pairwise(options)
                case q.Score(true), int() | float() as score:
                    scored.append(true)
                    scores.append(score)
                case q.Improve(true), tuple(improved):
                    if instance.decisions[0].dimensions == ():  # a column that is left out is unchanged
                        improved = tuple(({cell[0]: cell for cell in (*true, *improved)}).values())
                    if set(improved) == set(true):
                        perfect.append(true)
                    else:
                        worse.append(true)
                        better.append(improved)
        return Answers(
            stacked(instance, worse),
            stacked(instance, better),
            stacked(instance, scored),
            np.array(scores, float),
            stacked(instance, perfect),
            (stacked(instance, [one for one, _ in tied]), stacked(instance, [other for _, other in tied])),
        )

    def evidence(self, space: Space, assorted: Floats) -> tuple[Evidence, float | None]:
        """The pairs come first. With it comes the score that a cost of 1 stands for, if scores tell."""
        pairs = [space.points(self.worse) - space.points(self.better)]
        # What cannot be improved is, at the least, better than the average solution.
        pairs.append(space.points(assorted).mean(0) - space.points(self.perfect))
        # A tie says that neither is better by much.
        gaps = space.points(self.tied[0]) - space.points(self.tied[1])
        ranked = np.vstack([*pairs, gaps, -gaps])
        leeway = np.repeat([0, _ABOUT_EQUAL], [len(ranked) - 2 * len(gaps), 2 * len(gaps)])
        points, unit, targets = space.points(self.scored), None, np.zeros(len(self.scores))
        if len(self.scores) and (spread := _spread(self.scores)):
            centred = (points - points.mean(0)) * np.sqrt(space.prior.variance)
            stated = np.linalg.norm(centred[:, space.prior.certain], axis=1).mean()
            unit = spread / (stated or np.abs(centred).mean(0).max() or 1)
            targets = np.clip((np.median(self.scores) - self.scores) / unit, -_FAR, _FAR)
        return Evidence(ranked, leeway, points, targets), unit


def stacked(instance: Instance, solutions: Sequence[q.Picks]) -> Floats:
    return np.array([values_of(instance, picks) for picks in solutions], float).reshape(-1, instance.width)


def shown(question: q.Question) -> Iterator[q.Picks]:
    match question:
        case q.Compare(options):
            yield from options
        case q.Score(true) | q.Improve(true):
            yield true
        case q.Critique(worse, better):
            yield from (worse, better)


def _spread(scores: Floats) -> float:
    """One mistyped score does not change it."""
    distances = np.abs(scores - np.median(scores))
    return float(1.5 * np.median(distances[distances > 0])) if distances.any() else 0.0
