"""Workbooks as tables: where they lie, the formulas that they can hold, and writing those back."""
