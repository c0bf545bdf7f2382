"""Find values that keep rules, with CP-SAT."""
