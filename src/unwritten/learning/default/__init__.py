"""The default learner: the rules that the examples are least likely to keep by chance. See docs/method.md."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import AbstractContextManager, nullcontext
from dataclasses import replace

import numpy as np

from unwritten.checking.verdict import amounts
from unwritten.data.examples import Example, Examples
from unwritten.errors import InputError
from unwritten.findings import Effort, Finding, Findings
from unwritten.ground.rows import Floats
from unwritten.learning.candidates import basic_sources, further_sources
from unwritten.learning.candidates.candidate import FEWEST_CLEAN, Candidate, Trait, stated
from unwritten.learning.candidates.schema import Schema
from unwritten.learning.default.confirm import unconfirmed
from unwritten.learning.default.exchange import simplify
from unwritten.learning.default.invalid import reject, unrejected
from unwritten.learning.default.naming import declared
from unwritten.learning.default.noise import is_near_by_luck, nearly_exact, soft_rules
from unwritten.learning.default.pool import Pool
from unwritten.learning.default.selection import Selection
from unwritten.learning.default.tidy import tidy
from unwritten.learning.default.weighing import weigh
from unwritten.learning.sample import Sample, draw, is_learnable
from unwritten.rules.syntax import Force, Model, Rule, Status

# Searches, each on a better sample than the last. The second rarely leaves anything to do.
_ROUNDS = 4

_Pools = Callable[[Schema, Effort], Pool]


def learn(examples: Examples, given: Model | None, effort: Effort) -> Findings:
    valid = [example for example in examples if example.valid is not False]
    if not valid:
        raise InputError("every example is marked invalid. Rules are learned from the valid ones")
    if not is_learnable(examples.decisions):
        raise InputError(
            "this method needs one true/false decision over dimensions, as in a folder, list or grid"
        )
    with _pools(effort.scheduler) as pools:
        selection, soft = _search_clean(valid, given, effort, pools)
    schema = selection.neighbourhood.schema
    loosened = selection.loosen(soft) if len(schema.sample) == len(valid) else {}

    def rules() -> list[Rule]:
        return [r for c in [*selection.given, *selection.accepted] if c not in soft for r in c.rules]

    invalid = [example for example in examples if example.valid is False]
    if invalid and not effort.expired:
        reject(selection, unrejected(rules(), invalid))
    effort.progress("Looking for hunches", 0.9)
    usual = {
        c: e
        for c, e in (selection.accepted | loosened).items()
        if c in soft and not (e.is_tendency or is_near_by_luck(c, e))
    }
    doubtful = usual | selection.hunches()
    found = [Finding(r, e.bits) for c, e in selection.accepted.items() if c not in soft for r in c.rules]
    hunches = {r: e.bits for c, e in doubtful.items() for r in c.rules if r not in rules()}
    found += [Finding(replace(rule, status=Status.HUNCH), bits) for rule, bits in hunches.items()]
    found = tidy(found, schema)
    found += [
        Finding(c.rules[0], weigh(c, selection.alternatives(without=c), schema.sample).bits)
        for c in selection.given
    ]
    allowed = [example.id for example in unrejected(rules(), invalid)]
    notes = (f"no rule was found that rejects the invalid examples {', '.join(allowed)}",) if allowed else ()
    return replace(declared(found, schema, rename=given is None), notes=notes, complete=not effort.expired)


def _pools(scheduler: str | None) -> AbstractContextManager[_Pools]:
    if scheduler is None:
        return nullcontext(Pool)
    from unwritten.learning.default.cluster import connected

    return connected(scheduler)


def _search_clean(
    valid: list[Example], given: Model | None, effort: Effort, pools: _Pools
) -> tuple[Selection, set[Candidate]]:
    """Search, set aside the examples that noise spoiled, and search again. Also returns the soft rules."""
    pool, needed = np.arange(len(valid)), np.zeros(0, np.int64)
    best: tuple[Selection, set[Candidate]] | None = None
    for rounds_left in reversed(range(_ROUNDS)):
        drawn = draw(valid, pool, needed, effort.seed)
        sample = Sample([valid[i] for i in drawn])
        for selection in _search(pools(Schema(sample), effort), given):
            broken = _violations([*selection.given, *selection.accepted], valid)
            soft = soft_rules(broken, selection.accepted, selection.neighbourhood) - {*selection.given}
            strays = _violations(nearly_exact(selection.accepted, selection.last_seen), valid)
            hard = np.sum(
                [np.zeros(len(valid)), *(broken[c] for c in broken if c not in soft), *strays.values()], 0
            )
            clean = pool[hard[pool] == 0]
            is_noisy = bool(hard[drawn].any()) and len(clean) >= max(FEWEST_CLEAN * len(valid), 2)
            if is_noisy and rounds_left and not effort.expired:
                break
        if best and effort.expired and len(best[0].accepted) > len(selection.accepted):
            break
        best = selection, soft
        # A bound that the sample keeps, and some other example does not, was read off too few.
        missed = sum((broken[c] for c in soft if not c.broken.any()), np.zeros(len(valid)))[pool] > 0
        if effort.expired or not (is_noisy or missed.any()):
            break
        needed = np.union1d(needed, pool[missed][: len(drawn) // 4 + 1])
        pool = clean if is_noisy else pool
    assert best is not None
    return best


def _search(pool: Pool, given: Model | None) -> Iterator[Selection]:
    """The selection after the plain counts, which is enough to see gross noise, and then the final one."""
    schema, effort = pool.schema, pool.effort
    statements = given.rules if given else ()
    refused = {replace(rule, status=Status.ON) for rule in statements if rule.status is Status.OFF}
    kept = [
        stated(schema, rule) for rule in statements if rule.status is Status.ON and rule.force is Force.MUST
    ]
    selection = Selection(pool, kept)

    def wanted(candidates: list[Candidate]) -> list[Candidate]:
        return [c for c in candidates if refused.isdisjoint(c.rules)]

    effort.progress("Counting", 0.1)
    candidates = wanted(pool.generate(basic_sources))
    selection.grow([c for c in candidates if Trait.BASIC in c.traits])
    yield selection
    effort.progress("Generating candidates", 0.25)
    candidates += wanted(pool.generate(further_sources))
    effort.progress("Choosing rules", 0.45)
    selection.grow(candidates)
    effort.progress("Simplifying", 0.7)
    for _ in range(_ROUNDS):
        pruned = selection.prune()
        if not simplify(selection, candidates) and not pruned:
            break
        selection.grow(candidates)
    selection.drop(unconfirmed(selection))
    yield selection


def _violations(candidates: list[Candidate], examples: Sequence[Example]) -> dict[Candidate, Floats]:
    rows = iter(amounts([rule for candidate in candidates for rule in candidate.rules], examples))
    return {candidate: np.sum([next(rows) for _ in candidate.rules], 0) for candidate in candidates}


def evidence(rules: Sequence[Rule], examples: Examples, effort: Effort) -> dict[Rule, float]:
    """Bits for each hard rule or hunch, given the other rules that are switched on."""
    valid = [example for example in examples if example.valid is not False]
    if not valid or not is_learnable(examples.decisions):
        return {}
    drawn = draw(valid, np.arange(len(valid)), np.zeros(0, np.int64), effort.seed)
    schema = Schema(Sample([valid[i] for i in drawn]))
    candidates = {rule: stated(schema, rule) for rule in rules if rule.force is Force.MUST}
    active = [candidate for rule, candidate in candidates.items() if rule.status is Status.ON]
    selection = Selection(Pool(schema, effort), active)
    return {
        rule: weigh(candidate, selection.alternatives(without=candidate), schema.sample).bits
        for rule, candidate in candidates.items()
        if not effort.expired
    }
