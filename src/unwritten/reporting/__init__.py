"""Rules and examples as HTML: the report, and fragments for notebooks and other pages."""
