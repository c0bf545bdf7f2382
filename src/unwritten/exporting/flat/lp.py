"""The LP format of CPLEX, in the subset that other solvers read too."""

from collections.abc import Iterator, Mapping, Sequence
from itertools import count

from unwritten.exporting.flat.flatten import flattened
from unwritten.exporting.flat.program import Row
from unwritten.exporting.task import Task, comment, filled, one_line
from unwritten.solving.linear import Step

_HEADER = """\\ Written by unwritten. Each x is a decision, each y is auxiliary, and "one" is the constant 1.
\\ The objective is the cost of the preferences."""


def lp(task: Task) -> str:
    program = flattened(task, task.rules, "LP")
    named = {f"{'x' if v.meaning else 'y'}{i}": v for i, v in enumerate(program.variables, 1)}
    names = list(named)
    lines = [_HEADER, *(f"\\ {name}: {one_line(v.meaning)}" for name, v in named.items() if v.meaning)]
    # Some readers drop a variable that is in no row, and some take no constant in the objective.
    used = {number for _, rows in program.sections for row in rows for number in row.weights}
    weights = {**{number: 0 for number in range(len(names)) if number not in used}, **program.cost.weights}
    cost = ["cost:", *_terms(weights, names), _term(program.cost.offset, "one")]
    lines += ["Minimize", *filled(cost, " "), "Subject To", " constant: one = 1"]
    numbers = count(1)
    for caption, rows in program.sections:
        lines += comment("\\", caption) if rows else []
        for row in rows:
            for side in _sides(row):
                lines += filled([f"c{next(numbers)}:", *(_terms(row.weights, names) or ["0 one"]), side], " ")
    binary = {name: None for name, v in named.items() if v.whole and (v.low, v.high) == (0, 1)}
    others = {name: v for name, v in named.items() if name not in binary}
    sections = {
        "Bounds": [f" {_number(v.low)} <= {name} <= {_number(v.high)}" for name, v in others.items()],
        "Binary": filled(list(binary), " "),
        "General": filled([name for name, v in others.items() if v.whole], " "),
    }
    lines += [line for title, body in sections.items() if body for line in (title, *body)]
    return "\n".join([*lines, "End", ""])


def _sides(row: Row) -> Iterator[str]:
    sides = {"=": row.low} if row.low == row.high else {">=": row.low, "<=": row.high}
    return (f"{sign} {_number(end)}" for sign, end in sides.items() if end is not None)


def _terms(weights: Mapping[int, Step], names: Sequence[str]) -> list[str]:
    return [_term(weight, names[number]) for number, weight in sorted(weights.items())]


def _term(weight: Step, name: str) -> str:
    sign, size = ("-", -weight) if weight < 0 else ("+", weight)
    return f"{sign} {name}" if size == 1 else f"{sign} {_number(size)} {name}"


def _number(value: Step) -> str:
    return str(int(value)) if value % 1 == 0 else repr(float(value))
