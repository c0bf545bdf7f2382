"""Graph colouring, as node x colour with an `edge` relation."""

from random import Random

from bench.problems.problem import Problem, Rows, Solution, failed, names, once_each


class Colouring(Problem):
    """A random graph with twice as many edges as nodes, as in the paper."""

    rules = ("one colour each", "neighbours differ")

    def __init__(self, rng: Random, nodes: int = 10, colours: int = 10) -> None:
        self.nodes, self.colours = names("N", nodes), names("C", colours)
        self.dimensions = {"node": self.nodes, "colour": self.colours}
        self.neighbours: dict[str, set[str]] = {node: set() for node in self.nodes}
        self.edges: list[tuple[str, str]] = []
        while len(self.edges) < 2 * nodes:
            one, other = (self.nodes[index] for index in sorted(rng.sample(range(nodes), 2)))
            # With fewer neighbours than colours, sampling always finds a free colour.
            crowded = max(len(self.neighbours[one]), len(self.neighbours[other])) == colours - 1
            if other not in self.neighbours[one] and not crowded:
                self.edges.append((one, other))
                self.neighbours[one].add(other)
                self.neighbours[other].add(one)

    def tables(self) -> dict[str, Rows]:
        return {
            "node": [{"node": node} for node in self.nodes],
            "colour": [{"colour": colour} for colour in self.colours],
            "edge": [{"node1": one, "node2": other} for one, other in self.edges],
        }

    def broken(self, solution: Solution) -> set[str]:
        clash = any(
            (other, colour) in solution for node, colour in solution for other in self.neighbours[node]
        )
        coloured = once_each((node for node, _ in solution), self.nodes)
        return failed({"one colour each": coloured, "neighbours differ": not clash})

    def sample(self, rng: Random) -> Solution:
        """Three sweeps of Gibbs sampling."""
        colouring: dict[str, str] = {}
        for node in 3 * self.nodes:
            taken = {colouring.get(other) for other in self.neighbours[node]}
            colouring[node] = rng.choice([colour for colour in self.colours if colour not in taken])
        return frozenset(colouring.items())
