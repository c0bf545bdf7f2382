"""A model in MiniZinc."""

import re
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from itertools import product

from unwritten.exporting.lifted.code import Apply, Code, Entry, Gather, Holds, Loop, Op, Over, joined
from unwritten.exporting.lifted.model import Model, Variable, lifted
from unwritten.exporting.lifted.output import Listing, listings, spellings
from unwritten.exporting.lifted.tables import Indices, Tuples
from unwritten.exporting.task import WIDTH, Task, comment, filled, one_line, remark
from unwritten.rules.syntax import Sort

_HEADER = """% Written by unwritten. This prints a solutions.csv:
%   minizinc --solver gecode --soln-sep "" --search-complete-msg "" FILE"""

# How tightly each operator binds, loosest first.
_INFIX = {
    Op.IFF: ("<->", 1), Op.IMPLIES: ("->", 2), Op.OR: ("\\/", 3), Op.AND: ("/\\", 4),
    **{Op(sign): (sign, 5) for sign in ("=", "!=", "<", "<=", ">", ">=", "in")},
    Op.RANGE: ("..", 6), Op.PLUS: ("+", 7), Op.MINUS: ("-", 7),
    **{Op(sign): (sign, 8) for sign in ("*", "/", "div", "mod")},
}  # fmt: skip
_SIGN, _ATOM = 7, 9
_GATHERS = {Gather.ALL: "forall", Gather.ANY: "exists"}
_DEFINITIONS = {
    Op.ALLDIFFERENT: 'include "alldifferent.mzn";',
    Op.FLOOR_DIV: """% Division that rounds down.
function int: floor_div(int: a, int: b) = (a - (a mod b + b) mod b) div b;
function var int: floor_div(var int: a, int: b) =
  if b < 0 then floor_div(-a, -b)
  else let { int: k = min(0, floor_div(lb(a), b)) } in (a - k * b) div b + k endif;""",
    Op.PRODUCT_OF: """% The library's product cannot stand under a negation.
function var int: product_of(array[int] of var int: a) =
  if length(a) = 0 then 1 else a[1] * product_of([a[i] | i in 2..length(a)]) endif;""",
    Op.INDEX_OF: """% Where a value is in an array, or 0.
function int: index_of(array[int] of float: a, float: v) =
  sum(i in index_set(a) where abs(a[i] - v) <= 1e-9)(i);""",
    Op.DIFFERENT_WHERE: """% The terms that are present all differ.
test different_where(array[int] of int: t, array[int] of bool: present) =
  forall(i, j in index_set(t) where i < j /\\ present[i] /\\ present[j])(t[i] != t[j]);
predicate different_where(array[int] of var int: t, array[int] of var bool: present) =
  forall(i, j in index_set(t) where i < j)(present[i] /\\ present[j] -> t[i] != t[j]);""",
}


def minizinc(task: Task) -> str:
    model = lifted(task, "MiniZinc")
    names = spellings(model)
    blocks = [_HEADER, *(text for op, text in _DEFINITIONS.items() if model.uses(op))]
    blocks += ["%% Data", "\n".join(_data(model, names)), "%% Decisions"]
    blocks += ["\n".join(line for variable in model.variables for line in _declaration(variable)), "%% Rules"]
    blocks += [
        "\n".join([*comment("%", c.caption), f"constraint {_block(c.code, '')};"]) for c in model.constraints
    ]
    output = " ++\n".join(_printed(listing, names) for listing in listings(model, task))
    return "\n\n".join([*blocks, _objective(model), f"output\n{output};\n"])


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
        number = float if variable.decision.sort is Sort.REAL else int
        type_ = "..".join(_text(number(end)) for end in variable.bounds)
    shape = f"array[{', '.join(among.name for among in variable.over)}] of " if variable.over else ""
    return [*comment("%", variable.remark), f"{shape}var {type_}: {variable.name};"]


def _objective(model: Model) -> str:
    if not model.costs:
        return "solve satisfy;"
    lines = ["%% Preferences" + f", with their costs times {model.scale}" * (model.scale != 1), ""]
    lines.append(f"var {'float' if any(cost.has_floats for cost in model.costs) else 'int'}: cost =")
    for i, cost in enumerate(model.costs):
        lines += [*comment("  %", cost.caption), f"  {'+ ' * (i > 0)}{_within(cost.code, _SIGN + 1)}"]
    return "\n".join(lines) + ";\n\nsolve minimize cost;"


def _printed(listing: Listing, names: Mapping[Indices, tuple[str, list[str]]]) -> str:
    def label(among: Indices, index: str) -> str:
        return f"{names[among][0]}[{index}]" if among in names else f"show({index})"

    cells, keys = [label(among, key) for key, among in listing.loops], [key for key, _ in listing.loops]
    loops, none = ", ".join(f"{key} in {among.name}" for key, among in listing.loops), ""
    for variable in listing.variables:
        value = f"fix({variable.name}[{', '.join(keys)}])" if keys else f"fix({variable.name})"
        if listing.is_selection:
            empty = _string("1" + "," * len(keys) + "\n")
            none = f' ++\n  [if exists({loops})({value}) then "" else {empty} endif]'
            loops += f" where {value}"
        elif variable.choice:
            cells.insert(
                len(cells) if variable.axis is None else variable.axis, label(variable.choice, value)
            )
        else:
            cells.append(f"show({value})" if variable.bounds else f"show(bool2int({value}))")
    row = f'join(",", ["1", {", ".join(cells)}]) ++ "\\n"' + f"\n    | {loops}" * bool(loops)
    header = _string(listing.header + "\n")
    return f"  [{header}] ++\n  [{row}]{none}"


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
        case Op.LISTED:
            return f"{{{_all(operands)}}}" if operands else "1..0", _ATOM
        case Op.MIN | Op.MAX if len(operands) > 2:
            return f"{op.value}([{_all(operands)}])", _ATOM
    return f"{'card' if op is Op.SIZE else op.value}({_all(operands)})", _ATOM
