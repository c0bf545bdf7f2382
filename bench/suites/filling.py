"""Next month's roster, and plans of times, amounts and routes, each from learned rules."""

from collections import Counter

import openpyxl

from bench import ROOT
from bench.case import Bench, Case, Result
from bench.problems.folders import read_rows

TRUE_RULES = ROOT / "bench" / "rules"
ROTA = ROOT / "examples" / "care-home" / "rota.xlsx"
GRID = ("--layout", "grid", "--off", "AL,S")
SECONDS = 60
# For each kind: how much dearer than the example itself a plan may be.
KINDS = {
    "kinds/jobshop": None,
    "kinds/production": None,
    "kinds/feed": 0.01,
    "operations/conference": None,
    "operations/deliveries": 0.15,
    "operations/time-windows": 0.15,
}
QUICK = ("wedding", "containers", "oncall", "fantasy")


def july(bench: Bench) -> Result:
    rules, output = bench.learn("july", ROTA, *GRID).path, bench.folder("july") / "july.xlsx"
    status, run = bench.product.solve(rules, output, ROTA, "--example", "Jul 2025")
    breaches = len(bench.product.check(TRUE_RULES / "care-home.rules", output, *GRID)[-1]["violations"])
    # A row has the name, the role, the shifts a week, whether nights are worked, and then the days.
    before, after = (list(openpyxl.load_workbook(path)["Jul 2025"].values)[4:28] for path in (ROTA, output))
    codes = {row[0]: Counter(row[4:35]) for row in after}
    worked = {name: sum(some[code] for code in "ELN") for name, some in codes.items()}
    weights = {row[0]: row[2] * (31 - row[4:35].count("AL")) for row in before}
    fair = {name: weight * sum(worked.values()) / sum(weights.values()) for name, weight in weights.items()}
    unfair = max(abs(worked[name] - fair[name]) for name in fair)
    cells = (pair for rows in zip(before, after, strict=True) for pair in zip(*rows, strict=True))
    lost = sum(old == "AL" != new for old, new in cells)
    habits = [codes[name][code] / worked[name] for name, code in (("Anna", "N"), ("Gus", "E"))]
    missed = {
        "breaches": breaches > 2,
        "leave": lost,
        "fair shares": unfair > 3,
        "habits": min(habits) <= 1 / 2,
        "time": run.wall > SECONDS,
    }
    found = f"{lost} leave lost; {unfair:.1f} from a fair share; habits {habits[0]:.0%} and {habits[1]:.0%}"
    shown = {"Status": status, "Breaches": str(breaches), "Result": found, **run.cells()}
    return Result(shown, [part for part, is_missed in missed.items() if is_missed])


def kind_case(path: str, dearer: float | None) -> Case:
    name, stem = f"plan-{path.partition('/')[2]}", path.partition("/")[2]

    def run(bench: Bench) -> Result:
        data, true, folder = bench.shared(path), TRUE_RULES / f"{stem}.rules", bench.folder(name) / "solved"
        rules = bench.learn(name, data / "train").path
        folder.mkdir(exist_ok=True)
        options = (data / "test", "--example", "1", "--time-limit", SECONDS)
        status, run = bench.product.solve(rules, output := folder / "solutions.csv", *options)
        if not output.exists():
            return Result({"Status": status, **run.cells()}, ["no plan"])
        for table in (table for table in (data / "test").glob("*.csv") if table.name != output.name):
            header, *lines = table.read_text(encoding="utf-8").splitlines()
            own = [line for line in lines if line.startswith("1,") or not header.startswith("example,")]
            (folder / table.name).write_text("\n".join([header, *own, ""]), encoding="utf-8")
        (made,), given = bench.product.check(true, folder), bench.product.check(true, data / "test")[0]
        excess = made["cost"] / given["cost"] - 1 if dearer else 0
        found = f"{excess:+.1%} on the example's cost" if dearer else f"{len(read_rows(output))} rows"
        missed = {"breaches": made["violations"], "cost": excess > (dearer or 0), "time": run.wall > SECONDS}
        shown = {"Status": status, "Breaches": str(len(made["violations"])), "Result": found, **run.cells()}
        return Result(shown, [part for part, is_missed in missed.items() if is_missed])

    cost = f", within {dearer:.0%} of the example's cost" if dearer else ""
    return Case(name, f"every true rule kept{cost}, in {SECONDS} s", run)


CASES = [
    Case("july", f"2 breaches at most, all leave, 3 from a fair share, both habits, in {SECONDS} s", july),
    *(kind_case(path, dearer) for path, dearer in KINDS.items()),
    *(kind_case(f"kinds/{stem}", None) for stem in QUICK),
]
