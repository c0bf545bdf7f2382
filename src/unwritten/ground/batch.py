"""Examples side by side, so that one sparse product evaluates a rule on all of them."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import numpy as np

from unwritten.data.examples import Example
from unwritten.data.instance import Instance
from unwritten.ground.rows import Floats, Ints
from unwritten.ground.stack import Stack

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

    @staticmethod
    def of(examples: Sequence[Example], positions: Sequence[int] | None = None) -> "Batch":
        places = _by_instance(examples, range(len(examples)) if positions is None else positions)
        layers = -(-sum(map(len, places.values())) // len(places))
        members = [
            (i, some[k : k + layers]) for i, some in places.items() for k in range(0, len(some), layers)
        ]
        stack = Stack([instance for instance, _ in members])
        values, example = np.zeros((stack.width, layers)), np.full((len(members), layers), -1)
        for member, (instance, some) in enumerate(members):
            start = stack.starts[member]
            values[start : start + instance.width, : len(some)] = np.stack(
                [examples[k].values for k in some], 1
            )
            example[member, : len(some)] = some
        return Batch(stack, values, example)


def batches(examples: Sequence[Example]) -> Iterator[Batch]:
    """All the examples, in batches of bounded size."""
    positions: list[int] = []
    width = values = 0
    for instance, some in _by_instance(examples, range(len(examples))).items():
        width += instance.width
        for position in some:
            if positions and (values + instance.width > _VALUES or width > max(_WIDTH, instance.width)):
                yield Batch.of(examples, positions)
                positions, width, values = [], instance.width, 0
            positions.append(position)
            values += instance.width
    if positions:
        yield Batch.of(examples, positions)


def _by_instance(examples: Sequence[Example], positions: Sequence[int]) -> dict[Instance, list[int]]:
    places: dict[Instance, list[int]] = {}
    for position in positions:
        places.setdefault(examples[position].instance, []).append(position)
    return places
