"""A task -> a model that either language only has to spell."""

from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass, replace

import numpy as np

from unwritten.data.instance import Kind
from unwritten.errors import InputError
from unwritten.exporting.lifted.aggregates import Aggregates
from unwritten.exporting.lifted.arithmetic import FINEST, as_float, on_one_scale
from unwritten.exporting.lifted.code import Code, Entry, Gather, Loop, Op, Over, apply, joined
from unwritten.exporting.lifted.magnitude import overflows
from unwritten.exporting.lifted.past import after_slips
from unwritten.exporting.lifted.routes import Routes, routes_of
from unwritten.exporting.lifted.scopes import Term
from unwritten.exporting.lifted.tables import Indices, Tables
from unwritten.exporting.lifted.views import views, with_alldifferent
from unwritten.exporting.task import Task
from unwritten.ground.grounder import situated
from unwritten.ground.stack import KINDS
from unwritten.rules import syntax as s
from unwritten.rules.expand import expanded, run_limit
from unwritten.rules.values import guarded
from unwritten.rules.walk import names


@dataclass(frozen=True)
class Variable:
    """A `decide` line, or the routes' successors.

    `choice` is the set that its values index; with `axis`, that set is a dimension.
    """

    name: str
    decision: s.Decision | None
    over: tuple[Indices, ...]
    choice: Indices | None = None
    axis: int | None = None
    bounds: tuple[float, float] | None = None
    remark: str = ""
    scale: int = 1  # it holds its value times this
    is_float: bool = False
    start: tuple[int, ...] = ()  # its values in a known solution, in row-major order

    @property
    def magnitude(self) -> float:
        ends = self.bounds or ((self.choice.range.start, self.choice.range.stop) if self.choice else (1,))
        return (float if self.is_float else int)(max(map(abs, ends)))


@dataclass(frozen=True)
class Statement:
    """A constraint, or a part of the objective."""

    rule: s.Rule
    caption: str
    code: Code
    has_floats: bool = False  # decisions meet numbers that no scale makes whole


@dataclass(frozen=True)
class Model:
    """The objective is the sum of `costs`, which is the cost of the preferences times `scale`."""

    tables: Tables
    variables: list[Variable]
    constraints: list[Statement]
    costs: list[Statement]
    scale: int
    is_large: bool  # an integer may need more than 32 bits


def lifted(task: Task, target: str, *, has_floats: bool) -> Model:
    """In a language that `has_floats`, they are used where scaled integers would pass 32 bits."""
    return _Builder(task, target, has_floats).model()


class _Builder:
    def __init__(self, task: Task, target: str, has_floats: bool) -> None:
        self.task, self.target, self.has_floats = task, target, has_floats
        self.tables, self.views = Tables(task.stack), views(task)
        self.axes = {name: axis for name, (axis, _) in self.views.items()}
        self.routes = routes_of(task, self.axes)
        # Rules about neighbours on a route have too many cases to be grounded.
        self.linked = {
            rule
            for rule in task.rules
            if self.routes and (self.routes.linked(rule) != rule or rule == self.routes.rule)
        }
        self.ranges = task.ranges_from(
            [rule for rule in task.rules if rule not in self.linked],
            self.routes.position if self.routes else "",
        )
        self.variables = list(map(self._variable, task.instance.decisions))
        self.tables.scales = {
            v.decision.name: v.scale for v in self.variables if v.decision and not v.is_float
        }
        if self.routes:
            self.variables.append(self._successors(self.routes))

    def model(self) -> Model:
        task, constraints, costs = self.task, [], []
        for rule in dict.fromkeys(task.rules):
            if self.routes and rule == self.routes.rule:
                constraints.append(Statement(rule, task.caption(rule), self._circuit(self.routes)))
                continue
            for number, plain in enumerate(self._plain(rule)):
                caption = (
                    "What is left of it in a case that history has broken." if number else task.caption(rule)
                )
                term, has_floats = self._translated(rule, plain, FINEST)
                if self.has_floats and rule.force is s.Force.MUST and self._overflows(term.code):
                    term, has_floats = self._in_floats(rule, plain) or (term, has_floats)
                if rule.force is s.Force.MUST:
                    constraints.append(Statement(rule, caption, term.code, has_floats))
                else:
                    costs.append((Statement(rule, caption, 0, has_floats), term, plain))
        terms = on_one_scale([term for _, term, _ in costs])
        if self.has_floats and self._overflows(apply(Op.PLUS, *(term.code for term in terms))):
            terms = [
                as_float((self._in_floats(part.rule, plain) or [term])[0]) for part, term, plain in costs
            ]
        parts = [
            replace(part, code=term.code, has_floats=part.has_floats or not term.whole)
            for (part, _, _), term in zip(costs, terms, strict=True)
        ]
        codes = [*(c.code for c in constraints), apply(Op.PLUS, *(term.code for term in terms))]
        is_large = any(map(self._overflows, [*codes, *(Entry(v.name) for v in self.variables)]))
        return Model(
            self.tables, self.variables, constraints, parts, terms[0].scale if terms else 1, is_large
        )

    def _overflows(self, code: Code) -> bool:
        return overflows(
            code, self.tables, {variable.name: variable.magnitude for variable in self.variables}
        )

    def _in_floats(self, rule: s.Rule, plain: s.Rule) -> tuple[Term, bool] | None:
        """The rule without scaling, unless it needs integers, as `mod` does."""
        with suppress(InputError):
            return self._translated(rule, plain, 1)
        return None

    def _translated(self, rule: s.Rule, plain: s.Rule, finest: int) -> tuple[Term, bool]:
        translator = Aggregates(self.tables, self.axes, names(plain), self.routes, finest)
        with self.task.expressing(rule, self.target):
            term = translator.rule(plain)
        is_hard, guard = rule.force is s.Force.MUST, joined(Op.AND, translator.guards)
        if not is_hard:
            term = translator.weighted(term, rule.weight * self.task.rules.count(rule))
        code = term.code if guard is True else apply(Op.IF, guard, term.code, True if is_hard else 0)
        return replace(term, code=code), translator.has_floats

    def _plain(self, rule: s.Rule) -> Iterator[s.Rule]:
        """The rule without shorthands, except for the chosen values that are variables of the model."""
        task, tables = self.task, self.tables
        if rule in (said for _, said in self.views.values()):
            return
        if self.routes and rule in self.linked:
            rule_now = self.routes.linked(rule)
        else:
            task.rows(rule)  # grounding finds the mistakes that only the data show
            rule_now = with_alldifferent(rule, self.axes, task)
        held = [
            v.decision for v in self.variables if v.axis == len(v.over) and v.choice and v.choice.are_values
        ]
        plain = expanded(rule_now, tuple(line for line in task.instance.decisions if line not in held))
        if (run := run_limit(rule.body)) and (
            tables.set(run.set).are_values or tables.set(run.set).kind is Kind.TEXT
        ):
            match plain.body:
                case s.Implies(starts, s.Aggregate(fold, term, scope)):  # there is no gap to test for
                    plain = replace(
                        plain, body=s.Implies(starts, s.Aggregate(fold, term, s.Scope(scope.binders)))
                    )
        if rule not in task.captions:
            plain = situated(guarded(plain, task.instance.decisions, task.certain), task.stack)
        yield from after_slips(rule, plain, task)

    def _variable(self, decision: s.Decision) -> Variable:
        task, tables = self.task, self.tables
        name, over = tables.decision(decision.name), [tables.set(d.set) for d in decision.dimensions]
        start = np.zeros(0) if task.start is None else task.start[task.instance.spans[decision.name]]
        variable = Variable(
            name, decision, tuple(over), remark="" if name == decision.name else decision.name
        )
        if decision.name in self.views:
            axis, rule = self.views[decision.name]
            choice = over.pop(axis)
            remark = f"The {choice.remark} that is chosen. This is the rule: {task.caption(rule)}"
            variable = Variable(name, decision, tuple(over), choice, axis, remark=remark)
            if len(start):
                start = start.reshape(task.instance.shape(decision)).argmax(axis).ravel() + choice.range.start
        elif decision.sort is s.Sort.CATEGORY:
            variable, start = replace(variable, choice=tables.categories(decision)), start + 1
        elif decision.name in self.ranges:
            (low, high, scale), zero = (
                self.ranges[decision.name],
                tables.day_zero * (KINDS[decision.sort] is Kind.DATE),
            )
            if self.routes and decision.name == self.routes.position:
                low, high = (
                    max(decision.bounds[0] if decision.bounds else 1, 1),
                    min(decision.bounds[1] if decision.bounds else np.inf, len(over[0].range)),
                )
            if scale is None:
                return replace(variable, bounds=(float(low), float(high)), is_float=True)
            remark = f"{decision.name}{' in hours' * (decision.sort is s.Sort.TIME)}, times {scale}"
            if scale > 1:
                unit = {s.Sort.TIME: " of an hour", s.Sort.MOMENT: " of a day"}.get(decision.sort, "")
                task.notes.append(f'"{decision.name}" is sought in steps of 1/{scale}{unit}.')
            bounds = round((low - zero) * scale), round((high - zero) * scale)
            variable = replace(
                variable, bounds=bounds, scale=scale, remark=remark if scale > 1 else variable.remark
            )
            start = np.clip(np.nan_to_num(start - zero) * scale, *bounds)
        return replace(variable, start=tuple(np.nan_to_num(start, nan=1).round().astype(int).tolist()))

    def _successors(self, routes: Routes) -> Variable:
        stops = self.tables.set(routes.stops).range
        depots = len(self.task.instance.sets[routes.vehicles]) if routes.vehicles else 1
        nodes = self.tables.indices(Routes, "node", range(stops.start, stops.stop + depots), Kind.NUMBER)
        start = [] if self.task.start is None else routes.successors(self.task, self.task.start)
        remark = f"What follows each node. The nodes are each {routes.stops}, and then each route's depot."
        name = self.tables.identifiers.of(Routes, "successor", "x")
        return Variable(
            name, None, (nodes,), nodes, remark=remark, start=tuple(k + stops.start for k in start)
        )

    def _circuit(self, routes: Routes) -> Code:
        tables, stop = self.tables, Entry(self.tables.identifiers.of(("variable", "c"), "c", "i"))
        owner: Code = 1
        vehicles = apply(Op.RANGE, 1, 1)
        if routes.vehicles:
            owner, vehicles = (
                Entry(tables.decision(routes.rows.name), (stop,), True),
                Entry(tables.set(routes.vehicles).name),
            )
        lists = [
            Over(Gather.LIST, code, (Loop(stop.name, Entry(tables.set(routes.stops).name)),))
            for code in (owner, Entry(tables.decision(routes.position), (stop,), True))
        ]
        return apply(Op.ROUTES, Entry(self.variables[-1].name, (), True), vehicles, *lists)
