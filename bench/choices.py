"""The Train and Car surveys as tables of options, and a multinomial logit to measure against."""

from pathlib import Path
from random import Random

import numpy as np
from scipy.optimize import minimize
from scipy.special import log_softmax

from bench.problems.folders import read_rows
from bench.problems.problem import Rows

Groups = list[Rows]
_NOT_FACTS = ("id", "choiceid", "choice", "rownames")


def split(path: Path, seed: int) -> tuple[Groups, Groups]:
    """Seven tenths of the people to learn from, and the rest. Each option also has the person's own facts."""
    people: dict[str, Groups] = {}
    for number, row in enumerate(read_rows(path), 1):
        options = sorted({name[-1] for name in row if name.startswith("price")})
        stems = [name[:-1] for name in row if name.endswith("1")]
        own = {k: v for k, v in row.items() if k not in _NOT_FACTS and k[:-1] not in stems}
        people.setdefault(row.get("id", str(number)), []).append(
            [
                {"group": number, "chosen": row["choice"][-1] == k, **own, **{s: row[s + k] for s in stems}}
                for k in options
            ]
        )
    order = Random(seed).sample(list(people.values()), len(people))
    cut = round(0.7 * len(order))
    return [g for some in order[:cut] for g in some], [g for some in order[cut:] for g in some]


def logit_costs(train: Groups, test: Groups) -> np.ndarray:
    """(groups, options), from a logit with every number as it is and an indicator for every category."""
    options = [option for group in train + test for option in group]
    columns = []
    for name in options[0].keys() - {"group", "chosen"}:
        cells = np.array([option[name] for option in options])
        columns += [cells == v for v in np.unique(cells)] if cells[0].isalpha() else [cells.astype(float)]
    x = np.array([column / column.std() for column in columns]).T.reshape(-1, len(train[0]), len(columns))
    seen, chosen = x[: len(train)], np.array([[option["chosen"] for option in group] for group in train])

    def nats(weights: np.ndarray) -> tuple[float, np.ndarray]:
        logs = log_softmax(seen @ weights, 1)
        return -logs[chosen].sum(), np.einsum("go,gof->f", np.exp(logs) - chosen, seen)

    return -x[len(train) :] @ minimize(nats, np.zeros(len(columns)), jac=True, method="L-BFGS-B").x


def accuracy(costs: np.ndarray, chosen: np.ndarray) -> float:
    """Both are (groups, options). A tie for the lowest cost is shared."""
    lowest = np.isclose(costs, costs.min(1, keepdims=True), rtol=0, atol=1e-9)
    return float(((lowest & chosen).sum(1) / lowest.sum(1)).mean())
