"""Planning actions from traces.

Eight traces are learned from. In the states of two others, each step is judged, with every variant of it
that has one object changed; a hit needs the right next state too.
"""

import random
from collections import Counter
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cache, partial
from importlib.util import find_spec
from pathlib import Path
from statistics import mean
from typing import Any

from bench.case import Bench, Case, Result, Skipped
from bench.planning.planners import is_valid, plan
from bench.planning.simulator import Simulator, objects_of, read_pddl
from bench.planning.traces import Trace, inexact_actions, read_trace, score, spoiled, with_illegal_steps
from bench.planning.worlds import domain_file, walks
from bench.process import Run

CLASSICAL = (
    "barman", "blocksworld", "childsnack", "depots", "elevators", "ferry",
    "grippers", "miconic", "nomystery", "parking", "satellite", "tpp",
)  # fmt: skip
NUMERIC = ("counters", "depots", "farmland", "sailing", "satellite", "zenotravel")
MADE_UP = ("hanoi", "museum", "freight")
LEARNED_FROM = 8
DRAWS = 3  # of the noise


@dataclass(frozen=True)
class Data:
    name: str
    reference: Path
    signature: Path
    files: Sequence[Path]
    traces: Sequence[Trace]
    true: Simulator


Source = Callable[[Bench], Data]


def _require_reader() -> None:
    if not find_spec("unified_planning"):
        raise Skipped("unified-planning is not installed")


@cache
def _read(name: str, folder: Path) -> Data:
    _require_reader()
    numeric = (folder / "domain.pddl").exists()
    reference = folder / ("domain.pddl" if numeric else "reference.pddl")
    files = sorted(folder.glob("*.traj*"))
    traces = [read_trace(f, objects_of(read_pddl(reference, f.with_suffix(".pddl")))) for f in files]
    return Data(
        name,
        reference,
        reference if numeric else folder / "signature.pddl",
        files,
        traces,
        Simulator(reference),
    )


def classical(name: str, bench: Bench) -> Data:
    return _read(f"actions-{name}", bench.shared(f"planning/{name}"))


def numeric(name: str, bench: Bench) -> Data:
    return _read(f"actions-numeric-{name}", bench.shared(f"planning-numeric/{name}"))


def made_up(name: str, bench: Bench) -> Data:
    _require_reader()
    traces, reference = walks(name, 10, 30, bench.seed), domain_file(name)
    files = [trace.write(bench.folder(f"actions-{name}") / f"{i}.traj") for i, trace in enumerate(traces)]
    return Data(f"actions-{name}", reference, reference, files, traces, Simulator(reference))


def learn(
    bench: Bench, data: Data, label: str, traces: Sequence[Trace] = (), *flags: str
) -> tuple[Path, Any, Run]:
    """From these traces, or else from the data's own files."""
    folder = bench.folder(f"{data.name}/{label}")
    files = [trace.write(folder / f"{i}.traj") for i, trace in enumerate(traces)] or data.files[:LEARNED_FROM]
    output = folder / "domain.pddl"
    return output, *bench.product.answer("actions", data.signature, *files, "-o", output, *flags)


def _f1(domain: Path, data: Data) -> float:
    return score(Simulator(domain), data.true, data.traces[LEARNED_FROM:]).f1


def clean(source: Source, wanted: float, bench: Bench) -> Result:
    data = source(bench)
    domain, _, run = learn(bench, data, "clean")
    f1, minimal = _f1(domain, data), _f1(learn(bench, data, "minimal", (), "--minimal")[0], data)
    seen = Counter(step[0] for trace in data.traces[:LEARNED_FROM] for step in trace.steps)
    inexact = sorted(a for a in inexact_actions(Simulator(domain), data.true, data.traces) if seen[a] >= 10)
    cells = {
        "F1": f"{f1:.3f}",
        "F1, minimal": f"{minimal:.3f}",
        "Inexact effects": ", ".join(inexact) or "none",
    }
    met = {"F1": f1 >= wanted, "time": run.wall <= 5, "memory": run.megabytes <= 500}
    if data.traces[0].states[0].values:
        met = {"F1": f1 >= wanted, "effects": not inexact}
    return Result(cells | run.cells(), [part for part in met if not met[part]])


def noisy(source: Source, wanted: float, bench: Bench) -> Result:
    data, scores = source(bench), []
    for draw in range(DRAWS):
        rng = random.Random(f"{bench.seed} {draw}")
        traces = [spoiled(trace, data.true, 0.02, 0.05, rng) for trace in data.traces[:LEARNED_FROM]]
        domain, _, run = learn(bench, data, f"noisy-{draw}", traces)
        scores.append(_f1(domain, data))
    cells = {"F1": f"{mean(scores):.3f}", "F1, worst draw": f"{min(scores):.3f}"}
    return Result(cells | run.cells(), ["F1"] * (min(scores) < wanted))


def hanoi(percent: int, bench: Bench) -> Result:
    """A precondition is spurious if it forbids a legal move in some state of the traces."""
    data, scores, sizes, spurious = made_up("hanoi", bench), [], [], 0
    for draw in range(DRAWS):
        rng = random.Random(f"{bench.seed} {draw}")
        traces = [with_illegal_steps(t, data.true, percent / 100, rng) for t in data.traces[:LEARNED_FROM]]
        domain, answer, _ = learn(bench, data, f"illegal-{percent}-{draw}", traces)
        scores.append(_f1(domain, data))
        sizes.append(sum(not rule["effect"] for rule in answer["rules"]))
        spurious += bool(score(Simulator(domain), data.true, data.traces).missed)
    cells = {"F1": f"{mean(scores):.3f}", "F1, worst draw": f"{min(scores):.3f}"}
    cells |= {"Proven preconditions": f"{mean(sizes):.1f}", "Draws with a spurious one": str(spurious)}
    return Result(cells, ["spurious"] * bool(spurious))


def plans(source: Source, bench: Bench) -> Result:
    data = source(bench)
    domain, is_numeric = learn(bench, data, "clean")[0], bool(data.traces[0].states[0].values)
    problems = [file.with_suffix(".pddl") for file in data.files]
    found = {problem: plan(domain, problem, is_numeric) for problem in problems}
    valid = {
        p for p, steps in found.items() if steps is not None and is_valid(steps, data.reference, p, data.true)
    }
    if len(valid) < len(problems):  # or else it does not matter which of them the true domain solves
        problems = [problem for problem in problems if plan(data.reference, problem, is_numeric) is not None]
    right = len(valid.intersection(problems))
    cells = {
        "Valid plans": f"{right} of {len(problems)}",
        "No plan": str(sum(found[problem] is None for problem in problems)),
    }
    note = "" if problems else "no problem was solved"
    return Result(cells, ["plans"] * (right < 0.95 * len(problems)), note)


_PUBLIC: dict[str, Source] = {name: partial(classical, name) for name in CLASSICAL}
_NUMERIC: dict[str, Source] = {f"numeric-{name}": partial(numeric, name) for name in NUMERIC}
_OWN: dict[str, Source] = {name: partial(made_up, name) for name in MADE_UP}

CASES = [
    *(Case(f"actions-{n}", "F1 0.99 in 5 s and 500 MB", partial(clean, s, 0.99)) for n, s in _PUBLIC.items()),
    *(Case(f"actions-{n}", "F1 0.9, exact effects", partial(clean, s, 0.9)) for n, s in _NUMERIC.items()),
    *(Case(f"actions-{n}", "F1 0.95", partial(clean, s, 0.95)) for n, s in _OWN.items()),
    *(Case(f"noisy-actions-{n}", "F1 0.95", partial(noisy, s, 0.95)) for n, s in (_PUBLIC | _OWN).items()),
    *(
        Case(f"illegal-hanoi-{percent}", "no spurious precondition", partial(hanoi, percent))
        for percent in (10, 20, 40, 60, 80)
    ),
    *(Case(f"plans-{n}", "95% valid", partial(plans, s)) for n, s in (_PUBLIC | _NUMERIC).items()),
]
