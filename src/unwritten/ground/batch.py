"""Examples side by side, so that a rule is evaluated on all of them at once."""

import math
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from unwritten.data.examples import Example
from unwritten.data.instance import Instance
from unwritten.ground.rows import Floats, Ints
from unwritten.ground.stack import Stack
from unwritten.rules.values import value_lines

# Batches of this many values keep a rule's arrays within about 100 MB.
_VALUES = 1_000_000
# Grounding takes several times the memory of evaluating, and is only shared within one instance.
_WIDTH = 150_000


@dataclass(frozen=True, eq=False)
class Batch:
    """Examples of one instance share a member of the stack, and lie in different *layers*."""

    stack: Stack
    values: Floats  # (decisions, layers)
    example: Ints  # (members, layers): the example's position in the input, or -1 for an empty place
    certain: frozenset[str] = frozenset()  # the decided values that have a row everywhere

    @staticmethod
    def of(
        examples: Sequence[Example], positions: Sequence[int] | None = None, *, complete: bool = False
    ) -> "Batch":
        """With `complete`, a value without a row is 0, as `guarded` rules need."""
        places = _by_instance(examples, range(len(examples)) if positions is None else positions)
        layers = -(-sum(map(len, places.values())) // len(places))
        members = [
            (i, some[k : k + layers]) for i, some in places.items() for k in range(0, len(some), layers)
        ]
        stack = Stack([instance for instance, _ in members])
        certain = frozenset(value_lines(stack.instances[0].decisions) if complete else ())
        values, example = np.zeros((stack.width, layers)), np.full((len(members), layers), -1)
        for member, (instance, some) in enumerate(members):
            start = stack.starts[member]
            own = [examples[k].values for k in some]
            if complete and value_lines(instance.decisions):
                own, there = map(list, zip(*(completed(examples[k]) for k in some), strict=True))
                certain = certain.intersection(*there)
            values[start : start + instance.width, : len(some)] = np.stack(own, 1)
            example[member, : len(some)] = some
        return Batch(stack, values, example, certain)

    @staticmethod
    def given(examples: Sequence[Example], positions: Sequence[int]) -> "Batch":
        """Each example is a member whose decisions are facts. Rows then have only their offsets."""
        values, certain = zip(*(completed(examples[k]) for k in positions), strict=True)
        stack = Stack([examples[k].instance for k in positions], values)
        return Batch(stack, np.zeros((0, 1)), np.array(positions)[:, None], frozenset.intersection(*certain))


def completed(example: Example) -> tuple[NDArray[Any], frozenset[str]]:
    """The example's values with 0 for each that has no row, and the names of those that lack none."""
    decisions = example.instance.decisions
    if not (lines := value_lines(decisions)):
        return example.values, frozenset()
    rows, values, certain = example.tensor(decisions[0]) != 0, example.values.astype(float), set()
    for name, line in lines.items():
        axes = [decisions[0].dimensions.index(dimension) for dimension in line.dimensions]
        there = np.moveaxis(rows, axes, range(len(axes))).any(tuple(range(len(axes), rows.ndim))).ravel()
        values[example.instance.spans[name]][~there] = 0
        certain |= {name} if there.all() else set()
    return values, frozenset(certain)


def batches(examples: Sequence[Example], *, given: bool = False, looks_back: bool = True) -> Iterator[Batch]:
    """All the examples, in batches of bounded size. With `given`, those that gain by it are `Batch.given`.

    A rule that `looks_back` at history needs columns for its days, to tell what was settled there.
    """
    places = _by_instance(examples, range(len(examples)))
    joined = {
        i
        for i, some in places.items()
        if given
        and (i.past is None or (not looks_back and _is_all_history(i)))
        and _is_better_given(i, [examples[k] for k in some])
    }
    for positions in _bounded((i, some) for i, some in places.items() if i not in joined):
        yield Batch.of(examples, positions, complete=True)
    for positions in _bounded((i, some) for i, some in places.items() if i in joined):
        yield Batch.given(examples, positions)


def _is_all_history(instance: Instance) -> bool:
    """No day of the plan itself is past, as some are in a repair."""
    first = instance.decisions[0]
    planned = math.prod(len(o) - o.history for o in (instance.sets[d.set] for d in first.dimensions))
    return instance.past is None or np.isnan(instance.past[instance.spans[first.name]]).sum() == planned


def _is_better_given(instance: Instance, examples: list[Example]) -> bool:
    """Joining the true decisions costs by their number. Rows cost by the cells, but serve many examples."""
    if not instance.decisions or not instance.decisions[0].dimensions:
        return False
    first, true = instance.spans[instance.decisions[0].name], 0
    for example in examples:
        true += int(np.count_nonzero(cells := example.values[first]))
        if cells.dtype != bool and np.isnan(cells).any():
            return False
    return true < instance.width or bool(value_lines(instance.decisions))


def _bounded(places: Iterable[tuple[Instance, list[int]]]) -> Iterator[list[int]]:
    positions: list[int] = []
    width = values = 0
    for instance, some in places:
        width += instance.width
        for position in some:
            if positions and (values + instance.width > _VALUES or width > max(_WIDTH, instance.width)):
                yield positions
                positions, width, values = [], instance.width, 0
            positions.append(position)
            values += instance.width
    if positions:
        yield positions


def _by_instance(examples: Sequence[Example], positions: Sequence[int]) -> dict[Instance, list[int]]:
    places: dict[Instance, list[int]] = {}
    for position in positions:
        places.setdefault(examples[position].instance, []).append(position)
    return places
