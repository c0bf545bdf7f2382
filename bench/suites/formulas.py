"""Formulas recovered from a spreadsheet's values."""

import random
import warnings
from collections.abc import Callable, Sequence
from pathlib import Path
from statistics import mean

from openpyxl import load_workbook

from bench.case import Bench, Case, Result, Skipped
from bench.workbooks import long, office, published, sketch, tutorial
from bench.workbooks.business import BUSINESS
from bench.workbooks.courses import COURSES
from bench.workbooks.drills import DRILLS
from bench.workbooks.exercises import EXERCISES
from bench.workbooks.kinds import TUNED, orders_plain
from bench.workbooks.lessons import LESSONS
from bench.workbooks.manuals import MANUALS
from bench.workbooks.offices import OFFICES
from bench.workbooks.trial import Kind, made, trial
from bench.workbooks.unseen import UNSEEN

TYPED_OVER = 10  # sheets, of each sort
RANDOM = 40


def require_office() -> None:
    if not office.is_installed():
        raise Skipped("LibreOffice is not installed")


def tutorial_sheet(bench: Bench) -> Result:
    answer, run = bench.product.answer(
        "formulas", tutorial.write(bench.folder("formulas-tutorial") / "sheet.xlsx")
    )
    found = {(entry["range"], entry["formula"]) for entry in answer["formulas"]}
    exceptions = [cell for entry in answer["formulas"] for cell in entry["exceptions"]]
    right, false = found & tutorial.INTENDED.items(), found - tutorial.INTENDED.items()
    missed = {"a formula is missing": len(right) < len(tutorial.INTENDED), "a false formula": bool(false)}
    missed["Mary's row is not the one exception"] = exceptions != [tutorial.MARY]
    figures = f"{len(right)} of {len(tutorial.INTENDED)} ranges, {len(false)} false"
    return Result({"Result": figures, **run.cells()}, [text for text, is_so in missed.items() if is_so])


def workbooks(name: str, kinds: Sequence[Kind]) -> Case:
    def run(bench: Bench) -> Result:
        require_office()
        scores = trial(
            kinds,
            lambda flat, live: bench.product.run("formulas", flat, "-o", live),
            bench.folder(name),
            bench.seed,
        ).values()
        computed, wrong = sum(s.computed for s in scores), sum(s.computed - s.right for s in scores)
        overwritten = sum(len(s.overwritten) for s in scores)
        figures = f"{len(kinds)} workbooks: {computed - wrong:,} of {computed:,} cells right"
        figures += f", {overwritten} inputs lost"
        missed = ["under 95% right"] * (wrong > 0.05 * computed) + ["an input became a formula"] * bool(
            overwritten
        )
        return Result({"Result": figures}, missed)

    target = "95% of computed cells right with other inputs; no input becomes a formula"
    return Case(name, target, run, "recall 0.88, precision 0.79, on other sheets")


def followed(name: str, originals: Callable[[Bench], list[Path]]) -> Case:
    """`originals` gives workbooks that have formulas and their results."""

    def run(bench: Bench) -> Result:
        require_office()
        folder, files = bench.folder(name), originals(bench)
        lives, longest = [folder / f"{file.stem}-live.xlsx" for file in files], 0.0
        for file, live in zip(files, lives, strict=True):
            with warnings.catch_warnings(action="ignore"):
                flat = office.flatten(file, folder / f"{file.stem}-flat.xlsx")
            longest = max(longest, bench.product.answer("formulas", flat, "-o", live)[1].wall)
        scores = published.judged(files, lives, folder, bench.seed + 1)
        right = mean(s.right / s.computed for s in scores)
        wrong = mean(len(s.wrong) / s.computed for s in scores)
        lost = mean(len(s.overwritten) / s.inputs for s in scores)
        figures = f"{len(files)} workbooks: {right:.1%} right, {wrong:.1%} wrong, {lost:.2%} of inputs lost"
        missed = {"too few right": right < 0.85, "too many wrong": wrong > 0.02}
        missed |= {"too many inputs lost": lost > 0.005, "too slow": longest > 60}
        cells = {"Result": f"{figures}; at most {longest:.0f} s"}
        return Result(cells, [text for text, is_so in missed.items() if is_so])

    return Case(name, "on average 85% right, 2% wrong and 0.5% of inputs lost; each in 60 s", run)


def sketched(name: str, kinds: Sequence[Callable[[sketch.Sketch], None]]) -> Case:
    def originals(bench: Bench) -> list[Path]:
        folder = bench.folder(f"{name}-originals")
        return office.recalculated([sketch.written(kind, folder) for kind in kinds], folder / "calculated")

    return followed(name, originals)


def typed_over(bench: Bench) -> Result:
    """Half of the cells are typed over in the live workbook, so that others follow; half in the export."""
    require_office()
    folder, draw = bench.folder("formulas-typed-over"), random.Random(bench.seed)
    cells = [f"{draw.choice('EFG')}{draw.randint(2, 31)}" for _ in range(2 * TYPED_OVER)]
    files = [made(orders_plain, bench.seed + k, folder / f"{k}.xlsx") for k in range(len(cells))]

    def type_over(file: Path, cell: str) -> None:
        book = load_workbook(file)
        book.active[cell] = draw.randint(10, 900)
        book.save(file)

    for file, cell in zip(files[:TYPED_OVER], cells, strict=False):
        type_over(file, cell)
    named, alarms = 0, []
    for k, calculated in enumerate(office.recalculated(files, folder / "calculated")):
        flat = office.flatten(calculated, folder / f"{k}-flat.xlsx")
        if k >= TYPED_OVER:
            type_over(flat, cells[k])
        answer, _ = bench.product.answer("formulas", flat)
        exceptions = {cell for entry in answer["formulas"] for cell in entry["exceptions"]}
        named += cells[k] in exceptions
        alarms.append(len(exceptions - {cells[k]}))
    missed = ["a cell was not named"] * (named < len(cells)) + ["over two false alarms"] * (max(alarms) > 2)
    return Result({"Result": f"{named} of {len(cells)} named, {sum(alarms)} false alarms in all"}, missed)


def random_numbers(bench: Bench) -> Result:
    folder = bench.folder("formulas-random")
    files = [long.random_numbers(folder / f"{k}.xlsx", bench.seed * RANDOM + k) for k in range(RANDOM)]
    found = sum(len(bench.product.answer("formulas", file)[0]["formulas"]) for file in files)
    return Result({"Result": f"{found} formulas in {RANDOM} sheets"}, ["a formula"] * bool(found))


def long_sheet(records: int) -> Case:
    seconds = records / 1000

    def run(bench: Bench) -> Result:
        folder = bench.folder(f"formulas-{records}")
        sheet = long.long_orders(folder / "orders.xlsx", records, bench.seed)
        answer, run = bench.product.answer("formulas", sheet, "-o", folder / "live.xlsx")
        columns = {entry["range"][0] for entry in answer["formulas"]}
        missed = ["too slow"] * (run.wall > seconds) + ["over 1 GB"] * (run.megabytes > 1000)
        missed += ["other columns than the computed ones"] * (columns != set(long.COMPUTED))
        return Result({"Result": f"{len(columns)} computed columns", **run.cells()}, missed)

    return Case(
        f"formulas-{records}", f"{records:,} rows by 15 columns, written, in {seconds:.0f} s and 1 GB", run
    )


CASES = [
    Case(
        "formulas-tutorial",
        "all intended formulas, no others, and Mary's row as an exception",
        tutorial_sheet,
    ),
    followed("formulas-published", lambda bench: sorted(bench.shared("workbooks").glob("*.xlsx"))),
    sketched("formulas-courses", COURSES),
    sketched("formulas-business", BUSINESS),
    sketched("formulas-exercises", EXERCISES),
    sketched("formulas-drills", DRILLS),
    sketched("formulas-lessons", LESSONS),
    sketched("formulas-manuals", MANUALS),
    sketched("formulas-offices", OFFICES),
    workbooks("formulas-workbooks", TUNED),
    workbooks("formulas-other-workbooks", UNSEEN),
    Case("formulas-typed-over", "one cell among 30 rows is named, with at most two false alarms", typed_over),
    Case("formulas-random", "no formulas", random_numbers),
    *map(long_sheet, (10_000, 40_000)),
]
