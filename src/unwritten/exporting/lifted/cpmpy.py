"""A model in CPMpy, as a Python script."""

from collections.abc import Iterator, Mapping, Sequence
from importlib.resources import files
from itertools import product

from unwritten.exporting.lifted.code import (
    Apply,
    Code,
    Entry,
    Gather,
    Holds,
    Loop,
    Op,
    Over,
    is_decided,
    joined,
    negated,
)
from unwritten.exporting.lifted.model import Model, Variable, lifted
from unwritten.exporting.lifted.output import Listing, listings, spellings
from unwritten.exporting.lifted.tables import Indices
from unwritten.exporting.task import WIDTH, Inexpressible, Task, comment, filled, one_line, remark

_HEADER = '"""Written by unwritten. Run it to print a solutions.csv."""'
_SECONDS = 30  # for bettering a cost. A proof that it is the lowest may take for ever

# How tightly Python's operators bind, loosest first.
_IF, _OR, _AND, _NOT, _COMPARE, _BAR, _AMPERSAND, _SUM, _PRODUCT, _SIGN, _ATOM = range(11)
_INFIX = {
    Op.OR: ("or", _OR), Op.AND: ("and", _AND), Op.IFF: ("==", _COMPARE), Op.EQUAL: ("==", _COMPARE),
    **{Op(sign): (sign, _COMPARE) for sign in ("!=", "<", "<=", ">", ">=", "in")},
    Op.PLUS: ("+", _SUM), Op.MINUS: ("-", _SUM), Op.TIMES: ("*", _PRODUCT), Op.OVER: ("/", _PRODUCT),
    Op.DIV: ("//", _PRODUCT), Op.MOD: ("%", _PRODUCT),
}  # fmt: skip
_FUNCTIONS = {
    Op.FLOOR: "math.floor",
    Op.SQRT: "math.sqrt",
    Op.PRODUCT_OF: "math.prod",
    Op.SIZE: "len",
    Op.HYPOT: "math.hypot",
    Op.SHOW: "str",
    Op.ALLDIFFERENT: "cp.AllDifferent",
}


def cpmpy(task: Task) -> str:
    task.refuse_reals("CPMpy", scales=True)
    model = lifted(task, "CPMpy", has_floats=False)
    for statement in (*model.constraints, *model.costs):
        with task.expressing(statement.rule, "CPMpy"):
            if statement.has_floats:
                raise Inexpressible("numbers with more than six decimals, and CPMpy has only integers")
    names = spellings(model)
    blocks = [
        "# Decisions",
        "\n".join(line for variable in model.variables for line in _declaration(variable)),
    ]
    blocks += ["# Rules", "model = cp.Model()"]
    blocks += ["\n".join([*comment("#", c.caption), *_posted(c.code, "")]) for c in model.constraints]
    output = [line for listing in listings(model, task) for line in _printed(listing)]
    body = "\n\n".join([*blocks, *_objective(model), "\n".join([*_search(model), *output])])
    texts = files(__package__).joinpath("definitions.py.txt").read_text().strip().split("\n\n\n")
    definitions = [text for text in texts if text[len("def ") : text.index("(") + 1] in body]
    used = [
        f"import {name}"
        for name in ("datetime", "math", "sys")
        if f"{name}." in "".join([body, *definitions])
    ]
    header = "\n".join([_HEADER, "", *used, "", "import cpmpy as cp"])
    return (
        "\n\n\n".join([header, *definitions, "\n".join(["# Data\n", *_data(model, names), "", body])]) + "\n"
    )


def _data(model: Model, names: Mapping[Indices, tuple[str, list[str]]]) -> Iterator[str]:
    tables = model.tables
    for among in tables.sets.values():
        numbers = f"range({among.range.start}, {among.range.stop})"
        yield f"{among.name} = {numbers}{remark('#', among.name, among.remark)}"
        if among in names:
            yield _dictionary(names[among][0], (among,), list(map(repr, names[among][1])))
    for constant in tables.constants.values():
        yield f"{constant.name} = {constant.value}  # {one_line(constant.remark)}"
    for array in tables.arrays.values():
        text = _dictionary(array.name, array.over, list(map(_text, array.values)))
        yield text + remark("#", array.name, array.remark)
    for relation in tables.relations.values():
        text = _braces(relation.name, list(map(_key, relation.rows)))
        yield text + remark("#", relation.name, relation.remark)


def _dictionary(name: str, over: Sequence[Indices], values: Sequence[str]) -> str:
    keys = product(*(among.range for among in over))
    return _braces(name, [f"{_key(key)}: {value}" for key, value in zip(keys, values, strict=True)])


def _braces(name: str, items: Sequence[str]) -> str:
    if len(line := f"{name} = {{{', '.join(items)}}}") <= WIDTH:
        return line
    return "\n".join([f"{name} = {{", *filled([f"{item}," for item in items], "    "), "}"])


def _key(keys: Sequence[Code]) -> str:
    return _within(keys[0], _SUM) if len(keys) == 1 else f"({_all(keys)})"


def _declaration(variable: Variable) -> list[str]:
    text = "cp.boolvar()"
    if variable.choice:
        text = f"cp.intvar(min({variable.choice.name}), max({variable.choice.name}))"
    elif variable.bounds:
        text = "cp.intvar({}, {})".format(*variable.bounds)
    if variable.over:
        keys = [Entry(f"_{k}") for k in "ijklmnopqrstuvwxyz"[: len(variable.over)]]
        loops = " ".join(
            f"for {key.name} in {among.name}" for key, among in zip(keys, variable.over, strict=True)
        )
        text = f"{{{_key(keys)}: {text} {loops}}}"
    return [*comment("#", variable.remark), f"{variable.name} = {text}"]


def _objective(model: Model) -> Iterator[str]:
    if model.costs:
        yield "# Preferences" + f", with their costs times {model.scale}" * (model.scale != 1)
        yield "cost = cp.intvar(0, 0)"
        yield from ("\n".join([*comment("#", c.caption), f"cost += {_text(c.code)}"]) for c in model.costs)
        yield "model.minimize(cost)"


def _search(model: Model) -> Iterator[str]:
    yield 'if __name__ == "__main__":'
    yield '    solver = cp.SolverLookup.get("ortools", model)'
    solve = f"solver.solve({f'time_limit={_SECONDS}' * bool(model.costs)})"
    if known := [variable for variable in model.variables if variable.start]:
        decisions = ", ".join(f"*{v.name}.values()" if v.over else v.name for v in known)
        yield "    # The search starts from a known solution."
        yield f"    solver.solution_hint([{decisions}], ["
        yield from filled([f"{value}," for variable in known for value in variable.start], " " * 8)
        yield "    ])"
        if model.costs:
            yield "    # If it finds nothing in time, as on long routes, it checks and prints that one."
            solve = f"({solve} or solver.solve(time_limit=600, fix_variables_to_their_hinted_value=True))"
    yield f"    if not {solve}:"
    yield '        sys.exit("There is no solution." if "UNSAT" in str(solver.status()) else "Out of time.")'
    yield '    sys.stdout.reconfigure(encoding="utf-8")'


def _printed(listing: Listing) -> Iterator[str]:
    row = f'",".join(["1", {_all(listing.cells)}])'
    yield f"    print({listing.header!r})"
    if listing.loops:
        yield from [
            '    print("\\n".join(',
            f"        {row}",
            f"        {_loops(listing.loops)}",
            f"    ) or {listing.blank!r})",
        ]
    else:
        yield f"    print({row})"


def _posted(code: Code, indent: str) -> Iterator[str]:
    """A constraint as statements: loops and tests, and then what is added to the model."""
    match code:
        case Over(Gather.ALL, term, (loop, *others)):
            yield f"{indent}for {loop.variable} in {_text(loop.collection)}:"
            inner = Over(Gather.ALL, term, tuple(others)) if others else term
            tested = Apply(Op.IF, (joined(Op.AND, loop.where), inner, True)) if loop.where else inner
            yield from _posted(tested, indent + "    ")
        case Apply(Op.IF, (test, then, True)):
            yield f"{indent}if {_text(test)}:"
            yield from _posted(then, indent + "    ")
        case Apply(Op.AND, operands):
            yield from (line for operand in operands for line in _posted(operand, indent))
        case Apply(Op.IMPLIES, (premise, conclusion)) if len(indent + _text(code)) > WIDTH:
            yield f"{indent}premise = {_text(premise)}"
            yield f"{indent}model += negate(premise) | {_within(conclusion, _SUM)}"
        case _:
            yield f"{indent}model += {_text(code)}"


def _loops(loops: Sequence[Loop]) -> str:
    return " ".join(
        f"for {loop.variable} in {_text(loop.collection)}"
        + (f" if {_within(joined(Op.AND, loop.where), _OR)}" if loop.where else "")
        for loop in loops
    )


def _text(code: Code) -> str:
    return _form(code)[0]


def _within(code: Code, binding: int) -> str:
    text, own = _form(code)
    return text if own >= binding else f"({text})"


def _all(codes: Sequence[Code]) -> str:
    return ", ".join(map(_text, codes))


def _form(code: Code) -> tuple[str, int]:
    match code:
        case bool() | int() | float():
            return repr(code), _SIGN if code < 0 else _ATOM
        case Entry(name, keys):
            return f"{name}[{_all(keys)}]" if keys else name, _ATOM
        case Holds(name, keys):
            return f"{_key(keys)} in {name}", _COMPARE
        case Over(gather, term, loops):
            inside = f"{_text(term)} {_loops(loops)}"
            forms = {
                Gather.SET: f"{{{inside}}}",
                Gather.LIST: f"[{inside}]",
                Gather.PRODUCT: f"math.prod({inside})",
            }
            call = f"cp.{gather.value}([{inside}])" if is_decided(term) else f"{gather.value}({inside})"
            return forms.get(gather, call), _ATOM
    return (_on_decisions(code) if is_decided(code) else None) or _applied(code.op, code.operands)


def _on_decisions(code: Apply) -> tuple[str, int] | None:
    """The forms that Python does not let CPMpy overload."""
    match code:
        case Apply(Op.NOT, (Entry() as operand,)):
            return f"~{_text(operand)}", _SIGN
        case Apply(Op.NOT, (operand,)):
            return f"negate({_text(operand)})", _ATOM
        case Apply(Op.AND | Op.OR as op, (a, b)):
            sign, binding = ("&", _AMPERSAND) if op is Op.AND else ("|", _BAR)
            return f"{_within(a, _SUM)} {sign} {_within(b, _SUM)}", binding
        case Apply(Op.AND | Op.OR as op, operands):
            return f"cp.{'all' if op is Op.AND else 'any'}([{_all(operands)}])", _ATOM
        case Apply(Op.IMPLIES, (Entry(is_decision=True) as premise, conclusion)):
            return f"{_text(premise)}.implies({_text(conclusion)})", _ATOM
        case Apply(Op.IF, (test, then, otherwise)) if is_decided(test):
            change = Apply(Op.TIMES, (test, Apply(Op.MINUS, (then, otherwise))))
            return _form(Apply(Op.PLUS, (otherwise, change)))
        case Apply(Op.MIN | Op.MAX as op, operands):
            return f"cp.{op.value}([{_all(operands)}])", _ATOM
    return None


def _applied(op: Op, operands: Sequence[Code]) -> tuple[str, int]:
    if op in _INFIX:
        sign, binding = _INFIX[op]
        first = _within(operands[0], binding + (binding == _COMPARE))
        return f" {sign} ".join(
            [first, *(_within(operand, binding + 1) for operand in operands[1:])]
        ), binding
    match op, operands:
        case Op.NOT, (operand,):
            return f"not {_within(operand, _ATOM)}", _NOT
        case Op.NEGATIVE, (operand,):
            return f"-{_within(operand, _ATOM)}", _SIGN
        case Op.IMPLIES, (premise, conclusion):
            return _form(joined(Op.OR, [negated(premise), conclusion]))
        case Op.IF, (test, then, otherwise):
            return f"{_within(then, _OR)} if {_within(test, _OR)} else {_text(otherwise)}", _IF
        case Op.RANGE, (low, int(high)):
            return f"range({_text(low)}, {high + 1})", _ATOM
        case Op.RANGE, (low, Apply(Op.PLUS, (high, int(more)))):
            return f"range({_text(low)}, {_within(high, _SUM)} + {more + 1})", _ATOM
        case Op.RANGE, (low, high):
            return f"range({_text(low)}, {_within(high, _SUM)} + 1)", _ATOM
        case Op.ELEMENT, (items, place, start):
            return f"cp.Element({_text(items)}, {_text(Apply(Op.MINUS, (place, start)))})", _ATOM
        case Op.LISTED, _:
            return f"[{_all(operands)}]", _ATOM
    return f"{_FUNCTIONS.get(op, op.value)}({_all(operands)})", _ATOM
