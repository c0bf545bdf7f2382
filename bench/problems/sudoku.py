"""Sudoku of any size, with its relatives: Latin squares, and grids whose diagonals count too."""

from collections import Counter
from itertools import product
from random import Random

from bench.problems.problem import Decision, Problem, Rows, Solution, failed, names, once_each

Place = tuple[int, int]
Grid = dict[Place, int]

# Above this size backtracking stalls, and a random walk takes over.
LARGEST_SEARCHED = 9


class Sudoku(Problem):
    """Blocks are `height` x `width`; a height of 1 makes a Latin square.

    Decisions are cell x value, or row x col x value for a bare `matrix`.
    """

    def __init__(
        self, height: int, width: int, *, hidden: bool = False, diagonals: bool = False, matrix: bool = False
    ) -> None:
        self.height, self.width, self.size = height, width, height * width
        self.hidden, self.matrix = hidden, matrix
        lines = range(self.size)
        self.places = list(product(lines, lines))
        self.units = {
            "rows": [[(row, col) for col in lines] for row in lines],
            "columns": [[(row, col) for row in lines] for col in lines],
        }
        if height > 1:
            self.units["blocks"] = [[p for p in self.places if self.block(p) == block] for block in lines]
        if diagonals:
            self.units["diagonal"] = [[(line, line) for line in lines]]
            self.units["antidiagonal"] = [[(line, self.size - 1 - line) for line in lines]]
        self.rules = ("one value each", *self.units)
        self.values = list(range(1, self.size + 1))
        if matrix:
            self.dimensions = {"row": self.values, "col": self.values, "value": self.values}
            self.keys: dict[Place, Decision] = {(row, col): (row + 1, col + 1) for row, col in self.places}
        else:
            cells = names("C", self.size**2)
            self.dimensions = {"cell": cells, "value": self.values}
            self.keys = {place: (cell,) for place, cell in zip(self.places, cells, strict=True)}
        self.located = {key: place for place, key in self.keys.items()}
        self.units_at: dict[Place, list[tuple[str, int]]] = {place: [] for place in self.places}
        for rule, units in self.units.items():
            for number, unit in enumerate(units):
                for place in unit:
                    self.units_at[place].append((rule, number))

    def block(self, place: Place) -> int:
        return place[0] // self.height * self.height + place[1] // self.width

    def tables(self) -> dict[str, Rows]:
        if self.matrix:
            return {}
        cells = [
            {"cell": cell, "row": place[0] + 1, "col": place[1] + 1}
            | ({} if self.hidden else {"block": self.block(place) + 1})
            for place, (cell,) in self.keys.items()
        ]
        return {"cell": cells, "value": [{"value": value} for value in self.values]}

    def broken(self, solution: Solution) -> set[str]:
        filled = [(self.located[decision[:-1]], decision[-1]) for decision in solution]
        counts = Counter((unit, value) for place, value in filled for unit in self.units_at[place])
        holds = {
            rule: all(counts[(rule, n), value] == 1 for n in range(len(units)) for value in self.values)
            for rule, units in self.units.items()
        }
        return failed(holds | {"one value each": once_each((place for place, _ in filled), self.places)})

    def sample(self, rng: Random) -> Solution:
        return self._decisions(self._search(rng) if self.size <= LARGEST_SEARCHED else self._walk(rng))

    def change(self, solution: Solution, rng: Random) -> Solution:
        grid = {self.located[decision[:-1]]: decision[-1] for decision in solution}
        one = rng.choice(self.places)
        match rng.randrange(4):
            case 0:
                # A value takes the other two corners of a rectangle: its lines stay right, but not the cells.
                other = rng.choice([place for place in self.places if grid[place] == grid[one]])
                corners = {one, other}, {(one[0], other[1]), (other[0], one[1])}
                old, new = ({(*self.keys[place], grid[one]) for place in pair} for pair in corners)
                return solution - old | new
            case 1:
                line = rng.randrange(self.size)
                other = rng.choice([(one[0], line), (line, one[1])])
                grid[one], grid[other] = grid[other], grid[one]
            case 2:
                self._switch_lines(grid, rng, (self.size, self.size))
            case _:
                self._switch_values(grid, rng)
        return self._decisions(grid)

    def _decisions(self, grid: Grid) -> Solution:
        return frozenset((*self.keys[place], value) for place, value in grid.items())

    def _search(self, rng: Random) -> Grid:
        """Randomised backtracking, started afresh when it is stuck."""
        while True:
            grid: Grid = {}
            used: dict[tuple[str, int], set[int]] = {u: set() for us in self.units_at.values() for u in us}
            untried: list[list[int]] = []
            for _ in range(20 * len(self.places)):
                place = self.places[len(grid)]
                taken = [used[unit] for unit in self.units_at[place]]
                if len(untried) == len(grid):
                    free = sorted(set(self.values).difference(*taken))
                    untried.append(rng.sample(free, len(free)))
                if untried[-1]:
                    grid[place] = untried[-1].pop()
                    for values in taken:
                        values.add(grid[place])
                else:
                    untried.pop()
                    place, value = grid.popitem()
                    for unit in self.units_at[place]:
                        used[unit].remove(value)
                if len(grid) == len(self.places):
                    return grid

    def _walk(self, rng: Random) -> Grid:
        values = rng.sample(self.values, self.size)
        grid = {
            (row, col): values[(row % self.height * self.width + row // self.height + col) % self.size]
            for row, col in self.places
        }
        for step in range(5 * len(self.places)):
            self._switch_lines(grid, rng, (self.height, self.width))
            if step % 10 == 0:
                self._switch_values(grid, rng)
        return grid

    def _switch_lines(self, grid: Grid, rng: Random, bands: tuple[int, int]) -> None:
        """Exchange a cycle of cells between two lines of one band, which keeps rows and columns right."""
        axis, line = rng.randrange(2), rng.randrange(self.size)
        lines = self.units[("rows", "columns")[axis]]
        one, other = lines[line], lines[line - line % bands[axis] + rng.randrange(bands[axis])]
        index = {grid[place]: position for position, place in enumerate(one)}
        cycle = [rng.randrange(self.size)]
        while (following := index[grid[other[cycle[-1]]]]) != cycle[0]:
            cycle.append(following)
        for at in cycle:
            grid[one[at]], grid[other[at]] = grid[other[at]], grid[one[at]]

    def _switch_values(self, grid: Grid, rng: Random) -> None:
        """Exchange two values along a chain of cells linked by rows, columns and blocks."""
        pair = rng.sample(self.values, 2)
        rest = [place for place in self.places if grid[place] in pair]
        chain = [rest.pop(rng.randrange(len(rest)))]
        for here in chain:
            grid[here] = sum(pair) - grid[here]
            linked = [
                p for p in rest if p[0] == here[0] or p[1] == here[1] or self.block(p) == self.block(here)
            ]
            rest = [place for place in rest if place not in linked]
            chain.extend(linked)
