"""Round robins, as round x home x away."""

from collections.abc import Sequence
from itertools import combinations, permutations, product
from random import Random

from bench.problems.problem import Problem, Solution, failed, once_each, pick


def pairings(teams: Sequence[str], rng: Random) -> list[list[tuple[str, str]]]:
    """Rounds in which everyone meets once, by random matchings; the circle method would leave a pattern."""
    rounds: list[list[tuple[str, str]]] = []
    while len(rounds) < len(teams) - 1:
        met = {frozenset(match) for matches in rounds for match in matches}
        for _ in range(50):
            if matches := _matching(teams, met, rng):
                rounds.append(matches)
                break
        else:
            rounds = []
    return rng.sample(rounds, len(rounds))


def _matching(teams: Sequence[str], met: set[frozenset[str]], rng: Random) -> list[tuple[str, str]]:
    waiting, matches = rng.sample(teams, len(teams)), []
    while waiting:
        team = waiting.pop()
        other = next((other for other in waiting if frozenset((team, other)) not in met), None)
        if other is None:
            return []
        waiting.remove(other)
        matches.append((team, other) if rng.random() < 0.5 else (other, team))
    return matches


class SingleRoundRobin(Problem):
    rules: tuple[str, ...] = ("once a round", "each pairing once", "nobody plays itself")
    implied: tuple[str, ...] = ("nobody plays itself",)

    def __init__(self, teams: Sequence[str]) -> None:
        self.teams, self.half = teams, len(teams) - 1
        self.dimensions = {"round": range(1, self.half + 1), "home": teams, "away": teams}

    def holds(self, solution: Solution) -> dict[str, bool]:
        appearances = ((day, team) for day, *teams in solution for team in teams)
        meetings = (tuple(sorted(teams)) for _, *teams in solution)
        return {
            "once a round": once_each(appearances, product(self.dimensions["round"], self.teams)),
            "each pairing once": once_each(meetings, combinations(sorted(self.teams), 2)),
            "nobody plays itself": all(home != away for _, home, away in solution),
        }

    def broken(self, solution: Solution) -> set[str]:
        return failed(self.holds(solution))

    def sample(self, rng: Random) -> Solution:
        rounds = enumerate(pairings(self.teams, rng), 1)
        return frozenset((day, *match) for day, matches in rounds for match in matches)

    def change(self, solution: Solution, rng: Random) -> Solution:
        day, home, away = match = pick(solution, rng)
        _, other_home, other_away = other = rng.choice(sorted(m for m in solution if m[0] == day))
        moved = solution - {match} | {(rng.randint(1, self.half), home, away)}
        paired_anew = solution - {match, other} | {(day, home, other_away), (day, other_home, away)}
        turned = solution - {match} | {(day, away, home)}
        return rng.choice([moved, paired_anew, turned])


class DoubleRoundRobin(SingleRoundRobin):
    rules: tuple[str, ...] = (*SingleRoundRobin.rules, "mirrored halves")

    def __init__(self, teams: Sequence[str]) -> None:
        super().__init__(teams)
        self.dimensions = {"round": range(1, 2 * self.half + 1), "home": teams, "away": teams}

    def holds(self, solution: Solution) -> dict[str, bool]:
        return super().holds(solution) | {
            "each pairing once": once_each((match[1:] for match in solution), permutations(self.teams, 2)),
            "mirrored halves": solution == self._mirrored(self._first_half(solution)),
        }

    def sample(self, rng: Random) -> Solution:
        return self._mirrored(super().sample(rng))

    def change(self, solution: Solution, rng: Random) -> Solution:
        if rng.random() < 0.6:
            return self._mirrored(super().change(self._first_half(solution), rng))
        one, other = rng.sample(self.dimensions["round"], 2)
        return frozenset(({one: other, other: one}.get(day, day), *teams) for day, *teams in solution)

    def _first_half(self, solution: Solution) -> Solution:
        return frozenset(match for match in solution if match[0] <= self.half)

    def _mirrored(self, first: Solution) -> Solution:
        return first | {(day + self.half, away, home) for day, home, away in first}


class League(DoubleRoundRobin):
    """The Bundesliga's four rules. Its seasons are real ones, so there is no sampler."""

    rules: tuple[str, ...] = ("once a round", "each pairing once", "mirrored halves", "no three running")
    implied = ()
    sample = Problem.sample

    def holds(self, solution: Solution) -> dict[str, bool]:
        venues = {(day, side, team) for day, *teams in solution for side, team in enumerate(teams)}
        three = any({(day + 1, side, team), (day + 2, side, team)} <= venues for day, side, team in venues)
        return super().holds(solution) | {"no three running": not three}


class UnmirroredLeague(League):
    rules = ("once a round", "each pairing once", "no three running")

    def holds(self, solution: Solution) -> dict[str, bool]:
        return {rule: held for rule, held in super().holds(solution).items() if rule in self.rules}

    def change(self, solution: Solution, rng: Random) -> Solution:
        return rng.choice([SingleRoundRobin.change, DoubleRoundRobin.change])(self, solution, rng)
