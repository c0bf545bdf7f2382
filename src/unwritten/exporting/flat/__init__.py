"""LP and DIMACS: a variable for each decision, and the ground rows."""
