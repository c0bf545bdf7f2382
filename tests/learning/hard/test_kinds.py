"""Kinds of plan other than rosters and puzzles, and data with nothing to find."""

import math
from random import Random

import pytest

import unwritten
from bench.kinds import fifth, first, sixth
from bench.scoring import read_answers
from bench.suites.drawn import write_shuffled


def misjudged(rules, folder):
    answers = read_answers(folder / "test-answers.csv", "breaks")
    return [
        answers[c.example]
        for c in unwritten.check(rules, folder / "test")
        if c.valid == bool(answers[c.example])
    ]


@pytest.mark.parametrize("kind", ["wedding", "containers", "oncall", "fantasy"])
def test_unseen_plans_pass_and_near_misses_fail(kinds, kind):
    rules = unwritten.learn(kinds / kind / "train")
    assert misjudged(rules, kinds / kind) == []
    assert len(rules) <= 6
    assert any("examples would pass the rules that the others give" in note for note in rules.notes)


def test_a_made_up_kind_is_learned(tmp_path):
    assert misjudged(unwritten.learn(first.portfolio.make(tmp_path) / "train"), tmp_path) == []


def placed(facts, places, allows, examples=10):
    """Each thing in turn takes a place at random, among those that `allows` it beside the things there."""
    rng, data = Random(0), {"solutions": [], "thing": [], "place": [{"place": p} for p in places]}
    for example in range(examples):
        there = {place: [] for place in places}
        for thing in ({"example": example, "thing": f"t{k}", **facts(rng)} for k in range(24)):
            if free := [place for place in places if allows(thing, there[place])]:
                there[place := rng.choice(free)].append(thing)
                data["thing"].append(thing)
                data["solutions"].append({"example": example, "thing": thing["thing"], "place": place})
    return data


def assert_learned(facts, allows):
    """Plans that were made with the rule pass, and those that were made without it fail."""
    places = [f"p{k}" for k in range(6)]
    rules = unwritten.learn(placed(facts, places, allows))
    assert sum(not c.valid for c in unwritten.check(rules, placed(facts, places, allows, 20))) <= 1
    assert not any(c.valid for c in unwritten.check(rules, placed(facts, places, lambda *_: True)))
    assert len(rules) == 2


def test_things_that_lie_near_each_other_are_kept_apart():
    def allows(thing, others):
        return all(math.dist((thing["x"], thing["y"]), (o["x"], o["y"])) >= 30 for o in others)

    assert_learned(lambda rng: {"x": rng.randrange(100), "y": rng.randrange(100)}, allows)


def test_stays_that_overlap_are_of_one_sort():
    def facts(rng):
        return {
            "sort": rng.choice("AB"),
            "in": (start := rng.randrange(30)),
            "out": start + rng.randint(3, 9),
        }

    def allows(a, others):
        return all(a["sort"] == b["sort"] or a["out"] <= b["in"] or b["out"] <= a["in"] for b in others)

    assert_learned(facts, allows)


def test_each_place_holds_one_value_of_many():
    assert_learned(
        lambda rng: {"firm": rng.choice("ABCDE")},
        lambda a, others: all(a["firm"] == b["firm"] for b in others),
    )


def test_shuffled_data_keep_only_their_totals(tmp_path, ward):
    rules = unwritten.learn(write_shuffled(ward / "year", tmp_path / "one", "nurse", "day", Random(1)))
    other = write_shuffled(ward / "year", tmp_path / "other", "nurse", "day", Random(2))
    assert all(checked.valid for checked in unwritten.check(rules, other))
    assert len(rules) >= 4
    assert len(rules.hunches) <= 2


def test_a_sparse_plan_over_many_objects_gives_just_its_two_rules():
    rng, rows = Random(0), []
    for example in range(3):
        places = rng.sample([(hour, f"dock{k}") for hour in range(1, 61) for k in range(20)], 500)
        rows += [
            {"example": example, "lorry": f"l{k}", "hour": h, "dock": d} for k, (h, d) in enumerate(places)
        ]
    hours = [{"hour": hour} for hour in range(1, 61)]
    assert sorted(rule.text for rule in unwritten.learn({"solutions": rows, "hour": hours}, values="")) == [
        "for h in hour, d in dock: count(assigned(_, h, d)) <= 1",
        "for l in lorry: count(assigned(l, _, _)) = 1",
    ]


def assert_found(draw, keeps, examples=12):
    """`draw` makes an example's tables, with a plan whose parts `keeps` allows."""

    def data(seeds, is_kept):
        tables = {}
        for seed in seeds:
            for name, rows in draw(Random(seed), keeps if is_kept else lambda *_: True).items():
                tables.setdefault(name, []).extend({"example": seed, **row} for row in rows)
        return tables

    rules = unwritten.learn(data(range(examples), True), values="")
    assert sum(not c.valid for c in unwritten.check(rules, data(range(50, 58), True))) <= 1
    assert not any(c.valid for c in unwritten.check(rules, data(range(50, 58), False)))


def test_each_job_has_the_skills_that_it_needs():
    def draw(rng, keeps):
        has = {f"w{k}": rng.sample("ABCDEF", 2) for k in range(14)}
        needs = {f"j{k}": rng.sample(sorted({s for own in has.values() for s in own}), 2) for k in range(8)}
        crews = {}
        for job, wanted in needs.items():
            while not keeps(
                wanted, [s for w in crews.setdefault(job, rng.sample(list(has), 3)) for s in has[w]]
            ):
                del crews[job]
        return {
            "solutions": [{"worker": w, "job": job} for job, crew in crews.items() for w in crew],
            "worker": [{"worker": worker} for worker in has],
            "has": [{"worker": w, "skill": s} for w, own in has.items() for s in own],
            "needs": [{"job": job, "skill": s} for job, own in needs.items() for s in own],
        }

    assert_found(draw, lambda wanted, held: set(wanted) <= set(held))


def test_a_table_says_how_far_apart_two_things_are():
    def draw(rng, keeps):
        rows, apart = [], []
        for k in range(10):
            gap = rng.randint(1, 5)
            while not keeps(gap, *(bands := (rng.randint(1, 12), rng.randint(1, 12)))):
                pass
            rows += [{"radio": f"{end}{k}", "band": band} for end, band in zip("ab", bands, strict=True)]
            apart.append({"radio1": f"a{k}", "radio2": f"b{k}", "gap": gap})
        return {"solutions": rows, "apart": apart, "band": [{"band": band} for band in range(1, 13)]}

    assert_found(draw, lambda gap, one, other: abs(one - other) >= gap)


def test_a_side_rests_between_games_whether_at_home_or_away():
    def draw(rng, keeps):
        rows, last = [], {}
        for day in range(1, 25):
            sides = rng.sample([side for side in "ABCDEFGH" if keeps(day, last.get(side, -9))], 2)
            last |= dict.fromkeys(sides, day)
            rows.append({"day": day, "home": sides[0], "away": sides[1]})
        return {"solutions": rows}

    assert_found(draw, lambda day, last: day - last >= 3)


def test_a_load_is_pieces_times_minutes():
    def allows(thing, others):
        return sum(t["pieces"] * t["minutes"] for t in (thing, *others)) <= 200

    assert_learned(lambda r: {"pieces": r.randint(2, 12), "minutes": r.randint(2, 12)}, allows)


@pytest.mark.parametrize("kind", [fifth.exam_hall, fifth.air_freight], ids=lambda kind: kind.name)
def test_neighbours_in_a_row_and_a_balance_of_two_sides_are_found(kind, tmp_path):
    assert misjudged(unwritten.learn(kind.make(tmp_path) / "train"), tmp_path) == []


@pytest.mark.parametrize("kind", [sixth.expedition, sixth.newspaper], ids=lambda kind: kind.name)
def test_one_of_several_friends_and_a_load_on_top_of_another_are_found(kind, tmp_path):
    assert misjudged(unwritten.learn(kind.make(tmp_path) / "train"), tmp_path) == []


def test_a_least_total_is_found_beside_its_most(shared):
    rules = unwritten.learn([shared / "shift-benchmark" / f"{number:02}" for number in range(4, 10)])
    assert any(rule.text.startswith("for ") and "st.min_minutes" in rule.text for rule in rules)
