import http.client
import socket
from html import unescape
from queue import Queue
from threading import Thread
from urllib.parse import urlencode, urlsplit

import pytest

from tests.asking.scripted import FEW_NIGHTS, ONE_SHIFT, answers, computers, session_of, ward_questions
from tests.reporting.test_drawings import DAY, PROGRAMME
from unwritten.api.data import read
from unwritten.asking import questions as q
from unwritten.asking.learner import Ending
from unwritten.asking.page import serve
from unwritten.errors import InputError
from unwritten.rules.parser import parse_model, parse_rule


@pytest.fixture(scope="module")
def asked(ward):
    return ward_questions(ward)


@pytest.fixture
def of_kinds(asked, tmp_path):
    examples, questions = asked
    return lambda *kinds: session_of(examples, [questions[kind] for kind in kinds], tmp_path / "out.rules")


def send(address, form=None, path=None, **headers):
    parts = urlsplit(address)
    connection = http.client.HTTPConnection(parts.netloc)
    headers["Content-Type"] = "application/x-www-form-urlencoded"
    connection.request("POST" if form else "GET", path or parts.path, form and urlencode(form), headers)
    response = connection.getresponse()
    return response.status, response.read().decode()


@pytest.fixture
def served():
    """Serves a session, and gives its address. The server must end when it is told to stop."""
    running = []

    def start(session):
        addresses = Queue()
        thread = Thread(target=serve, args=(session, addresses.put), daemon=True)
        thread.start()
        running.append((thread, addresses.get(timeout=60)))
        return running[-1][1]

    start.running = running
    yield start
    for thread, address in running:
        if thread.is_alive():
            send(address, {"action": "stop"})
        thread.join(20)
        assert not thread.is_alive()


@pytest.fixture
def visit(browser):
    """The page must log nothing, and ask for nothing but itself."""
    contexts, trouble = [], []

    def visit(address, width=1280):
        contexts.append(browser.new_context(viewport={"width": width, "height": 800}))
        page = contexts[-1].new_page()
        page.on("console", lambda message: trouble.append(message.text))
        page.on("pageerror", lambda error: trouble.append(error))
        page.on("request", lambda request: request.url == address or trouble.append(request.url))
        page.goto(address)
        page.wait_for_selector("body.ready")
        return page

    yield visit
    for context in contexts:
        context.close()
    assert trouble == []


def answer(page, key):
    with page.expect_navigation():
        page.keyboard.press(key)
    page.wait_for_selector("body.ready")


def send_with(page, action):
    page.focus(f"[value={action}]")
    answer(page, "Enter")


def test_every_kind_of_question_is_answered_by_keyboard(of_kinds, served, visit, tmp_path):
    session = of_kinds("valid", "rule", "equivalent", "score", "compare", "improve", "critique")
    page = visit(served(session))
    for key in "ny":
        answer(page, key)
    send_with(page, "yes")
    assert "at most one shift" in page.inner_text("#rules")
    assert "57% still open" in page.inner_text("header")
    page.keyboard.type("7,5")
    for key in ("Enter", "2"):
        answer(page, key)
    send_with(page, "best")
    page.keyboard.press("1")
    answer(page, "Enter")
    assert answers(session) == [False, True, True, 7.5, 1, session.exchanges[5].question.true, FEW_NIGHTS]
    assert "nothing left to ask" in page.inner_text("h1")
    answer(page, "q")
    assert "out.rules" in page.inner_text("main")
    served.running[0][0].join(20)
    assert not served.running[0][0].is_alive()
    assert "count(works(n, d, _)) <= 1" in (tmp_path / "out.rules").read_text()


def test_dont_know_and_undo_work_while_a_score_is_being_typed(of_kinds, served, visit):
    session = of_kinds("score", "score")
    page = visit(served(session))
    answer(page, "?")
    assert answers(session) == [None]
    answer(page, "u")
    assert answers(session) == []


def test_cells_are_edited_by_mouse_and_by_keyboard(of_kinds, served, visit):
    session = of_kinds("improve")
    before = session.question.true
    nurse = before[0][0]
    page = visit(served(session))
    assert page.is_disabled("[value=better]")
    page.click("td[data-cell='0']")
    page.click(".uw-menu >> text=N")
    page.click("td[data-cell='0']")
    page.click(".uw-menu >> text=L", modifiers=["Shift"])
    for key in ("ArrowRight", "n", "ArrowRight", "e", "Delete"):  # n would otherwise answer the question
        page.keyboard.press(key)
    assert page.inner_text("td[data-cell='0']") == "L,N"
    send_with(page, "better")
    kept = {pick for pick in before if pick[0] != nurse or pick[1] > 3}
    assert set(answers(session)[0]) == kept | {(nurse, 1, "L"), (nurse, 1, "N"), (nurse, 2, "N")}


def test_a_counter_example_is_the_edited_solution(of_kinds, served, visit):
    session = of_kinds("equivalent")
    page = visit(served(session))
    page.keyboard.press("l")
    send_with(page, "allowed")
    (example,) = answers(session)
    assert example.valid
    assert example.true[0][1:] == (1, "L")


def test_a_letter_types_a_code_and_neither_a_reload_nor_an_undo_loses_it(of_kinds, served, visit):
    session = of_kinds("equivalent")
    page = visit(served(session))
    for key in ("n", "ArrowRight", "n", "Escape", "y", "a", "q"):
        page.keyboard.press(key)
    assert answers(session) == []
    page.reload()
    page.wait_for_selector("body.ready")
    assert page.locator("td[data-cell]").all_inner_texts()[:2] == ["N", "N"]
    assert page.is_disabled("[value=yes]")
    send_with(page, "forbidden")
    assert [pick[1:] for pick in answers(session)[0].true[:2]] == [(1, "N"), (2, "N")]
    answer(page, "u")
    assert page.locator("td[data-cell]").all_inner_texts()[:2] == ["N", "N"]


@pytest.mark.parametrize("ending", [Ending.UNKNOWN, Ending.MOST_QUESTIONS, Ending.OUT_OF_TIME])
def test_the_page_says_why_it_stopped(of_kinds, served, ending):
    session = of_kinds("rule")
    session.learner.ending = ending
    session.answer(None)
    text = unescape(send(served(session))[1])
    assert ending.value in text
    assert "nothing left to ask" not in text.lower()


def test_a_conflict_is_shown_above_the_next_question(of_kinds, served, visit):
    session = of_kinds("rule", "rule")
    page = visit(served(session))
    assert page.locator("#conflict").count() == 0
    session.learner.conflict = (ONE_SHIFT, parse_rule("for n in nurse: count(works(n, 1, _)) = 2"))
    answer(page, "y")
    assert page.locator("#conflict li").count() == 2


def test_options_may_be_about_equal_and_stopping_shows_the_best(of_kinds, served, visit):
    session = of_kinds("compare", "compare")
    session.learner.best = lambda: session.examples.items[0]
    page = visit(served(session))
    answer(page, "=")
    answer(page, "q")
    assert answers(session) == [q.EQUAL]
    assert "The best option so far" in page.inner_text("figure")
    assert page.locator("figure td").count() == 12 * 28


def test_a_tables_row_is_edited_in_fields_and_a_slip_loses_nothing(served, visit, tmp_path):
    examples, question = computers(tmp_path)
    session = session_of(examples, [question])
    page = visit(served(session))
    page.get_by_label("cpu").select_option("Intel")
    page.get_by_label("cores").fill("many")
    answer(page, "Enter")
    assert '"many" is not a number' in page.inner_text(".notice")
    page.get_by_label("cores").fill("12")
    answer(page, "Enter")
    assert dict(answers(session)[0]) == {"cpu": "Intel", "cores": 12, "price": 499.5, "quiet": True}


def test_a_critique_that_does_not_type_check_can_be_put_right(of_kinds, served, visit):
    session = of_kinds("critique")
    page = visit(served(session))
    page.fill("[name=rule]", "minimise 1: sum(s.hour for works(_, _, s))")
    answer(page, "Enter")
    assert '"hours"' in page.inner_text(".notice")
    page.fill("[name=rule]", page.input_value("[name=rule]").replace("hour", "hours"))
    answer(page, "Enter")
    assert answers(session) == [parse_rule("minimise 1: sum(s.hours for works(_, _, s))")]


def test_a_double_click_answers_one_question(of_kinds, served, visit):
    session = of_kinds("rule", "rule", "rule")
    page = visit(served(session))
    page.hover("[value=yes]")
    with page.expect_navigation():
        page.mouse.down(), page.mouse.up()
    page.wait_for_selector("body.ready")
    page.mouse.down(click_count=2), page.mouse.up(click_count=2)
    assert page.locator("body.waiting").count() == 0
    assert answers(session) == [True]


def test_a_stale_tab_answers_nothing_even_after_an_undo(of_kinds, served, visit):
    session = of_kinds("rule", "rule")
    address = served(session)
    stale, fresh = visit(address), visit(address)
    answer(fresh, "y")
    answer(fresh, "u")
    answer(stale, "n")
    assert "out of date" in stale.inner_text(".notice")
    assert answers(session) == []


def test_names_stay_text(served, visit, tmp_path):
    name = "</script><img src=x onerror=alert(1)>"
    (tmp_path / "item.csv").write_text(f"item,note\n{name},{name}\nb,c\nd,e\n")
    (tmp_path / "slot.csv").write_text(f"slot\n{name}\nq\n")
    (tmp_path / "day.csv").write_text("day\n1\n2\n3\n")
    examples = read(tmp_path, {}, parse_model("unwritten 1\ndecide puts(item, day, slot)"))
    about = {"instance": examples.items[0].instance}
    rule = parse_rule(f'not puts("{name}", _, _)')
    questions = [q.IsRule(rule, **about), q.Improve(((name, 1, name),), **about)]
    page = visit(served(session_of(examples, questions)))
    assert name in page.inner_text("blockquote")
    answer(page, "y")
    page.click("td[data-cell='1']")
    assert name in page.inner_text(".uw-menu")
    assert name in page.inner_text("#rules")
    assert page.locator("img").count() == 0


def test_no_question_is_wider_than_a_phone(of_kinds, served, visit):
    page = visit(served(of_kinds("equivalent", "compare", "critique")), 360)
    for _ in range(3):
        assert page.evaluate("document.documentElement.scrollWidth") == 360
        send_with(page, "unknown")


def test_a_request_needs_the_token_and_the_pages_own_host_and_origin(of_kinds, served):
    session = of_kinds("rule")
    address, yes = served(session), {"turn": 0, "action": "yes"}
    assert urlsplit(address).hostname == "127.0.0.1"
    refused = [
        send(address, path="/"),
        send(address, yes, path="/guess/"),
        send(address, path="/%C3%A9/"),
        send(address, Host="other.example"),
        send(address, Host="["),
        send(address, yes, Origin="http://other.example"),
        send(address, yes, Origin="null"),
    ]
    assert [status for status, _ in refused] == [403] * len(refused)
    assert not any(urlsplit(address).path in text for _, text in refused)
    assert answers(session) == []
    assert send(address, yes, Origin=f"http://{urlsplit(address).netloc}")[0] == 303
    assert answers(session) == [True]


@pytest.mark.parametrize(
    ("kind", "form"),
    [
        ("rule", {"action": "score"}),
        ("compare", {"action": "7"}),
        ("score", {"action": "score", "score": "1,000"}),
        ("improve", {"action": "better", "true": "99999999"}),
        ("critique", {"action": "rule", "rule": " "}),
    ],
)
def test_a_form_that_is_no_answer_is_not_recorded(of_kinds, served, kind, form):
    session = of_kinds(kind)
    assert "Not recorded" in send(served(session), {"turn": 0, **form})[1]
    assert answers(session) == []


def test_a_port_that_is_taken_is_named(of_kinds):
    with socket.create_server(("127.0.0.1", 0)) as taken, pytest.raises(InputError, match="another --port"):
        serve(of_kinds("rule"), print, taken.getsockname()[1])


def test_a_plan_with_decided_values_is_drawn_and_edited_as_rows(served, visit):
    model = parse_model(PROGRAMME)
    examples = read(DAY, {}, model)
    session = session_of(examples, [q.Equivalent(model.rules, instance=examples.items[0].instance)])
    page = visit(served(session))
    page.get_by_label("start").first.fill("soon")
    send_with(page, "forbidden")
    assert "soon" in page.inner_text(".notice")
    talk = page.get_by_label("talk").first.input_value()
    shown = sum(bool(field.input_value()) for field in page.get_by_label("talk").all())
    page.get_by_label("start").first.fill("16:45")
    page.get_by_label("talk").nth(1).fill("")
    send_with(page, "forbidden")
    starts = {talk: start for talk, _, start in answers(session)[0].true}
    assert (len(starts), starts[talk]) == (shown - 1, 16.75)
