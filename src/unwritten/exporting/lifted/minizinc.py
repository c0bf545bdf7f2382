"""A model in MiniZinc."""

import re
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from importlib.resources import files
from itertools import product

from unwritten.exporting.lifted.code import Apply, Code, Entry, Gather, Holds, Loop, Op, Over, joined
from unwritten.exporting.lifted.model import Model, Variable, lifted
from unwritten.exporting.lifted.output import Listing, listings, spellings
from unwritten.exporting.lifted.tables import Indices, Tuples
from unwritten.exporting.task import WIDTH, Task, comment, filled, one_line, remark

_HEADER = """% Written by unwritten. This prints a solutions.csv:
%   minizinc --solver {solver} --time-limit 30000 --soln-sep "" --search-complete-msg "" FILE"""
_TOO_LARGE = (
    "The model's integers may pass 32 bits, which Gecode cannot hold. Run it with a solver that can, "
    'as in `minizinc --solver cp-sat`, or narrow the ranges in the "decide" lines.'
)

# How tightly each operator binds, loosest first.
_INFIX = {
    Op.IFF: ("<->", 1), Op.IMPLIES: ("->", 2), Op.OR: ("\\/", 3), Op.AND: ("/\\", 4),
    **{Op(sign): (sign, 5) for sign in ("=", "!=", "<", "<=", ">", ">=", "in")},
    Op.RANGE: ("..", 6), Op.PLUS: ("+", 7), Op.MINUS: ("-", 7),
    **{Op(sign): (sign, 8) for sign in ("*", "/", "div", "mod")},
}  # fmt: skip
_SIGN, _ATOM = 7, 9
_FUNCTIONS = {Op.SIZE: "card", Op.VALUE: "fix"}
_GATHERS = {Gather.ALL: "forall", Gather.ANY: "exists"}


def minizinc(task: Task) -> str:
    model = lifted(task, "MiniZinc", has_floats=True)
    task.notes.extend([_TOO_LARGE] * model.is_large)
    blocks = [
        "%% Decisions",
        "\n".join(line for v in model.variables for line in _declaration(v)),
        "%% Rules",
    ]
    blocks += [
        "\n".join([*comment("%", c.caption), f"constraint {_block(c.code, '')};"]) for c in model.constraints
    ]
    output = " ++\n".join(map(_printed, listings(model, task)))
    body = "\n\n".join([*blocks, *_search(model), f"output\n{output};\n"])
    # Each definition stands under a line with its name.
    named = (
        text.split("\n", 1)
        for text in files(__package__).joinpath("definitions.mzn").read_text().split("\n\n")
    )
    definitions = [text.strip() for name, text in named if f"{name[2:]}(" in body]
    header = _HEADER.format(solver="cp-sat" if model.is_large else "gecode")
    return "\n\n".join([header, *definitions, "%% Data", "\n".join(_data(model, spellings(model))), body])


def _data(model: Model, names: Mapping[Indices, tuple[str, list[str]]]) -> Iterator[str]:
    tables = model.tables
    for among in tables.sets.values():
        numbers = f"{among.range.start}..{among.range.stop - 1}"
        yield f"set of int: {among.name} = {numbers};{remark('%', among.name, among.remark)}"
        if among in names:
            yield _array(names[among][0], (among,), "string", list(map(_string, names[among][1])))
    for constant in tables.constants.values():
        type_ = type(constant.value).__name__
        yield f"{type_}: {constant.name} = {constant.value};  % {one_line(constant.remark)}"
    for array in tables.arrays.values():
        text = _array(array.name, array.over, array.type.__name__, list(map(_text, array.values)))
        yield text + remark("%", array.name, array.remark)
    for relation in tables.relations.values():
        yield _relation(relation) + remark("%", relation.name, relation.remark)


def _array(name: str, over: Sequence[Indices], type_: str, values: Sequence[str]) -> str:
    sets = ", ".join(among.name for among in over)
    start, end = f"array[{sets}] of {type_}: {name} = [", "];"
    if len(over) > 1 or over[0].range.start != 1:
        start, end = f"{start[:-1]}array{len(over)}d({sets}, [", "]);"
    if len(line := start + ", ".join(values) + end) <= WIDTH:
        return line
    return "\n".join([start, *filled([f"{value}," for value in values], "  "), end])


def _relation(relation: Tuples) -> str:
    """For each choice of the other keys, a set of the last."""
    *others, last = relation.over
    members = defaultdict(list)
    for *key, member in relation.rows:
        members[tuple(key)].append(str(member))
    sets = [f"{{{', '.join(members[key])}}}" for key in product(*(among.range for among in others))]
    if not others:
        return f"set of {last.name}: {relation.name} = {sets[0]};"
    return _array(relation.name, others, f"set of {last.name}", sets)


def _declaration(variable: Variable) -> list[str]:
    type_ = variable.choice.name if variable.choice else "bool"
    if variable.bounds:
        type_ = "..".join(map(_text, variable.bounds))
    shape = f"array[{', '.join(among.name for among in variable.over)}] of " if variable.over else ""
    return [*comment("%", variable.remark), f"{shape}var {type_}: {variable.name};"]


def _search(model: Model) -> Iterator[str]:
    if model.costs:
        lines = ["%% Preferences" + f", with their costs times {model.scale}" * (model.scale != 1), ""]
        lines.append(f"var {'float' if any(cost.has_floats for cost in model.costs) else 'int'}: cost =")
        for i, cost in enumerate(model.costs):
            lines += [*comment("  %", cost.caption), f"  {'+ ' * (i > 0)}{_within(cost.code, _SIGN + 1)}"]
        yield "\n".join(lines) + ";"
    goal = "minimize cost" if model.costs else "satisfy"
    if not (known := [variable for variable in model.variables if variable.start]):
        yield f"solve {goal};"
        return
    lines = [
        "%% Search. It tries a known solution first, and goes on from there.",
        "",
        "solve :: seq_search([",
    ]
    for variable in known:
        decisions = f"array1d({variable.name})" if variable.over else f"[{variable.name}]"
        lines += [
            f"  bool_search(agree({decisions}, [",
            *filled([f"{value}," for value in variable.start], "    "),
        ]
        lines.append("  ]), input_order, indomain_max),")
    yield "\n".join([*lines, f"]) {goal};"])


def _printed(listing: Listing) -> str:
    row, blank = f'join(",", ["1", {_all(listing.cells)}]) ++ "\\n"', ""
    if listing.loops:
        row += f"\n    | {_loops(listing.loops)}"
        line = _string(listing.blank + "\n")
        blank = f' ++\n  [if exists({_loops(listing.loops)})(true) then "" else {line} endif]'
    header = _string(listing.header + "\n")
    return f"  [{header}] ++\n  [{row}]{blank}"


def _string(text: str) -> str:
    escaped = text.replace("\\", "\\\\").replace('"', '\\"').replace("\n", "\\n")
    return '"' + re.sub(r"[\x00-\x1f\x7f]", lambda found: f"\\x{ord(found[0]):02x}", escaped) + '"'


def _block(code: Code, indent: str) -> str:
    """A constraint, with its loops and its parts on lines of their own."""
    inner = indent + "  "
    match code:
        case Over(Gather.ALL, term, loops):
            is_long = len(f"constraint forall({_loops(loops)})(") > WIDTH
            head = f",\n{inner}    ".join(_loops([loop]) for loop in loops) if is_long else _loops(loops)
            return f"forall({head})(\n{inner}{_block(term, inner)}\n{indent})"
        case Apply(Op.IF, (test, then, True)):
            return f"if {_text(test)} then\n{inner}{_block(then, inner)}\n{indent}else true endif"
        case Apply(Op.AND | Op.OR | Op.IMPLIES as op, operands) if len(inner + _text(code)) > WIDTH:
            sign, binding = _INFIX[op]
            return f"\n{inner}{sign} ".join(_within(operand, binding + 1) for operand in operands)
    return _text(code)


def _loops(loops: Sequence[Loop]) -> str:
    return ", ".join(
        f"{loop.variable} in {_text(loop.collection)}"
        + (f" where {_text(joined(Op.AND, loop.where))}" if loop.where else "")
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
            return repr(code).lower(), _SIGN if code < 0 else _ATOM
        case Entry(name, keys):
            return f"{name}[{_all(keys)}]" if keys else name, _ATOM
        case Holds(name, keys):
            return _form(Apply(Op.IN, (keys[-1], Entry(name, keys[:-1]))))
        case Over(Gather.SET | Gather.LIST as gather, term, loops):
            inside = f"{_text(term)} | {_loops(loops)}"
            return f"{{{inside}}}" if gather is Gather.SET else f"[{inside}]", _ATOM
        case Over(gather, term, loops):
            return f"{_GATHERS.get(gather, gather.value)}({_loops(loops)})({_text(term)})", _ATOM
    return _applied(code.op, code.operands)


def _applied(op: Op, operands: Sequence[Code]) -> tuple[str, int]:
    if op in _INFIX:
        sign, binding = _INFIX[op]
        first = _within(operands[0], binding + (binding < _SIGN))
        return (sign if op is Op.RANGE else f" {sign} ").join(
            [first, *(_within(operand, binding + 1) for operand in operands[1:])]
        ), binding
    match op:
        case Op.NOT:
            return f"not {_within(operands[0], _ATOM)}", _INFIX[Op.EQUAL][1]
        case Op.NEGATIVE:
            return f"-{_within(operands[0], _ATOM)}", _SIGN
        case Op.IF:
            return "if {} then {} else {} endif".format(*map(_text, operands)), _ATOM
        case Op.ELEMENT:
            shift = "" if operands[2] == 1 else f" - {_within(operands[2], _ATOM)} + 1"
            return f"{_text(operands[0])}[{_text(operands[1])}{shift}]", _ATOM
        case Op.LISTED:
            return f"{{{_all(operands)}}}" if operands else "1..0", _ATOM
        case Op.MIN | Op.MAX if len(operands) > 2:
            return f"{op.value}([{_all(operands)}])", _ATOM
    return f"{_FUNCTIONS.get(op, op.value)}({_all(operands)})", _ATOM
