"""Rosters as people keep them, learned from six months with slips."""

import json
from collections.abc import Callable, Sequence
from pathlib import Path
from random import Random

import openpyxl

import unwritten
from bench import ROOT
from bench.case import Bench, Case, Result
from bench.kept import MONTHS, OPTIONS, READING, Sheet, Workplace, near_misses
from bench.scoring import Target, extended, judge_files
from bench.workplaces import WORKPLACES

CARE_HOME = ROOT / "examples" / "care-home"
TARGET, NAMED = Target(rejected=0.85, rules=18, seconds=30), 0.9
Made = tuple[Sequence[Path], Sequence[Sheet]]


def _made(folder: Path, rules: unwritten.Rules, make: Callable[[], Made], seed: int) -> dict:
    """The past's files, and the test files with the rule that each breaks."""
    if not (index := folder / f"made-{seed}.json").exists():
        past, valid = make()
        answers = {sheet.write(folder / f"valid-{k}.csv"): "" for k, sheet in enumerate(valid, 1)}
        answers |= near_misses(rules, valid, folder, Random(seed))
        index.write_text(
            json.dumps({"past": list(map(str, past)), "test": {str(p): r for p, r in answers.items()}})
        )
    return json.loads(index.read_text())


def _score(bench: Bench, name: str, models: Sequence[unwritten.Rules], make: Callable[[], Made]) -> Result:
    """`models` has each month's true rules. An exception is named if one about its objects is listed."""
    made = _made(bench.folder(name), models[-1], make, bench.seed)
    learned = bench.learn(name, *made["past"], *OPTIONS)
    verdicts = judge_files(bench.product, learned.path, made["test"], *OPTIONS)
    listed = [slip for rule in json.loads(learned.run.stdout)["rules"] for slip in rule.get("exceptions", ())]
    named = []
    for month, model in enumerate(models):
        checked = unwritten.check(model, made["past"], **READING)[month]
        wheres = [
            {*map(str, slip["where"].values())} for slip in listed if slip["example"] == checked.example
        ]
        for violation in checked.violations:
            own = {*map(str, violation.where.values())}
            named.append(any(own <= where or where <= own for where in wheres))
    share = f"{sum(named)}/{len(named)}"
    return extended(
        TARGET.score(learned, verdicts), "Exceptions named", share, sum(named) >= NAMED * len(named)
    )


def care_home(bench: Bench) -> Result:
    def sheet(path: Path) -> Sheet:
        rows = [list(row[:35]) for row in openpyxl.load_workbook(path).worksheets[-1].values]
        return Sheet(rows[:28], 4, 4, 24, 31)

    text = (ROOT / "bench" / "rules" / "care-home.rules").read_text(encoding="utf-8")
    # The weekly limit holds from Monday to Sunday, and a month's sheet has only part of its last week.
    text = text.replace("w in day.week:", "w in day.week if count(d in day if d.week = w) = 7:")
    earlier = text.replace('{"E": 5, "L": 4, "N": 3}', '{"E": 4, "L": 4, "N": 2}')
    models = [unwritten.Rules.parse(own) for own in [earlier] * 3 + [text] * 3]
    valid = sorted((CARE_HOME / "test").glob("*.xlsx"))
    return _score(
        bench, "kept-care-home", models, lambda: ([CARE_HOME / "rota.xlsx"], list(map(sheet, valid)))
    )


def workplace_case(place: Workplace) -> Case:
    def run(bench: Bench) -> Result:
        models = [place.model(month) for month in range(1, MONTHS + 1)]
        return _score(bench, name, models, lambda: place.make(bench.folder(name), bench.seed))

    return Case(name := f"kept-{place.name}", f"{TARGET}, {NAMED:.0%} of exceptions named", run)


CASES = [
    Case("kept-care-home", f"{TARGET}, {NAMED:.0%} of exceptions named", care_home),
    *map(workplace_case, WORKPLACES),
]
