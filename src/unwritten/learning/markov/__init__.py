"""Markov logic (Richardson and Domingos 2006): a world's probability falls as exp(-cost)."""

import math
from dataclasses import replace

import numpy as np

from unwritten.data.examples import Examples
from unwritten.errors import InputError
from unwritten.findings import Effort, Finding, Findings
from unwritten.learning.markov.likelihood import Worlds, fit
from unwritten.learning.markov.structure import Search, rounded
from unwritten.rules.printer import rule_id, rule_text
from unwritten.rules.syntax import Decision, Force, Model, Rule, Sort, Status


def learn(examples: Examples, given: Model | None, effort: Effort) -> Findings:
    """The given preferences with new weights; or if there are none, new preferences."""
    require_boolean(examples.decisions)
    given = given or Model(examples.decisions)
    good = [example for example in examples if example.valid is not False]
    if not good:
        raise InputError("every example is marked invalid, so there is nothing to learn from")
    worlds = Worlds(good, [rule for rule in given.active if rule.force is Force.MUST])
    if not len(worlds.counts):
        raise InputError(
            "no single decision can change without breaking a hard rule, so pseudo-likelihood has nothing to "
            "go on. Switch some hard rules off while learning the weights",
            given.file,
        )
    notes = []
    if unknown := int(np.isnan(worlds.values).sum()):
        notes.append(f"Unknown decisions ({unknown:,}), and the cases about them, play no part.")
    if preferences := [rule for rule in given.active if rule.force is not Force.MUST]:
        weighed = _weighed(preferences, worlds)
        return replace(weighed, notes=(*notes, *weighed.notes))
    search = Search(worlds, {rule_id(r) for r in given.rules if r.status is not Status.HUNCH}, effort)
    found = search.run()
    if search.skipped:
        notes.append(f"The data are large, so {search.skipped:,} combinations of decisions were not tried.")
    return Findings(tuple(found), notes=tuple(notes), complete=not effort.expired)


def require_boolean(decisions: tuple[Decision, ...]) -> None:
    for decision in decisions:
        if decision.sort is not Sort.BOOLEAN:
            raise InputError(
                f'Markov logic is about what is true or false, and "{decision.name}" is '
                f"{decision.sort.value}. Leave it out, or give each of its values a column"
            )


def _weighed(preferences: list[Rule], worlds: Worlds) -> Findings:
    best = fit(worlds.changes(preferences), worlds.counts)
    found, notes = [], []
    for i, rule in enumerate(preferences):
        bits = (best.score - best.without(i).score) / math.log(2)
        found.append(Finding(replace(rule, weight=rounded(best.weights[i]), comment=""), max(bits, 0)))
        if not best.changes[[i]].nnz:
            notes.append(f"No single change affects this, so the data give it no weight: {rule_text(rule)}")
    return Findings(tuple(found), notes=tuple(notes))
