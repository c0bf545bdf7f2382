import shutil
from pathlib import Path

import pytest
from scipy.optimize import linprog

from bench.problems.folders import read_rows
from bench.problems.plans.plan import apart, by, joined
from tests.test_guide import ROOT, follow


def test_the_guide_ends_in_a_valid_schedule_and_the_cheapest_mix(tmp_path, monkeypatch, capsys):
    for name in ("jobshop", "feed"):
        shutil.copytree(ROOT / "examples" / name, tmp_path / name)
    monkeypatch.chdir(tmp_path)
    follow("numbers.md", capsys)

    tasks = joined(read_rows(Path("plan.csv")), read_rows(Path("jobshop/next/task.csv")), "task")
    for some in (*by(tasks, "machine").values(), *by(tasks, "job").values()):
        assert apart((int(x["start"]), int(x["start"]) + int(x["minutes"])) for x in some)

    mix = joined(read_rows(Path("mix.csv")), read_rows(Path("feed/next/ingredient.csv")), "ingredient")
    kg, price, protein, fibre, stock = (
        [float(x[column]) for x in mix] for column in ("kg", "price", "protein", "fibre", "stock")
    )
    limits = [[-x for x in protein], fibre], [-18_000, 6_000], [[1] * len(mix)], [1000]
    cheapest = linprog(price, *limits, bounds=[(0, x) for x in stock]).fun
    assert sum(a * b for a, b in zip(kg, price, strict=True)) == pytest.approx(cheapest, rel=0.01)
