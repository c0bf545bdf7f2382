"""A task -> a model that either language only has to spell."""

from dataclasses import dataclass, replace

from unwritten.data.instance import Kind
from unwritten.exporting.lifted.aggregates import Aggregates
from unwritten.exporting.lifted.arithmetic import on_one_scale
from unwritten.exporting.lifted.code import Apply, Code, Op, apply, joined, parts
from unwritten.exporting.lifted.tables import Indices, Tables
from unwritten.exporting.lifted.views import views, with_alldifferent
from unwritten.exporting.task import Task
from unwritten.rules import syntax as s
from unwritten.rules.expand import expanded, run_limit
from unwritten.rules.walk import names


@dataclass(frozen=True)
class Variable:
    """A `decide` line. `choice` is the set that its values index; with `axis`, that set is a dimension."""

    name: str
    decision: s.Decision
    over: tuple[Indices, ...]
    choice: Indices | None = None
    axis: int | None = None
    bounds: tuple[float, float] | None = None
    remark: str = ""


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

    def uses(self, op: Op) -> bool:
        codes = (part for statement in (*self.constraints, *self.costs) for part in parts(statement.code))
        return any(isinstance(code, Apply) and code.op is op for code in codes)


def lifted(task: Task, target: str) -> Model:
    tables, found = Tables(task.stack), views(task)
    axes = {name: axis for name, (axis, _) in found.items()}
    variables = [
        _variable(decision, found.get(decision.name), task, tables) for decision in task.instance.decisions
    ]
    constraints, costs = [], []
    for rule in task.rows:  # grounding finds the mistakes that only the data show
        if rule in (said for _, said in found.values()):
            continue
        plain = _plain(with_alldifferent(rule, axes, task), variables, tables)
        translator = Aggregates(tables, axes, names(plain))
        with task.expressing(rule, target):
            term = translator.rule(plain)
        guard = joined(Op.AND, translator.guards)
        if rule.force is s.Force.MUST:
            code = term.code if guard is True else apply(Op.IF, guard, term.code, True)
            constraints.append(Statement(rule, task.caption(rule), code, translator.has_floats))
        else:
            cost = translator.weighted(term, rule.weight * task.rules.count(rule))
            cost = cost if guard is True else replace(cost, code=apply(Op.IF, guard, cost.code, 0))
            costs.append((rule, cost, translator.has_floats))
    terms = on_one_scale([cost for _, cost, _ in costs])
    parts_ = [
        Statement(rule, task.caption(rule), term.code, has_floats or not term.whole)
        for (rule, _, has_floats), term in zip(costs, terms, strict=True)
    ]
    return Model(tables, variables, constraints, parts_, terms[0].scale if terms else 1)


def _variable(decision: s.Decision, view: tuple[int, s.Rule] | None, task: Task, tables: Tables) -> Variable:
    name, over = tables.decision(decision.name), [tables.set(d.set) for d in decision.dimensions]
    if view:
        axis, rule = view
        choice = over.pop(axis)
        remark = f"The {choice.remark} that is chosen. This is the rule: {task.caption(rule)}"
        return Variable(name, decision, tuple(over), choice, axis, remark=remark)
    categories = tables.categories(decision) if decision.sort is s.Sort.CATEGORY else None
    remark = "" if name == decision.name else decision.name
    return Variable(name, decision, tuple(over), categories, None, task.ranges.get(decision.name), remark)


def _plain(rule: s.Rule, variables: list[Variable], tables: Tables) -> s.Rule:
    """The rule without shorthands, except for the chosen values that are variables of the model."""
    spelt_out = [v for v in variables if not (v.axis == len(v.over) and v.choice and v.choice.are_values)]
    plain, run = expanded(rule, tuple(v.decision for v in spelt_out)), run_limit(rule.body)
    if run and (tables.set(run.set).are_values or tables.set(run.set).kind is Kind.TEXT):
        match plain.body:
            case s.Implies(starts, s.Aggregate(fold, term, scope)):  # there is no gap to test for
                return replace(plain, body=s.Implies(starts, s.Aggregate(fold, term, s.Scope(scope.binders))))
    return plain
