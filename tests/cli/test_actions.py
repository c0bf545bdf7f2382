import json

import pytest

from unwritten.cli import run

SIGNATURE = "(define (domain d) (:predicates (at ?x)) (:action go :parameters (?a ?b)) (:action rest))"
TRACE = "(:trajectory (:state (at x)) (:action (go x y)) (:state (at y)) (:action (go y z)) (:state (at z)))"


@pytest.fixture(autouse=True)
def files(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "d.pddl").write_text(SIGNATURE)
    (tmp_path / "good.traj").write_text(TRACE)
    (tmp_path / "bad.traj").write_text(TRACE.replace("go y z", "go x z"))


def test_json_lists_rules_and_hunches_and_an_unseen_action_is_noted(capsys):
    assert run(["actions", "d.pddl", "good.traj", "--json"]) == 0
    output = capsys.readouterr()
    answer = json.loads(output.out)
    assert "effect: for go(a, b): at(b)" in [rule["text"] for rule in answer["rules"]]
    assert {"id", "text", "english", "bits", "broken"} <= answer["hunches"][0].keys()
    assert answer["unseen"] == ["rest"]
    assert "never seen" in output.err


def test_check_takes_a_domain_and_names_the_step_and_the_literal(capsys):
    run(["actions", "d.pddl", "good.traj", "-o", "learned"])
    assert run(["check", "learned", "good.traj"]) == 0
    assert run(["check", "learned", "bad.traj"]) == 1
    assert "step 2, (go x z): the precondition (at x) does not hold" in capsys.readouterr().out
    assert run(["check", "learned", "good.traj", "bad.traj", "--json"]) == 1
    good, bad = json.loads(capsys.readouterr().out)["examples"]
    assert good["valid"]
    assert bad["violations"][0]["where"] == {"step": 2, "action": "(go x z)", "literal": "(at x)"}


def test_out_of_time_writes_nothing(tmp_path):
    assert run(["actions", "d.pddl", "good.traj", "-o", "out.pddl", "--time-limit", "0"]) == 3
    assert not (tmp_path / "out.pddl").exists()


@pytest.mark.parametrize(
    "arguments", [["d.pddl", "good.traj", "-o", "d.pddl"], ["good.traj", "d.pddl"], ["d.pddl", "none.traj"]]
)
def test_bad_input_exits_with_2_and_leaves_the_signature(arguments, tmp_path):
    assert run(["actions", *arguments]) == 2
    assert (tmp_path / "d.pddl").read_text() == SIGNATURE
