"""n queens, as queen x square."""

from functools import cached_property
from itertools import permutations, product
from random import Random

from bench.problems.problem import Problem, Rows, Solution, distinct, failed, names, once_each, pick


class Queens(Problem):
    rules = ("one square each", "rows", "columns", "diagonals", "antidiagonals")

    def __init__(self, size: int) -> None:
        self.size = size
        self.places = dict(zip(names("S", size * size), product(range(1, size + 1), repeat=2), strict=True))
        self.squares = {place: square for square, place in self.places.items()}
        self.dimensions = {"queen": names("Q", size), "square": list(self.places)}

    def tables(self) -> dict[str, Rows]:
        return {
            "queen": [{"queen": queen} for queen in self.dimensions["queen"]],
            "square": [{"square": name, "row": row, "col": col} for name, (row, col) in self.places.items()],
        }

    def broken(self, solution: Solution) -> set[str]:
        places = [self.places[square] for _, square in solution]
        return failed(
            {
                "one square each": once_each((queen for queen, _ in solution), self.dimensions["queen"]),
                "rows": distinct(row for row, _ in places),
                "columns": distinct(col for _, col in places),
                "diagonals": distinct(row - col for row, col in places),
                "antidiagonals": distinct(row + col for row, col in places),
            }
        )

    @cached_property
    def boards(self) -> list[list[tuple[int, int]]]:
        boards = (list(enumerate(cols, 1)) for cols in permutations(range(1, self.size + 1)))
        return [b for b in boards if distinct(r - c for r, c in b) and distinct(r + c for r, c in b)]

    def sample(self, rng: Random) -> Solution:
        squares = [self.squares[place] for place in rng.choice(self.boards)]
        return frozenset(zip(rng.sample(self.dimensions["queen"], self.size), squares, strict=True))

    def change(self, solution: Solution, rng: Random) -> Solution:
        if rng.random() < 0.3:
            return super().change(solution, rng)
        for _ in range(rng.randint(1, 2)):
            one, other = pick(solution, rng), pick(solution, rng)
            (row, col), (other_row, other_col) = self.places[one[1]], self.places[other[1]]
            slid = {(one[0], self.squares[rng.choice([(other_row, col), (row, other_col)])])}
            crossed = {(one[0], self.squares[row, other_col]), (other[0], self.squares[other_row, col])}
            solution = rng.choice([solution - {one} | slid, solution - {one, other} | crossed])
        return solution
