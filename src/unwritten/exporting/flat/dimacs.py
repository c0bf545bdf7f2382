"""DIMACS CNF, and WCNF, which adds weighted soft clauses."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

from unwritten.exporting.flat.clauses import Clauses, Weighted
from unwritten.exporting.flat.flatten import flattened
from unwritten.exporting.flat.program import Row, Sum, Variable
from unwritten.exporting.task import Task, comment, one_line
from unwritten.rules.syntax import Force
from unwritten.solving.linear import Step, common_step


@dataclass(frozen=True)
class _Binary:
    """A whole number: `low` plus the weights of the true digits."""

    low: int
    digits: Weighted

    def __str__(self) -> str:
        if self.low == 0 and len(self.digits) == 1:
            return str(self.digits[0][1])
        return " + ".join([*(f"{weight}*[{digit}]" for weight, digit in self.digits), str(self.low)])


def dimacs(task: Task, weighted: bool = False) -> str:
    task.refuse_reals("DIMACS")
    rules = [rule for rule in task.rules if weighted or rule.force is Force.MUST]
    program, cnf = flattened(task, rules, "DIMACS"), Clauses()
    numbers = [_binary(variable, cnf) for variable in program.variables]
    for variable, number in zip(program.variables, numbers, strict=True):
        cnf.require([(-weight, digit) for weight, digit in number.digits], int(variable.low - variable.high))
    lines = ["c Written by unwritten. Variables that are not listed here are auxiliary."]
    pairs = zip(numbers, program.variables, strict=True)
    lines += [f"c {number}: {one_line(variable.meaning)}" for number, variable in pairs if variable.meaning]
    for caption, rows in program.sections:
        first = len(cnf.clauses) + 1
        for row in rows:
            _require(row, numbers, cnf)
        if len(cnf.clauses) >= first:
            lines += comment("c", f"Clauses {first} to {len(cnf.clauses)}. {caption}")
    hard = [f"{' '.join(map(str, clause))} 0" for clause in cnf.clauses]
    if weighted:
        return "\n".join([*lines, *_weighted(program.cost, numbers, cnf.variables, hard), ""])
    for rule in task.rules:
        if rule.force is not Force.MUST:
            lines += comment("c", f"Left out, as CNF has no costs. {task.caption(rule)}")
    return "\n".join([*lines, f"p cnf {cnf.variables} {len(hard)}", *hard, ""])


def _binary(variable: Variable, cnf: Clauses) -> _Binary:
    length = int(variable.high - variable.low).bit_length()
    return _Binary(int(variable.low), [(2**k, cnf.variable()) for k in range(length)])


def _in_digits(weights: Mapping[int, Step], numbers: Sequence[_Binary]) -> tuple[Weighted, int]:
    """A sum with whole weights, as weighted literals and a constant."""
    terms = [(int(w) * size, digit) for i, w in weights.items() for size, digit in numbers[i].digits]
    return terms, sum(int(w) * numbers[i].low for i, w in weights.items())


def _require(row: Row, numbers: Sequence[_Binary], cnf: Clauses) -> None:
    terms, offset = _in_digits(row.weights, numbers)
    if row.low is not None:
        cnf.require(terms, int(row.low) - offset)
    if row.high is not None:
        cnf.require([(-weight, literal) for weight, literal in terms], offset - int(row.high))


def _weighted(cost: Sum, numbers: Sequence[_Binary], variables: int, hard: list[str]) -> list[str]:
    unit = common_step(cost.weights.values())
    terms, offset = _in_digits((cost * (1 / unit)).weights, numbers)
    base = cost.offset + unit * (offset + sum(weight for weight, _ in terms if weight < 0))
    top = sum(abs(weight) for weight, _ in terms) + 1
    return [
        f"c The cost of the preferences is {base} + {unit} * the weight of the broken clauses.",
        f"p wcnf {variables} {len(hard) + len(terms)} {top}",
        *(f"{top} {clause}" for clause in hard),
        *(f"{abs(weight)} {-literal if weight > 0 else literal} 0" for weight, literal in terms),
    ]
