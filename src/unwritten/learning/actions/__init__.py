"""Learn planning actions from traces. docs/planning.md describes the method."""

from collections import Counter
from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, replace

import numpy as np

from unwritten.findings import Effort, Finding
from unwritten.learning.actions.candidates import Candidates
from unwritten.learning.actions.choices import Tally
from unwritten.learning.actions.effects import adds_and_deletes
from unwritten.learning.actions.habits import have_a_goal
from unwritten.learning.actions.noise import Noise, local_steps, measure, mended
from unwritten.learning.actions.preconditions import Preconditions, PreconditionSearch
from unwritten.learning.actions.updates import updates
from unwritten.planning.history import Bindings, History
from unwritten.planning.signature import Signature, Symbol
from unwritten.planning.traces import Trace, misfits
from unwritten.planning.transitions import Change, changes, surprises, tolerance

# If fewer of an action's steps seem right than both, the fault is the model's, and all of them are used.
_LEAST_SHARE, _LEAST_STEPS = 0.2, 8
# Of the faults that remain in mended states, the share that looks like any one effect.
_STRAY_SHARE = 0.3


@dataclass(frozen=True)
class Learned:
    """`preconditions` lacks the actions that no trace has, and those that the time limit cut off."""

    history: History  # with its states mended
    preconditions: Mapping[Symbol, Preconditions]
    effects: tuple[Finding, ...]
    unexplained: tuple[int, ...]  # steps
    noise: Noise
    complete: bool


def learn(signature: Signature, traces: Sequence[Trace], effort: Effort) -> Learned:
    """Effects come first, because they tell which states and steps are noise."""
    effort.progress("Effects", 0.1)
    recorded = History(signature, traces)
    noise = measure(recorded)
    history, effects, faults = _explained(recorded, noise, effort)
    explained = {i for i in history.steps if not faults[i]}
    tally, candidates = Tally(len(explained), len(history.steps) - len(explained)), Candidates(history)
    rules = [effect.rule for effect in effects]
    seen, searches = _steps(history, explained), {}
    for done, (action, steps) in enumerate(seen.items()):
        if effort.expired:
            break
        effort.progress("Preconditions", 0.4 + 0.6 * done / len(seen))
        rng = np.random.default_rng(effort.seed)
        searches[action] = PreconditionSearch(action, steps, candidates, rules, tally, rng)
    purposeful = have_a_goal([search.leanings() for search in searches.values()], history)
    sought = {name for search in searches.values() if purposeful for name in search.sought()}
    preconditions = {action: search.result(purposeful, sought) for action, search in searches.items()}
    unexplained = tuple(i for i in history.steps if faults[i])
    return Learned(
        history, preconditions, tuple(effects), unexplained, noise, len(preconditions) == len(seen)
    )


def _explained(
    recorded: History, noise: Noise, effort: Effort
) -> tuple[History, list[Finding], Counter[int]]:
    """The mended states, the effects, and each step's faults. Each helps to find the others."""
    within, history = tolerance(recorded), mended(recorded, noise, {})
    effects = _effects(history, local_steps(history), noise, within, effort)
    predicted, faults = _predictions(effects, history, within)
    if not faults.total() and not noise.spoils_states:
        return history, effects, faults
    # One fault may be a lost atom or an effect still to be found. A wrong object mostly makes two.
    history = mended(recorded, noise, {i: predicted[i] for i in history.steps if faults[i] < 2})
    _, faults = _predictions(effects, history, within)
    stray = _STRAY_SHARE * sum(map(bool, faults.values())) / len(history.steps)
    trusted = {i for i in history.steps if faults[i] < 2}
    effects = _effects(history, trusted, replace(noise, lost=0, invented=stray), within, effort)
    return history, effects, _predictions(effects, history, within)[1]


def _steps(history: History, trusted: Collection[int]) -> dict[Symbol, Bindings]:
    """The steps to learn each action from. One with an object of the wrong type is never among them."""
    found = {}
    for action in history.signature.actions.values():
        steps = history.taken(action)
        steps = steps.take(np.array([not _is_misfit(i, history) for i in steps.state.tolist()], bool))
        if len(steps):
            good = np.array([i in trusted for i in steps.state.tolist()])
            found[action] = (
                steps.take(good) if good.sum() >= min(_LEAST_SHARE * len(good), _LEAST_STEPS) else steps
            )
    return found


def _is_misfit(step: int, history: History) -> bool:
    return bool(misfits(history.steps[step], history.traces[history.trace[step]], history.signature))


def _effects(
    history: History, trusted: set[int], noise: Noise, within: float, effort: Effort
) -> list[Finding]:
    candidates, rng = Candidates(history), np.random.default_rng(effort.seed)
    found: list[Finding] = []
    for action, steps in _steps(history, trusted).items():
        if not effort.expired:
            found += adds_and_deletes(action, candidates.atoms(action), steps, history, noise)
            found += updates(action, candidates.fluents(action), steps, history, within, rng)
    return found


def _predictions(
    effects: list[Finding], history: History, within: float
) -> tuple[dict[int, Change], Counter[int]]:
    """What the effects do in each step, and how many things they get wrong."""
    predicted = changes([effect.rule for effect in effects], history)
    faults = Counter(i for i in history.steps if _is_misfit(i, history))
    for i in history.steps:
        faults[i] += len(list(surprises(history.states[i], predicted[i], history.states[i + 1], within)))
    return predicted, faults
