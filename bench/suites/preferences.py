"""Soft rules and their weights."""

from collections.abc import Callable, Iterator, Mapping
from itertools import count, islice
from pathlib import Path
from random import Random
from statistics import mean, pstdev
from typing import Any

import numpy as np

from bench import choices
from bench.case import Bench, Case, Result
from bench.problems import tastes
from bench.problems.folders import read_solutions, write_folder, write_rows
from bench.problems.optima import Jobs, Optimised, Week
from bench.problems.problem import Example
from bench.problems.recorded import ShiftInstance
from bench.process import Run

SECONDS, MEGABYTES = 120, 2048
PAIRS, UNSEEN_PAIRS = 150, 400
OPTIMA, NEW_INSTANCES = 30, 10


def prefer(bench: Bench, name: str, *arguments: object) -> tuple[Path, list[dict[str, Any]], Run]:
    path = bench.folder(name) / "learned.rules"
    answer, run = bench.product.answer("prefer", *arguments, "-o", path)
    return path, answer["rules"], run


def result(found: str, rules: list[dict[str, Any]], run: Run, missed: Mapping[str, bool]) -> Result:
    missed = {**missed, "time": run.wall > SECONDS, "memory": run.megabytes > MEGABYTES}
    cells = {"Result": found, "Preferences": str(sum("weight" in rule for rule in rules)), **run.cells()}
    return Result(cells, [part for part, is_missed in missed.items() if is_missed])


def survey_case(survey: str) -> Case:
    name = f"choices-{survey.lower()}"

    def run(bench: Bench) -> Result:
        train, test = choices.split(bench.shared(f"choices/{survey}.csv"), bench.seed)
        for stem, groups in (("train", train), ("test", test)):
            write_rows(bench.folder(name) / f"{stem}.csv", [option for group in groups for option in group])
        path, rules, run = prefer(bench, name, bench.folder(name) / "train.csv", "--layout", "table")
        checked = bench.product.check(path, bench.folder(name) / "test.csv", "--layout", "table")
        chosen = np.array([[option["chosen"] for option in group] for group in test])
        ours = choices.accuracy(np.array([e["cost"] for e in checked]).reshape(chosen.shape), chosen)
        logit = choices.accuracy(choices.logit_costs(train, test), chosen)
        return result(
            f"accuracy {ours:.3f}; logit {logit:.3f}", rules, run, {"accuracy": ours < logit - 0.02}
        )

    return Case(name, "held-out accuracy within 0.02 of a multinomial logit", run)


def ordered_right(bench: Bench, name: str, path: Path, cost: tastes.Amount, rng: Random) -> float:
    chosen = tastes.write_pairs(bench.folder(name) / "test", cost, UNSEEN_PAIRS, rng)
    costs = {e["example"]: e["cost"] for e in bench.product.check(path, bench.folder(name) / "test")}
    return choices.accuracy(*(np.array([by[e] for e in chosen]).reshape(-1, 2) for by in (costs, chosen)))


def evenly(amounts: list[tastes.Amount], rng: Random) -> tastes.Amount:
    """Whole weights at which each rule sways a choice between a half and one and a half times the average."""
    rosters = [tastes.ROSTERING.sample(rng) for _ in range(40)]
    weights = [max(1, round(rng.uniform(5, 15) / pstdev(map(amount, rosters)))) for amount in amounts]
    return tastes.cost_of(list(zip(weights, amounts, strict=True)))


def pairs_case(hidden: int) -> Case:
    name = f"pairs-{hidden}-rules"

    def run(bench: Bench) -> Result:
        rng = Random(f"{name} {bench.seed}")
        true = rng.sample(list(tastes.SOFT_RULES), hidden)
        cost = evenly([tastes.SOFT_RULES[rule] for rule in true], rng)
        tastes.write_pairs(bench.folder(name) / "train", cost, PAIRS, rng)
        path, rules, run = prefer(bench, name, bench.folder(name) / "train")
        right = ordered_right(bench, name, path, cost, rng)
        found = f"{right:.1%} ordered right ({'; '.join(true)})"
        return result(found, rules, run, {"accuracy": right < 0.95, "rules": len(rules) > 10})

    return Case(name, "95% of unseen pairs from 150, with at most 10 rules", run)


def random_pairs(bench: Bench) -> Result:
    tastes.write_pairs(folder := bench.folder("pairs-random") / "train", None, PAIRS, Random(bench.seed))
    _, rules, run = prefer(bench, "pairs-random", folder)
    return result("", rules, run, {"rules": len(rules) > 1})


def among_candidates(bench: Bench) -> Result:
    name, rng, listed = "five-of-200", Random(bench.seed), tastes.candidates()
    texts = rng.sample(list(listed), 200)
    true = rng.sample(texts, 5)
    tastes.write_pairs(bench.folder(name) / "train", evenly([listed[text] for text in true], rng), PAIRS, rng)
    given = bench.folder(name) / "candidates.rules"
    lines = ["unwritten 1", "decide assigned(employee, shift)", *(f"prefer 1: {text}" for text in texts)]
    given.write_text("\n".join(lines) + "\n", encoding="utf-8")
    _, rules, run = prefer(bench, name, bench.folder(name) / "train", "--given", given)
    hits = sum(rule["text"].partition(": ")[2] in true for rule in rules)
    others = len(rules) - hits
    return result(
        f"{hits} of 5, and {others} others", rules, run, {"missing": hits < 5, "others": others > 2}
    )


def optima_case(kind: Callable[[Random, Random], Optimised]) -> Case:
    name = f"optima-{kind.__name__.lower()}"

    def solved(seed: int) -> Iterator[Example]:
        rng = Random(seed)
        for number in count(1):
            problem = kind(rng, Random(seed))
            if (best := problem.optimum(number)) is not None:
                yield Example(f"e{number}", problem, best)

    def run(bench: Bench) -> Result:
        folder, examples = bench.folder(name), list(islice(solved(bench.seed), OPTIMA + NEW_INSTANCES))
        write_folder(folder / "train", examples[:OPTIMA])
        (folder / "hard.rules").write_text(examples[0].problem.hard, encoding="utf-8")
        path, rules, run = prefer(bench, name, folder / "train", "--given", folder / "hard.rules")
        gaps = []
        for example in examples[OPTIMA:]:
            write_folder(folder / "new", [example])
            bench.product.solve(path, folder / "solved.csv", folder / "new")
            ours = read_solutions(folder / "solved.csv", example.problem)["1"]
            best = example.problem.cost(example.solution)
            gaps.append(np.inf if example.problem.broken(ours) else example.problem.cost(ours) / best - 1)
        found = f"{mean(gaps):.1%} above the optimum, at worst {max(gaps):.1%}"
        return result(found, rules, run, {"gap": mean(gaps) > 0.05})

    return Case(name, "from 30 optimal solutions, within 5% on new instances", run)


def shift_benchmark(bench: Bench) -> Result:
    """The hard rules must accept unseen rosters, which miss cover and wishes, and reject wrong cells."""
    name, data = "shift-soft-and-hard", bench.shared("shift-benchmark")
    path, rules, run = prefer(bench, name, *(data / f"{number:02}" for number in range(4, 10)), "--hard")
    texts = {soft: " ".join(r["text"] for r in rules if ("weight" in r) == soft) for soft in (False, True)}
    soft = [t for t in ("cover", "wish_on", "wish_off") if t in texts[True] and t not in texts[False]]
    accepted, rejected = [], []
    for number in map(str, range(10, 15)):
        instance = ShiftInstance(data / number)
        roster = read_solutions(data / number / "solutions.csv", instance)["1"]
        rosters = [roster, *instance.single_cell_misses(roster, 30, Random(bench.seed))]
        write_folder(
            bench.folder(name) / number, [Example(f"e{k}", instance, r) for k, r in enumerate(rosters)]
        )
        own, *edits = bench.product.check(path, bench.folder(name) / number)
        accepted.append(own["valid"])
        rejected += [len(edit["violations"]) > len(own["violations"]) for edit in edits]
    found = f"soft: {', '.join(soft)}; accepts {mean(accepted):.0%}, rejects {mean(rejected):.0%}"
    return result(
        found, rules, run, {"soft": len(soft) < 3, "hard": min(mean(accepted), mean(rejected)) < 0.9}
    )


CASES = [
    *map(survey_case, ("Train", "Car")),
    *map(pairs_case, (2, 3)),
    Case("pairs-random", "at most one rule from random choices", random_pairs),
    Case("five-of-200", "all 5, with at most 2 others", among_candidates),
    *map(optima_case, (Week, Jobs)),
    Case("shift-soft-and-hard", "cover and wishes soft, and the hard rules hard", shift_benchmark),
]
