"""Tiny instances, and seeded random well-typed rules about them that use every form of the language."""

import itertools
import random
from datetime import date, time

from unwritten.data.constants import constant
from unwritten.data.instance import Column, Instance, Kind, Objects, Relation
from unwritten.rules import syntax as s
from unwritten.rules.parser import parse_model, parse_rule
from unwritten.rules.printer import expression_text

# The first four are rosters x(who, day), named for what their days are. In "values" the days serve as chosen
# numbers too. "mixed" adds an integer for each person. "table" has no sets; "reals" is a table with a real.
FAMILIES = ("numbers", "dates", "names", "times", "values", "mixed", "table", "reals")

_TABLE = [
    "flag: boolean",
    "n: integer in -1..2",
    'colour: category in {"red", "green", "blue"}',
    'shade: category in {"blue", "red"}',
]
_DECISIONS = {
    "mixed": ["x(who, day)", "level(who): integer in -1..1"],
    "table": [*_TABLE, "m: integer in 0..2"],
    "reals": [*_TABLE, "m: real in 0..1"],
}


def tiny_instance(seed, family=None):
    """At most 256 assignments. Perhaps the days have a gap, and a cell is empty."""
    draw = random.Random(seed)
    family = family or FAMILIES[seed % len(FAMILIES)]
    lines = [f"decide {line}" for line in _DECISIONS.get(family, ["x(who, day)"])]
    decisions = parse_model("\n".join(["unwritten 1", *lines])).decisions
    if family in ("table", "reals"):
        return Instance(decisions)
    numbers = (1, 2) if family == "mixed" else draw.choice([(1, 2, 3), (1, 2, 3, 4), (1, 2, 4, 5), (0, 1, 2)])
    kind, label = {
        "dates": (Kind.DATE, lambda k: date(2025, 3, k + 1)),
        "names": (Kind.TEXT, ("sun", "mon", "tue", "wed", "thu", "fri").__getitem__),
        "times": (Kind.TIME, lambda k: time(k + 7, 30)),
    }.get(family, (Kind.NUMBER, int))
    people = {
        "cap": Column(Kind.NUMBER, (draw.randint(1, 3), draw.choice([1, 2, None]))),
        "senior": Column(Kind.BOOLEAN, (True, draw.random() < 0.3)),
        "team": Column(Kind.TEXT, ("a", draw.choice(["a", "b", None]))),
    }
    load = {"load": Column(Kind.NUMBER, tuple(draw.randint(0, 3) for _ in numbers))}
    sets = {
        "who": Objects(Kind.TEXT, ("ann", "bo"), people, listed=True),
        "day": Objects(kind, tuple(map(label, numbers)), load, listed=True),
    }
    rows = tuple(sorted(draw.sample(list(itertools.product(range(2), range(len(numbers)))), 2)))
    costs = Column(Kind.NUMBER, (1, draw.choice([0, 2, 2.5, None])))
    return Instance(decisions, sets, {"away": Relation(decisions[0].dimensions, rows, {"cost": costs})})


def random_rule(seed, instance, force=s.Force.MUST):
    """A statement about a `tiny_instance`. Many are always or never true there: use plenty of seeds."""
    return parse_rule(_Writer(seed, instance).rule(force))


class _Writer:
    """`bound` gives each variable's type: "who", "day" or "number"."""

    def __init__(self, seed, instance):
        self.draw, self.fresh = random.Random(seed), map("v{}".format, itertools.count())
        self.sets = instance.sets
        self.decisions = {decision.name for decision in instance.decisions}
        self.numbered = bool(self.sets) and self.sets["day"].kind is Kind.NUMBER

    def pick(self, *choices):
        choice = self.draw.choice(choices)
        return choice() if callable(choice) else choice

    def rule(self, force):
        text, bound = self.scope({}, 0) if self.sets and self.draw.random() < 0.9 else ("", {})
        start, weight = text and f"for {text}: ", self.pick(1, 2, 0.5)
        if force is s.Force.MINIMISE:
            return f"{self.pick('minimise', 'maximise')} {weight}: {start}{self.number(bound, 1)}"
        if force is s.Force.PREFER_NEAR:
            end = self.pick(f"<= {self.known(bound)}", f">= {self.number(bound, 0)}", "= 1", "!= 1")
            chain = self.pick("", "", "1 <= ")
            return f"prefer {weight} per unit: {start}{chain}{self.number(bound, 1)} {end}"
        head = f"prefer {weight}: " if force is s.Force.PREFER else ""
        if self.sets and self.draw.random() < 0.1:
            name, sign = self.pick(("longest", "<="), ("longest", "<"), ("shortest", ">="), ("shortest", ">"))
            state = self.pick("x(p, d)", "not x(p, d)", "x(_, d)", "x(p, d) or away(p, d)")
            limit = self.pick(2, 2, 3, "p.cap + 1")
            return f"{head}for p in who: {name}_run({state} for d in day) {sign} {limit}"
        return f"{head}{start}{self.condition(bound, self.pick(1, 2, 2))}"

    def label(self, set_name):
        return expression_text(constant(self.draw.choice(self.sets[set_name].labels)))

    def one(self, set_name, bound):
        """A term for an object."""
        options = [name for name, of in bound.items() if of == set_name]
        if not options or self.draw.random() < 0.1:
            return self.pick(self.label(set_name), f"first({set_name})", f"last({set_name})")
        name = self.pick(*options)
        wrapped = [f"{name} mod size(day) + 1"] * (set_name == "day" and self.numbered)
        return self.pick(name, name, name, name, name, f"{name} + 1", f"{name} - 1", *wrapped)

    def several(self, set_name, bound):
        one = self.one(set_name, bound)
        window = [f"{one}..{one} + 1"] * (one in bound)
        listed = f"{{{self.label(set_name)}, {self.label(set_name)}}}"
        return self.pick(one, one, one, one, "_", listed, *window)

    def atom(self, bound):
        if self.sets:
            return f"x({self.several('who', bound)}, {self.several('day', bound)})"
        return self.pick(
            "flag",
            "flag",
            'colour = "red"',
            '"blue" != shade',
            "colour = shade",
            'colour in {"blue", "green"}',
        )

    def scope(self, bound, depth, decided=True):
        a, b = next(self.fresh), next(self.fresh)
        options = [(f"{a} in 1..2", {a: "number"}), (f"{a} in {{0, 2}}", {a: "number"})]
        if self.sets:
            day, person = self.one("day", bound), self.one("who", bound)
            options += [(f"{a} in who", {a: "who"}), (f"{a} in day", {a: "day"})] * 3 + [
                (f"{a} in who, {b} in day", {a: "who", b: "day"}),
                (f"{a} in who, {b} in day", {a: "who", b: "day"}),
                (f"{a} in who, {b} in who if {a} < {b}", {a: "who", b: "who"}),
                (f"away({a}, {b})", {a: "who", b: "day"}),
                (f"away(_, {a}, {b})", {a: "day", b: "number"}),
                (f"away({self.several('who', bound)}, {a})", {a: "day"}),
                (f"{a} in away.who", {a: "who"}),
                (f"{a} in day.load, {b} in day if {b}.load = {a}", {a: "number", b: "day"}),
                (f"{a} in who.team, {b} in who if {a} = {b}.team", {b: "who"}),
                (f"{a} in {{{b}.load mod 2 for {b} in day}}", {a: "number"}),
                (f"{a} in 1..{self.known(bound)}", {a: "number"}),
                *[(f"{a} in {day}..last(day)", {a: "day"})] * (day in bound),
                *[(f"x({person}, {a})", {a: "day"}), (f"x({a}, {self.several('day', bound)})", {a: "who"})]
                * (2 * decided),
            ]
        text, new = self.pick(*options)
        bound = bound | new
        if " if " not in text and self.draw.random() < 0.3:
            text += f" if {self.condition(bound, depth) if decided else self.fact(bound)}"
        return text, bound

    def known(self, bound):
        """A number that no decision affects."""
        forms = {
            "who": ["{}.cap"],
            "day": ["{}.load", "position({})"] + ["{}"] * self.numbered,
            "number": ["{}"],
        }
        options = [form.format(name) for name, of in bound.items() for form in forms[of]]
        if self.sets and self.draw.random() < 0.3:
            person, day = self.one("who", bound), self.one("day", bound)
            options = [
                "size(day)",
                f"away({person}, {day}).cost",
                f'{{"ann": 1}}[{self.variable("who", bound)}]',
            ]
            options += [f"({self.variable('day', bound)} - first(day))"] * (
                self.sets["day"].kind is not Kind.TEXT
            )
            return self.pick(*options, f"floor(sqrt({self.variable('day', bound)}.load - 1))")
        return self.pick(*options, "0", "1", "1", "2", "1.5", "-1")

    def variable(self, set_name, bound):
        return self.pick(*[name for name, of in bound.items() if of == set_name] or [f"last({set_name})"])

    def fact(self, bound):
        options = [f"{self.known(bound)} {self.pick('<=', '=', '!=', '>')} {self.known(bound)}"]
        if self.sets:
            person, day = self.variable("who", bound), self.variable("day", bound)
            options += [
                f"away({self.several('who', bound)}, {self.several('day', bound)})",
                f"{person}.senior",
                f'{person}.team {self.pick("=", "!=")} "a"',
                f"{day} {self.pick('<', '>=', '=', '!=')} {self.one('day', bound)}",
                f"{day} {self.pick('in', 'not in')} {self.pick('away.day', '{' + self.label('day') + '}')}",
            ]
        return self.pick(*options)

    def decided(self, bound):
        """A number that decisions affect."""
        if not self.sets:
            return self.pick("n", "m", "n", "m", "flag")
        person = self.one("who", bound)
        options = [f"count({self.atom(bound)})"] * 2 + [f"count(x({person}, _))", self.atom(bound)]
        return self.pick(
            *options,
            *[f"x({person})"] * (2 * self.numbered),
            *[f"level({person})"] * (4 * ("level" in self.decisions)),
        )

    def folded(self, name, term, bound, depth, decided=True):
        text, inner = self.scope(bound, depth, decided)
        return f"{name}({text})" if term is None else f"{name}({term(inner, depth)} for {text})"

    def number(self, bound, depth):
        if depth <= 0:
            return self.known(bound) if self.draw.random() < 0.25 else self.decided(bound)
        a, b, less = self.number(bound, depth - 1), self.number(bound, 0), depth - 1
        return self.pick(
            a,
            f"({a} {self.pick('+', '-', '*')} {b})",
            f"({a} {self.pick('+', '-', '*')} {b})",
            f"({a} {self.pick('div', 'mod', '/')} {self.pick(2, 2, -2, self.known(bound))})",
            f"{self.pick('abs', '-')}({a} - {b})",
            f"{self.pick('floor', 'ceil', 'round')}({a} / 2)",
            f"{self.pick('min', 'max')}({a}, {b})",
            lambda: f"(if {self.condition(bound, less)} then {a} else {b})",
            lambda: self.folded("count", None, bound, less),
            lambda: self.folded("sum", self.number, bound, less),
            lambda: self.folded(self.pick("min", "max", "product"), self.number, bound, less, decided=False),
        )

    def condition(self, bound, depth):
        if depth <= 0:
            return self.pick(self.atom(bound), self.atom(bound), f"not {self.atom(bound)}", self.fact(bound))
        less, sign = depth - 1, self.pick("=", "!=", "<", "<=", ">", ">=")

        def joined():
            word = self.pick("and", "or", "->", "->", "<->")
            return f"({self.condition(bound, less)} {word} {self.condition(bound, less)})"

        return self.pick(
            joined,
            joined,
            joined,
            lambda: f"(not {self.condition(bound, less)})",
            lambda: f"({self.number(bound, less)} {sign} {self.number(bound, less)})",
            lambda: f"({self.number(bound, depth)} {sign} {self.known(bound)})",
            lambda: f"({self.number(bound, depth)} {sign} {self.known(bound)})",
            lambda: f"(0 < {self.number(bound, less)} <= 2)",
            lambda: f"({self.number(bound, less)} {self.pick('in', 'not in')} {self.pick('1..2', '{0, 2}')})",
            lambda: (
                f"(if {self.condition(bound, 0)} then {self.condition(bound, less)} else {self.atom(bound)})"
            ),
            lambda: self.folded("any", None, bound, less),
            lambda: self.folded("all", self.condition, bound, less),
            lambda: self.folded("alldifferent", self.number, bound, less),
        )


def random_global(seed, instance, force=s.Force.MUST):
    """As `random_rule`, with the global constraints, and `min` and `max` over decided scopes."""
    return parse_rule(_GlobalWriter(seed, instance).rule(force))


class _GlobalWriter(_Writer):
    def interval(self, parts):
        return lambda bound, _: f"interval({', '.join(_Writer.number(self, bound, 0) for _ in range(parts))})"

    def number(self, bound, depth):
        if depth <= 0 or self.draw.random() < 0.3:
            return super().number(bound, depth)
        return self.pick(
            lambda: self.folded("peak", self.interval(self.pick(2, 3)), bound, 0),
            lambda: self.folded(self.pick("distinct", "min", "max", "product"), self.number, bound, 0),
            lambda: f"({self.number(bound, 0)} * floor(distance(0, {self.known(bound)}, 1, 2)))",
        )

    def condition(self, bound, depth):
        if depth <= 0 or self.draw.random() < 0.4:
            return super().condition(bound, depth)
        return self.pick(
            lambda: self.folded("no_overlap", self.interval(2), bound, 0),
            lambda: self.folded("gapless", self.number, bound, 0),
            lambda: f"{self.folded('peak', self.interval(3), bound, 0)} <= {self.number(bound, 0)}",
        )
