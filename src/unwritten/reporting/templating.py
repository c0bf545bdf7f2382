"""The templates, with everything escaped."""

from functools import cache

from jinja2 import Environment, PackageLoader, StrictUndefined

from unwritten.reporting import wording
from unwritten.rules.english.words import abridged, listing, plural


@cache
def environment() -> Environment:
    """Another page can draw examples by importing picture.html and including picture.css."""
    found = Environment(
        loader=PackageLoader("unwritten.reporting"),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    found.filters.update(
        counted=wording.counted,
        figure=wording.figure,
        listed=lambda items: listing(abridged(list(items))),
        plural=plural,
        strength=wording.strength,
    )
    return found
