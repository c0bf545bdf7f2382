"""The states of traces as instances, in which the grounder evaluates conditions and numbers."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from unwritten.data.instance import Column, Instance, Kind, Objects, Relation
from unwritten.ground.conditions import Conditions
from unwritten.ground.frame import Frame
from unwritten.ground.rows import Floats, Ints, Mask
from unwritten.ground.stack import Stack
from unwritten.planning.signature import OBJECT, VALUE, Signature, Symbol, Type, set_name
from unwritten.planning.traces import Atom, State, Trace
from unwritten.rules import syntax as s


@dataclass(frozen=True)
class Bindings:
    """A row for each case: a state, and for each variable an object, by its position in the state's trace."""

    state: Ints
    objects: Mapping[str, Ints]

    def __len__(self) -> int:
        return len(self.state)

    def take(self, rows: Ints | Mask) -> "Bindings":
        return Bindings(self.state[rows], {name: column[rows] for name, column in self.objects.items()})


class History:
    """The states of all traces, numbered in turn. A step goes by the number of the state that it starts from.

    An action's parameters are bound to the objects in question, and never to all that they could stand for:
    six parameters over a hundred objects would be too many.
    """

    def __init__(
        self, signature: Signature, traces: Sequence[Trace], quantified: Iterable[Type] = ()
    ) -> None:
        self.signature, self.traces = signature, tuple(traces)
        self.states = [state for trace in traces for state in trace.states]
        lengths = [len(trace.states) for trace in traces]
        self.trace = np.repeat(np.arange(len(traces)), lengths)  # per state
        self.starts: list[int] = np.cumsum([0, *lengths[:-1]]).tolist()  # per trace
        self.steps = {
            start + i: step
            for trace, start in zip(traces, self.starts, strict=True)
            for i, step in enumerate(trace.steps)
        }
        self._labels = [tuple(sorted(trace.types)) for trace in traces]
        self._places = [{label: i for i, label in enumerate(labels)} for labels in self._labels]
        types = {*quantified, (OBJECT,)}
        self._stack = Stack([instance for k in range(len(traces)) for instance in self._instances(k, types)])

    def members(self, trace: int, type_: Type) -> list[int]:
        """The objects that the trace shows to be of a type."""
        wanted, types = self.signature.subtypes(type_), self.traces[trace].types
        return [i for i, label in enumerate(self._labels[trace]) if types[label] <= wanted]

    def abundance(self, call: s.Call) -> float:
        """How many atoms of this predicate a state has, on average."""
        return len(self._stack.relations[call.name].member) / len(self.states)

    def taken(self, action: Symbol) -> Bindings:
        """The steps that took this action."""
        states = [state for state, step in self.steps.items() if step[0] == action.key]
        objects = {
            parameter.word: np.array(
                [self._places[self.trace[k]][self.steps[k][i]] for k in states], np.int64
            )
            for i, parameter in enumerate(action.parameters, 1)
        }
        return Bindings(np.array(states, np.int64), objects)

    def evaluate(self, expression: s.Expression, cases: Bindings) -> Floats:
        """A number, or 1 and 0 for a condition; NaN where it needs a value that the state lacks."""
        evaluator, frame = self._frame(cases)
        values = evaluator.facts(expression, frame).values
        return np.where(frame.void | evaluator.root.void[cases.state], np.nan, values)

    def widened(self, cases: Bindings, scope: s.Scope) -> Bindings:
        """The cases of a statement in these steps: its other variables bound, and its condition true."""
        if len(scope.binders) > 1:
            evaluator, frame = self._frame(cases)
            inner = evaluator.expand(s.Scope(scope.binders[1:]), frame)
            start = self._stack.sets[OBJECT].starts[inner.member]
            bound = {name: evaluator.locate(s.Name(name), OBJECT, inner) - start for name in inner.own}
            cases = Bindings(inner.member, {**cases.take(inner.origin).objects, **bound})
        return cases.take(self.evaluate(scope.condition, cases) == 1) if scope.condition else cases

    def objects(self, argument: s.Expression, cases: Bindings) -> Ints:
        """What a variable or a constant stands for in each case."""
        if isinstance(argument, s.Name):
            return cases.objects[argument.name]
        assert isinstance(argument, s.Text)
        return np.array([places[argument.value] for places in self._places], np.int64)[
            self.trace[cases.state]
        ]

    def atoms(self, call: s.Call, cases: Bindings) -> list[Atom]:
        """The ground atom that a call stands for in each case."""
        key = self.signature.by_word[call.name].key
        columns = [self.objects(argument, cases).tolist() for argument in call.arguments]
        return [
            (key, *(self._labels[trace][i] for i in objects))
            for trace, *objects in zip(self.trace[cases.state].tolist(), *columns, strict=True)
        ]

    @cached_property
    def firsts(self) -> tuple[list[dict[str, int]], list[dict[Atom, int]]]:
        """For each trace, the first step that names each object, and the first state that has each atom."""
        named: list[dict[str, int]] = [{} for _ in self.traces]
        true: list[dict[Atom, int]] = [{} for _ in self.traces]
        for i in reversed(range(len(self.states))):
            named[self.trace[i]].update(dict.fromkeys(self.steps.get(i, ())[1:], i))
            true[self.trace[i]].update(dict.fromkeys(self.states[i].atoms, i))
        return named, true

    def step_name(self, state: int) -> str:
        trace = self.trace[state]
        return f"{self.traces[trace].name}, step {state - self.starts[trace] + 1}"

    def _frame(self, cases: Bindings) -> tuple[Conditions, Frame]:
        evaluator, everything = Conditions(self._stack), self._stack.sets[OBJECT]
        start = everything.starts[cases.state]
        own = {name: everything.facts(column + start) for name, column in cases.objects.items()}
        return evaluator, Frame(cases.state, evaluator.root, cases.state, own)

    def _instances(self, trace: int, types: set[Type]) -> list[Instance]:
        labels, places = self._labels[trace], self._places[trace]
        sets = {
            set_name(type_): Objects(Kind.TEXT, tuple(labels[i] for i in self.members(trace, type_)))
            for type_ in sorted(types)
        }
        states = self.traces[trace].states
        atoms = set[Atom]().union(*(state.atoms for state in states), *(state.values for state in states))
        rows = {atom: tuple(places[item] for item in atom[1:]) for atom in atoms}
        keys = {
            word: tuple(s.Dimension(f"key {i}", OBJECT) for i in range(len(symbol.parameters)))
            for word, symbol in self.signature.by_word.items()
        }
        return [Instance((), sets, self._relations(state, rows, keys)) for state in states]

    def _relations(
        self, state: State, rows: Mapping[Atom, tuple[int, ...]], keys: Mapping[str, tuple[s.Dimension, ...]]
    ) -> dict[str, Relation]:
        relations = {}
        for symbols, atoms in (
            (self.signature.predicates, state.atoms),
            (self.signature.functions, state.values),
        ):
            grouped: dict[str, list[Atom]] = {name: [] for name in symbols}
            for atom in atoms:
                grouped[atom[0]].append(atom)
            for name, some in grouped.items():
                values = {}
                if atoms is state.values:
                    values[VALUE] = Column(Kind.NUMBER, tuple(state.values[atom] for atom in some))
                word = symbols[name].word
                relations[word] = Relation(keys[word], tuple(rows[atom] for atom in some), values)
        return relations
