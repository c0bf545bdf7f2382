"""`ask`."""

import os
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Any, Unpack

from unwritten.api.data import Data, Reading, example_names, read
from unwritten.api.effort import effort_of, time_limited
from unwritten.api.rules import Rules, RulesSource, model_of
from unwritten.asking.hard import RuleLearner
from unwritten.asking.journal import journal_path
from unwritten.asking.learner import Learner
from unwritten.asking.oracle import consult
from unwritten.asking.questions import KINDS, PREFERENCE_KINDS, RULE_KINDS
from unwritten.asking.session import Session
from unwritten.asking.stages import Stages
from unwritten.asking.start import start_from
from unwritten.checking.verdict import amounts
from unwritten.errors import InputError, did_you_mean
from unwritten.findings import Effort
from unwritten.io.files import ensure_writable
from unwritten.rules.printer import rule_id
from unwritten.rules.syntax import Force, Model, Status

Output = str | os.PathLike[str] | None


@time_limited
def ask(
    data: Data,
    oracle: Callable[[dict[str, Any]], object],
    *,
    output: Output = None,
    given: RulesSource | None = None,
    questions: str | Sequence[str] = RULE_KINDS,
    pool: bool = False,
    k: int = 3,
    max_questions: int | None = None,
    seed: int = 0,
    time_limit: float | None = None,
    **reading: Unpack[Reading],
) -> Rules:
    """Learn rules by asking `oracle`, which takes a question as a dict and returns the answer, or None.

    With `output`, the rules so far are written there after every answer, the answers are kept beside it,
    and a later call goes on from them. With `pool`, examples without a label are not taken to be valid, and
    only they are shown. Bad input, or an answer of the wrong form, raises `InputError`.
    """
    effort = effort_of(seed, time_limit)
    session = open_session(data, reading, output, given, questions, pool, k, max_questions, effort)
    consult(session, oracle)
    rules = rules_of(session)
    if output and (rules.complete or len(rules)):
        rules.save(output)
    return rules


def open_session(
    data: Data,
    reading: Reading,
    output: Output,
    given: RulesSource | None,
    questions: str | Sequence[str],
    pool: bool,
    k: int,
    max_questions: int | None,
    effort: Effort,
) -> Session:
    kinds = _kinds(questions)
    if k < 1:
        raise InputError(f"--k is 1 or more, not {k}")
    if max_questions is not None and max_questions < 0:
        raise InputError(f"--max-questions is 0 or more, not {max_questions}")
    if output:
        ensure_writable(output)
        ensure_writable(journal_path(Path(output)))
    model = None if given is None else model_of(given)
    examples = read(data, reading, model)

    def preferences(rules: Model) -> Learner:
        from unwritten.asking.preferences import Elicitation

        return Elicitation(examples, rules, [kind for kind in kinds if kind in PREFERENCE_KINDS], effort)

    def learner(rules: Model) -> Learner:
        if set(kinds) <= set(PREFERENCE_KINDS):
            return preferences(rules)
        first = RuleLearner(start_from(examples, rules, pool, k, effort), kinds, effort.seed, pool)
        return first if set(kinds) <= set(RULE_KINDS) else Stages(first, preferences, rules)

    return Session(learner, examples, model, Path(output) if output else None, effort, max_questions)


def rules_of(session: Session) -> Rules:
    """The rules so far, with their evidence."""
    session.finish()
    model, findings, examples = session.rules, session.learner.findings(), session.examples
    bits = {rule_id(finding.rule): round(finding.bits, 1) for finding in findings.found}
    good = [example for example in examples if examples.solved and example.valid is not False]
    names = example_names(good)
    judged = [r for r in model.rules if r.force is not Force.MINIMISE and r.status is Status.ON]
    broken_in = {
        rule: tuple(name for name, amount in zip(names, row, strict=True) if amount)
        for rule, row in zip(judged, amounts(judged, good), strict=True)
    }
    evidence = {rule: (bits.get(rule_id(rule), 0.0), broken_in.get(rule, ())) for rule in model.rules}
    return Rules(model, evidence, (*examples.notes, *findings.notes), not session.effort.expired)


def _kinds(questions: str | Sequence[str]) -> list[str]:
    listed = questions.split(",") if isinstance(questions, str) else questions
    kinds = [kind.strip().lower() for kind in listed if kind.strip()]
    for kind in kinds or [""]:
        if kind not in KINDS:
            raise InputError(
                f'--questions lists some of {", ".join(KINDS)}, not "{kind}".{did_you_mean(kind, KINDS)}'
            )
    return kinds
