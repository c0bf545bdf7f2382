"""The templates, with everything escaped."""

from functools import cache

from jinja2 import ChoiceLoader, Environment, PackageLoader, StrictUndefined
from markupsafe import Markup

from unwritten.reporting import wording
from unwritten.reporting.changing import blanks, standing_of
from unwritten.rules.english.words import abridged, listing, plural


@cache
def environment(*packages: str) -> Environment:
    """The components that all pages share, and the templates of these packages.

    A page includes components.css, and grid.js if it has a plan to edit. It imports the macros that it needs
    from picture.html, card.html and grid.html.
    """
    found = Environment(
        loader=ChoiceLoader([PackageLoader(package) for package in (*packages, "unwritten.reporting")]),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    found.filters.update(
        blanks=blanks,
        counted=wording.counted,
        figure=wording.figure,
        listed=lambda items: listing(abridged(list(items))),
        plural=plural,
        standing=standing_of,
        strength=wording.strength,
        times=wording.times,
    )
    return found


def piece(template: str, macro: str, *arguments: object) -> Markup:
    """What one macro draws."""
    return Markup(getattr(environment().get_template(template).module, macro)(*arguments))
