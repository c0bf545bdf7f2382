"""`infer`."""

import os
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from itertools import product
from pathlib import Path
from typing import Unpack

import numpy as np

from unwritten.api.data import Data, Reading, named_examples, options_of, read, typechecked
from unwritten.api.effort import Progress, effort_of, time_limited
from unwritten.api.rules import RulesSource, model_of
from unwritten.api.solutions import Conflict, Status, explained, solutions_of
from unwritten.data.examples import Example, Examples
from unwritten.data.instance import Value
from unwritten.errors import InputError, did_you_mean
from unwritten.ground.rows import Floats
from unwritten.io.atoms import SUFFIX, are_atoms, read_atoms
from unwritten.io.signature import key
from unwritten.io.write import write_examples, write_rows
from unwritten.learning.markov import require_boolean
from unwritten.learning.markov.inference import marginals, pins_of
from unwritten.rules.syntax import Model
from unwritten.solving.limit import Limit
from unwritten.solving.outcomes import Impossible, Unknown
from unwritten.solving.problem import Problem

MAX_OPEN = 100_000  # atoms. The sampler holds a few arrays of 128 numbers for each
_DOUBTFUL = 0.03  # a standard error that earns a warning


@dataclass(frozen=True)
class Belief:
    """An open atom. `error` is the standard error of a sampled probability, and None for an exact one."""

    decision: str
    objects: tuple[Value, ...]
    probability: float
    error: float | None
    most_probable: bool  # its value in the most probable world


@dataclass(frozen=True)
class Inferred:
    """`status` and `cost` are those of the most probable world."""

    status: Status
    beliefs: tuple[Belief, ...] = ()
    cost: float | None = None
    conflict: Conflict | None = None
    notes: tuple[str, ...] = ()
    _world: Examples | None = field(default=None, repr=False, compare=False)

    def save(self, path: str | os.PathLike[str]) -> None:
        """Write the most probable world as .db, or the beliefs as .csv, .tsv or .xlsx."""
        if self._world is None:
            raise InputError("there is no world to write", path)
        if Path(path).suffix.lower() == SUFFIX:
            return write_examples(path, self._world)
        arity = max((len(belief.objects) for belief in self.beliefs), default=0)
        header = [
            "decision",
            *(f"object{i + 1}" for i in range(arity)),
            "probability",
            "error",
            "most_probable",
        ]
        rows = (
            [
                b.decision,
                *b.objects,
                *[None] * (arity - len(b.objects)),
                b.probability,
                b.error,
                b.most_probable,
            ]
            for b in self.beliefs
        )
        return write_rows(path, [header, *rows])


@time_limited
def infer(
    rules: RulesSource,
    evidence: Data,
    *,
    query: str | Sequence[str] = (),
    example: str | int | None = None,
    seed: int = 0,
    time_limit: float | None = None,
    progress: Progress | None = None,
    **reading: Unpack[Reading],
) -> Inferred:
    """The most probable world given the evidence, and the probability of each atom that it leaves open.

    A world that keeps the hard rules has a probability in proportion to exp(-cost). `query` names the
    `decide` lines to ask about; by default, all. Of the others, what the evidence does not list is false,
    unless it says nothing about them at all.
    """
    effort = effort_of(seed, time_limit, 1, None, progress)
    model = model_of(rules)
    require_boolean(model.decisions)
    asked = _asked(query, model)
    examples, known = _evidence(evidence, asked, example, reading, model)
    values, notes = known.values, examples.notes
    if (count := int(np.isnan(values).sum())) > MAX_OPEN:
        cause = f"{count:,} atoms are open, over the limit of {MAX_OPEN:,}. Ask about fewer with --query"
        raise InputError(cause, known.source)
    effort.progress("Solving", 0)
    problem, pins = Problem(known.instance, model.active), pins_of(values)
    best = problem.solve(Limit.of(effort).shared(2), seed, pins=pins)
    if isinstance(best, Unknown):
        return Inferred("unknown", notes=notes)
    if isinstance(best, Impossible):
        return Inferred(
            "impossible", conflict=explained(problem, pins, Limit.of(effort), known.id), notes=notes
        )
    found = marginals(problem, values, best.values, effort)
    beliefs = tuple(
        Belief(
            name,
            objects,
            round(float(found.probabilities[place]), 6),
            None if found.is_exact[place] else round(float(found.errors[place]), 6),
            bool(best.values[place]),
        )
        for place, name, objects in _open_atoms(known, asked)
    )
    if (error := max((belief.error or 0 for belief in beliefs), default=0)) > _DOUBTFUL:
        cause = "the time ran out" if effort.expired else "the rules keep the sampler from moving freely"
        notes += (f"Some probabilities are rough, with a standard error of up to {error:.2f}: {cause}.",)
    world = replace(known, values=best.values > 0)
    cost = solutions_of(model, [world])[0].cost
    status: Status = "optimal" if best.optimal else "feasible"
    return Inferred(status, beliefs, cost, None, notes, replace(examples, items=(world,)))


def _asked(query: str | Sequence[str], model: Model) -> list[str]:
    names = {key(decision.name): decision.name for decision in model.decisions}
    parts = [query] if isinstance(query, str) else query
    words = [word.strip() for part in parts for word in part.split(",") if word.strip()]
    for word in words:
        if key(word) not in names:
            hint = (
                did_you_mean(word.split("(")[0], names.values()) or f" They are {', '.join(names.values())}"
            )
            raise InputError(f'--query takes the names of decide lines, and none is "{word}".{hint}')
    return [names[key(word)] for word in words] or list(names.values())


def _evidence(
    data: Data, asked: list[str], wanted: object, reading: Reading, model: Model
) -> tuple[Examples, Example]:
    """The data, and their one example with NaN for each open atom."""
    names = [decision.name for decision in model.decisions]
    sources = data if isinstance(data, list | tuple) else [data]
    if is_listed := are_atoms(sources):
        examples = typechecked(read_atoms(sources, options_of(reading), model, unsaid=names), model)
    else:
        examples = read(data, reading, model)
    chosen, *others = named_examples(examples, wanted)
    if others:
        cause = f'there are {len(examples):,} examples. Choose one, as in --example "{chosen.id}"'
        raise InputError(cause, chosen.source)
    values: Floats = chosen.values.astype(float)
    if not is_listed:  # a table's empty cells are open, and so is whatever a list of true decisions lacks
        is_table = not model.decisions[0].dimensions
        return examples, replace(chosen, values=values if is_table else np.where(values > 0, 1, np.nan))
    closed = named_examples(read_atoms(sources, options_of(reading), model), wanted)[0]
    notes = []
    for name, span in chosen.instance.spans.items():
        if name not in asked and np.isnan(values[span]).all():
            notes.append(f"The evidence says nothing of {name}, so it is taken as unknown and not as false.")
        elif name not in asked:
            values[span] = closed.values[span]
    return replace(examples, notes=(*examples.notes, *notes)), replace(chosen, values=values)


def _open_atoms(known: Example, asked: list[str]) -> list[tuple[int, str, tuple[Value, ...]]]:
    instance, is_open = known.instance, np.isnan(known.values)
    return [
        (place, decision.name, objects)
        for decision in instance.decisions
        if decision.name in asked
        for place, objects in enumerate(
            product(*(instance.sets[dimension.set].labels for dimension in decision.dimensions)),
            instance.spans[decision.name].start,
        )
        if is_open[place]
    ]
