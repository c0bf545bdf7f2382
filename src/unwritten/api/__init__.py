"""The Python interface. `unwritten.__all__` lists what is public."""
