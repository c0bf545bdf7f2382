"""Plans made of times, amounts and orders."""

import re
from pathlib import Path

from bench.case import Bench, Case, Result
from bench.problems.folders import read_rows
from bench.problems.plans import amounts, fleets, layouts, libraries, orders, published, schedules
from bench.problems.plans.plan import Plan, write_plans
from bench.product import Learned
from bench.scoring import Target, extended, judge_folder, read_answers

TARGET = Target(accepted=0.87, rejected=0.93, rules=10, seconds=60, gigabytes=2)
SOLVE_SECONDS = 20
DEARER = 0.15  # than the example whose facts are solved, at most
# Each with the facts that its objective must use, if it has one.
SHARED = {
    "kinds/jobshop": (),
    "kinds/production": (),
    "kinds/feed": ("price",),
    "operations/conference": (),
    "operations/deliveries": ("x", "depot_x"),
    "operations/time-windows": ("x", "depot_x"),
}
KINDS = [
    kind
    for module in (schedules, amounts, orders, fleets, libraries, published, layouts)
    for name, kind in vars(module).items()
    if isinstance(kind, type) and issubclass(kind, Plan) and kind.__module__ == module.__name__
    if not name.startswith("_")
]


def _scored(bench: Bench, name: str, folder: Path) -> tuple[Learned, Result]:
    learned = bench.learn(name, folder / "train")
    answers = read_answers(folder / "test-answers.csv", "breaks")
    return learned, TARGET.score(learned, judge_folder(bench.product, learned.path, folder / "test", answers))


def _objective(learned: Learned) -> str:
    return " ".join(rule for rule in learned.rules if rule.startswith(("minimise", "maximise")))


def shared_case(path: str, facts: tuple[str, ...]) -> Case:
    name = f"values-{Path(path).name}"

    def run(bench: Bench) -> Result:
        learned, result = _scored(bench, name, bench.shared(path))
        is_found = set(facts) <= set(re.findall(r"\.(\w+)", _objective(learned)))
        return extended(result, "Objective", "found" if is_found else "missed", is_found) if facts else result

    return Case(name, f"{TARGET}{', the objective' * bool(facts)}", run)


def made_case(kind: type[Plan]) -> Case:
    name = f"values-{kind.__name__.lower()}"

    def run(bench: Bench) -> Result:
        folder = bench.folder(name)
        plan, output = write_plans(kind, folder, bench.seed), folder / "solved.csv"
        learned, result = _scored(bench, name, folder)
        options = ("--example", 1, "--time-limit", SOLVE_SECONDS)
        status, _ = bench.product.solve(learned.path, output, folder / "test", *options)
        if not output.exists():
            return extended(result, "Solve", status, False)
        rows = [plan.parsed(row) for row in read_rows(output)]
        broken = plan.broken(rows)
        result = extended(result, "Solve", f"breaks {', '.join(broken)}" if broken else "valid", not broken)
        usual, cost = plan.cost(plan.rows), None if broken else plan.cost(rows)
        if usual is None or cost is None:
            return result
        excess = (cost - usual) / abs(usual)
        return extended(result, "Objective", f"{excess:+.1%}", bool(_objective(learned)) and excess <= DEARER)

    return Case(
        name, "the same; solve keeps the true rules, and costs at most 15% more than the example", run
    )


CASES = [*(shared_case(*item) for item in SHARED.items()), *map(made_case, KINDS)]
