"""Which examples break which rules, where, and at what cost."""
