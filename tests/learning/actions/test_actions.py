"""Learned domains are judged by the benchmark's simulator, which shares no code with the product."""

import random
from functools import cache

import pytest

from unwritten.api.actions import actions, check_traces

pytest.importorskip("unified_planning")

from bench.planning.simulator import Simulator, State
from bench.planning.traces import Trace, inexact_actions, score, spoiled, walk, with_illegal_steps
from bench.planning.worlds import domain_file, walks

pytestmark = pytest.mark.filterwarnings("ignore::DeprecationWarning")


@cache
def world(name):
    return Simulator(domain_file(name)), walks(name, 10, 25, seed=1)


@pytest.fixture
def learn(tmp_path):
    def run(signature, traces, **options):
        files = [trace.write(tmp_path / f"{i}.traj") for i, trace in enumerate(traces)]
        domain = actions(signature, files, **options)
        domain.save(tmp_path / "learned.pddl")
        return domain, Simulator(tmp_path / "learned.pddl")

    return run


@pytest.fixture
def pddl(tmp_path):
    def write(text):
        (tmp_path / "true.pddl").write_text(f"(define (domain d) (:requirements :adl :fluents) {text})")
        return tmp_path / "true.pddl"

    return write


def lines(rules, action, effect=False):
    return {rule.pddl for rule in rules if rule.action == action and rule.effect == effect}


@pytest.mark.parametrize("name", ["hanoi", "museum", "freight"])
def test_clean_traces_give_the_true_domain_and_follow_it(name, learn, tmp_path):
    true, traces = world(name)
    domain, learned = learn(domain_file(name), traces[:8])
    assert score(learned, true, traces[8:]).f1 >= 0.99
    assert not inexact_actions(learned, true, traces)
    assert all(result.valid for result in check_traces(domain, tmp_path))


@pytest.mark.parametrize("name", ["museum", "freight"])
def test_lost_atoms_and_wrong_objects_are_tolerated_and_reported(name, learn):
    (true, traces), rng = world(name), random.Random(0)
    domain, learned = learn(domain_file(name), [spoiled(t, true, 0.02, 0.05, rng) for t in traces[:8]])
    assert score(learned, true, traces[8:]).f1 >= 0.95
    assert any("do not explain" in note for note in domain.notes)


def test_illegal_moves_bring_no_spurious_precondition(learn):
    (true, traces), rng = world("hanoi"), random.Random(0)
    domain, _ = learn(domain_file("hanoi"), [with_illegal_steps(t, true, 0.4, rng) for t in traces])
    assert lines(domain.rules, "move") == {
        "(smaller ?to ?disc)",
        "(on ?disc ?from)",
        "(clear ?disc)",
        "(clear ?to)",
    }


def test_an_unproven_atom_is_kept_as_a_hunch_unless_the_model_is_minimal(learn):
    traces = world("hanoi")[1]
    for minimal, line in (False, "  (smaller ?from ?disc) "), (True, "; (smaller ?from ?disc) "):
        domain, _ = learn(domain_file("hanoi"), traces, minimal=minimal)
        assert ["; hunch" in text for text in str(domain).splitlines() if line in text] == [True]


def test_a_negative_literal_needs_evidence(learn):
    traces = world("museum")[1]
    assert "(not (locked ?to))" in lines(learn(domain_file("museum"), traces)[0].rules, "walk")
    atoms = frozenset({("at", "g", "a"), ("door", "a", "b")})
    after = State(atoms - {("at", "g", "a")} | {("at", "g", "b")}, {})
    domain, _ = learn(
        domain_file("museum"), [Trace({}, [State(atoms, {}), after], [("walk", "g", "a", "b")])]
    )
    assert [hunch.kept for hunch in domain.hunches if hunch.pddl == "(not (locked ?to))"] == [False]


def test_an_unseen_action_is_reported_and_never_applicable(learn):
    trace = Trace({}, [State(frozenset({("alarm",)}), {}), State(frozenset(), {})], [("disarm",)])
    domain, learned = learn(domain_file("museum"), [trace])
    assert "arm" in domain.unseen
    assert learned.successor(State(frozenset({("at", "g", "lobby")}), {}), ("arm", "g")) is None
    assert learned.successor(trace.states[0], ("disarm",)).same(trace.states[1])


def test_an_object_that_mostly_fills_two_parameters_does_not_mislead(learn, pddl):
    file = pddl("""(:predicates (has ?x)) (:functions (cash ?x))
        (:action pass :parameters (?a ?b) :precondition (has ?a)
         :effect (and (not (has ?a)) (has ?b) (decrease (cash ?a) 3) (increase (cash ?b) 1)))""")
    true, states = Simulator(file), [State(frozenset({("has", "x")}), {("cash", "x"): 50, ("cash", "y"): 7})]
    steps = [("pass", *pair) for pair in ["xx"] * 8 + ["xy"] + ["yy"] * 8 + ["yx", "xy"]]
    for step in steps:
        states.append(true.successor(states[-1], step))
    domain, _ = learn(file, [Trace({}, states, steps)])
    wanted = {"(not (has ?a))", "(has ?b)", "(decrease (cash ?a) 3)", "(increase (cash ?b) 1)"}
    assert lines(domain.rules, "pass", effect=True) == wanted


def test_a_product_is_found_in_rounded_values(learn, pddl):
    file = pddl("""(:functions (rate ?x) (hours ?y) (pay))
        (:action work :parameters (?x ?y) :effect (increase (pay) (* (rate ?x) (hours ?y))))""")
    rng, objects = random.Random(0), dict.fromkeys("abcde", "object")
    values = {(name, item): round(rng.uniform(1, 9), 2) for name in ("rate", "hours") for item in objects}
    trace = walk(Simulator(file), objects, State(frozenset(), values | {("pay",): 0}), 40, rng)
    rounded = [State(s.atoms, {atom: round(v, 2) for atom, v in s.values.items()}) for s in trace.states]
    domain, _ = learn(file, [Trace(objects, rounded, trace.steps)])
    assert lines(domain.rules, "work", effect=True) == {"(increase (pay) (* (rate ?x) (hours ?y)))"}


def test_numbers_that_no_effect_touches_are_compared(learn, pddl):
    file = pddl("""(:types robot box) (:predicates (moved ?b - box))
        (:functions (power ?r - robot) (mass ?b - box))
        (:action lift :parameters (?r - robot ?b - box) :precondition (> (power ?r) (mass ?b))
         :effect (moved ?b))
        (:action reset :parameters (?b - box) :precondition (moved ?b) :effect (not (moved ?b)))""")
    rng, objects = random.Random(0), dict.fromkeys("abc", "robot") | dict.fromkeys("uvwxyz", "box")
    names = {"robot": "power", "box": "mass"}
    starts = [{(names[type_], item): rng.randint(1, 9) for item, type_ in objects.items()} for _ in range(8)]
    domain, _ = learn(file, [walk(Simulator(file), objects, State(frozenset(), v), 25, rng) for v in starts])
    assert kept(domain, "lift") == {"(> (power ?r) (mass ?b))"}


def kept(domain, action):
    return lines([*domain.rules, *(hunch for hunch in domain.hunches if hunch.kept)], action)


def played(true, start, steps):
    states = [start]
    for step in steps:
        states.append(true.successor(states[-1], step))
    return Trace({}, states, steps)


def test_equal_positions_and_the_ends_of_a_track_are_kept(learn, pddl):
    file = pddl("""(:types cart well - thing) (:functions (x ?t - thing) (first) (last) (water))
        (:action back :parameters (?c - cart) :precondition (> (x ?c) (first)) :effect (decrease (x ?c) 1))
        (:action on :parameters (?c - cart) :precondition (< (x ?c) (last)) :effect (increase (x ?c) 1))
        (:action draw :parameters (?c - cart ?w - well) :precondition (= (x ?c) (x ?w))
         :effect (increase (water) 1))""")
    traces = []
    for first in range(10, 15):
        values = {("x", "c"): first, ("x", "w"): first + 1, ("first",): first, ("last",): first + 2}
        steps = [("on", "c"), ("draw", "c", "w"), ("on", "c"), ("back", "c")]
        steps += [("draw", "c", "w"), ("back", "c")]
        traces.append(
            played(Simulator(file), State(frozenset(), values | {("water",): first * 3 % 5}), steps)
        )
    domain, _ = learn(file, traces)
    assert kept(domain, "draw") == {"(= (x ?c) (x ?w))"}
    assert kept(domain, "back") == {"(>= (- (x ?c) 1) (first))"}
    assert kept(domain, "on") == {"(<= (+ (x ?c) 1) (last))"}


def test_a_limit_that_another_action_assigns_is_still_a_ceiling(learn, pddl):
    file = pddl("""(:functions (level ?x) (size ?x))
        (:action fill :parameters (?x) :effect (assign (level ?x) (size ?x)))
        (:action add :parameters (?x) :effect (increase (level ?x) 2))""")
    starts = [State(frozenset(), {("level", "a"): 1, ("size", "a"): size}) for size in (7, 12, 20)]
    domain, _ = learn(file, [played(Simulator(file), s, [("add", "a"), ("fill", "a")]) for s in starts])
    assert kept(domain, "add") == {"(<= (+ (level ?x) 2) (size ?x))"}


def test_the_stages_of_a_plan_are_not_taken_for_bounds(learn, pddl):
    file = pddl("""(:predicates (built)) (:functions (logs) (nails))
        (:action chop :parameters () :effect (increase (logs) 1))
        (:action forge :parameters () :effect (increase (nails) 1))
        (:action build :parameters () :effect (built))""")
    start = State(frozenset(), {("logs",): 0, ("nails",): 0})
    plans = [[("chop",)] * n + [("forge",)] * n + [("build",)] for n in range(4, 12)]
    domain, _ = learn(file, [played(Simulator(file), start, steps) for steps in plans])
    assert kept(domain, "chop") == set()


def test_under_noise_an_atom_that_explained_steps_break_is_not_kept_by_default(learn, pddl):
    file = pddl("""(:predicates (on ?x) (red ?x))
        (:action up :parameters (?x) :precondition (not (on ?x)) :effect (on ?x))
        (:action down :parameters (?x) :precondition (on ?x) :effect (not (on ?x)))""")
    start = State(frozenset({("red", "a"), ("red", "b"), ("red", "c")}), {})
    steps = [(name, x) for x in "abcabcabcdabcabcabcd" for name in ("up", "down")]
    trace = played(Simulator(file), start, steps)
    steps[2] = ("up", "a")  # the trace now misnames this step
    assert kept(learn(file, [trace])[0], "up") <= {"(not (on ?x))"}


def test_a_planners_avoidance_of_pointless_steps_is_no_precondition(shared):
    folder = shared / "planning-numeric" / "depots"
    domain = actions(folder / "domain.pddl", folder)
    assert lines(domain.rules, "drive") == {"(at ?x ?y)"}
    assert "(<= (+ (current_load ?z) (weight ?y)) (load_limit ?z))" in {
        h.pddl for h in domain.hunches if h.kept
    }


def test_the_same_seed_gives_the_same_domain(learn):
    traces = world("museum")[1]
    assert len({str(learn(domain_file("museum"), traces, seed=3)[0]) for _ in range(2)}) == 1


FERRY = """(define (domain ferry) (:requirements :typing {}) (:types port)
    (:predicates (at ?p - port) (route ?a ?b - port) (calm)) (:functions (total-cost) (fare ?a ?b - port))
    (:action sail :parameters (?a ?b - port)))"""


def crossings(tmp_path, abridged=False):
    """A thrifty skipper, who never takes a dear route. Abridged, only the first state has the fixed facts."""
    rng, traces = random.Random(0), []
    for _ in range(6):
        fares = {(a, b): rng.randint(1, 9) for a in "pqrstu" for b in rng.sample("pqrstu", 4) if a != b}
        fixed = "(calm)" + "".join(f"(route {a} {b}) (= (fare {a} {b}) {n})" for (a, b), n in fares.items())
        at, cost, parts = "p", 0, [f"(:state (at p) (= (total-cost) 0) {fixed})"]
        for _ in range(8):
            to = min((b for a, b in fares if a == at), key=lambda b: fares[at, b] + 2 * rng.random())
            cost += fares[at, to]
            parts.append(f"(:action (sail {at} {to}))")
            parts.append(f"(:state (at {to}) (= (total-cost) {cost}) {fixed * (not abridged)})")
            at = to
        traces.append(f"(:trajectory {' '.join(parts)})")
    (tmp_path / f"{abridged}.traj").write_text("\n".join(traces))
    return tmp_path / f"{abridged}.traj"


def test_fixed_facts_may_stand_in_the_first_state_alone(tmp_path):
    (signature := tmp_path / "ferry.pddl").write_text(FERRY.format(""))
    whole, abridged = (actions(signature, crossings(tmp_path, flag)) for flag in (False, True))
    assert "(route ?a ?b)" in lines(abridged.rules, "sail")
    assert str(abridged) == str(whole)
    assert "calm, fare and route" in abridged.notes[0]
    assert all(result.valid for result in check_traces(whole, crossings(tmp_path, True)))


def test_a_flag_that_the_opening_step_uses_up_is_not_a_fixed_fact(tmp_path, pddl):
    file = pddl("(:predicates (new) (open)) (:action begin :parameters ()) (:action wait :parameters ())")
    steps = "(:state (new)) (:action (begin)) (:state (open)) (:action (wait)) (:state (open))"
    (tmp_path / "a.traj").write_text(f"(:trajectory {steps})" * 5)
    assert lines(actions(file, tmp_path / "a.traj").rules, "begin", True) == {"(not (new))", "(open)"}


@pytest.mark.parametrize("requirement", ["", ":action-costs"])
def test_a_domain_with_action_costs_has_no_numeric_precondition(requirement, tmp_path):
    (signature := tmp_path / "ferry.pddl").write_text(FERRY.format(requirement))
    domain = actions(signature, crossings(tmp_path))
    assert not any("fare" in line or "cost" in line for line in lines(domain.rules + domain.hunches, "sail"))
    assert "(increase (total-cost) (fare ?a ?b))" in lines(domain.rules, "sail", True)
    assert ":action-costs" in str(domain)
    assert ":fluents" not in str(domain)


def test_a_negative_literal_that_pays_only_beside_another_is_found(tmp_path, pddl):
    file = pddl("""(:predicates (wet) (dark) (done))
        (:action paint :parameters ()) (:action rest :parameters ())""")
    # Most days of rest are wet, so the dark ones stand out only among the dry.
    days = [("paint", "", 12), ("rest", "(wet)", 70), ("rest", "(dark)", 16)]
    (tmp_path / "a.traj").write_text(
        "".join(f"(:trajectory (:state {x}) (:action ({a})) (:state {x} (done)))" * n for a, x, n in days)
    )
    assert lines(actions(file, tmp_path / "a.traj").rules, "paint") == {"(not (wet))", "(not (dark))"}
