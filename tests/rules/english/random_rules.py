"""Random well-formed rules about a small ward."""

from itertools import count

from hypothesis import strategies as st

HEADER = """unwritten 1
decide assigned(nurse, day, shift)
"""
SETS = ("nurse", "day", "shift")
OBJECTS = {"nurse": ['"Ann"', '"Bo"'], "day": ["1", "3"], "shift": ['"E"', '"N"']}
FLAGS = {"nurse": "senior", "day": "weekend", "shift": "late"}
FIGURES = {"nurse": "max_hours", "day": "week", "shift": "hours"}
SIGNS = ("<=", ">=", "=", "!=", "<", ">")


class _Writer:
    """`bound` maps each variable in reach to its set."""

    def __init__(self, random):
        self.random = random
        self.pick = random.choice
        self.numbers = count(1)

    def fresh(self, name, bound):
        variable = f"{name[0]}{next(self.numbers)}"
        bound[variable] = name
        return variable

    def one(self, name, bound):
        variables = [v for v, own in bound.items() if own == name]
        steps = [f"{v} {self.pick('+-')} {self.pick('112')}" for v in variables if name == "day"]
        return self.pick([*variables * 4, *steps * 2, self.pick(OBJECTS[name])])

    def argument(self, name, bound):
        windows = [f"{v}..{v} + 2" for v, own in bound.items() if own == name == "day"]
        return self.pick(
            [*[self.one(name, bound)] * 5, "_", "_", f"{{{', '.join(OBJECTS[name])}}}", *windows]
        )

    def fact(self, variable, bound):
        name = bound[variable]
        return self.pick(
            [
                f"{variable}.{FLAGS[name]}",
                f"not {variable}.{FLAGS[name]}",
                f"{variable}.{FIGURES[name]} {self.pick(SIGNS)} 2",
                f"{variable} {self.pick(['=', '!='])} {self.one(name, bound)}",
                f"{variable} {self.pick(['in', 'not in'])} {{{', '.join(OBJECTS[name])}}}",
                f"{self.pick(['', 'not '])}leave({self.one('nurse', bound)}, {self.one('day', bound)})",
            ]
        )

    def scope(self, outer, *, decisions=True):
        bound, form = dict(outer), self.random.randrange(6)
        if decisions and form < 4:
            arguments = [self.pick([None, self.argument(n, outer), self.argument(n, outer)]) for n in SETS]
            filled = (a or self.fresh(n, bound) for a, n in zip(arguments, SETS, strict=True))
            binders = [f"assigned({', '.join(filled)})"]
        elif form == 4:
            binders = [f"leave({self.fresh('nurse', bound)}, {self.fresh('day', bound)})"]
        else:
            names = [self.pick(SETS) for _ in range(self.random.randint(1, 1 if decisions else 3))]
            binders = [f"{self.fresh(name, bound)} in {name}" for name in names]
        tests = [self.fact(v, bound) for v in bound if v not in outer and self.random.random() < 0.3]
        return ", ".join(binders) + (f" if {' and '.join(tests)}" if tests else ""), bound

    def quantity(self, bound, depth):
        scope, inner = self.scope(bound)
        variable = self.pick(list(inner) or [None])
        match self.random.randrange(7 if depth else 4):
            case 3 if variable:
                return f"sum({variable}.{FIGURES[inner[variable]]} for {scope})"
            case 4:
                return (
                    f"({self.quantity(bound, depth - 1)} {self.pick('+-')} {self.quantity(bound, depth - 1)})"
                )
            case 5:
                inner, name = dict(bound), self.pick(SETS)
                return f"count({self.fresh(name, inner)} in {name} if {self.condition(inner, depth - 1)})"
            case 6:
                test = self.condition(bound, depth - 1)
                return self.pick(
                    [f"(if {test} then 2 else 3)", f"abs({self.quantity(bound, depth - 1)} - 2)"]
                )
        return f"count({scope})"

    def limit(self, bound):
        return self.pick([*"0123", *(f"{v}.{FIGURES[name]}" for v, name in bound.items()), "size(nurse) - 1"])

    def condition(self, bound, depth):
        def part():
            return self.condition(bound, depth - 1)

        match self.random.randrange(10 if depth else 3):
            case 2 | 3:
                return f"{self.quantity(bound, depth)} {self.pick(SIGNS)} {self.limit(bound)}"
            case 4:
                return f"1 <= {self.quantity(bound, depth - 1)} <= {self.limit(bound)}"
            case 5:
                return f"not ({part()})"
            case 6 | 7:
                return f"({part()}) {self.pick(['and', 'or', '->', '->', '-> not', '<->'])} ({part()})"
            case 8:
                scope, inner = self.scope(bound)
                return self.pick([f"any({scope})", f"all({self.condition(inner, depth - 1)} for {scope})"])
            case 9:
                scope, inner = self.scope(bound)
                variable = self.pick(list(inner) or [None])
                return (
                    f"alldifferent({variable}.{FIGURES[inner[variable]]} for {scope})" if variable else part()
                )
        return f"{self.pick(['', 'not '])}assigned({', '.join(self.argument(name, bound) for name in SETS)})"

    def opening(self):
        scope, bound = self.scope({}, decisions=False)
        return self.pick([(f"for {scope}: ", bound)] * 5 + [("", {})])

    def bounded(self):
        """A rule that lacks only the figure of its limit."""
        opening, bound = self.opening()
        if self.random.random() < 0.8:
            return f"{opening}{self.quantity(bound, 1)} {self.pick(SIGNS)} "
        inner = dict(bound)
        day = self.fresh("day", inner)
        test = f"assigned({self.argument('nurse', bound)}, {day}, {self.argument('shift', bound)})"
        run, sign = self.pick([("longest_run", "<="), ("shortest_run", ">=")])
        return f"{opening}{run}({self.pick(['', 'not '])}{test} for {day} in day) {sign} "

    def rule(self):
        opening, bound = self.opening()
        return self.pick(
            [self.bounded() + self.pick("123"), opening + self.condition(bound, self.random.randint(0, 2))]
        )


_writers = st.randoms(use_true_random=True).map(_Writer)
rules = _writers.map(_Writer.rule)
rules_without_their_limit = _writers.map(_Writer.bounded)
