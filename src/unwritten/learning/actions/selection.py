"""Choose conditions while they pay for themselves."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass

import numpy as np

from unwritten.ground.rows import Mask
from unwritten.learning.actions.choices import Choices
from unwritten.rules import syntax as s


@dataclass(frozen=True, eq=False)
class Condition:
    """A candidate precondition. `allows` has an entry for each of the choices."""

    expression: s.Expression
    allows: Mask
    price: float


def allowed_by(conditions: Iterable[Condition], choices: Choices) -> Mask:
    allowed = np.ones(len(choices.cases), bool)
    for condition in conditions:
        allowed &= condition.allows
    return allowed


def savings(
    options: Iterable[Condition], given: Sequence[Condition], choices: Choices
) -> dict[Condition, float]:
    """The bits that each option would save beside the given conditions, before its price."""
    allowed = allowed_by(given, choices)
    return {option: choices.saved(option.allows, allowed) for option in options}


def extended(given: Sequence[Condition], options: Sequence[Condition], choices: Choices) -> list[Condition]:
    """The options that pay beside the given conditions: chosen greedily, and then pruned.

    An option that does not pay at first may pay later, since it then rules out more of the states left.
    """
    chosen: list[Condition] = []
    while True:
        saved = savings((o for o in options if o not in chosen), [*given, *chosen], choices)
        best = max(saved, key=lambda o: saved[o] - o.price, default=None)
        if best is None or saved[best] <= best.price:
            return list(pruned(chosen, given, choices))
        chosen.append(best)


def pruned(
    conditions: Sequence[Condition], given: Sequence[Condition], choices: Choices
) -> dict[Condition, float]:
    """Those that pay beside all the others, with the bits that each saves. Of equals, the last goes first."""
    left = list(conditions)
    while True:
        saved = {c: savings([c], [*given, *(o for o in left if o is not c)], choices)[c] for c in left}
        worst = min(reversed(left), key=lambda c: round(saved[c] - c.price), default=None)
        if worst is None or saved[worst] > worst.price:
            return saved
        left.remove(worst)
