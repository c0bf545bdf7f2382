"""What is known before the first question: the given rules, and what the examples show."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property

from unwritten.asking.belief import ERROR, STATED_ERROR
from unwritten.asking.completion import Completions
from unwritten.asking.picks import is_table
from unwritten.asking.space import Space, Stated
from unwritten.checking.verdict import amounts
from unwritten.data.examples import Example, Examples
from unwritten.errors import InputError
from unwritten.evidence.sample import is_learnable
from unwritten.findings import Effort, Finding
from unwritten.rules.syntax import Force, Model, Rule, Status

# Each decision is a node of every candidate; beyond this, too few candidates fit in memory.
MOST_DECISIONS = 100_000
_GIVEN_HUNCH = 0.4
# On the benchmark's rosters about half of the first hunches are true, and few after the tenth.
_FIRST_HUNCH, _DECAY = 0.5, 0.85
# A learned rule with this much evidence is not asked about.
_PROVEN_BITS = 40


@dataclass(frozen=True, eq=False)
class Start:
    space: Space
    completions: Completions
    stated: Sequence[Stated]  # the space's first candidates
    given: Model
    invalid: Sequence[Example]
    pool: Sequence[Example]  # those without a label
    error: float  # the share of answers about solutions that is taken to be wrong
    example: str | None  # the id of the space's instance, where the data have several

    @cached_property
    def barred(self) -> list[int]:
        """The candidates that the given rules switch off."""
        return [twin for i, one in enumerate(self.stated) if not one.prior for twin in self.space.twins(i)]


def start_from(examples: Examples, given: Model, pool: bool, k: int, effort: Effort) -> Start:
    """Examples without a label are valid, unless `pool` is set or others beside them are marked valid."""
    instance = examples.items[0].instance
    _check(examples)
    items = examples.items if examples.solved else ()
    marking = {example.source for example in items if example.valid}
    unlabelled = [e for e in items if e.valid is None and (pool or e.source in marking)]
    if pool and not unlabelled:
        raise InputError(
            "--pool asks about examples that are not marked valid or invalid, and there are none"
        )
    labelled = [e for e in items if e.valid is not None or not (pool or e.source in marking)]
    valid = [example for example in labelled if example.valid is not False]
    found = _learned(replace(examples, items=tuple(labelled)), given, k, effort) if valid else ()
    stated = _stated(given, found)
    # Examples that break a learned rule are spoiled, and must not rule other candidates out.
    learned = [f.rule for f in found if f.rule.status is Status.ON and f.rule not in given.rules]
    clean = [e for e, faults in zip(valid, amounts(learned, valid).sum(0), strict=True) if not faults]
    completions = Completions(instance, clean, effort)
    space: Space
    if is_table(instance):
        from unwritten.asking.tables import TableSpace

        space = TableSpace(instance, stated, clean, items, k)
    else:
        from unwritten.asking.dimensions.space import DimensionSpace

        space = DimensionSpace(completions, stated, clean, effort)
    # The monomial learner takes each answer at its word, and so needs just one question for each column.
    error = STATED_ERROR if k == 1 and is_table(instance) else ERROR
    name = examples.items[0].id if len(examples.instances) > 1 else None
    return Start(
        space, completions, stated, given, [e for e in items if e.valid is False], unlabelled, error, name
    )


def _check(examples: Examples) -> None:
    first = examples.items[0]
    if is_table(first.instance):
        return
    if not is_learnable(examples.decisions):
        raise InputError("ask needs a table, or one true/false decision over dimensions")
    if not first.instance.width:
        raise InputError(
            "there is nothing to decide. List each dimension's objects in DIMENSION.csv", first.source
        )
    if first.instance.width > MOST_DECISIONS:
        raise InputError(
            f"there are {first.instance.width:,} decisions, and ask takes up to {MOST_DECISIONS:,}. "
            "Ask about fewer objects: the rules will apply to all",
            first.source,
        )


def _learned(examples: Examples, given: Model, k: int, effort: Effort) -> Sequence[Finding]:
    if not is_table(examples.items[0].instance):
        from unwritten.learning import hard, values

        learn = values.learn if examples.items[0].instance.decided else hard.learn
        return learn(examples, given, effort).found
    if k == 1:
        return ()
    from unwritten.learning import tables

    return tables.learn(examples, [example.id for example in examples], given, effort, "auto", k).found


def _stated(given: Model, found: Sequence[Finding]) -> list[Stated]:
    priors = {Status.ON: 1.0, Status.HUNCH: _GIVEN_HUNCH, Status.OFF: 0.0}
    bits = {switched(finding.rule, Status.ON): finding.bits for finding in found}
    stated: dict[Rule, float] = {}
    for rule in given.rules:
        if rule.force is Force.MUST:
            stated.setdefault(switched(rule, Status.ON), priors[rule.status])
    hunch = _FIRST_HUNCH
    for finding in found:
        if finding.rule.force is Force.MUST and (rule := switched(finding.rule, Status.ON)) not in stated:
            if finding.rule.status is Status.ON:
                stated[rule] = 0.999 if finding.bits >= _PROVEN_BITS else 0.95
            else:
                stated[rule], hunch = hunch, hunch * _DECAY
    return [Stated(rule, prior, bits.get(rule, 0.0)) for rule, prior in stated.items()]


def switched(rule: Rule, status: Status) -> Rule:
    return replace(rule, status=status)
