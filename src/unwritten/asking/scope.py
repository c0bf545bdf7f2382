"""Which decisions are to blame, when no candidate explains a refusal.

This is FindScope of QuAcq (Bessiere et al., "Constraint acquisition via partial queries", 2013), replayed on
the answers so far until it needs one that has not been given.
"""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace

from unwritten.asking.questions import Exchange, Pick, Valid

_Shown = frozenset[tuple[Pick, bool]]
# Half of a larger solution is too much to judge, so it is shown in pieces of at most this many decisions.
_MOST_FILLED = 24


@dataclass(frozen=True)
class Culprits:
    """A refused question from which no decision can be left out."""

    question: Valid


class _Stuck(Exception):
    def __init__(self, needed: _Shown | None) -> None:
        self.needed = needed  # None if it has been asked, to no avail


def find_scope(refused: Valid, exchanges: Sequence[Exchange]) -> Valid | Culprits | None:
    """The next question or the result. None if the refusal was a slip, or the answers lead nowhere."""
    answers: dict[_Shown, list[object]] = {}
    for exchange in exchanges:
        if isinstance(exchange.question, Valid) and exchange.question.instance is refused.instance:
            answers.setdefault(frozenset(_shown(exchange.question)), []).append(exchange.answer)

    def is_refused(shown: _Shown) -> bool:
        if shown not in answers:
            if not shown or any(shown < more and said[-1] is True for more, said in answers.items()):
                return False
            raise _Stuck(shown)
        if answers[shown][-1] is None:
            raise _Stuck(None)
        return not answers[shown][-1]

    def needed(kept: _Shown, rest: list[tuple[Pick, bool]], is_new: bool) -> _Shown:
        if is_new and is_refused(kept):
            return frozenset()
        if len(rest) <= 1:
            return frozenset(rest)
        first, second = rest[: len(rest) // 2], rest[len(rest) // 2 :]
        late = needed(kept.union(first), second, True)
        return late | needed(kept | late, first, bool(late))

    def part(shown: _Shown) -> Valid:
        true = tuple(pick for pick in refused.true if (pick, True) in shown)
        return replace(refused, true=true, false=tuple(p for p in refused.false if (p, False) in shown))

    everything = _shown(refused)
    said = answers.get(frozenset(everything), [False, False])  # a counter-example needs no second asking
    if any(answer is not False for answer in said):
        return None
    if len(refused.true) > _MOST_FILLED and refused.instance.decisions[0].dimensions:
        pieces = list(_pieces(refused))
        heard = [answers.get(frozenset(_shown(piece))) for piece in pieces]
        is_found = any(said and said[-1] is False for said in heard)  # that refusal is narrowed in its turn
        return None if is_found or None not in heard else pieces[heard.index(None)]
    if len(said) == 1:
        return refused
    try:
        true = everything[: len(refused.true)]
        culprits = needed(frozenset(), true if is_refused(frozenset(true)) else everything, False)
        return Culprits(part(culprits)) if is_refused(culprits) else None
    except _Stuck as stuck:
        return None if stuck.needed is None else part(stuck.needed)


def _pieces(refused: Valid) -> Iterator[Valid]:
    """The true decisions of a few objects of the first dimension at a time, then of the second."""
    for axis in range(min(2, len(refused.true[0]))):
        groups: dict[object, list[Pick]] = {}
        for pick in refused.true:
            groups.setdefault(pick[axis], []).append(pick)
        piece: list[Pick] = []
        for group in (group for group in groups.values() if len(group) <= _MOST_FILLED):
            if len(piece) + len(group) > _MOST_FILLED:
                yield replace(refused, true=tuple(piece), false=())
                piece = []
            piece += group
        if piece:
            yield replace(refused, true=tuple(piece), false=())


def _shown(question: Valid) -> list[tuple[Pick, bool]]:
    return [*((pick, True) for pick in question.true), *((pick, False) for pick in question.false)]
