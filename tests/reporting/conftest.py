from html.parser import HTMLParser

import numpy as np
import pytest

from unwritten.data.examples import Example
from unwritten.data.instance import Column, Instance, Kind, Objects
from unwritten.rules.parser import parse_model

WARD_RULES = """unwritten 1
# Agreed in the spring.
decide works(nurse, day, shift)

# Nobody does a double.
for n in nurse, d in day: count(works(n, d, _)) <= 1

# A guess: see "notes" </script>
hunch: for n in nurse if n.trainee: not works(n, _, "N")

for n in nurse: sum(s.hours for works(n, _, s)) <= n.max_hours

off: for d in day: count(works(_, d, "N")) = 1

prefer 3: for n in nurse, d in day: works(n, d, "E") -> not works(n, d + 1, "N")

hunch: for n in nurse: longest_run(works(n, d, _) for d in day) <= 5

# The end.
"""


@pytest.fixture(scope="session")
def ward_rules():
    return WARD_RULES


def _kind(values):
    return {str: Kind.TEXT, bool: Kind.BOOLEAN}.get(type(next(iter(values), "")), Kind.NUMBER)


@pytest.fixture(scope="session")
def example_of():
    """Makes an example from a `decide` line, its true decisions, and each set's objects."""

    def make(line, true=(), attributes=None, **sets):
        (decision,) = parse_model(f"unwritten 1\ndecide {line}").decisions
        objects = {
            name: Objects(
                _kind(labels),
                tuple(labels),
                {a: Column(_kind(v), tuple(v)) for a, v in (attributes or {}).get(name, {}).items()},
                listed=True,
            )
            for name, labels in sets.items()
        }
        instance = Instance((decision,), objects)
        tensor = np.zeros(instance.shape(decision), bool)
        for labels in true:
            pairs = zip(decision.dimensions, labels, strict=True)
            tensor[tuple(objects[d.set].labels.index(label) for d, label in pairs)] = True
        return Example("1", instance, tensor.ravel())

    return make


class _Read(HTMLParser):
    def __init__(self, html):
        super().__init__()
        self.tags, self.parts = [], []
        self.feed(html)
        self.text = " ".join("".join(self.parts).split())

    def handle_starttag(self, tag, attributes):
        self.tags.append(tag)

    def handle_data(self, data):
        if self.cdata_elem is None:
            self.parts.append(data)


@pytest.fixture(scope="session")
def read_html():
    """Gives a page's `tags` and visible `text`."""
    return _Read
