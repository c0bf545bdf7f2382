"""MiniZinc and CPMpy: named sets, data, and a loop for each rule."""
