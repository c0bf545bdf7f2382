"""Workbooks with real formulas, and the means to flatten and recalculate them with LibreOffice."""
