"""How large the integers in a piece of code can get. Gecode's have 32 bits."""

import math
from collections.abc import Mapping

from unwritten.exporting.lifted.code import Apply, Code, Entry, Gather, Op, Over
from unwritten.exporting.lifted.tables import Tables

LARGEST = 2**31 - 2
_CONDITIONS = {Op(sign) for sign in ("not", "and", "or", "->", "<->", "=", "!=", "<", "<=", ">", ">=", "in")}


def overflows(code: Code, tables: Tables, decisions: Mapping[str, float]) -> bool:
    """`decisions` has the greatest size of each. A float in that mapping, or anywhere, cannot overflow."""
    lengths = {among.name: len(among.range) for among in tables.sets.values()}
    sizes = {among.name: max(-among.range.start, among.range.stop) for among in tables.sets.values()}
    known: dict[str, float] = {
        **sizes,
        **decisions,
        **{c.name: abs(c.value) for c in tables.constants.values()},
    }
    found = False

    def size(part: Code) -> float:
        """An int for integers, and a float for floats."""
        nonlocal found
        most = measure(part)
        found |= isinstance(most, int) and most > LARGEST
        return most

    def measure(part: Code) -> float:
        match part:
            case int() | float():
                return abs(part)
            case Entry(name):
                return known.get(name, 1)
            case Over(gather, term, loops):
                cases = 1
                for loop in loops:
                    known[loop.variable] = size(loop.collection)
                    name = loop.collection.name if isinstance(loop.collection, Entry) else ""
                    cases *= lengths.get(name) or int(known[loop.variable]) + 1
                return size(term) * (cases if gather is Gather.SUM else 1)
            case Apply(op, operands):
                parts = list(map(size, operands))
                match op:
                    case Op.TIMES:
                        return math.prod(parts)
                    case Op.PLUS | Op.MINUS:
                        return sum(parts)
                    case Op.OVER:
                        return (
                            parts[0] / (parts[1] or 1)
                            if isinstance(operands[1], int | float)
                            else float(parts[0])
                        )
                    case Op.ROUND | Op.FLOOR:
                        return math.ceil(parts[0])
                    case Op.HYPOT:
                        return float(sum(parts))
                return 1 if op in _CONDITIONS else max(parts, default=0)
        return 1

    known |= {
        array.name: array.type(max(map(measure, array.values), default=0)) for array in tables.arrays.values()
    }
    size(code)
    return found
