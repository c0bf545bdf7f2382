"""`ask` from end to end, against oracles that know the truth."""

import json
import shlex
import sys
from itertools import product
from random import Random

import pytest

import unwritten
from bench.asking.expert import Expert
from bench.asking.oracle import judge
from bench.asking.truths import colouring
from bench.datasets import sized
from bench.elicitation.choosers import CHOOSERS
from bench.elicitation.oracle import answering
from unwritten.cli import run

HEAD = "unwritten 1\ndecide assigned(node, colour)\n"
ONE_EACH = "for n in node: count(assigned(n, _)) = 1"
NEIGHBOURS = "for edge(a, b), c in colour: assigned(a, c) -> not assigned(b, c)"
OPTIONS = {"columns": "node,colour", "questions": "valid"}


class Counting:
    def __init__(self, oracle, most=None):
        self.oracle, self.most, self.questions = oracle, most, []

    def __call__(self, question):
        if len(self.questions) == self.most:
            raise KeyboardInterrupt
        self.questions.append(question)
        return self.oracle(question)


@pytest.fixture(scope="module")
def graph(tmp_path_factory):
    truth = colouring(7, 6)
    return truth, truth.write(tmp_path_factory.mktemp("graph"))


def is_colouring(rules, folder):
    true = unwritten.Rules.parse(f"{HEAD}{ONE_EACH}\n{NEIGHBOURS}")
    return unwritten.compare(rules, true, folder).status == "equivalent"


def test_a_few_questions_give_the_exact_rules(graph):
    truth, folder = graph
    oracle = Counting(judge(truth))
    assert is_colouring(unwritten.ask(folder, oracle, **OPTIONS), folder)
    assert len(oracle.questions) <= 60
    assert all(q.keys() >= {"version", "ask", "true", "false"} for q in oracle.questions)


@pytest.mark.parametrize("slip", [0, 3])
def test_a_wrong_answer_is_outweighed(graph, slip):
    truth, folder = graph
    right = judge(truth)
    oracle = Counting(lambda question: right(question) != (len(oracle.questions) == slip + 1))
    assert is_colouring(unwritten.ask(folder, oracle, **OPTIONS), folder)


def test_someone_who_never_knows_gets_no_rules_and_is_let_go(graph):
    oracle = Counting(lambda question: None)
    assert len(unwritten.ask(graph[1], oracle, **OPTIONS)) == 0
    assert len(oracle.questions) <= 20


def test_after_an_interrupt_the_same_call_goes_on_with_nothing_lost(graph, tmp_path):
    truth, folder = graph
    first, second, whole = Counting(judge(truth), most=5), Counting(judge(truth)), Counting(judge(truth))
    with pytest.raises(KeyboardInterrupt):
        unwritten.ask(folder, first, output=tmp_path / "a.rules", **OPTIONS)
    unwritten.Rules.load(tmp_path / "a.rules")
    assert len((tmp_path / "a.rules.answers").read_text().splitlines()) == 1 + 5
    resumed = unwritten.ask(folder, second, output=tmp_path / "a.rules", **OPTIONS)
    assert is_colouring(resumed, folder)
    unwritten.ask(folder, whole, **OPTIONS)
    assert first.questions == whole.questions[:5]
    assert second.questions[0] == whole.questions[5]


def test_given_hunches_are_asked_about_first_and_settled(graph):
    false = 'for n in node: not assigned(n, "C1")'
    given = unwritten.Rules.parse(f"{HEAD}{ONE_EACH}\nhunch: {false}\nhunch: {NEIGHBOURS}")
    oracle = Counting(lambda question: question["text"] == NEIGHBOURS)
    rules = unwritten.ask(graph[1], oracle, given=given, questions="rule", max_questions=2)
    assert [question["text"] for question in oracle.questions] == [false, NEIGHBOURS]
    assert [rule.text for rule in rules] == [ONE_EACH, NEIGHBOURS]
    assert f"off: {false}" in str(rules)


def test_a_monomial_takes_one_question_for_each_column():
    start = [dict(zip("abcdef", (True, False, True, True, False, True), strict=True))]
    oracle = Counting(lambda q: not {("a", False), ("e", True)} & set(map(tuple, q["true"])))
    rules = unwritten.ask(start, oracle, layout="table", k=1, questions="valid")
    assert {rule.text for rule in rules} == {"a", "not e"}
    assert len(oracle.questions) <= 7


def test_from_a_pool_only_its_rows_are_shown():
    rows = [dict(zip("abcde", row, strict=True)) for row in product((False, True), repeat=5)]
    oracle = Counting(lambda q: dict(q["true"])["a"] or dict(q["true"])["b"])
    rules = unwritten.ask(rows, oracle, layout="table", pool=True, k=2, questions="valid")
    assert all(dict(question["true"]) in rows for question in oracle.questions)
    assert [c.valid for c in unwritten.check(rules, rows)] == [row["a"] or row["b"] for row in rows]


def test_a_counter_example_corrects_the_rules(tmp_path):
    train = sized("colouring", 1).make(tmp_path) / "train"
    (tmp_path / "true.rules").write_text(f"{HEAD}{ONE_EACH}\n{NEIGHBOURS}")
    oracle = Counting(Expert(tmp_path / "true.rules", train))
    rules = unwritten.ask(train, oracle, max_questions=40)
    assert is_colouring(rules, train)
    assert oracle.questions[-1]["ask"] == "equivalent"


@pytest.mark.parametrize("kinds", ["compare", "score", "improve"])
def test_preferences_lead_to_a_good_knapsack(tmp_path, kinds):
    chooser = CHOOSERS["knapsack-traits"](Random(0))
    (data,) = chooser.write(tmp_path)
    rules = unwritten.ask(
        data, answering(chooser), given=tmp_path / "given.rules", questions=kinds, max_questions=15
    )
    (best,) = unwritten.solve(rules, data).solutions
    assert chooser.share(set(map(tuple, best.decisions))) >= 0.95


def test_a_critique_adds_its_rule(tmp_path):
    chooser = CHOOSERS["week"](Random(0))
    (data,) = chooser.write(tmp_path)
    oracle = Counting(answering(chooser))
    rules = unwritten.ask(
        data, oracle, given=tmp_path / "given.rules", questions="improve,critique", max_questions=4
    )
    assert "critique" in [question["ask"] for question in oracle.questions]
    stated = {liking.text.partition(": ")[2] for liking in chooser.likings}
    assert stated & {rule.text.partition(": ")[2] for rule in rules if rule.weight}


def with_program(folder, output, script, *options):
    command = shlex.join([sys.executable, "-u", "-c", script])
    return run(
        ["ask", str(folder), "--columns", "node,colour", "-o", str(output), "--oracle", command, *options]
    )


def test_a_program_answers_line_by_line(graph, tmp_path, capsys):
    script = "import sys\nfor line in sys.stdin: print('{\"answer\": true}')"
    assert with_program(graph[1], tmp_path / "a.rules", script, "--questions", "valid", "--json") == 0
    assert json.loads(capsys.readouterr().out)["rules"] == []


@pytest.mark.parametrize(
    ("script", "message"),
    [
        ("raise SystemExit(4)", "status 4"),
        ("import time; time.sleep(60)", "no reply"),
        ("input(); print('yes please')", "yes please"),
        ("input(); print('{\"answer\": [7]}')", "[7]"),
    ],
)
def test_a_program_that_dies_hangs_or_babbles_gets_a_clear_error(graph, tmp_path, capsys, script, message):
    assert with_program(graph[1], tmp_path / "a.rules", script, "--oracle-timeout", "3") == 2
    assert message in capsys.readouterr().err


def test_a_damaged_file_of_answers_is_named_and_left_alone(graph, tmp_path):
    saved = '{"unwritten answers": 1}\n{"question": \n'
    (tmp_path / "a.rules.answers").write_text(saved)
    with pytest.raises(unwritten.InputError, match="not a saved answer"):
        unwritten.ask(graph[1], judge(graph[0]), output=tmp_path / "a.rules", **OPTIONS)
    assert (tmp_path / "a.rules.answers").read_text() == saved
