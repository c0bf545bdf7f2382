"""Learners: one module or package for each kind."""
