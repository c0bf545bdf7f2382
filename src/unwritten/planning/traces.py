"""Traces: states, and the actions that led from each to the next."""

from collections import Counter
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass
from pathlib import Path

from unwritten.errors import InputError
from unwritten.io.files import PathLike, read_text, reading
from unwritten.planning.declarations import symbol_of, typed
from unwritten.planning.forms import Form, number_in, parse_forms
from unwritten.planning.signature import OBJECT, Signature, Symbol

Atom = tuple[str, ...]  # the name of a predicate, a function or an action, then its objects

SUFFIXES = (".traj", ".trajectory", ".trace")  # of the files that are read from a folder
_STATES = (":state", ":init")
_ACTIONS = (":action", "operator:", ":operator")


@dataclass(frozen=True)
class State:
    """Atoms that are not listed are false; functions that are not listed have no value."""

    atoms: frozenset[Atom]
    values: Mapping[Atom, float]


@dataclass(frozen=True)
class Trace:
    """Step i leads from state i to state i + 1. `types` has the types that each object could be of."""

    name: str
    source: str
    states: tuple[State, ...]
    steps: tuple[Atom, ...]
    types: Mapping[str, frozenset[str]]


def atom_text(atom: Atom) -> str:
    return f"({' '.join(atom)})"


def trace_files(paths: Iterable[PathLike]) -> list[Path]:
    """The files named, and the traces in the folders named."""
    files = []
    for path in map(Path, paths):
        with reading(path):
            inside = sorted(path.iterdir()) if path.is_dir() else None
        found = [path] if inside is None else [file for file in inside if file.suffix.lower() in SUFFIXES]
        if not found:
            raise InputError(f"this folder has no file that ends in {', '.join(SUFFIXES)}", path)
        files += found
    if not files:
        raise InputError("name at least one trace")
    return files


def read_traces(paths: Iterable[PathLike], signature: Signature) -> list[Trace]:
    return [
        trace for file in trace_files(paths) for trace in parse_traces(read_text(file), signature, str(file))
    ]


def parse_traces(text: str, signature: Signature, file: str = "trace") -> list[Trace]:
    """A file holds one trace, or several in turn. One trace may go without its outer brackets."""
    forms = parse_forms(text, file)
    if not forms:
        raise InputError("there is no trace in this file", file)
    if forms[0].head == "define":
        raise forms[0].error("this is a domain or a problem, not a trace")
    if forms[0].head in (*_STATES, ":objects"):
        forms = [Form(tuple(forms), forms[0].source, forms[0].offset)]
    names = [Path(file).stem + f"#{i + 1}" * (len(forms) > 1) for i in range(len(forms))]
    return [_Reader(signature).trace(form, name, file) for form, name in zip(forms, names, strict=True)]


class _Reader:
    """Reads one trace, and narrows down each object's type by the places that it fills."""

    def __init__(self, signature: Signature) -> None:
        self.signature = signature
        self.types = {name: frozenset(type_) for name, type_ in signature.constants.items()}
        self.checked: dict[str, set[tuple[Form | str, ...]]] = {"predicate": set(), "function": set()}

    def trace(self, whole: Form, name: str, file: str) -> Trace:
        if whole.head not in ("", ":trajectory", "trajectory", ":trace"):
            raise whole.error("a trace is (:trajectory (:state ...) (:action (...)) (:state ...) ...)")
        states: list[State] = []
        steps: list[Atom] = []
        last = whole
        for last in whole.forms(1 if whole.head else 0):
            if last.head == ":objects" and not states:
                declared = typed(last, last.items[1:], self.signature.parents)
                self.types |= {item: self.signature.subtypes(type_) for item, type_ in declared}
            elif len(states) == len(steps) and last.head in _STATES:
                states.append(self._state(last))
            elif len(states) > len(steps) and last.head in _ACTIONS:
                steps.append(self._step(last))
            else:
                wanted = "(:state ...)" if len(states) == len(steps) else "(:action (...))"
                raise last.error(f"expected {wanted} here: states and actions take turns")
        if len(states) == len(steps):
            raise last.error("a trace must end with a state")
        # The commonest uses go first, so that a step that names a wrong object cannot settle its type.
        uses = Counter(
            (item, parameter.type)
            for step in steps
            for item, parameter in zip(step[1:], self.signature.actions[step[0]].parameters, strict=True)
        )
        for (item, type_), _ in uses.most_common():
            self._narrow(item, type_)
        return Trace(name, file, tuple(states), tuple(steps), self.types)

    def _narrow(self, item: str, type_: tuple[str, ...]) -> bool:
        """Whether the object can be of this type. If so, it is from now on."""
        possible = self.signature.subtypes(type_)
        possible &= self.types.get(item) or self.signature.subtypes((OBJECT,))
        if possible:
            self.types[item] = possible
        return bool(possible)

    def _state(self, state: Form) -> State:
        atoms: set[Atom] = set()
        values: dict[Atom, float] = {}
        denied: list[Form] = []
        for form in state.forms():
            match form.items:
                case ("=", Form() as function, given) if (value := number_in(given)) is not None:
                    atom = self._atom(function, self.signature.functions, "function")
                    if values.setdefault(atom, value) != value:
                        raise form.error(f"{atom_text(atom)} has two values in this state")
                case ("=", *_):
                    raise form.error(
                        "a value is written (= (FUNCTION OBJECT ...) NUMBER), with a decimal point"
                    )
                case ("not", Form() as false):
                    denied.append(false)
                case _:
                    atoms.add(self._atom(form, self.signature.predicates, "predicate"))
        for form in denied:
            if self._atom(form, self.signature.predicates, "predicate") in atoms:
                raise form.error("this is both true and false in one state")
        return State(frozenset(atoms), values)

    def _atom(self, form: Form, symbols: Mapping[str, Symbol], what: str) -> Atom:
        if form.items not in self.checked[what]:
            symbol = symbol_of(form, symbols, what)
            for item, parameter in zip(_objects(form), symbol.parameters, strict=True):
                if not self._narrow(item, parameter.type):
                    wanted, known = " or ".join(parameter.type), " or ".join(sorted(self.types[item]))
                    raise form.error(f'"{item}" must be of type {wanted} here, but elsewhere it is {known}')
            self.checked[what].add(form.items)
        return form.items  # type: ignore[return-value]

    def _step(self, form: Form) -> Atom:
        match form.items[1:]:
            case (Form() as call,):
                pass
            case (Form(), _, *_):
                raise form.error("a step has one action")
            case items:
                call = Form(items, form.source, form.offset)
        return (symbol_of(call, self.signature.actions, "action").key, *_objects(call))


def _objects(form: Form) -> Iterator[str]:
    for word in form.words()[1:]:
        if word[0] in "?:":
            raise form.error(f'"{word}" is not an object')
        yield word


def misfits(step: Atom, trace: Trace, signature: Signature) -> list[tuple[str, str]]:
    """The objects of a step that cannot be of their parameters' types, each with the type that is wanted."""
    return [
        (item, " or ".join(parameter.type))
        for item, parameter in zip(step[1:], signature.actions[step[0]].parameters, strict=True)
        if trace.types[item].isdisjoint(signature.subtypes(parameter.type))
    ]
