"""Markov logic against sums over every world, with costs that are worked out here in plain Python."""

import math
import random
from itertools import pairwise, product

import numpy as np
import pytest
from scipy.optimize import minimize

from unwritten.api.inferring import infer
from unwritten.api.preferring import prefer
from unwritten.api.rules import Rules
from unwritten.errors import InputError
from unwritten.learning.markov import inference
from unwritten.learning.markov.likelihood import PRIOR_DEVIATION

HEAD = "unwritten 1\ndecide friends(a: person, b: person)\ndecide smokes(person)\ndecide cancer(person)\n"
# Each statement, with a gap for its weight, and its amount in a world `w` of the people `ps`.
SOFT = {
    "prefer {}: for p in person: smokes(p) -> cancer(p)": lambda w, ps: sum(
        w["smokes", p] and not w["cancer", p] for p in ps
    ),
    "prefer {}: for p in person, q in person: friends(p, q) -> (smokes(p) <-> smokes(q))": lambda w, ps: sum(
        w["friends", p, q] and w["smokes", p] != w["smokes", q] for p in ps for q in ps
    ),
    "prefer {}: for p in person: cancer(p) -> any(friends(p, q) if smokes(q))": lambda w, ps: sum(
        w["cancer", p] and not any(w["friends", p, q] and w["smokes", q] for q in ps) for p in ps
    ),
    "prefer {} per unit: for p in person: count(friends(p, _)) <= 1": lambda w, ps: sum(
        max(0, sum(w["friends", p, q] for q in ps) - 1) for p in ps
    ),
    "prefer {}: count(smokes(_)) = count(cancer(_))": lambda w, ps: (
        sum(w["smokes", p] for p in ps) != sum(w["cancer", p] for p in ps)
    ),
    "minimise {}: count(smokes(_)) * count(cancer(_))": lambda w, ps: (
        sum(w["smokes", p] for p in ps) * sum(w["cancer", p] for p in ps)
    ),
}
HARD = {
    "for p in person, q in person: friends(p, q) -> friends(q, p)": lambda w, ps: all(
        w["friends", p, q] == w["friends", q, p] for p in ps for q in ps
    ),
    "count(smokes(_)) = 1": lambda w, ps: sum(w["smokes", p] for p in ps) == 1,
}


def atoms(people):
    pairs = [("friends", p, q) for p in people for q in people]
    return pairs + [(name, p) for name in ("smokes", "cancer") for p in people]


def rules(soft, hard=()):
    return Rules.parse(HEAD + "\n".join([*hard, *(text.format(weight) for text, weight in soft.items())]))


def cost(world, people, soft, hard=()):
    if not all(HARD[text](world, people) for text in hard):
        return math.inf
    return sum(weight * SOFT[text](world, people) for text, weight in soft.items())


def completions(evidence, people):
    unknown = [atom for atom in atoms(people) if atom not in evidence]
    return [evidence | dict(zip(unknown, bits, strict=True)) for bits in product((0, 1), repeat=len(unknown))]


def saved(path, worlds, people):
    lines = (
        [f"person = {{{', '.join(people)}}}"]
        + [f"{'!' * (not value)}{name}({', '.join(objects)})" for (name, *objects), value in world.items()]
        for world in worlds
    )
    path.write_text("\n---\n".join(map("\n".join, lines)))
    return path


def situation(seed):
    """Weights, hard rules, and evidence that keeps them and leaves ten atoms open."""
    chance = random.Random(seed)
    soft = {text: round(chance.uniform(-1, 3), 2) for text in chance.sample(list(SOFT), 4)}
    hard = chance.sample(list(HARD), seed % 3)
    while True:
        world = {atom: chance.random() < 0.4 for atom in atoms("ABC")}
        if cost(world, "ABC", soft, hard) < math.inf:
            return soft, hard, dict(chance.sample(sorted(world.items()), 5))


def exact(evidence, soft, hard):
    worlds = completions(evidence, "ABC")
    costs = np.array([cost(world, "ABC", soft, hard) for world in worlds])
    odds = np.exp(-costs) / np.exp(-costs).sum()
    return {a: odds @ [w[a] for w in worlds] for a in atoms("ABC") if a not in evidence}, costs.min()


def by_atom(result, field):
    return {(belief.decision, *belief.objects): getattr(belief, field) for belief in result.beliefs}


@pytest.mark.parametrize("seed", range(18))
def test_marginals_and_the_most_probable_world_agree_with_enumeration(tmp_path, seed):
    soft, hard, evidence = situation(seed)
    result = infer(rules(soft, hard), saved(tmp_path / "e.db", [evidence], "ABC"))
    marginals, lowest = exact(evidence, soft, hard)
    assert by_atom(result, "probability") == pytest.approx(marginals, abs=1e-6)
    assert set(by_atom(result, "error").values()) == {None}
    assert (result.status, result.cost) == ("optimal", pytest.approx(lowest))
    assert cost(evidence | by_atom(result, "most_probable"), "ABC", soft, hard) == pytest.approx(lowest)


@pytest.mark.parametrize("seed", range(3))
def test_sampled_marginals_are_near_the_exact_ones(tmp_path, monkeypatch, seed):
    monkeypatch.setattr(inference, "EXACT_WORK", 0)
    monkeypatch.setattr("unwritten.learning.markov.sampling._SWEEPS", (40, 200))
    soft, hard, evidence = situation(seed)
    result = infer(rules(soft, hard), saved(tmp_path / "e.db", [evidence], "ABC"))
    assert any(by_atom(result, "error").values())
    assert by_atom(result, "probability") == pytest.approx(exact(evidence, soft, hard)[0], abs=0.025)


def test_a_long_chain_is_sampled_as_its_transfer_matrix_says(tmp_path, monkeypatch):
    monkeypatch.setattr("unwritten.learning.markov.sampling._SWEEPS", (40, 300))
    people = [f"P{n}" for n in range(40)]
    evidence = {("friends", p, q): 1 for p, q in pairwise(people)} | {("smokes", "P0"): 1}
    path = saved(tmp_path / "e.db", [evidence], people)
    result = infer(rules({list(SOFT)[1]: 2}), path, query="smokes")
    expected = {("smokes", p): (1 + math.tanh(1) ** n) / 2 for n, p in enumerate(people) if n}
    assert by_atom(result, "probability") == pytest.approx(expected, abs=0.04)
    assert infer(rules({list(SOFT)[1]: 2}), path, query="smokes") == result


def drawn(soft, hard, people, count, seed):
    worlds = completions({}, people)
    odds = [math.exp(-cost(world, people, soft, hard)) for world in worlds]
    return random.Random(seed).choices(worlds, odds, k=count)


def weights(learned):
    return [rule.weight for rule in learned if rule.weight is not None]


@pytest.mark.parametrize("hard", [(), ("count(smokes(_)) = 1",)])
def test_weights_maximise_the_pseudo_likelihood(tmp_path, hard):
    worlds = drawn(dict.fromkeys(SOFT, 0.6), hard, "AB", 40, 0)
    flips = [(w, w | {atom: not w[atom]}) for w in worlds for atom in w]
    flips = [(w, other) for w, other in flips if cost(other, "AB", {}, hard) == 0]
    growth = np.array([[int(f(other, "AB")) - f(w, "AB") for f in SOFT.values()] for w, other in flips])
    best = minimize(
        lambda x: np.logaddexp(0, -growth @ x).sum() + x @ x / (2 * PRIOR_DEVIATION**2), np.zeros(len(SOFT))
    )
    learned = prefer(saved(tmp_path / "w.db", worlds, "AB"), given=rules(dict.fromkeys(SOFT, 1), hard))
    assert weights(learned) == pytest.approx(list(best.x), abs=2e-3)


def test_weights_approach_those_that_the_worlds_were_drawn_with(tmp_path):
    soft = dict(zip(SOFT, (1.5, 1.1, -0.7, 0.8), strict=False))
    path = saved(tmp_path / "w.db", drawn(soft, (), "AB", 3000, 1), "AB")
    assert weights(prefer(path, given=rules(dict.fromkeys(soft, 1)))) == pytest.approx(
        [*soft.values()], abs=0.15
    )


def test_structure_learning_finds_the_formulas_that_the_worlds_were_drawn_with(tmp_path):
    soft = dict(zip(SOFT, (1.5, 1.1), strict=False))
    learned = prefer(saved(tmp_path / "w.db", drawn(soft, (), "ABC", 400, 2), "ABC"))
    assert sum(rule.text.count("(") > 1 for rule in learned) == 2
    evidence = {("smokes", "A"): 1, ("friends", "A", "B"): 1, ("cancer", "C"): 0}
    result = infer(learned, saved(tmp_path / "e.db", [evidence], "ABC"))
    assert by_atom(result, "probability") == pytest.approx(exact(evidence, soft, ())[0], abs=0.05)


def test_independent_atoms_give_no_formula_that_joins_them(tmp_path):
    chance = random.Random(3)
    people = [f"P{n}" for n in range(30)]
    world = {atom: chance.random() < 0.3 for atom in atoms(people)}
    learned = prefer(saved(tmp_path / "w.db", [world], people))
    assert {rule.text.count("(") for rule in learned} == {1}


def test_hard_rules_that_freeze_every_atom_are_refused(tmp_path):
    given = Rules.parse("unwritten 1\ndecide smokes(person)\ncount(smokes(_)) = 1")
    with pytest.raises(InputError, match="no single decision can change"):
        prefer(saved(tmp_path / "w.db", [{("smokes", "A"): 1}], "AB"), given=given)


def test_the_published_smokers_give_the_textbook_signs(shared):
    learned = prefer(shared / "smokers" / "smoking-train.db", given=rules(dict.fromkeys(list(SOFT)[:2], 1)))
    assert min(weights(learned)) > 0
    result = infer(learned, shared / "smokers" / "smoking-test.db", query="smokes,cancer")
    odds = by_atom(result, "probability")
    assert odds["smokes", "Michael"] > odds["smokes", "John"] > 0.5 > odds["smokes", "Lars"]
