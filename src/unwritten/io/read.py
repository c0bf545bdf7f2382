"""Read examples from files or from memory, in any layout."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field, replace
from itertools import chain, compress
from tempfile import SpooledTemporaryFile

import numpy as np
from numpy.typing import NDArray

from unwritten.data.examples import Example, Examples
from unwritten.data.instance import Instance
from unwritten.errors import InputError, some
from unwritten.io.atoms import are_atoms, read_atoms
from unwritten.io.cells import spell
from unwritten.io.folders import Folder, Opener, Source, is_path, is_row
from unwritten.io.grid.codes import is_leave, plainly_off
from unwritten.io.grid.read import is_plainly_a_grid, read_grids
from unwritten.io.grid.roles import code_set, has_shifts
from unwritten.io.history import with_history
from unwritten.io.instances import Assembler
from unwritten.io.kinds import Interpreter, fold
from unwritten.io.options import DataOptions
from unwritten.io.schema import Schema, find_schema
from unwritten.io.selection import select
from unwritten.rules.syntax import Model

MAX_HELD_BYTES = 2_000_000_000  # of all examples' decisions together
_BATCH_BYTES = 2_000_000
_BATCH_EXAMPLES = 1000
_BATCH_INSTANCES = 64
_SPOOL_BYTES = 4_000_000  # beyond this, rows wait in a temporary file
_DEFAULTS = DataOptions()


@dataclass(frozen=True)
class _Reading:
    examples: Iterator[Example]
    solved: bool
    titles: Mapping[str, str]
    notes: list[str]
    ignored: tuple[str, ...] = ()
    margins: Mapping[str, tuple[str, ...]] = field(default_factory=dict)
    away: tuple[str, ...] = ()
    reading: tuple[tuple[str, str], ...] = ()
    unplanned: list[Example] = field(default_factory=list)
    are_plans: bool = False  # and so no longer unplanned, whatever their sheets hold

    def planned(self) -> Iterator[Example]:
        for example in self.examples:
            if example.origin and example.origin.is_set_aside and not self.are_plans:
                self.unplanned.append(example)
            else:
                yield example

    def collect(self, items: Iterable[Example]) -> Examples:
        notes = tuple(dict.fromkeys(self.notes))
        examples = Examples(tuple(items), self.solved, notes, self.titles, self.ignored, self.margins)
        return replace(examples, away=self.away, unplanned=tuple(self.unplanned), reading=self.reading)


def read_examples(
    sources: Source | Sequence[Source], options: DataOptions = _DEFAULTS, model: Model | None = None
) -> Examples:
    """Pool the examples of one source or several. With `model`, they are read in its terms.

    A source is a path, a data frame, a sequence of rows, or a mapping from table names to frames or rows.
    """
    with _open(sources, options, model) as reading:
        items, held = [], 0
        for example in reading.planned():
            items.append(example)
            held += example.values.nbytes
            if held > MAX_HELD_BYTES:
                raise InputError(
                    f"the first {len(items):,} examples are already over the limit of "
                    f"{MAX_HELD_BYTES // 10**9} GB of decisions. Use fewer of them",
                    example.source,
                )
        return reading.collect(items)


def stream_examples(
    sources: Source | Sequence[Source], options: DataOptions = _DEFAULTS, model: Model | None = None
) -> Iterator[Examples]:
    """The same examples in the same order, a batch at a time. Each batch has all the notes so far."""
    with _open(sources, options, model) as reading:
        items: list[Example] = []
        instances, held = set[Instance](), 0
        for example in reading.planned():
            if held >= _BATCH_BYTES or len(items) == _BATCH_EXAMPLES or len(instances) == _BATCH_INSTANCES:
                yield reading.collect(items)
                items, instances, held = [], set(), 0
            items.append(example)
            instances.add(example.instance)
            held += example.values.nbytes
        if items:
            yield reading.collect(items)


def read_decisions(path: Source, instance: Instance, options: DataOptions = _DEFAULTS) -> NDArray[np.intp]:
    """The ascending positions, in an example's values, of the decisions that a file lists.

    A column that is left out, or a cell that is left empty, stands for all the objects of its dimension.
    """
    return _selected(path, instance, options)[0]


def read_values(path: Source, instance: Instance, options: DataOptions = _DEFAULTS) -> dict[int, float]:
    """The decided values that the same file gives, by their positions."""
    return _selected(path, instance, options)[1]


def _selected(
    path: Source, instance: Instance, options: DataOptions
) -> tuple[NDArray[np.intp], dict[int, float]]:
    names = [dimension.name for decision in instance.decisions for dimension in decision.dimensions]
    with _opener(replace(options, sheets=()), names or [d.name for d in instance.decisions]) as opener:
        return select(opener, path, instance)


@contextmanager
def _opener(options: DataOptions, names: Sequence[str]) -> Iterator[Opener]:
    expected = [column.split("=")[-1].strip() for column in options.columns] or names
    with SpooledTemporaryFile(_SPOOL_BYTES) as spool:
        yield Opener(options, spool, tuple(expected), [])


@contextmanager
def _open(sources: Source, options: DataOptions, model: Model | None) -> Iterator[_Reading]:
    if hasattr(type(sources), "_examples"):  # what `solve` or `repair` made, with its facts and history
        if (plans := sources._examples) is None:
            raise InputError(f'there are no solutions: the status is "{sources.status}"')
        yield _Reading(
            iter(plans), True, plans.titles, [], plans.ignored, plans.margins, plans.away, are_plans=True
        )
        return
    named = _named(sources)
    model = model if model and model.decisions else None
    if are_atoms(paths := [source for _, source in named]):
        worlds = read_atoms(paths, options, model)
        yield _Reading(iter(worlds), True, worlds.titles, list(worlds.notes))
        return
    names = [dimension.name for dimension in model.decisions[0].dimensions] if model else []
    is_table = options.layout == "table" or (options.layout is None and model is not None and not names)
    if is_table and model:
        names = [decision.name for decision in model.decisions]
    if is_table and options.off:
        raise InputError("--off does not apply to a table. Leave it out")
    may_guess = not options.off and options.away is None
    off = _ignored((*options.off, *(options.away or ())), model)
    options = replace(options, off=off, remembered=model.reading if model else ())
    with _opener(options, names) as opener:
        if is_table:
            from unwritten.io.variables import read_variables

            examples, titles, solved = read_variables(
                named, opener, Interpreter(options, opener.notes), model
            )
            yield _Reading(examples, solved, titles, opener.notes, reading=options.memorable)
            return
        folders, ignored, away = _folders(named, opener, model)
        reader = Interpreter(replace(options, off=(*ignored, *away)), opener.notes)
        if options.grid_range and not any(folder.headings for folder in folders):
            raise InputError("--grid-range applies only with --layout grid")
        facts = {} if options.facts is None else opener.tables(options.facts, "facts")
        facts.pop("solutions", None)
        if labels := facts.pop("examples", None):
            labels.require("example")
        schema = find_schema(folders, facts, reader, model)
        if model and may_guess and (words := _off_words(schema, model, (*ignored, *away), opener.notes)):
            away += tuple(filter(is_leave, words))
            ignored += tuple(word for word in words if word not in away)
            reader = Interpreter(replace(options, off=(*ignored, *away)), opener.notes)
        assembler = Assembler(schema, reader, model, labels, away)
        solved = any(folder.solutions and folder.solutions.length for folder in folders)
        examples = with_history(assembler.examples, model, opener.notes)
        solved &= all(column.cells != [""] for part in schema.parts for column in part.values)
        yield _Reading(
            examples,
            solved,
            schema.titles(),
            opener.notes,
            ignored,
            schema.margins(),
            away,
            options.memorable,
        )


def _folders(
    named: Sequence[tuple[str, Source]], opener: Opener, model: Model | None
) -> tuple[list[Folder], tuple[str, ...], tuple[str, ...]]:
    """With the codes that are days off, and those that are absences. Grids are understood together."""
    options = opener.options
    are_grids = [
        options.layout == "grid" or (options.layout is None and is_plainly_a_grid(source, opener, model))
        for _, source in named
    ]
    if not any(are_grids):
        absent = set(map(fold, (model.away if model else ()) if options.away is None else options.away))
        away = tuple(code for code in options.off if fold(code) in absent)
        folders = [folder for name, source in named for folder in opener.folders(source, name)]
        return folders, tuple(code for code in options.off if code not in away), away
    grids = read_grids(list(compress(named, are_grids)), opener, model)
    made = iter(grids.folders)
    each = (
        next(made) if is_grid else opener.folders(x, name)
        for (name, x), is_grid in zip(named, are_grids, strict=True)
    )
    return list(chain.from_iterable(each)), grids.ignored, grids.away


def _off_words(schema: Schema, model: Model, off: Sequence[str], notes: list[str]) -> list[str]:
    """Among the shifts of lists and folders that have no table of them, such words as "Off" and "Sick"."""
    name = code_set(schema.decision)
    if name is None or not has_shifts(schema.decision):
        return []
    at = [dimension.set for dimension in schema.decision.dimensions].index(name)
    parts = [x for x in schema.parts if x.columns and all(listing.set != name for listing in x.listings)]
    codes = {fold(spell(c)): spell(c) for x in parts if not x.folder.headings for c in x.columns[at].cells}
    words = plainly_off([code for key, code in codes.items() if key not in map(fold, off)], model, name)
    if words:
        notes.append(f'Read as no {name}: {some(words)}. If that is wrong, add it to "objects {name}:".')
    return words


def _ignored(off: tuple[str, ...], model: Model | None) -> tuple[str, ...]:
    """The codes of --off, after those that the rules remember."""
    codes: dict[str, str] = {}
    for code in (*model.ignored, *model.away, *off) if model else off:
        codes.setdefault(fold(code), code)
    if model is None:
        return tuple(codes.values())
    for line in (line for line in model.known if line.set == code_set(model.decisions[0])):
        if both := [spell(item.value) for item in line.objects if fold(spell(item.value)) in codes]:
            raise InputError(
                f'"{both[0]}" cannot both mean off and be a {line.set}. '
                f'Take it out of --off, "ignore:" and "away:", or else out of "objects {line.set}:"',
                model.file,
            )
    return tuple(codes.values())


def _named(sources: Source) -> list[tuple[str, Source]]:
    """Each source with what messages call it. Rows are one source, and a list of lists of rows is several."""
    if not (is_path(sources) or isinstance(sources, Mapping) or hasattr(sources, "columns")):
        if not isinstance(sources, Iterable):
            raise InputError(f"expected a path, a data frame or rows, not {type(sources).__name__}")
        sources = list(sources)
        if not sources:
            raise InputError("there are no data to read")
    if not isinstance(sources, list) or _is_row_of_cells(sources[0]):
        sources = [sources]
    return [
        (str(source) if is_path(source) else "data" if len(sources) == 1 else f"data {number}", source)
        for number, source in enumerate(sources, 1)
    ]


def _is_row_of_cells(item: Source) -> bool:
    if not is_row(item):
        return False
    cells = list(item.values() if isinstance(item, Mapping) else item)
    return not all(is_row(cell) or hasattr(cell, "columns") for cell in cells)
