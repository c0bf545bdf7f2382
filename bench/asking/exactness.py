"""Learned rules against a true model: random solutions, and near misses of each rule, from a solver."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from math import inf
from pathlib import Path
from random import Random

from ortools.sat.python import cp_model

from bench.asking.truths import Limit, Truth
from bench.problems.folders import write_rows, write_table
from bench.problems.problem import Decision
from bench.product import Product
from bench.scoring import Verdict, judge_folder

SOLUTIONS, MISSES_PER_RULE = 20, 8


def judge(product: Product, rules: Path, truth: Truth, folder: Path, seed: int) -> list[Verdict]:
    drawn = {str(number): pair for number, pair in enumerate(_drawn(truth, Random(seed)), 1)}
    rows = ([name, *decision] for name, (_, solution) in drawn.items() for decision in solution)
    write_table(truth.write(folder) / "solutions.csv", [["example", *truth.dimensions], *rows])
    write_rows(folder / "examples.csv", [{"example": name} for name in drawn])
    return judge_folder(product, rules, folder, {name: broken for name, (broken, _) in drawn.items()})


def _drawn(truth: Truth, rng: Random) -> Iterator[tuple[str, list[Decision]]]:
    """Each solution, after the rule that it breaks. A rule that the others imply has no near miss."""
    for _ in range(SOLUTIONS):
        solution = _solution(truth, truth.limits, rng)
        assert solution is not None
        yield "", solution
    for rule in dict.fromkeys(limit.rule for limit in truth.limits):
        others = [limit for limit in truth.limits if limit.rule != rule]
        breaches = [breach for limit in truth.limits if limit.rule == rule for breach in _breaches(limit)]
        for breach in rng.sample(breaches, min(MISSES_PER_RULE, len(breaches))):
            if (solution := _solution(truth, [*others, breach], rng, rule)) is not None:
                yield rule, solution


def _breaches(limit: Limit) -> Iterator[Limit]:
    if limit.low > 0:
        yield replace(limit, low=0, high=limit.low - 1)
    if limit.high < sum(limit.weights.values()):
        yield replace(limit, low=limit.high + 1, high=inf)


def _solution(truth: Truth, limits: Sequence[Limit], rng: Random, rule: str = "") -> list[Decision] | None:
    """One that keeps the limits, leans a random way, and misses those of `rule` by as little as it can."""
    model = cp_model.CpModel()
    chosen = {decision: model.new_bool_var("") for decision in truth.decisions}
    slacks = []
    for limit, is_soft in [
        *((x, False) for x in limits),
        *((x, True) for x in truth.limits if x.rule == rule),
    ]:
        most = sum(limit.weights.values())
        total = sum(weight * chosen[decision] for decision, weight in limit.weights.items())
        slacks.append(slack := model.new_int_var(0, most * is_soft, ""))
        model.add(total + slack >= int(limit.low))
        model.add(total - slack <= int(min(limit.high, most)))
    wishes = rng.sample(list(chosen.values()), min(len(chosen), 20))
    model.minimize(50 * sum(slacks) + sum(rng.choice((-2, -1, -1, 1)) * wish for wish in wishes))
    solver = cp_model.CpSolver()
    solver.parameters.num_workers, solver.parameters.random_seed = 1, rng.randrange(2**31)
    solver.parameters.max_deterministic_time = 0.3
    if solver.solve(model) not in (cp_model.OPTIMAL, cp_model.FEASIBLE):
        return None
    return [decision for decision, variable in chosen.items() if solver.value(variable)]
