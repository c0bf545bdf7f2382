"""`.db` files as examples: each predicate is a `decide` line, and each file an example."""

import math
import re
from collections import Counter
from collections.abc import Collection, Iterator, Sequence
from pathlib import Path

import numpy as np

from unwritten.data.examples import Example, Examples
from unwritten.data.instance import Instance, Kind, Objects, Relation, Value
from unwritten.errors import InputError
from unwritten.io.cells import spell
from unwritten.io.files import reading, table_files
from unwritten.io.folders import Source, is_path
from unwritten.io.instances import MAX_DECISIONS
from unwritten.io.kinds import fold
from unwritten.io.literals import Literal, World, atom_text, read_worlds
from unwritten.io.objects import natural
from unwritten.io.options import DataOptions
from unwritten.io.signature import Signature, key
from unwritten.rules.syntax import Model, Text
from unwritten.rules.walk import descendants

SUFFIX = ".db"


def are_atoms(sources: Source) -> bool:
    """Whether any source is a `.db` file, or a folder of them."""
    return any(map(_files, sources if isinstance(sources, list | tuple) else [sources]))


def read_atoms(
    sources: Sequence[Source], options: DataOptions, model: Model | None, unsaid: Collection[str] = ()
) -> Examples:
    """An atom that is not listed is false, except that for the decisions named in `unsaid` it is unknown."""
    for flag in ("layout", "facts", "off", "sheets", "grid_range"):
        if getattr(options, flag):
            raise InputError(f"--{flag.replace('_', '-')} does not apply to .db files. Leave it out")
    worlds: dict[tuple[str, str], World] = {}
    for number, source in enumerate(sources):
        if not (files := _files(source)):
            raise InputError(
                ".db files cannot be pooled with other data", source if is_path(source) else None
            )
        for file in files:
            found = read_worlds(file, options.encoding)
            for i, world in enumerate(found, 1):
                worlds[f"{number} {file}", file.stem + f" {i}" * (len(found) > 1)] = world
    signature = Signature(list(worlds.values()), options.columns, model)
    builder = _Builder(signature, model, options.text, unsaid)
    items = tuple(builder.example(id_, world) for (_, id_), world in worlds.items())
    return Examples(items, True, (*signature.notes, *builder.notes), signature.titles)


def atom_lines(examples: Examples) -> Iterator[str]:
    """The sets, so that objects in no true atom are kept, and then the true atoms."""
    for number, example in enumerate(examples):
        yield from ["---"] * bool(number)
        for name, objects in example.instance.sets.items():
            yield f"{name} = {{{atom_text('', list(map(spell, objects.labels)))[1:-1]}}}"
        for name, relation in example.instance.relations.items():
            labels = [example.instance.sets[dimension.set].labels for dimension in relation.keys]
            for row in relation.rows:
                constants = [spell(some[i]) for some, i in zip(labels, row, strict=True)]
                yield atom_text(examples.titles.get(name, name), constants)
        for decision in examples.decisions:
            for atom in example.true(decision):
                yield atom_text(examples.titles.get(decision.name, decision.name), list(map(spell, atom)))


def _files(source: Source) -> list[Path]:
    if not is_path(source):
        return []
    if not (path := Path(source)).is_dir():
        return [path] if path.suffix.lower() == SUFFIX else []
    with reading(path):
        files = [f for f in path.iterdir() if f.suffix.lower() == SUFFIX and not f.name.startswith(".")]
    files = [file for file in files if file.name.lower() != "thumbs.db"]  # Windows leaves these about
    return [] if table_files(path) else sorted(files, key=lambda file: natural(file.name))


class _Builder:
    def __init__(
        self, signature: Signature, model: Model | None, text: Collection[str], unsaid: Collection[str]
    ) -> None:
        self.signature, self.unsaid = signature, unsaid
        self.notes: list[str] = []
        self.known = (
            {line.set: [spell(o.value) for o in line.objects] for line in model.known} if model else {}
        )
        quoted = (
            [n.value for r in model.rules for n in descendants(r) if isinstance(n, Text)] if model else []
        )
        self.labels = {
            name: self._labels(uses, self.known.get(name, []), quoted, name in text)
            for name, uses in signature.constants.items()
        }
        self._instances: dict[object, Instance] = {}

    def _labels(
        self, uses: Counter[str], known: list[str], quoted: list[str], is_text: bool
    ) -> dict[str, Value]:
        """The object of each folded constant: a number, or else the rules' spelling, or the commonest."""
        spellings = [*known, *(text for text, _ in uses.most_common())]
        if not is_text and all(re.fullmatch(r"0|-?[1-9]\d{0,14}", text, re.ASCII) for text in spellings):
            return {text: int(text) for text in spellings}
        usual = {fold(text): text for text in reversed(spellings)}
        usual |= {fold(text): text for text in quoted if fold(text) in usual}
        if odd := [text for text in uses if usual[fold(text)] != text]:
            more = f", and {len(odd) - 1:,} more likewise" * (len(odd) > 1)
            self.notes.append(f'"{odd[0]}" is read as "{usual[fold(odd[0])]}"{more}.')
        return dict(usual)

    def example(self, id_: str, world: World) -> Example:
        sets = self._sets(world)
        places = {
            name: {label: i for i, label in enumerate(objects.labels)} for name, objects in sets.items()
        }
        said: dict[str, dict[tuple[int, ...], Literal]] = {name: {} for name in self.signature.predicates}
        for literal in world.literals:
            if (predicate := self.signature.predicates.get(name := key(literal.predicate))) is None:
                continue
            pairs = zip(predicate.dimensions, literal.constants, strict=True)
            index = tuple(places[d.set][self.labels[d.set][fold(constant)]] for d, constant in pairs)
            if (first := said[name].setdefault(index, literal)).truth != literal.truth:
                raise InputError(
                    f"line {first.line} says otherwise of this atom. Delete one of them",
                    world.file,
                    literal.line,
                    literal.column,
                )
        instance = self._instance(sets, said)
        if instance.width > MAX_DECISIONS:
            raise InputError(
                f"its objects make {instance.width:,} atoms, over the limit of {MAX_DECISIONS:,}", world.file
            )
        values = np.zeros(instance.width)
        for decision in instance.decisions:
            tensor = values[instance.spans[decision.name]].reshape(instance.shape(decision))
            tensor[...] = math.nan if decision.name in self.unsaid else 0
            for index, literal in said[key(decision.name)].items():
                tensor[index] = math.nan if literal.truth is None else literal.truth
        return Example(id_, instance, values if np.isnan(values).any() else values > 0, str(world.file))

    def _sets(self, world: World) -> dict[str, Objects]:
        seen = {name: set(self.known.get(name, ())) for name in self.labels}
        for name, constant in self.signature.mentions(world):
            seen[name].add(constant)
        sets = {}
        for name, constants in seen.items():
            if not constants:
                raise InputError(
                    f"nothing says which {name} there are. Add a line such as {name} = {{A, B}}", world.file
                )
            labels = {self.labels[name][fold(constant)] for constant in constants}
            kind = Kind.TEXT if isinstance(next(iter(labels)), str) else Kind.NUMBER
            order = sorted(labels, key=lambda label: natural(label) if isinstance(label, str) else (label,))
            sets[name] = Objects(kind, tuple(order))
        return sets

    def _instance(
        self, sets: dict[str, Objects], said: dict[str, dict[tuple[int, ...], Literal]]
    ) -> Instance:
        relations = {
            fact.name: Relation(
                fact.dimensions, tuple(sorted(i for i, x in said[key(fact.name)].items() if x.truth))
            )
            for fact in self.signature.facts
        }
        content = (*(objects.labels for objects in sets.values()), *(r.rows for r in relations.values()))
        return self._instances.setdefault(content, Instance(self.signature.decisions, sets, relations))
