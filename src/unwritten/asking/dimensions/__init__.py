"""Candidates and questions for decisions over dimensions."""
