"""Objects, facts and examples."""
