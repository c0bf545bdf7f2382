"""Rosters: person x day x shift, with rules about one person's row or one day's column.

A rule yields conditions on a roster. On a `Roster` they are plain truth values; on an `OpenRoster` the same
expressions are constraints, which is how the first valid roster is found.
"""

from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from random import Random
from typing import Any

from bench.problems.problem import Problem, Solution

Cell = tuple[str, ...]
Edit = dict[tuple[str, int], Cell]
"""New contents for some cells, by person and the day's index."""

# Proposed edits for each cell, in the walk away from the solver's roster.
WALK = 12


class Roster:
    def __init__(self, rows: dict[str, list[Any]]) -> None:
        self.rows = rows

    def days(self, person: str) -> range:
        return range(len(self.rows[person]))

    def has(self, person: str, day: int, shift: str) -> Any:
        return shift in self.rows[person][day]

    def on(self, person: str, day: int) -> Any:
        return bool(self.rows[person][day])

    def either(self, terms: Iterable[Any]) -> Any:
        return any(terms)

    def heads(self, day: int, shift: str, among: Iterable[str] | None = None) -> Any:
        return sum(self.has(person, day, shift) for person in (self.rows if among is None else among))

    def apply(self, edit: Edit) -> Edit:
        """Make an edit, and return the one that undoes it."""
        undo = {(person, day): self.rows[person][day] for person, day in edit}
        for (person, day), cell in edit.items():
            self.rows[person][day] = cell
        return undo


class OpenRoster(Roster):
    def __init__(self, model: Any, people: Sequence[str], days: int, shifts: Sequence[str]) -> None:
        super().__init__(
            {p: [{s: model.new_bool_var("") for s in shifts} for _ in range(days)] for p in people}
        )
        self.model = model

    def has(self, person: str, day: int, shift: str) -> Any:
        return self.rows[person][day][shift]

    def on(self, person: str, day: int) -> Any:
        # A sum will do, because every sampled workplace allows one shift a day.
        return sum(self.rows[person][day].values())

    def either(self, terms: Iterable[Any]) -> Any:
        result = self.model.new_bool_var("")
        self.model.add_max_equality(result, list(terms))
        return result


PersonRule = Callable[[Roster, str], Iterable[Any]]
DayRule = Callable[[Roster, int], Iterable[Any]]


class Workplace(Problem):
    def __init__(
        self,
        dimensions: Mapping[str, Sequence[Any]],
        person_rules: Mapping[str, PersonRule],
        day_rules: Mapping[str, DayRule],
    ) -> None:
        self.dimensions, self.person_rules, self.day_rules = dimensions, person_rules, day_rules
        self.people, self.days, self.shifts = dimensions.values()
        self.rules = (*person_rules, *day_rules)

    def roster(self, solution: Solution) -> Roster:
        rows: dict[str, list[Cell]] = {person: [()] * len(self.days) for person in self.people}
        index = {day: position for position, day in enumerate(self.days)}
        for person, day, shift in sorted(solution):
            rows[person][index[day]] += (shift,)
        return Roster(rows)

    def solution(self, roster: Roster) -> Solution:
        return frozenset(
            (person, day, shift)
            for person, row in roster.rows.items()
            for day, cell in zip(self.days, row, strict=True)
            for shift in cell
        )

    def broken(self, solution: Solution) -> set[str]:
        conditions = self._conditions(self.roster(solution), self.people, range(len(self.days)))
        return {rule for rule, held in conditions if not all(held)}

    def sample(self, rng: Random) -> Solution:
        """A solver finds one roster, and a random walk washes out the solver's habits."""
        roster = self._first_roster(rng)
        for _ in range(WALK * len(self.people) * len(self.days)):
            undo = roster.apply(self.propose(roster, rng))
            if any(self._broken_near(roster, undo)):
                roster.apply(undo)
        return self.solution(roster)

    def near_misses(self, solution: Solution, rng: Random, tries: int = 2000) -> dict[str, Solution]:
        roster, found = self.roster(solution), {}
        for _ in range(tries):
            edit = self.propose(roster, rng) if rng.random() < 0.9 else self._second_shift(roster, rng)
            if (rule := self.broken_alone(roster, edit)) and rule not in found:
                found[rule] = self.edited(roster, edit)
            if len(found) == len(self.rules):
                break
        return found

    def broken_alone(self, roster: Roster, edit: Edit) -> str | None:
        """The rule that an edit to a valid roster would break, if it breaks just one."""
        undo = roster.apply(edit)
        broken = set(self._broken_near(roster, undo))
        roster.apply(undo)
        return broken.pop() if len(broken) == 1 else None

    def edited(self, roster: Roster, edit: Edit) -> Solution:
        undo = roster.apply(edit)
        solution = self.solution(roster)
        roster.apply(undo)
        return solution

    def rewrite_cell(self, rng: Random) -> Edit:
        cell = rng.choice([(), *((shift,) for shift in self.shifts)])
        return {(rng.choice(self.people), rng.randrange(len(self.days))): cell}

    def propose(self, roster: Roster, rng: Random) -> Edit:
        """One cell rewritten, or one or two stretches of days exchanged between two people."""
        if rng.random() < 0.25:
            return self.rewrite_cell(rng)
        one, other = rng.sample(self.people, 2)
        edit: Edit = {}
        for _ in range(rng.choice((1, 1, 2))):
            start, length = rng.randrange(len(self.days)), rng.choice((1, 1, 1, 2, 2, 3, 4, 7))
            for day in range(start, min(start + length, len(self.days))):
                edit |= {(one, day): roster.rows[other][day], (other, day): roster.rows[one][day]}
        return edit

    def _second_shift(self, roster: Roster, rng: Random) -> Edit:
        """One person takes on another's shift as well."""
        (one, other), day = rng.sample(self.people, 2), rng.randrange(len(self.days))
        return {
            (one, day): tuple(sorted({*roster.rows[one][day], *roster.rows[other][day]})),
            (other, day): (),
        }

    def _broken_near(self, roster: Roster, edit: Edit) -> Iterator[str]:
        people, days = {person for person, _ in edit}, {day for _, day in edit}
        return (rule for rule, held in self._conditions(roster, people, days) if not all(held))

    def _conditions(
        self, roster: Roster, people: Iterable[str], days: Iterable[int]
    ) -> Iterator[tuple[str, Iterable[Any]]]:
        for name, day_rule in self.day_rules.items():
            yield from ((name, day_rule(roster, day)) for day in days)
        for name, person_rule in self.person_rules.items():
            yield from ((name, person_rule(roster, person)) for person in people)

    def _first_roster(self, rng: Random) -> Roster:
        from ortools.sat.python import cp_model

        model = cp_model.CpModel()
        people = rng.sample(self.people, len(self.people))
        unknown = OpenRoster(model, people, len(self.days), self.shifts)
        for _, conditions in self._conditions(unknown, people, range(len(self.days))):
            for condition in conditions:
                model.add(condition)
        solver = cp_model.CpSolver()
        solver.parameters.num_workers = 1
        solver.parameters.linearization_level = 0
        solver.parameters.search_branching = cp_model.PORTFOLIO_WITH_QUICK_RESTART_SEARCH
        solver.parameters.random_seed = rng.randrange(2**31)
        solver.parameters.max_deterministic_time = 30
        if (status := solver.solve(model)) != cp_model.OPTIMAL:
            raise RuntimeError(f"{type(self).__name__}: no first roster: {solver.status_name(status)}")
        return Roster(
            {p: [tuple(s for s in c if solver.value(c[s])) for c in unknown.rows[p]] for p in self.people}
        )
