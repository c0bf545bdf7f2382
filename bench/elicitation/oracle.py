"""An oracle program: `python -m bench.elicitation.oracle NAME SEED SHARE_WRONG LOG`."""

import sys
from pathlib import Path
from random import Random
from typing import Any

from bench.asking.oracle import Oracle, serve
from bench.elicitation.chooser import Chooser
from bench.elicitation.choosers import CHOOSERS

CHANGES = 4  # the decisions that an improvement changes: one swap of two people's shifts


def answering(chooser: Chooser, wrong: float = 0, seed: int = 0) -> Oracle:
    """A wrong comparison picks the worse option, and a wrong score is a tenth of the true one."""
    rng, untold = Random(seed), [liking for liking in chooser.likings if liking.text]

    def answer(question: dict[str, Any]) -> object:
        slips = rng.random() < wrong
        match question:
            case {"ask": "compare", "options": options}:
                values = [chooser.value(set(map(tuple, option))) for option in options]
                return values.index(min(values) if slips else max(values))
            case {"ask": "score", "true": true}:
                return chooser.value(set(map(tuple, true))) / (10 if slips else 1)
            case {"ask": "improve", "true": true}:
                shown = set(map(tuple, true))
                better = chooser.best(near=shown, changes=CHANGES)
                return sorted(better) if chooser.value(better) > chooser.value(shown) + 1e-9 else true
        worse, better = (set(map(tuple, question[key])) for key in ("worse", "better"))
        reasons = [liking for liking in untold if liking.value(better) > liking.value(worse)]
        if not reasons:
            return None
        untold.remove(reason := max(reasons, key=lambda liking: liking.value(better) - liking.value(worse)))
        return reason.text

    return answer


if __name__ == "__main__":
    name, seed, wrong, log = sys.argv[1:]
    serve(answering(CHOOSERS[name](Random(int(seed))), float(wrong), int(seed)), Path(log))
