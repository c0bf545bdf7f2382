"""`prefer` on each kind of evidence."""

from itertools import product
from random import Random

import pytest

import unwritten

HEAD = "unwritten 1\ndecide works(person, day)\n"
COVER = "for d in day: count(works(_, d)) = 2"
PEOPLE, DAYS = "ABCDE", range(1, 11)


def flats(rng):
    return {
        "rent": rng.randrange(500, 1500, 10),
        "garden": rng.random() < 0.5,
        "door": rng.choice(["red", "blue"]),
    }


def worth(flat):
    return 300 * flat["garden"] - flat["rent"]


def choices(groups, pick):
    rng, rows = Random(0), []
    for group in range(groups):
        options = [flats(rng) for _ in range(3)]
        best = pick(options)
        rows += [{"group": group, "chosen": option is best, **option} for option in options]
    return rows


def weights(rules):
    return {rule.text.partition(": ")[2]: rule.weight for rule in rules if rule.weight is not None}


def test_scores_give_weights_in_their_own_unit():
    rng = Random(0)
    rows = [flat | {"score": worth(flat)} for flat in (flats(rng) for _ in range(60))]
    rules = unwritten.prefer(rows, layout="table")
    costs = [
        checked.cost + row["score"] for checked, row in zip(unwritten.check(rules, rows), rows, strict=True)
    ]
    assert costs == pytest.approx([costs[0]] * 60, abs=1)
    assert (len(rules), rules.held_out.evidence) == (2, "scores")


@pytest.mark.parametrize("method", ["auto", "l1", "two-step", "combined"])
def test_choices_give_the_trade_off_and_leave_out_what_does_not_matter(method):
    rules = unwritten.prefer(
        choices(120, lambda options: max(options, key=worth)), layout="table", method=method
    )
    found = weights(rules)
    assert found.keys() == {"rent", "garden"}
    assert abs(found["garden"] / found["rent"]) == pytest.approx(300, rel=0.15)
    assert rules.held_out.accuracy > 0.9


def test_random_choices_give_no_preferences():
    assert len(unwritten.prefer(choices(120, Random(1).choice), layout="table")) == 0


def test_given_preferences_are_weighed_and_idle_ones_switched_off():
    given = unwritten.Rules.parse(
        "unwritten 1\ndecide rent: integer\ndecide garden: boolean\n"
        'decide door: category in {"red", "blue"}\n'
        "minimise 1: rent\nprefer 1: garden\nprefer 1: not garden"
    )
    rules = unwritten.prefer(choices(120, lambda options: max(options, key=worth)), given=given)
    assert weights(rules).keys() == {"rent", "garden"}
    assert "off: prefer 1: not garden" in str(rules)


@pytest.fixture(scope="module")
def rosters():
    """Two people a day, who seldom worked the day before."""
    rng, rows = Random(0), []
    pairs = [pair for pair in product(PEOPLE, repeat=2) if pair[0] < pair[1]]
    for example in range(40):
        pair = ()
        for day in DAYS:
            (pair,) = rng.choices(pairs, [0.2 ** len({*other} & {*pair}) for other in pairs])
            rows += [{"example": example, "person": person, "day": day} for person in pair]
    return rows


def test_good_solutions_give_a_preference_that_solve_honours(rosters):
    rules = unwritten.prefer(rosters, given=unwritten.Rules.parse(HEAD + COVER))
    (best,) = unwritten.solve(rules, rosters).solutions
    assert not {(person, day + 1) for person, day in best.decisions} & set(map(tuple, best.decisions))
    assert rules.held_out.evidence == "solutions"


def test_hard_and_soft_rules_are_told_apart(rosters):
    rules = unwritten.prefer(rosters, hard=True)
    assert [rule.text for rule in rules if rule.weight is None] == [COVER.replace("works", "assigned")]
    assert len(weights(rules)) == sum(rule.weight is not None for rule in rules) > 0  # none is there twice
    assert all(checked.valid for checked in unwritten.check(rules, rosters))


def test_the_two_step_method_finds_it_among_the_hard_learners_candidates(rosters):
    rules = unwritten.prefer(rosters, given=unwritten.Rules.parse(HEAD + COVER), method="two-step")
    assert any("d + 1" in text for text in weights(rules))


def test_weights_alone_need_preferences_to_weigh(rosters):
    with pytest.raises(unwritten.InputError, match="needs preferences"):
        unwritten.prefer(rosters, method="weights", given=unwritten.Rules.parse(HEAD + COVER))
