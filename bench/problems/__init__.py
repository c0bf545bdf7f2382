"""Seeded problems, each with a checker that shares no code with the product."""
