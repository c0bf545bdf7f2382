"""The predicates of `.db` files, and the set that each argument ranges over."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from itertools import chain, count

from unwritten.errors import InputError, did_you_mean
from unwritten.io.dimensions import MAX_DIMENSIONS, are_names, overlap
from unwritten.io.kinds import fold
from unwritten.io.literals import Literal, World
from unwritten.rules.names import normal
from unwritten.rules.syntax import Call, Decision, Dimension, Model, Sort
from unwritten.rules.walk import descendants

_Place = tuple[str, int]  # a predicate's key, and an argument's position


def key(name: str) -> str:
    """Equal for `AdvisedBy`, `advised_by` and `ADVISEDBY`."""
    return normal(name).replace("_", "")


class Signature:
    """Without a model, each predicate is a decision. With one, others that its rules use are `facts`."""

    def __init__(self, worlds: Sequence[World], names: Sequence[str], model: Model | None) -> None:
        self.notes: list[str] = []
        if model and any(decision.sort is not Sort.BOOLEAN for decision in model.decisions):
            raise InputError("to be read with .db files, every decide line must be true or false", model.file)
        declared = {key(decision.name): decision for decision in (model.decisions if model else ())}
        firsts = _first_uses(worlds, declared)
        if not firsts and not model:
            raise InputError("there are no atoms. Write one a line, such as Smokes(Anna)", worlds[0].file)
        called = {k: _snake(literal.predicate) for k, (literal, _) in firsts.items() if k not in declared}
        if model:
            called = self._used(firsts, called, model)
        sets = _sets(worlds, declared, {k: len(firsts[k][0].constants) for k in called}, names, model)
        found = {
            k: Decision(name, _dimensions([sets[k, i] for i in range(len(firsts[k][0].constants))]))
            for k, name in called.items()
        }
        self.predicates = declared | found
        self.decisions = tuple((declared or found).values())
        self.facts = tuple(found.values()) if model else ()
        self.titles = {p.name: firsts[k][0].predicate for k, p in self.predicates.items() if k in firsts}
        self.constants: dict[str, Counter[str]] = {
            dimension.set: Counter() for p in self.predicates.values() for dimension in p.dimensions
        }
        for name, constant in chain.from_iterable(map(self.mentions, worlds)):
            self.constants[name][constant] += 1
        if self.constants and not model:
            shown = (f"{p.name}({', '.join(d.set for d in p.dimensions)})" for p in self.decisions)
            hint = " To name the sets, list them in --columns." * (
                sets.get((next(iter(found)), 0)) == "thing"
            )
            self.notes.append(f"The atoms are read as {', '.join(shown)}.{hint}")

    def mentions(self, world: World) -> Iterator[tuple[str, str]]:
        """Each use of a constant, with its set."""
        for name, constants in world.domains.items():
            if normal(name) in self.constants:
                yield from ((normal(name), constant) for constant in constants)
        for literal in world.literals:
            if predicate := self.predicates.get(key(literal.predicate)):
                yield from zip((d.set for d in predicate.dimensions), literal.constants, strict=True)

    def _used(
        self, firsts: dict[str, tuple[Literal, World]], undeclared: dict[str, str], model: Model
    ) -> dict[str, str]:
        """The predicates without a `decide` line that the rules use, as the rules spell them."""
        calls = {key(n.name): n.name for r in model.rules for n in descendants(r) if isinstance(n, Call)}
        names = [decision.name for decision in model.decisions]
        for k in (k for k in undeclared if k not in calls):
            literal, world = firsts[k]
            cause = f'the rules have no "{literal.predicate}"'
            if hint := did_you_mean(literal.predicate, names):
                cause += f".{hint} Correct it, or give it a decide line"
                raise InputError(cause, world.file, literal.line, literal.column)
            self.notes.append(f"{world.file}, line {literal.line}: {cause}; its atoms are left out.")
        return {k: calls[k] for k in undeclared if k in calls}


def _first_uses(worlds: Sequence[World], declared: dict[str, Decision]) -> dict[str, tuple[Literal, World]]:
    """Where each predicate first occurs. It must always have the same number of arguments."""
    firsts: dict[str, tuple[Literal, World]] = {}
    for world in worlds:
        for literal in world.literals:
            first, origin = firsts.setdefault(k := key(literal.predicate), (literal, world))
            wanted = len(declared[k].dimensions if k in declared else first.constants)
            if (given := len(literal.constants)) != wanted:
                where = "in the rules" if k in declared else f"on line {first.line} of {origin.file.name}"
                cause = f"{literal.predicate} has {given} argument{'s' * (given != 1)}, but {wanted} {where}"
                raise InputError(f"{cause}. Make them agree", world.file, literal.line, literal.column)
            if given > MAX_DIMENSIONS:
                cause = f"{given} arguments are over the limit of {MAX_DIMENSIONS}"
                raise InputError(cause, world.file, literal.line, literal.column)
    return firsts


def _sets(
    worlds: Sequence[World],
    declared: dict[str, Decision],
    arities: dict[str, int],
    names: Sequence[str],
    model: Model | None,
) -> dict[_Place, str]:
    """The set of each undeclared argument: a named one with which it shares constants, or else a new one."""
    seen: dict[_Place, set[str]] = {(k, i): set() for k, arity in arities.items() for i in range(arity)}
    named: dict[str, set[str]] = defaultdict(set)
    for line in model.known if model else ():
        named[line.set] |= {fold(str(item.value)) for item in line.objects}
    for world in worlds:
        for name, constants in world.domains.items():
            named[normal(name)] |= set(map(fold, constants))
        for literal in world.literals:
            k = key(literal.predicate)
            for i, constant in enumerate(map(fold, literal.constants)):
                if k in declared:
                    named[declared[k].dimensions[i].set].add(constant)
                elif k in arities:
                    seen[k, i].add(constant)
    groups: list[tuple[list[_Place], set[str]]] = []
    sets: dict[_Place, str] = {}
    for place, objects in seen.items():
        if fitting := [name for name in named if _are_alike(objects, named[name])]:
            sets[place] = max(fitting, key=lambda name: len(objects & named[name]))
            continue
        alike = [group for group in groups if _are_alike(objects, group[1])]
        merged = [place, *(p for places, _ in alike for p in places)], objects.union(*(o for _, o in alike))
        groups.insert(groups.index(alike[0]) if alike else len(groups), merged)
        groups = [group for group in groups if group not in alike]
    spare = chain(map(normal, names), ["thing"], (f"thing_{n}" for n in count(2)))
    fresh = (name for name in spare if name not in named and key(name) not in arities)
    for places, objects in groups:
        shared = (sets[p] for p in list(sets) if _are_alike(objects, seen[p]))
        sets |= dict.fromkeys(places, next(shared, None) or next(fresh))
    return sets


def _are_alike(one: set[str], other: set[str]) -> bool:
    """A shared name shows one set. Numbers are shared by chance, so most of them must be."""
    return are_names(one & other) or overlap(one, other) > 0.5


def _dimensions(sets: list[str]) -> tuple[Dimension, ...]:
    def title(i: int, name: str) -> str:
        return (
            name if sets.count(name) == 1 else f"{name}{'_' * name[-1].isdigit()}{sets[: i + 1].count(name)}"
        )

    return tuple(Dimension(title(i, name), name) for i, name in enumerate(sets))


def _snake(predicate: str) -> str:
    return normal(re.sub(r"(?<=[a-z])(?=[A-Z])", "_", predicate))
