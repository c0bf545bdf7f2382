"""What could be a rule. Productions compose forms from features, tests, groups and links, and price them.

To add a kind of quantity, put a module in `productions`. Its function `of_groups(groups)` is called for each
way of grouping the rows, and its function `of_all(vocabulary)` once; it needs only one of them.
"""

import importlib
import pkgutil
from collections.abc import Callable, Iterator
from functools import partial

from unwritten.grammar import productions
from unwritten.grammar.forms import Form
from unwritten.grammar.groups import Groups
from unwritten.grammar.keys import Key
from unwritten.grammar.productions import tallies
from unwritten.grammar.vocabulary import Vocabulary

Source = Callable[[], Iterator[Form]]


def plain_sources(vocabulary: Vocabulary) -> list[Source]:
    """Of the plain counts, which say what a solution is at all."""

    def counts(keys: tuple[Key, ...], price: float) -> Iterator[Form]:
        return tallies.counts(Groups(vocabulary, keys, price))

    return [partial(counts, *grouping) for grouping in vocabulary.groupings]


def further_sources(vocabulary: Vocabulary) -> list[Source]:
    """Of all the rest, in pieces that can be worked on separately."""
    names = sorted(module.name for module in pkgutil.iter_modules(productions.__path__))
    modules = [importlib.import_module(f"{productions.__name__}.{name}") for name in names]

    def of_groups(keys: tuple[Key, ...], price: float) -> Iterator[Form]:
        groups = Groups(vocabulary, keys, price)
        for module in modules:
            yield from module.of_groups(groups) if hasattr(module, "of_groups") and len(groups) else ()

    whole = [partial(module.of_all, vocabulary) for module in modules if hasattr(module, "of_all")]
    return [*whole, *(partial(of_groups, *grouping) for grouping in vocabulary.groupings)]


def forms(vocabulary: Vocabulary) -> Iterator[Form]:
    for source in (*plain_sources(vocabulary), *further_sources(vocabulary)):
        yield from source()
