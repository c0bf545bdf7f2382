"""Hidden soft rules for the paper's rostering problem, and compared pairs of rosters."""

from collections import Counter
from collections.abc import Callable, Mapping, Sequence
from pathlib import Path
from random import Random

from bench.problems.folders import write_folder, write_rows
from bench.problems.problem import Example, Solution
from bench.problems.rostering import DURATION, Rostering

Amount = Callable[[Solution], float]
ROSTERING = Rostering()
SHIFTS = ROSTERING.shifts


def kind_for(who: str, kind: str) -> Amount:
    return lambda roster: sum(e == who and SHIFTS[s][kind] for e, s in roster)


def beyond(kind: str, most: int, per_unit: bool) -> Amount:
    def amount(roster: Solution) -> float:
        excess = [n - most for n in Counter(e for e, s in roster if SHIFTS[s][kind]).values() if n > most]
        return sum(excess) if per_unit else len(excess)

    return amount


def rest_of(*hours: int) -> Amount:
    def amount(roster: Solution) -> float:
        starts = {(e, SHIFTS[s]["start"]) for e, s in roster}
        return sum((e, start + DURATION + gap) in starts for e, start in starts for gap in hours)

    return amount


def spread_of_lates(roster: Solution) -> float:
    lates = [kind_for(who, "late")(roster) for who in ROSTERING.employees]
    return max(lates) - min(lates)


SOFT_RULES: dict[str, Amount] = {
    "no double shift": rest_of(0),
    "no early after a late": rest_of(8),
    "E3 dislikes lates": kind_for("E3", "late"),
    "E6 dislikes earlies": kind_for("E6", "early"),
    "at most 11 lates": beyond("late", 11, per_unit=True),
    "at most 12 earlies": beyond("early", 12, per_unit=False),
    "at most one optional shift": beyond("optional", 1, per_unit=True),
    "optional shifts are filled": lambda roster: -sum(SHIFTS[s]["optional"] for _, s in roster),
    "lates are shared evenly": spread_of_lates,
}


def candidates() -> dict[str, Amount]:
    """Over 200 preferences as a person would write them, each with its amount."""
    found: dict[str, Amount] = {}
    for who in ROSTERING.employees:
        for kind in ("early", "late"):
            mine = f'assigned("{who}", s)'
            for week in range(4):
                found[f"for s in shift if s.{kind} and s.start div 168 = {week}: not {mine}"] = (
                    lambda roster, who=who, kind=kind, week=week: sum(
                        e == who and SHIFTS[s][kind] and SHIFTS[s]["start"] // 168 == week for e, s in roster
                    )
                )
            for day in range(7):
                found[f"for s in shift if s.{kind} and s.start div 24 mod 7 = {day}: not {mine}"] = (
                    lambda roster, who=who, kind=kind, day=day: sum(
                        e == who and SHIFTS[s][kind] and SHIFTS[s]["start"] // 24 % 7 == day
                        for e, s in roster
                    )
                )
            found[f"for s in shift if s.{kind}: not {mine}"] = kind_for(who, kind)
    for kind in ("early", "late"):
        for most in range(9, 14):
            found[f"for e in employee: count(assigned(e, s) if s.{kind}) <= {most}"] = beyond(
                kind, most, False
            )
    return found


def cost_of(terms: Sequence[tuple[float, Amount]]) -> Amount:
    return lambda roster: sum(weight * amount(roster) for weight, amount in terms)


def write_pairs(folder: Path, cost: Amount | None, count: int, rng: Random) -> Mapping[str, bool]:
    """Pairs of random rosters whose costs differ. Without a cost, either is chosen. Returns `chosen`."""
    examples, rows = [], []
    while len(rows) < 2 * count:
        pair = [ROSTERING.sample(rng) for _ in range(2)]
        costs = [cost(roster) if cost else rng.random() for roster in pair]
        for roster, own in zip(pair, costs, strict=True) if costs[0] != costs[1] else ():
            examples.append(Example(f"e{len(rows) + 1}", ROSTERING, roster))
            rows.append(
                {"example": examples[-1].name, "group": len(rows) // 2 + 1, "chosen": own == min(costs)}
            )
    write_folder(folder, examples)
    write_rows(folder / "examples.csv", rows)
    return {row["example"]: row["chosen"] for row in rows}
