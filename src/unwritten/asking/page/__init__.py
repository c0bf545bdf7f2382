"""The questions on a web page, for the person at this computer. See docs/asking-page.md."""

from unwritten.asking.page.server import serve

__all__ = ["serve"]
