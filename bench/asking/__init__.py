"""Oracles that know a problem's true rules, and the runs of `ask` against them."""
