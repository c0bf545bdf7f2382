"""Cases on real league seasons."""

from collections.abc import Sequence
from functools import cache
from pathlib import Path
from random import Random

from bench.case import Bench, Case, Result
from bench.problems.dataset import near_misses
from bench.problems.folders import read_rows, write_table
from bench.problems.problem import Solution
from bench.problems.round_robin import League, UnmirroredLeague
from bench.product import Learned
from bench.scoring import Target, extended, judge_files

COLUMNS = ("Matchday", "Team 1", "Team 2")
YEARS = range(1963, 2000)
# One season of each size, and the one that breaks a rule.
BROKEN_YEAR = 1965
TYPICAL_YEARS = (1963, BROKEN_YEAR, 1991, 1994)
MISSES = 5


def read_season(
    path: Path, columns: Sequence[str] = COLUMNS, kind: type[League] = League
) -> tuple[League, Solution]:
    day, home, away = columns
    matches = frozenset((int(row[day]), row[home], row[away]) for row in read_rows(path))
    return kind(sorted({team for _, team, _ in matches})), matches


def write_misses(
    folder: Path, seasons: Sequence[tuple[League, Solution]], columns: Sequence[str], seed: int
) -> dict[Path, str]:
    answers = {}
    for number, (league, miss) in enumerate(near_misses(seasons, MISSES, Random(seed)), 1):
        path = folder / f"miss-{number}.csv"
        write_table(path, [columns, *sorted(miss)])
        (answers[path],) = league.broken(miss)
    return answers


@cache
def bundesliga_answers(data: Path, folder: Path, seed: int) -> dict[Path, str]:
    """Every season and some near misses, with the rule that each breaks."""
    seasons = {path: read_season(path) for path in sorted(data.glob("bundesliga-*.csv"))}
    answers = {path: " + ".join(league.broken(matches)) for path, (league, matches) in seasons.items()}
    valid = [season for path, season in seasons.items() if not answers[path]]
    return answers | write_misses(folder, valid, COLUMNS, seed)


def learn_season(bench: Bench, year: int) -> Learned:
    season = bench.shared(f"football/bundesliga-{year}.csv")
    return bench.learn(f"bundesliga-{year}", season, "--columns", ",".join(COLUMNS))


def bundesliga_case(year: int) -> Case:
    target = Target(rules=8, seconds=60)

    def run(bench: Bench) -> Result:
        answers = bundesliga_answers(bench.shared("football"), bench.folder("bundesliga-misses"), bench.seed)
        others = {path: rule for path, rule in answers.items() if path.stem != f"bundesliga-{year}"}
        learned = learn_season(bench, year)
        verdicts = judge_files(bench.product, learned.path, others, "--columns", ",".join(COLUMNS))
        result = target.score(learned, verdicts, len(League.rules))
        if year == BROKEN_YEAR:
            return result
        (broken,) = bench.product.check(learned.path, bench.shared(f"football/bundesliga-{BROKEN_YEAR}.csv"))
        clubs = len(broken["violations"])
        return extended(result, f"Clubs named in {BROKEN_YEAR}", str(clubs), clubs == 2)

    return Case(f"bundesliga-{year}", str(target), run)


def england(bench: Bench) -> Result:
    """The season is not mirrored, so a mirror rule would reject it, at either venue."""
    columns = ("round", "home", "away")
    path, folder = bench.shared("football/england-2015.csv"), bench.folder("england-2015")
    league, matches = read_season(path, columns, UnmirroredLeague)
    exchanged = folder / "exchanged.csv"
    write_table(exchanged, [columns, *sorted((day, away, home) for day, home, away in matches)])
    answers = {path: "", exchanged: ""} | write_misses(folder, [(league, matches)], columns, bench.seed)
    learned = bench.learn("england-2015", path)
    return Target(rejected=0).score(
        learned, judge_files(bench.product, learned.path, answers), len(league.rules)
    )
