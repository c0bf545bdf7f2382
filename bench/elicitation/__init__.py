"""Simulated choosers with hidden preferences, for `ask` to find."""
