"""The product, through its command line and nothing else."""

import json
import re
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from bench.process import Failed, Run, measure


@dataclass(frozen=True)
class Learned:
    path: Path
    rules: list[str]
    hunches: list[str]
    run: Run

    def with_hunches(self, first: int | None = None) -> Path:
        """A copy of the rules file with its hunches, or the first few, switched on."""
        text = re.sub(r"(?m)^hunch: ", "", self.path.read_text(encoding="utf-8"), count=first or 0)
        copy = self.path.with_stem(f"{self.path.stem}-with-hunches")
        copy.write_text(text, encoding="utf-8")
        return copy


@dataclass(frozen=True)
class Product:
    command: Sequence[str]
    cap: float
    """Seconds after which any one process is stopped."""

    def run(self, *arguments: object, statuses: Sequence[int] = (0,)) -> Run:
        return measure([*self.command, *arguments], self.cap).require(str(arguments[0]), statuses)

    def answer(self, *arguments: object, statuses: Sequence[int] = (0,)) -> tuple[Any, Run]:
        """Run a command with `--json`."""
        run = self.run(*arguments, "--json", statuses=statuses)
        try:
            return json.loads(run.stdout), run
        except json.JSONDecodeError as error:
            raise Failed(f"{arguments[0]} printed no JSON: {error}") from error

    def learn(self, output: Path, *arguments: object, command: str = "learn") -> Learned:
        output.unlink(missing_ok=True)
        answer, run = self.answer(command, *arguments, "-o", output)
        rules, hunches = ([rule["text"] for rule in answer[kind]] for kind in ("rules", "hunches"))
        return Learned(output, rules, hunches, run)

    def check(self, rules: Path, *arguments: object) -> list[dict[str, Any]]:
        answer, _ = self.answer("check", rules, *arguments, statuses=(0, 1))
        return list(answer["examples"])

    def solve(self, rules: Path, output: Path, *arguments: object) -> tuple[str, Run]:
        output.unlink(missing_ok=True)
        answer, run = self.answer("solve", rules, *arguments, "-o", output, statuses=(0, 1, 3))
        return answer["status"], run
