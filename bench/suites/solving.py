"""New solutions from learned rules."""

from bench.case import Bench, Case, Result
from bench.datasets import PAPER, sized
from bench.football import COLUMNS, learn_season, read_season
from bench.solutions import score_solve


def paper_case(name: str) -> Case:
    dataset = sized(name, 100)

    def run(bench: Bench) -> Result:
        rules = bench.learn_dataset(dataset).path
        instance = (bench.folder(dataset.name) / "train", "--example", "e1")
        return score_solve(bench, rules, dataset.problem(bench.seed), *instance, wanted=5, seconds=10)

    return Case(f"solve-{name}", "5 valid solutions in 10 s, from 100 examples", run)


def season(bench: Bench) -> Result:
    """Rules from one season, for the teams of the next."""
    path = bench.shared("football/bundesliga-1995.csv")
    league, _ = read_season(path)
    rules = learn_season(bench, 1994).path
    return score_solve(bench, rules, league, path, "--columns", ",".join(COLUMNS), seconds=120)


CASES = [*map(paper_case, PAPER), Case("solve-bundesliga", "a valid season of 18 teams in 120 s", season)]
