"""Questions that a person can answer, and rules that the answers bear out."""

from random import Random

import pytest

import unwritten
from bench.asking.exactness import _solution
from bench.asking.oracle import judge
from bench.asking.truths import Limit, Truth
from bench.elicitation.choosers import CHOOSERS
from bench.elicitation.oracle import answering
from bench.problems.problem import names
from tests.reporting.test_drawings import DAY, PROGRAMME
from unwritten.api.asking import open_session
from unwritten.asking import questions as q
from unwritten.asking.display import display
from unwritten.asking.forms import question_json, read_answer
from unwritten.asking.learner import Ending
from unwritten.asking.picks import picks_of
from unwritten.findings import Effort
from unwritten.rules.printer import rule_text

HEAD = "unwritten 1\ndecide on(guard, day, post)\n"
KNOWN = """for g in guard, d in day: count(on(g, d, _)) <= 1
for d in day, p in post: count(on(_, d, p)) = 2
for d in day: count(on(g, d, "gate") if g.armed) >= 1
for g in guard: count(on(g, _, _)) <= 5
"""
GUARDS, DAYS, POSTS = names("G", 10), range(1, 8), ["gate", "tower", "yard"]
ARMED = GUARDS[:4]


def watch():
    """The known rules, written without the product."""
    guards = [{"guard": guard, "armed": guard in ARMED} for guard in GUARDS]
    truth = Truth({"guard": GUARDS, "day": DAYS, "post": POSTS}, {"guard": guards})
    truth.per(lambda g, d, _: (g, d), 0, 1).per(lambda _, d, p: (d, p), 2, 2).per(lambda g, *_: g, 0, 5)
    return truth.per(lambda g, d, p: d if g in ARMED and p == "gate" else None, 1, 9)


def sitting(data, given, kinds=q.RULE_KINDS, most=None, output=None, **reading):
    given = given and unwritten.Rules.parse(given)
    return open_session(data, reading, output, given, kinds, False, 3, most, Effort())


def reply(session, answer):
    session.answer(read_answer(session.question, answer))


def texts(session):
    return [rule_text(rule) for rule in session.rules.active]


@pytest.fixture(scope="module")
def guards(tmp_path_factory):
    return watch().write(tmp_path_factory.mktemp("guards"))


def test_each_partial_plan_is_small_and_can_be_completed_under_the_known_rules(guards):
    truth, session = watch(), sitting(guards, HEAD + KNOWN, ["valid", "rule"], most=8)
    shown = []
    while question := session.question:
        if isinstance(question, q.Valid) and not question.is_whole:
            shown.append(question)
        reply(session, isinstance(question, q.Valid))
    assert len(shown) >= 3
    for question in shown:
        pins = [Limit({pick: 1}, 1, 1) for pick in question.true]
        pins += [Limit({pick: 1}, 0, 0) for pick in question.false]
        assert question.size <= 24
        assert _solution(truth, [*truth.limits, *pins], Random(0)) is not None


def test_no_rule_is_switched_on_before_it_has_been_put_in_words(guards):
    session = sitting(guards, HEAD + KNOWN, ["valid", "rule"], most=12)
    while question := session.question:
        reply(session, False)
        assert len(texts(session)) == 4, question


def test_a_counter_example_leads_to_a_rule_about_one_person(guards):
    hidden, known = 'not on("G7", _, "tower")', watch()
    truth = watch().never([("G7", day, "tower")] for day in DAYS)
    breach = Limit({("G7", day, "tower"): 1 for day in DAYS}, 1, 2)
    example = {"true": _solution(known, [*known.limits, breach], Random(0)), "valid": False}
    session = sitting(guards, HEAD + KNOWN, most=10)
    while question := session.question:
        asked = question_json(question)
        match asked["ask"]:
            case "valid":
                reply(session, judge(truth)(asked))
            case "rule":
                assert asked["text"] not in KNOWN.splitlines()
                reply(session, asked["text"] == hidden)
            case "equivalent":
                reply(session, hidden in asked["rules"] or example)
    assert texts(session) == [*KNOWN.splitlines(), hidden]


def test_the_plan_shown_for_editing_is_the_one_that_edits_are_told_from(guards):
    session = sitting(guards, HEAD + KNOWN, ["equivalent"])
    (panel,) = display(question := session.question, session).panels
    assert picks_of(question.instance, panel.values) == question.draft != ()


def test_clashes_that_no_fact_shows_are_found_pair_by_pair(tmp_path):
    pets, pens, foes = (
        names("pet", 6),
        names("pen", 4),
        [("pet1", "pet2"), ("pet2", "pet5"), ("pet3", "pet6")],
    )
    truth = Truth({"pet": pets, "pen": pens}).per(lambda pet, _: pet, 1, 1)
    truth.never([(a, pen), (b, pen)] for a, b in foes for pen in pens)
    folder = truth.write(tmp_path)
    rules = unwritten.ask(folder, judge(truth), columns="pet,pen", questions="valid")
    lines = [f'for p in pen: assigned("{a}", p) -> not assigned("{b}", p)' for a, b in foes]
    true = "\n".join(
        ["unwritten 1", "decide assigned(pet, pen)", "for p in pet: count(assigned(p, _)) = 1", *lines]
    )
    assert unwritten.compare(rules, unwritten.Rules.parse(true), folder).status == "equivalent"


def test_a_yes_that_leaves_no_solution_is_shown_at_once_and_asked_again(guards):
    few, fewer = (f'for g in guard if {test}g.armed: not on(g, _, "yard")' for test in ("", "not "))
    session = sitting(guards, f"{HEAD}{KNOWN}hunch: {few}\nhunch: {fewer}", ["rule"])
    reply(session, True)
    assert not session.conflict
    reply(session, True)
    assert {few, fewer} <= set(map(rule_text, session.conflict))
    assert rule_text(session.question.rule) == fewer
    reply(session, False)
    assert not session.conflict
    assert texts(session)[4:] == [few]


@pytest.mark.parametrize(
    ("answer", "most", "ending"), [(True, 2, Ending.MOST_QUESTIONS), (None, None, Ending.UNKNOWN)]
)
def test_the_reason_for_stopping_is_known(guards, answer, most, ending):
    session = sitting(guards, HEAD + KNOWN, ["valid"], most)
    while session.question:
        reply(session, answer)
    assert session.ending is ending


def test_a_rule_written_into_the_file_is_kept_and_counts_as_given(guards, tmp_path):
    output, mine = tmp_path / "watch.rules", 'not on("G2", _, "yard")'
    session = sitting(guards, HEAD + KNOWN, ["valid"], output=output)
    reply(session, True)
    output.write_text(f"{output.read_text()}\n{mine}\n")
    reply(session, True)
    assert mine in output.read_text()
    assert not any(guard == "G2" and post == "yard" for guard, _, post in session.question.true)
    assert mine in texts(sitting(guards, HEAD + KNOWN, ["valid"], output=output))


def test_a_buyer_who_likes_a_middle_value_is_offered_it_and_recommended_it(tmp_path):
    chooser = CHOOSERS["computer"](Random(11))
    data, *_ = chooser.write(tmp_path)
    session = sitting(data, (tmp_path / "given.rules").read_text(), ["compare"], most=20)
    oracle = answering(chooser)
    while question := session.question:
        reply(session, oracle(question_json(question)))
    best = set(picks_of(session.best.instance, session.best.values))
    assert dict(best)["memory"] in (16, 32)
    assert chooser.share(best) >= 0.9


def test_hunches_about_decided_values_are_settled_and_a_stray_refusal_is_owned_up_to():
    head, rule = PROGRAMME.strip().rsplit("\n", 1)
    session = sitting(DAY, f"{head}\nhunch: {rule}", most=30)
    assert rule_text(session.question.rule) == rule
    reply(session, True)
    assert rule in texts(session)
    while question := session.question:
        asked = question_json(question)
        display(question, session)
        assert not isinstance(question, q.Valid) or question.is_whole
        reply(
            session, {"true": asked["draft"], "valid": False} if "draft" in asked else asked["ask"] == "valid"
        )
    assert session.ending is Ending.UNEXPLAINED
    assert texts(session) == [rule]
