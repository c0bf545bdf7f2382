"""The tutorial's synthesis tasks, each with a made-up customer. examples/pc and examples/room are seed 0."""

from collections.abc import Callable, Iterator, Sequence
from itertools import permutations, product
from pathlib import Path
from random import Random
from typing import Any, TypeVar

from bench.problems.folders import write_rows

Option = TypeVar("Option")
Pc = dict[str, Any]
Layout = dict[str, str]  # each item's cell

_PRICES: dict[str, dict[Any, int]] = {
    "cpu": {"Core i5": 200, "Core i7": 350, "Ryzen 5": 180, "Ryzen 7": 320},
    "board": {"Intel": 140, "AMD": 160},
    "memory": {8: 32, 16: 64, 32: 128, 64: 256},
    "graphics": {"none": 0, "small": 250, "large": 700},
    "quiet": {False: 0, True: 60},
}
ITEMS = ("bed", "desk", "sofa", "tv", "shelf")


def pcs() -> Iterator[Pc]:
    for parts in product(*_PRICES.values()):
        pc = dict(zip(_PRICES, parts, strict=True))
        if pc["cpu"].startswith("Core") == (pc["board"] == "Intel"):
            yield pc | {"price": sum(_PRICES[part][kind] for part, kind in pc.items())}


def pc_cost(pc: Pc) -> int:
    """In money: the customer wants a Ryzen 7, 32 GB and a graphics card, and dislikes noise."""
    lacks = pc["cpu"] != "Ryzen 7", pc["memory"] < 32, pc["graphics"] == "none", not pc["quiet"]
    return pc["price"] + sum(
        worth for worth, lacked in zip((300, 350, 450, 200), lacks, strict=True) if lacked
    )


class Room:
    """A grid with a door in the west wall, and a window in another."""

    def __init__(self, width: int, depth: int, door_row: int, window: Sequence[str]) -> None:
        self.cells = {
            f"{'ABCDEFGH'[x - 1]}{y}": {
                "x": x,
                "y": y,
                "wall": x in (1, width) or y in (1, depth),
                "door": (x, y) == (1, door_row),
                "window": f"{'ABCDEFGH'[x - 1]}{y}" in window,
            }
            for y, x in product(range(1, depth + 1), range(1, width + 1))
        }
        self.free = [name for name, cell in self.cells.items() if not cell["door"]]

    def sample(self, rng: Random) -> Layout:
        return dict(zip(ITEMS, rng.sample(self.free, len(ITEMS)), strict=True))

    def cost(self, layout: Layout) -> int:
        """The sofa is near the television, and the bed far from it; the desk has light; the shelf a wall."""
        at = {item: self.cells[name] for item, name in layout.items()}

        def steps(one: str, other: str) -> int:
            return sum(abs(at[one][k] - at[other][k]) for k in "xy")

        placed = 6 * (not at["desk"]["window"]) + 4 * (not at["shelf"]["wall"])
        return 2 * steps("sofa", "tv") - steps("bed", "tv") + placed

    def lowest_cost(self) -> int:
        """The other items can always be put where they cost nothing."""
        rest = {"desk": next(n for n, cell in self.cells.items() if cell["window"]), "shelf": "B1"}
        trios = (dict(zip(("bed", "sofa", "tv"), cells, strict=True)) for cells in permutations(self.free, 3))
        return min(self.cost(rest | trio) for trio in trios)

    def write(self, folder: Path) -> None:
        folder.mkdir(parents=True, exist_ok=True)
        write_rows(folder / "item.csv", [{"item": item} for item in ITEMS])
        write_rows(folder / "cell.csv", [{"cell": name, **cell} for name, cell in self.cells.items()])


OLD_ROOM, NEW_ROOM = Room(4, 4, 2, ("B4", "C4", "D3")), Room(6, 4, 3, ("C1", "D1"))


def _choices(
    draw: Callable[[], Option], cost: Callable[[Option], int], groups: int, size: int
) -> Iterator[tuple[dict[str, Any], Option]]:
    for group in range(1, groups + 1):
        costs = [0, 0]
        while costs.count(min(costs)) > 1:
            options = [draw() for _ in range(size)]
            costs = list(map(cost, options))
        for option, own in zip(options, costs, strict=True):
            yield {"group": group, "chosen": own == min(costs)}, option


def write_pc_choices(path: Path, rng: Random) -> None:
    every = list(pcs())
    write_rows(path, [label | pc for label, pc in _choices(lambda: rng.choice(every), pc_cost, 80, 3)])


def write_room_choices(folder: Path, rng: Random) -> None:
    shown = list(enumerate(_choices(lambda: OLD_ROOM.sample(rng), OLD_ROOM.cost, 80, 3), 1))
    OLD_ROOM.write(folder)
    write_rows(folder / "examples.csv", [{"example": k, **label} for k, (label, _) in shown])
    rows = [{"example": k, "item": i, "cell": c} for k, (_, layout) in shown for i, c in layout.items()]
    write_rows(folder / "solutions.csv", rows)
