import pytest

from tests.asking.scripted import FEW_NIGHTS, answers, computers, session_of, ward_questions
from tests.reporting.test_drawings import DAY, PROGRAMME
from unwritten.api.data import read
from unwritten.asking.picks import picks_of
from unwritten.asking.questions import Equivalent
from unwritten.asking.terminal import Console, converse
from unwritten.rules.parser import parse_model


@pytest.fixture(scope="module")
def asked(ward):
    return ward_questions(ward)


@pytest.fixture
def of_kinds(asked):
    examples, questions = asked
    return lambda *kinds: session_of(examples, [questions[kind] for kind in kinds])


def typed(session, *lines):
    """What is shown, when these lines are typed and the input then ends."""
    waiting, shown = list(lines), []

    def read(prompt):
        if not waiting:
            raise EOFError
        return waiting.pop(0)

    converse(session, Console(shown.append, read, lambda rows: map(" ".join, rows)))
    return "\n".join(shown)


def test_every_kind_of_question_is_answered(of_kinds):
    session = of_kinds("valid", "rule", "equivalent", "score", "compare", "improve", "critique")
    shown = typed(session, "N", "yes", "y", "r", " 7.5", "2", "s", "1")
    assert answers(session) == [False, True, True, 7.5, 1, session.exchanges[5].question.true, FEW_NIGHTS]
    assert "[not E]" in shown
    assert "nothing left to ask" in shown


def test_a_slip_is_asked_again(of_kinds):
    session = of_kinds("rule", "score", "compare", "critique")
    shown = typed(session, "", "maybe", "y", "good", "3", "0", "1", "9", "prefer 1: nonsense(", "?")
    assert answers(session) == [True, 3, 0, None]
    assert shown.count("Not recorded") == 4


def test_undo_works_at_the_start_and_after_the_last_question(of_kinds):
    session = of_kinds("rule")
    assert "no answer to take back" in typed(session, "u", "y", "u", "n", "")
    assert answers(session) == [False]


def test_nothing_is_read_after_stop(of_kinds):
    session = of_kinds("rule", "rule")
    typed(session, "y", "q", "y")
    assert answers(session) == [True]


def test_decisions_are_added_and_removed(of_kinds):
    session = of_kinds("improve")
    (nurse, day, shift), *rest = session.question.true
    slips = ("+ Nobody 1 E", f"+ {nurse} 1", f'+ "{nurse}', f"+ {nurse} {day} {shift}", "")
    shown = typed(session, *slips, f'- "{nurse}", {day}, {shift}', f"+{nurse} {day} N", "s")
    assert shown.count("Not changed") == len(slips)
    assert set(answers(session)[0]) == {(nurse, day, "N"), *rest}


def test_a_counter_example_has_a_verdict(of_kinds):
    session = of_kinds("equivalent")
    typed(session, "n", "s", "n")
    assert answers(session)[0].valid is False


def test_a_tables_cells_are_changed_by_name(tmp_path):
    examples, question = computers(tmp_path)
    session = session_of(examples, [question])
    shown = typed(session, "core = 2", "Cores = 12", "quiet=no", "cpu = Intel", "s")
    assert 'Did you mean "cores"' in shown
    assert dict(answers(session)[0]) == {"cpu": "Intel", "cores": 12, "price": 499.5, "quiet": False}


def test_a_decided_value_is_changed_and_a_row_removed():
    examples = read(DAY, {}, model := parse_model(PROGRAMME))
    first = examples.items[0]
    (talk, room, _), gone, *_ = draft = picks_of(first.instance, first.values)
    session = session_of(examples, [Equivalent(model.rules, draft, instance=first.instance)])
    typed(session, "n", f'+ "{talk}" "{room}" 16:45', f'- "{gone[0]}" "{gone[1]}"', "s", "n")
    assert set(answers(session)[0].true) == {(talk, room, 16.75), *draft[2:]}
