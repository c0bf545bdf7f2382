import shlex
import sys
from pathlib import Path

import pytest

from bench.__main__ import main
from bench.case import Bench
from bench.process import Failed, measure
from bench.product import Product
from bench.scoring import Verdict, missed, without_false_rules
from bench.suites import discover, select
from bench.table import markdown, run_case


def fake(behaviour):
    return [sys.executable, "-S", str(Path(__file__).with_name("fake_unwritten.py")), behaviour]


def row(name, behaviour, build, **settings):
    (suite,) = select(discover(), [name])
    return run_case(suite.cases[0], Bench(Product(fake(behaviour), 60), build, **settings))


def test_a_perfect_learner_meets_the_target_and_its_rules_are_kept(tmp_path):
    result = row("queens-8-from-30", "perfect", tmp_path)
    assert [result[key] for key in ("Accepted", "Rejected", "Rules (true)")] == ["50/50", "50/50", "1 (5)"]
    assert result["Met"] == "yes"
    assert (tmp_path / "queens-8-from-30" / "learned.rules").exists()


def test_a_lax_learner_is_told_which_rules_it_missed(tmp_path):
    result = row("colouring-new-graphs", "lax", tmp_path)
    assert result["True rules missed"] == "one colour each (10/10), neighbours differ (10/10)"
    assert result["Met"] == "**no**: rejected"


def test_any_rule_on_random_bits_misses_the_target(tmp_path):
    assert row("bits-dense-from-5", "lax", tmp_path)["Met"] == "**no**: rules"


def test_later_months_count_as_unseen_solutions(tmp_path):
    result = row("ward-3-months", "lax", tmp_path)
    assert (result["Accepted"], result["Others among hunches"]) == ("13/13", "0/12")


def test_a_solver_without_an_answer_misses_the_target(tmp_path):
    assert row("ward-next", "lax", tmp_path)["Met"] == "**no**: solutions"


def test_a_case_without_the_public_data_says_why_it_is_skipped(tmp_path):
    result = row("england-2015", "lax", tmp_path, public=tmp_path / "nowhere")
    assert result["Met"] == "skipped: ../shared/data/football/england-2015.csv is absent"


def test_a_crash_is_shown_and_fails_the_run(tmp_path, capsys):
    status = main(["bits-dense-from-5", "--build", str(tmp_path), "--command", shlex.join(fake("crash"))])
    assert status == 1
    assert "failed: learn exited with 1: RuntimeError: out of order" in capsys.readouterr().out


def test_the_first_hunches_can_be_switched_on(tmp_path):
    learned = Product(fake("lax"), 60).learn(tmp_path / "learned.rules")
    assert learned.with_hunches(1).read_text() == "unwritten 1\na\nb\nhunch: c\n"
    assert learned.with_hunches().read_text() == "unwritten 1\na\nb\nc\n"


def test_a_false_rule_earns_no_rejection():
    verdicts = [
        Verdict("", False, frozenset({"false"})),
        Verdict("cover", False, frozenset({"false"})),
        Verdict("leave", False, frozenset({"false", "true"})),
    ]
    assert missed(without_false_rules(verdicts)) == {"cover": 1}


def test_a_command_is_stopped_at_the_cap():
    run = measure([sys.executable, "-c", "import time; time.sleep(600)"], 0.1)
    with pytest.raises(Failed, match="sleep was stopped"):
        run.require("sleep")


def test_peak_memory_is_the_commands_own():
    ballast = b"x" * 2**27
    small, large = (measure([sys.executable, "-S", "-c", f"b'x' * {n}"], 60) for n in (1, len(ballast)))
    assert small.megabytes < 128 < large.megabytes


def test_case_names_are_unique_and_unknown_ones_are_refused():
    names = [case.name for suite in discover() for case in suite.cases]
    assert len(names) == len(set(names))
    with pytest.raises(LookupError, match="quens"):
        select(discover(), ["quens"])


def test_a_table_leaves_out_empty_columns_and_escapes_bars():
    assert markdown([{"Case": "a|b", "Met": "yes", "Rejected": ""}]).splitlines() == [
        "| Case | Met |",
        "| --- | --- |",
        r"| a\|b | yes |",
    ]
