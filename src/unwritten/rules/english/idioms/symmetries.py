"""Rules that say the whole solution repeats itself."""

from itertools import combinations

from unwritten.rules import syntax as s
from unwritten.rules.english.clauses import frame_of
from unwritten.rules.english.opening import Opening
from unwritten.rules.english.words import joined, listing, plural


def symmetry(opening: Opening, body: s.Expression) -> str | None:
    """The second half of the rounds mirrors the first, with home and away exchanged."""
    match body:
        case s.Iff(s.Call(name, before) as left, s.Call(other, after)) if name == other and not opening.tests:
            pattern = opening.inside.asked(left)
        case _:
            return None
    if pattern is None or len(set(before)) != len(after):
        return None
    frame, sets = frame_of(pattern.decision), [s.Name(d.set) for d in pattern.decision.dimensions]
    if dict(zip(before, sets, strict=True)) != {s.Name(v): c for v, c in opening.variables.items()}:
        return None
    moved, exchange = [i for i in range(len(before)) if before[i] != after[i]], ""
    for i, j in combinations(moved, 2):
        if (before[i], before[j]) == (after[j], after[i]) and not exchange:
            exchange = f"{listing([frame.title(i), frame.title(j)])} exchanged"
            moved = [k for k in moved if k not in (i, j)]
    if len(moved) != 1:
        return f"the solution is the same with {exchange}" if exchange and not moved else None
    [index] = moved
    many, whole, start = plural(frame.noun(index)), sets[index], before[index]
    also = f", with {exchange}" if exchange else ""
    ends = s.Arithmetic("+", s.Call("first", (whole,)), s.Call("last", (whole,)))
    if after[index] == s.Arithmetic("+", start, s.Arithmetic("/", s.Call("size", (whole,)), s.Number(2))):
        return f"the second half of the {many} {'mirrors' if exchange else 'repeats'} the first{also}"
    if after[index] == s.Arithmetic("-", ends, start):
        return joined(
            f"the solution is the same with the {many} in reverse order", exchange and f"and {exchange}"
        )
    match after[index]:
        case s.Arithmetic("+", base, s.Number(int(period))) if base == start and period > 0:
            every = f"{period} {many}" if period > 1 else frame.noun(index)
            return f"the solution repeats every {every}{also}"
    return None
