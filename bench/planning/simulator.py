"""Run a PDDL domain, as unified-planning reads it."""

import operator
import re
from collections.abc import Iterator
from dataclasses import dataclass
from functools import reduce
from itertools import product
from pathlib import Path
from typing import Any

Atom = tuple[str, ...]
TOLERANCE = 1e-6

_ARITHMETIC = {"PLUS": operator.add, "MINUS": operator.sub, "TIMES": operator.mul, "DIV": operator.truediv}


@dataclass(frozen=True)
class State:
    atoms: frozenset[Atom]
    values: dict[Atom, float]

    def same(self, other: "State | None") -> bool:
        return (
            other is not None
            and self.atoms == other.atoms
            and self.values.keys() == other.values.keys()
            and all(abs(value - other.values[key]) <= TOLERANCE for key, value in self.values.items())
        )


def read_pddl(domain: Path, problem: Path | None = None) -> Any:
    from unified_planning.environment import get_environment
    from unified_planning.io import PDDLReader

    get_environment().error_used_name = False
    # The metric plays no part here, and the reader refuses total-time in it.
    task = problem and re.sub(r"(?is)\(:metric.*", ")", problem.read_text(encoding="utf-8"))
    return PDDLReader().parse_problem_string(domain.read_text(encoding="utf-8"), task)


def objects_of(problem: Any) -> dict[str, str]:
    return {item.name: item.type.name for item in problem.all_objects}


def initial_state(problem: Any) -> State:
    given = {
        _ground(key, {}): value.constant_value() for key, value in problem.explicit_initial_values.items()
    }
    values = {atom: float(value) for atom, value in given.items() if not isinstance(value, bool)}
    return State(frozenset(atom for atom, value in given.items() if value is True), values)


class Simulator:
    def __init__(self, domain: Path) -> None:
        self.model = read_pddl(domain)
        self.actions = {action.name: action for action in self.model.actions}

    def options(self, name: str, objects: dict[str, str]) -> list[list[str]]:
        """The objects that fit each of an action's parameters."""
        types = {
            item: self.model.user_type(type_) for item, type_ in (objects_of(self.model) | objects).items()
        }
        return [[o for o in types if types[o].is_subtype(p.type)] for p in self.actions[name].parameters]

    def groundings(self, objects: dict[str, str]) -> list[Atom]:
        return [(name, *some) for name in self.actions for some in product(*self.options(name, objects))]

    def variants(self, step: Atom, objects: dict[str, str]) -> Iterator[Atom]:
        """The step with one object changed."""
        for i, options in enumerate(self.options(step[0], objects), 1):
            yield from ((*step[:i], other, *step[i + 1 :]) for other in options if other != step[i])

    def successor(self, state: State, step: Atom, forced: bool = False) -> State | None:
        """None if the step is not applicable. A `forced` step has its effects even so."""
        action = self.actions[step[0]]
        bound = {parameter.name: item for parameter, item in zip(action.parameters, step[1:], strict=True)}
        try:
            if forced or all(value_of(need, state, bound) for need in action.preconditions):
                return _applied(action.effects, state, bound)
        except KeyError:  # a function without a value
            pass
        return None


def _applied(effects: Any, state: State, bound: dict[str, str]) -> State:
    added, deleted, values = set(), set(), dict(state.values)
    for effect in effects:
        atom, value = _ground(effect.fluent, bound), value_of(effect.value, state, bound)
        if isinstance(value, bool):
            (added if value else deleted).add(atom)
        elif effect.is_assignment():
            values[atom] = value
        else:
            values[atom] += value if effect.is_increase() else -value
    return State(frozenset(state.atoms - deleted | added), values)


def _ground(node: Any, bound: dict[str, str]) -> Atom:
    return (node.fluent().name, *(value_of(argument, None, bound) for argument in node.args))


def value_of(node: Any, state: Any, bound: dict[str, str]) -> Any:
    match kind := node.node_type.name:
        case "PARAM_EXP":
            return bound[node.parameter().name]
        case "OBJECT_EXP":
            return node.object().name
        case "FLUENT_EXP":
            atom = _ground(node, bound)
            return atom in state.atoms if node.fluent().type.is_bool_type() else state.values[atom]
        case "BOOL_CONSTANT":
            return node.constant_value()
        case "INT_CONSTANT" | "REAL_CONSTANT":
            return float(node.constant_value())
        case "AND":
            return all(value_of(part, state, bound) for part in node.args)
    parts = [value_of(part, state, bound) for part in node.args]
    match kind:
        case "NOT":
            return not parts[0]
        case "EQUALS":
            return parts[0] == parts[1]
        case "LE":
            return parts[0] <= parts[1] + 1e-9
        case "LT":
            return parts[0] < parts[1] - 1e-9
    return reduce(_ARITHMETIC[kind], parts)
