"""Kinds of plan drawn at random from the grammar, and shuffled data."""

import shutil
from collections import defaultdict
from collections.abc import Callable
from pathlib import Path
from random import Random

from bench.case import Bench, Case, Result
from bench.kinds.drawn import drawn_kind
from bench.problems.folders import read_rows, write_rows
from bench.scoring import judge_folder, missed, read_answers, without_false_rules
from bench.ward import WARD

PROBLEMS, FOUND, MOST_FALSE = 20, 0.9, 1
MOST_HUNCHES = 2


def drawn(bench: Bench) -> Result:
    """A rule is found or implied if all its near misses are rejected; false if a valid plan breaks it."""
    planted = lost = false = 0
    for name in (f"drawn-{number}" for number in range(PROBLEMS)):
        folder = bench.folder(name)
        if not (folder / f"seed-{bench.seed}").exists():
            kind = drawn_kind(name, bench.seed)
            kind.model.save(kind.make(folder, bench.seed) / "true.rules")
            (folder / f"seed-{bench.seed}").touch()
        answers = read_answers(folder / "test-answers.csv", "breaks")
        verdicts = judge_folder(
            bench.product, bench.learn(name, folder / "train").path, folder / "test", answers
        )
        planted += len({rule for rule in answers.values() if rule.startswith("planted")})
        lost += len(missed(without_false_rules(verdicts)))
        false += len(set().union(*(verdict.violated for verdict in verdicts if not verdict.truth)))
    short = {"found": planted - lost < FOUND * planted, "false rules": false > MOST_FALSE}
    cells = {"Found or implied": f"{planted - lost}/{planted}", "False rules": str(false)}
    return Result(cells, [part for part, fell_short in short.items() if fell_short])


def write_shuffled(source: Path, folder: Path, column: str, within: str, rng: Random) -> Path:
    """The column's objects change names at random, anew for each example and each value of `within`."""
    shutil.rmtree(folder, ignore_errors=True)
    shutil.copytree(source, folder)
    rows, objects, names = read_rows(source / "solutions.csv"), defaultdict(list), {}
    for row in read_rows(source / f"{column}.csv"):
        objects[row.get("example")].append(row[column])
    for row in rows:
        own = objects[row["example"]] or objects[None]
        if (line := (row["example"], row.get(within))) not in names:
            names[line] = dict(zip(own, rng.sample(own, len(own)), strict=True))
        row[column] = names[line][row[column]]
    write_rows(folder / "solutions.csv", rows)
    return folder


def shuffled_case(stem: str, source: Callable[[Bench], Path], column: str, within: str = "") -> Case:
    name = f"shuffled-{stem}"

    def run(bench: Bench) -> Result:
        """A rule is beyond what the shuffle keeps if another shuffle breaks it."""
        rng, folder = Random(bench.seed), bench.folder(name)
        train, *others = (
            write_shuffled(source(bench), folder / str(k), column, within, rng) for k in range(4)
        )
        learned = bench.learn(name, train)
        checked = [example for other in others for example in bench.product.check(learned.path, other)]
        false = {found["rule"] for example in checked for found in example["violations"]}
        cells = {"Rules": len(learned.rules), "False rules": len(false), "Hunches": len(learned.hunches)}
        short = {"false rules": false, "hunches": len(learned.hunches) > MOST_HUNCHES}
        cells = {heading: str(count) for heading, count in cells.items()} | learned.run.cells()
        return Result(cells, [part for part, fell_short in short.items() if fell_short])

    return Case(name, f"no rule beyond what the shuffle keeps, at most {MOST_HUNCHES} hunches", run)


def shared(path: str) -> Callable[[Bench], Path]:
    return lambda bench: bench.shared(path)


CASES = [
    Case(
        "drawn",
        f"{FOUND:.0%} of the planted rules, at most {MOST_FALSE} false rule in {PROBLEMS} problems",
        drawn,
    ),
    shuffled_case("ward", lambda _: WARD / "year", "nurse", "day"),
    shuffled_case("oncall", shared("kinds/oncall/train"), "doctor", "day"),
    shuffled_case("wedding", shared("kinds/wedding/train"), "guest"),
    shuffled_case("containers", shared("kinds/containers/train"), "box"),
    shuffled_case("fantasy", shared("kinds/fantasy/train"), "player"),
    shuffled_case("timetable", shared("timetables/comp01"), "course", "day"),
    shuffled_case("shifts", shared("shift-benchmark/07"), "staff", "day"),
]
