"""How surprising it is that the examples keep a rule. docs/method.md explains the measure."""
