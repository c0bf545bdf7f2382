"""Flatten workbooks, recover their formulas, give them other inputs, and compare with the originals."""

import random
from collections.abc import Callable, Sequence
from pathlib import Path

from bench.workbooks import office
from bench.workbooks.layout import Layout

Kind = Callable[[Layout], None]
Recover = Callable[[Path, Path], object]  # from a flat workbook, to a live one


def made(kind: Kind, seed: int, path: Path) -> Path:
    layout = Layout(random.Random(f"{kind.__name__} {seed}"))
    kind(layout)
    layout.finished().save(path)
    return path


def trial(kinds: Sequence[Kind], recover: Recover, folder: Path, seed: int) -> dict[str, office.Score]:
    names = [kind.__name__ for kind in kinds]
    firsts = [made(kind, seed, folder / f"{kind.__name__}.xlsx") for kind in kinds]
    seconds = [made(kind, seed + 1, folder / f"{kind.__name__}-other.xlsx") for kind in kinds]
    calculated = office.recalculated([*firsts, *seconds], folder / "calculated")
    changed = []
    for name, first, second in zip(names, calculated, seconds, strict=False):
        recover(office.flatten(first, folder / f"{name}-flat.xlsx"), live := folder / f"{name}-live.xlsx")
        changed.append(office.with_inputs(live, office.cells_of(second), folder / f"{name}-changed.xlsx"))
    results = office.recalculated(changed, folder / "calculated")
    return {
        name: office.score(
            office.cells_of(first),
            office.cells_of(folder / f"{name}-live.xlsx"),
            office.cells_of(wanted, values=True),
            office.cells_of(got, values=True),
        )
        for name, first, wanted, got in zip(names, firsts, calculated[len(kinds) :], results, strict=True)
    }
