"""The rule language: syntax tree, parser, printer and English. Nothing here sees an example."""
