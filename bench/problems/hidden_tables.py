"""Tables with hidden rules. Each is its own checker, and uses none of the product's code."""

import csv
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

import numpy as np
from numpy.random import Generator
from numpy.typing import NDArray

Columns = dict[str, NDArray]


@dataclass(frozen=True)
class Hidden:
    draw: Callable[[Generator, int], Columns]
    """Rows at random, valid or not."""
    kept: Callable[[Columns], NDArray]
    """(rules, rows): which rows keep each true rule."""

    @property
    def size(self) -> int:
        return len(self.kept(self.draw(np.random.default_rng(0), 1)))

    def labelled(self, random: Generator, rows: int, wrong: float = 0) -> Columns:
        columns = self.draw(random, rows)
        flipped = random.permutation(rows) < wrong * rows
        return columns | {"valid": self.kept(columns).all(0) ^ flipped}

    def valid(self, random: Generator, rows: int) -> Columns:
        return self._where(random, rows, lambda kept: kept.all(0))

    def invalid(self, random: Generator, rows: int) -> Columns:
        return self._where(random, rows, lambda kept: ~kept.all(0))

    def near_misses(self, random: Generator, rows: int, rule: int) -> Columns:
        """Rows that break this rule and no other."""
        return self._where(random, rows, lambda kept: ((~kept).sum(0) == 1) & ~kept[rule])

    def _where(self, random: Generator, rows: int, wanted: Callable[[NDArray], NDArray]) -> Columns:
        parts, found = [], 0
        while found < rows:
            columns = self.draw(random, 5 * rows)
            chosen = wanted(self.kept(columns))
            parts.append({name: cells[chosen] for name, cells in columns.items()})
            found += chosen.sum()
        return {name: np.concatenate([part[name] for part in parts])[:rows] for name in parts[0]}


def write(path: Path, columns: Columns) -> Path:
    with path.open("w", newline="", encoding="utf-8") as file:
        csv.writer(file).writerows(
            [columns, *zip(*(cells.tolist() for cells in columns.values()), strict=True)]
        )
    return path


def cnf(random: Generator, variables: int = 12, clauses: int = 7, length: int = 3) -> Hidden:
    names = [f"x{number}" for number in range(1, variables + 1)]
    formula = [
        [(name, random.integers(2)) for name in random.choice(names, length, False)] for _ in range(clauses)
    ]
    return Hidden(
        lambda random, rows: {name: random.integers(2, size=rows) for name in names},
        lambda columns: np.array([np.any([columns[x] == wanted for x, wanted in c], 0) for c in formula]),
    )


def _linear(names: list[str], tops: NDArray, matrix: NDArray, limits: NDArray) -> Hidden:
    """`matrix @ x <= limits` in the box from 0 to `tops`."""
    digits = 5 - np.floor(np.log10(tops)).astype(int)
    return Hidden(
        lambda random, rows: {
            name: random.uniform(0, top, rows).round(places)
            for name, top, places in zip(names, tops, digits, strict=True)
        },
        lambda columns: matrix @ np.array([columns[name] for name in names]) <= limits[:, None],
    )


def polytope(random: Generator, variables: int = 4, faces: int = 4, scales: float = 0) -> Hidden:
    """Random faces, each cutting a fifth or so off a box whose sides span `scales` powers of ten."""
    normals = random.normal(size=(faces, variables))
    limits = np.quantile(normals @ random.random((variables, 10_000)), 0.4 ** (1 / faces), axis=1)
    tops = 10.0 ** np.linspace(-scales / 2, scales / 2, variables).round()
    return _linear([f"x{number}" for number in range(1, variables + 1)], tops, normals / tops, limits)


@dataclass(frozen=True)
class Diet:
    """Up to ten servings of each food, with `matrix @ servings <= limits`."""

    foods: list[str]
    matrix: NDArray
    limits: NDArray
    prices: NDArray

    @staticmethod
    def of(random: Generator) -> "Diet":
        """Three nutrients in their own units, each with a least amount, and the first with a greatest too."""
        foods = ["bread", "milk", "beans", "eggs"]
        content = random.integers(1, 30, (3, len(foods))) * np.array([[10], [1], [0.1]])
        sums = content @ random.uniform(0, 10, (len(foods), 10_000))
        least, most = np.quantile(sums, 0.25, axis=1).round(), np.quantile(sums[0], 0.85).round()
        prices = random.integers(5, 30, len(foods)) / 10
        return Diet(foods, np.vstack([-content, content[0]]), np.append(-least, most), prices)

    @property
    def hidden(self) -> Hidden:
        return _linear(self.foods, np.full(len(self.foods), 10.0), self.matrix, self.limits)


_CPUS = {
    "R5 5600": "AM4",
    "R7 5800": "AM4",
    "R5 7600": "AM5",
    "R9 7950": "AM5",
    "i5 12400": "1700",
    "i7 13700": "1700",
    "i9 14900": "1700",
}
_BOARDS = {  # socket, memory, size
    "B450": ("AM4", "DDR4", 1), "X570": ("AM4", "DDR4", 2), "B650": ("AM5", "DDR5", 1),
    "X670": ("AM5", "DDR5", 2),
    "H610": ("1700", "DDR4", 0), "B760": ("1700", "DDR5", 1), "Z790": ("1700", "DDR5", 2),
}  # fmt: skip
_CASES = {"mini": 0, "midi": 1, "tower": 2}
_GRAPHICS = {"none": 350, "RX 6600": 450, "RTX 4070": 650, "RTX 4090": 850}  # the least power supply


def configurator() -> Hidden:
    """PCs whose parts are not equally popular. Colour, disk and wifi are free."""
    options = {
        "cpu": list(_CPUS), "board": list(_BOARDS), "memory": ["DDR4", "DDR5"], "ram_gb": [8, 16, 32, 64],
        "graphics": list(_GRAPHICS), "psu_watts": [350, 450, 650, 850, 1000], "case": list(_CASES),
        "cooler": ["stock", "air", "water"], "disk": ["HDD", "SATA", "NVMe"],
        "colour": ["black", "white", "red"],
        "wifi": ["yes", "no"], "overclocked": ["no", "yes"],
    }  # fmt: skip

    def draw(random: Generator, rows: int) -> Columns:
        weights = {name: 1 / np.arange(2, len(values) + 2) for name, values in options.items()}
        return {name: random.choice(options[name], rows, p=w / w.sum()) for name, w in weights.items()}

    def kept(pc: Columns) -> NDArray:
        def looked_up(table: dict, name: str, part: int | None = None) -> NDArray:
            keys, which = np.unique(pc[name], return_inverse=True)
            return np.array([table[key] if part is None else table[key][part] for key in keys])[which]

        return np.array(
            [
                looked_up(_CPUS, "cpu") == looked_up(_BOARDS, "board", 0),
                pc["memory"] == looked_up(_BOARDS, "board", 1),
                looked_up(_CASES, "case") >= looked_up(_BOARDS, "board", 2),
                pc["psu_watts"] >= looked_up(_GRAPHICS, "graphics"),
                (pc["graphics"] != "RTX 4090") | (pc["case"] != "mini"),
                (pc["graphics"] != "none") | ~np.isin(pc["cpu"], ["R5 5600", "R7 5800"]),
                (pc["memory"] != "DDR5") | (pc["ram_gb"] >= 16),
                (pc["overclocked"] == "no") | (pc["cooler"] == "water") | (pc["case"] == "tower"),
            ]
        )

    return Hidden(draw, kept)


def unrelated(random: Generator, rows: int) -> Columns:
    """Independent columns of every type, most of them skewed."""
    return {
        "flag": random.random(rows) < 0.5,
        "rare": random.random(rows) < 0.1,
        "colour": random.choice(["red", "green", "blue", "grey"], rows, p=[0.6, 0.25, 0.1, 0.05]),
        "count": random.poisson(3, rows),
        "level": random.integers(1, 6, rows),
        "share": random.random(rows).round(4),
        "height": random.normal(170, 10, rows).round(1),
        "price": random.lognormal(5, 1, rows).round(2),
    }
