"""An oracle program: `python -m bench.asking.oracle NAME SEED SHARE_WRONG LOG`.

LOG gets a line for each question: the seconds waited for it, its kind, and its true and false decisions.
"""

import json
import sys
import time
from collections.abc import Callable
from pathlib import Path
from random import Random
from typing import Any

from bench.asking.truths import TRUTHS, Truth

Oracle = Callable[[dict[str, Any]], Any]


def judge(truth: Truth, wrong: float = 0, seed: int = 0) -> Oracle:
    rng = Random(seed)

    def answer(question: dict[str, Any]) -> bool:
        true, false = (set(map(tuple, question[key])) for key in ("true", "false"))
        return truth.allows(true, false) != (rng.random() < wrong)

    return answer


def serve(oracle: Oracle, log: Path) -> None:
    with log.open("w") as file:
        since = time.monotonic()
        for line in sys.stdin:
            waited, question = time.monotonic() - since, json.loads(line)
            shown = [len(question.get(key, ())) for key in ("true", "false")]
            print(json.dumps([waited, question["ask"], *shown]), file=file, flush=True)
            print(json.dumps({"answer": oracle(question)}), flush=True)
            since = time.monotonic()


if __name__ == "__main__":
    name, seed, wrong, log = sys.argv[1:]
    serve(judge(TRUTHS[name](), float(wrong), int(seed)), Path(log))
