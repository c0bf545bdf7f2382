"""Rules from tables.

Each case hides rules in a table, several times over, and reports its worst draw. `check` then judges
unseen rows, half of them valid.
"""

import re
from collections.abc import Callable, Sequence
from functools import partial
from pathlib import Path
from statistics import mean
from zlib import crc32

import numpy as np
from numpy.random import Generator
from scipy.optimize import linprog

from bench.case import Bench, Case, Result
from bench.problems import hidden_tables
from bench.problems.hidden_tables import Columns, Diet, Hidden, write
from bench.process import Failed
from bench.product import Learned
from bench.scoring import GIGABYTE

DRAWS = 3
UNSEEN = 2000  # rows of each kind

Hide = Callable[[Generator], Hidden]
Sample = Callable[[Hidden, Generator], Columns]


def _random(bench: Bench, *what: object) -> Generator:
    return np.random.default_rng([bench.seed, crc32(repr(what).encode())])


def _learn(bench: Bench, name: str, columns: Columns, method: str = "auto") -> Learned:
    table = write(bench.folder(name) / "train.csv", columns)
    return bench.learn(name, table, "--layout", "table", "--method", method)


def _accepted(bench: Bench, learned: Learned, *parts: Columns) -> list[float]:
    """The share of each part's rows, which are equally many, that `check` calls valid."""
    rows = {name: np.concatenate([part[name] for part in parts]) for name in parts[0]}
    checked = bench.product.check(learned.path, write(learned.path.with_name("test.csv"), rows))
    return np.reshape([example["valid"] for example in checked], (len(parts), -1)).mean(1).tolist()


def _result(draws: Sequence[Learned], cells: dict[str, str], met: dict[str, bool]) -> Result:
    slowest = max((learned.run for learned in draws), key=lambda run: run.wall)
    met |= {"time": slowest.wall <= 60, "memory": all(x.run.megabytes <= 2 * GIGABYTE for x in draws)}
    cells |= {"Rules": ", ".join(str(len(learned.rules)) for learned in draws)}
    return Result(cells | slowest.cells(), [part for part in met if not met[part]])


def accuracy(name: str, hide: Hide, sample: Sample, method: str, wanted: float, most: int | None) -> Case:
    def run(bench: Bench) -> Result:
        draws, scores = [], []
        for draw in range(DRAWS):
            random = _random(bench, name, draw)
            hidden = hide(random)
            draws.append(_learn(bench, f"table-{name}-{method}/{draw}", sample(hidden, random), method))
            unseen = hidden.valid(random, UNSEEN), hidden.invalid(random, UNSEEN)
            valid, invalid = _accepted(bench, draws[-1], *unseen)
            scores.append((valid + 1 - invalid) / 2)
        cells = {"Accuracy": f"{mean(scores):.3f}", "Worst draw": f"{min(scores):.3f}"}
        few = most is None or all(len(learned.rules) <= most for learned in draws)
        return _result(draws, cells, {"accuracy": min(scores) >= wanted, "rules": few})

    return Case(f"table-{name}-{method}", f"{wanted}" + f", at most {most} rules" * bool(most), run)


def _optimum(model: Path) -> float:
    from scipy.optimize._highspy._core import _Highs  # SciPy has no public reader of LP files

    solver = _Highs()
    solver.setOptionValue("output_flag", False)
    solver.readModel(str(model))
    solver.run()
    if (status := solver.modelStatusToString(solver.getModelStatus())) != "Optimal":
        raise Failed(f"the exported LP is {status.lower()}")
    return solver.getObjectiveValue()


def diet(name: str, sample: Sample, method: str) -> Case:
    def run(bench: Bench) -> Result:
        draws, errors = [], []
        for draw in range(DRAWS):
            random = _random(bench, "diet", draw)
            true = Diet.of(random)
            draws.append(_learn(bench, f"table-{name}-{method}/{draw}", sample(true.hidden, random), method))
            rules, model = draws[-1].path.with_stem("priced"), draws[-1].path.with_suffix(".lp")
            cost = " + ".join(
                f"{price} * {food}" for price, food in zip(true.prices, true.foods, strict=True)
            )
            rules.write_text(f"{draws[-1].path.read_text('utf-8')}\nminimise 1: {cost}\n", "utf-8")
            bench.product.run("export", rules, rules.with_name("train.csv"), "--to", "lp", "-o", model)
            errors.append(
                abs(_optimum(model) / linprog(true.prices, true.matrix, true.limits, bounds=(0, 10)).fun - 1)
            )
        cells = {"Found": f"optimum off by {', '.join(f'{error:.1%}' for error in errors)}"}
        return _result(draws, cells, {"optimum": max(errors) <= 0.05})

    return Case(f"table-{name}-{method}", "the LP's optimum within 5%", run)


def configurator(bench: Bench) -> Result:
    """A true rule is found if all the rows that break it alone are rejected."""
    random, hidden = _random(bench, "configurator"), hidden_tables.configurator()
    learned = _learn(bench, "table-configurator", hidden.valid(random, 100_000))
    misses = [hidden.near_misses(random, 500, rule) for rule in range(hidden.size)]
    valid, *others = _accepted(bench, learned, hidden.valid(random, 500), *misses)
    cells = {"Accuracy": f"{(valid + 1 - mean(others)) / 2:.3f}"}
    cells |= {"Found": f"{others.count(0)} of {len(others)} true rules"}
    return _result([learned], cells, {"missed rules": not any(others), "false rules": valid == 1})


def unrelated(labelled: bool, bench: Bench) -> Result:
    draws = []
    for draw in range(DRAWS):
        random = _random(bench, "unrelated", draw)
        columns = hidden_tables.unrelated(random, 1000)
        columns |= {"valid": random.random(1000) < 0.6} if labelled else {}
        draws.append(_learn(bench, f"table-unrelated{'-labels' * labelled}/{draw}", columns))
    return _result(draws, {}, {"false rules": not any(learned.rules for learned in draws)})


def concrete(bench: Bench) -> Result:
    learned = bench.learn("table-concrete", bench.shared("concrete/concrete.csv"), "--layout", "table")
    ingredients = {"cement", "slag", "ash", "water", "superplastic", "coarseagg", "fineagg"}
    named = {text: set(re.findall("[a-z]+", text)) for text in learned.rules}
    total = any(names == ingredients and "*" not in text for text, names in named.items())
    ratios = sum(len(names) > 1 and names <= ingredients and "*" in text for text, names in named.items())
    cells = {"Found": f"{'the' if total else 'no'} total; {ratios} ratios of ingredients"}
    return _result([learned], cells, {"total": total, "ratios": ratios > 0})


def _labelled(rows: int, wrong: float = 0) -> Sample:
    return lambda hidden, random: hidden.labelled(random, rows, wrong)


def _valid(rows: int) -> Sample:
    return lambda hidden, random: hidden.valid(random, rows)


_CNF_METHODS = {"k-cnf": None, "version-space": None, "local-search": None, "sat": 7, "auto": 9}
_SCALED = partial(hidden_tables.polytope, scales=8)

CASES = [
    *(accuracy("cnf", hidden_tables.cnf, _labelled(1000), m, 0.99, most) for m, most in _CNF_METHODS.items()),
    accuracy("cnf-noisy", hidden_tables.cnf, _labelled(1000, 0.05), "auto", 0.98, None),
    accuracy("polytope", hidden_tables.polytope, _labelled(500), "incalp", 0.96, 5),
    accuracy("polytope", hidden_tables.polytope, _labelled(500), "auto", 0.96, None),
    accuracy("polytope-scales", _SCALED, _labelled(500), "incalp", 0.96, 5),
    accuracy("polytope-valid", hidden_tables.polytope, _valid(1500), "auto", 0.95, 14),
    diet("diet", _labelled(1000), "incalp"),
    diet("diet", _labelled(1000), "auto"),
    diet("diet-valid", _valid(1500), "auto"),
    Case("table-configurator", "its compatibility rules", configurator),
    Case("table-concrete", "the total and the ratios", concrete),
    Case("table-unrelated", "no rules", partial(unrelated, False)),
    Case("table-unrelated-labels", "no rules", partial(unrelated, True)),
]
