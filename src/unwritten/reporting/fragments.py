"""Pieces of HTML for a notebook. Each brings its own style, and has no script."""

from collections.abc import Mapping, Sequence

from unwritten.data.examples import Example
from unwritten.reporting.picture import picture_of
from unwritten.reporting.templating import piece

# A notebook keeps every output in its file.
_EXAMPLES_DRAWN = 3


def rules_html(rules: Sequence[object], hunches: Sequence[object], notes: Sequence[str]) -> str:
    """Rules and hunches are those of the Python interface."""
    return _fragment("rules", rules, hunches, notes)


def rule_html(rule: object) -> str:
    return _fragment("single", rule)


def checked_html(results: Sequence[object]) -> str:
    """The results are those of `check`."""
    return _fragment("checked", results)


def examples_html(examples: Sequence[Example], titles: Mapping[str, str] | None = None) -> str:
    """The first few examples, each under its id; or the rows of a table, as that table."""
    if examples and not examples[0].instance.decisions[0].dimensions:
        return _fragment("examples", [("", picture_of(examples, titles))], 0)
    drawn = [(example.id, picture_of([example], titles)) for example in examples[:_EXAMPLES_DRAWN]]
    return _fragment("examples", drawn, len(examples) - len(drawn))


def _fragment(macro: str, *arguments: object) -> str:
    return str(piece("fragments.html", macro, *arguments))
