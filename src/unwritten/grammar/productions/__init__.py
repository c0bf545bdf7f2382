"""A module for each kind of quantity or claim."""
