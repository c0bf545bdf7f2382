"""Stands in for the product: fake_unwritten.py BEHAVIOUR COMMAND ARGUMENT...

`lax` accepts every example, `perfect` reads the labels in examples.csv, and `crash` raises.
"""

import csv
import json
import sys
from pathlib import Path


def rows(path):
    with path.open(encoding="utf-8") as file:
        return list(csv.DictReader(file))


def verdicts(behaviour, path):
    if path.is_file():
        return {path.stem: True}
    if behaviour == "perfect":
        return {row["example"]: row["valid"] == "true" for row in rows(path / "examples.csv")}
    return {row["example"]: True for row in rows(path / "solutions.csv")}


def main(behaviour, command, *arguments):
    if behaviour == "crash":
        raise RuntimeError("out of order")
    if command == "learn":
        Path(arguments[arguments.index("-o") + 1]).write_text("unwritten 1\na\nhunch: b\nhunch: c\n")
        print(json.dumps({"rules": [{"text": "a"}], "hunches": [{"text": "b"}, {"text": "c"}]}))
    elif command == "check":
        paths = [Path(argument) for argument in arguments[1:] if Path(argument).is_absolute()]
        examples = [
            {"example": name, "valid": valid, "violations": [] if valid else [{"rule": "r1"}]}
            for path in paths
            for name, valid in verdicts(behaviour, path).items()
        ]
        print(json.dumps({"examples": examples}))
        sys.exit(0 if all(example["valid"] for example in examples) else 1)
    elif command == "solve":
        print(json.dumps({"status": "unknown"}))
        sys.exit(3)


if __name__ == "__main__":
    main(*sys.argv[1:])
