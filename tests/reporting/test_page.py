import re
from datetime import date, timedelta

import numpy as np
import pytest

from unwritten import InputError, Rules, check
from unwritten.api.repairing import repair
from unwritten.api.reporting import draw, report
from unwritten.api.solving import solve
from unwritten.cli import run

HEAD = "unwritten 1\ndecide works(nurse, day, shift)\n"
SHIFTS = [("a", "Ann", 1, "E"), ("a", "Bo", 2, "N"), ("b", "Ann", 1, "E"), ("b", "Ann", 1, "N")]
ROWS = [dict(zip(["example", "nurse", "day", "shift"], row, strict=True)) for row in SHIFTS]
ONE_A_DAY = "for n in nurse, d in day: count(works(n, d, _)) <= 1\n"


def test_the_command_writes_rules_evidence_bounds_costs_and_questions(ward, ward_rules, tmp_path, read_html):
    (tmp_path / "ward.rules").write_text(ward_rules)
    assert (
        run(["report", str(tmp_path / "ward.rules"), str(ward / "year"), "-o", str(tmp_path / "r.html")]) == 0
    )
    html = (tmp_path / "r.html").read_text()
    text, rules = read_html(html).text, Rules.parse(ward_rules)
    assert all(rule.english in text for rule in rules)
    assert all(f"Is this a rule? {hunch.english}" in text for hunch in rules.hunches)
    assert "All 12 examples keep all 2 rules." in text
    assert "Very strong evidence" in text
    assert "The maximum of 1 is reached in 2,048 of 4,032 cases." in text
    assert f"Costs {np.mean([result.cost for result in check(rules, ward / 'year')]):g} on average" in text
    assert str(tmp_path) not in html


def test_the_command_does_not_overwrite_the_rules_file(ward, ward_rules, tmp_path):
    path = tmp_path / "ward.rules"
    path.write_text(ward_rules)
    assert run(["report", str(path), str(ward / "year"), "-o", str(path)]) == 2
    assert path.read_text() == ward_rules


def test_exceptions_have_the_messages_that_check_gives(read_html):
    rules = Rules.parse(HEAD + ONE_A_DAY)
    (violation,) = check(rules, ROWS)[1].violations
    text = read_html(report(rules, ROWS).html).text
    assert "1 of 2 examples breaks rule 1." in text
    assert f"Example b {violation.message}." in text


@pytest.mark.parametrize(
    ("valid", "said"),
    [
        ((True, False), "1 of 2 examples breaks rule 1. The rules reject 1 of the 1 example marked invalid."),
        ((False, False), "The rules reject 1 of the 2 examples marked invalid, but not a."),
    ],
)
def test_examples_marked_invalid_have_their_breaches_told_too(read_html, valid, said):
    labels = [{"example": name, "valid": flag} for name, flag in zip("ab", valid, strict=True)]
    text = read_html(report(Rules.parse(HEAD + ONE_A_DAY), {"solutions": ROWS, "examples": labels}).html).text
    assert said in text
    assert "Example b (marked invalid) Rule 1: " in text


def test_only_rules_that_are_on_must_fit_the_data(read_html):
    rule = "for n in nurse: count(works(n, _, _)) <= n.quota"
    assert "Does not fit these data" in read_html(report(Rules.parse(f"{HEAD}hunch: {rule}"), ROWS).html).text
    with pytest.raises(InputError, match="quota"):
        report(Rules.parse(HEAD + rule), ROWS)


def test_a_file_without_rules_still_shows_the_example(read_html):
    page = read_html(report(Rules.parse(HEAD), ROWS).html)
    assert "No rule is switched on." in page.text
    assert page.tags.count("td") == 4


def test_a_folder_without_solutions_is_refused(ward):
    with pytest.raises(InputError, match="no examples"):
        report(Rules.parse(HEAD), ward / "next")


def test_without_time_the_page_says_that_nothing_was_checked(read_html):
    text = read_html(report(Rules.parse(HEAD + ONE_A_DAY), ROWS, time_limit=0).html).text
    assert "1 rule could not be checked." in text
    assert "Not checked: the time ran out" in text
    assert "Kept" not in text
    assert "keep the rule" not in text


def test_table_data_are_shown_as_a_table_with_empty_cells_unknown(tmp_path, read_html):
    (tmp_path / "pcs.csv").write_text("cpu,watts,fan\nAMD,65.5,yes\nIntel,,no\nAMD,120,yes\n")
    rules = 'decide cpu: category in {"AMD", "Intel"}\n'
    rules += 'decide watts: real\ndecide fan: boolean\nwatts <= 100\ncpu = "AMD" -> fan'
    text = read_html(report(Rules.parse(f"unwritten 1\n{rules}"), tmp_path / "pcs.csv").html).text
    assert "1AMD65.5true 2Intel?false 3AMD120true" in text
    assert "the closest case is 34.5 below it. The limit is broken in 1 of 2 cases." in text


def test_fifty_rules_on_a_large_roster_make_a_small_page(example_of):
    from unwritten.data.examples import Examples
    from unwritten.reporting.entries import entries
    from unwritten.reporting.page import page
    from unwritten.rules.parser import parse_model

    people = [f"p{i}" for i in range(120)]
    true = [(p, d, "EN"[d % 2]) for i, p in enumerate(people) for d in range(28) if (i + d) % 3]
    example = example_of("works(nurse, day, shift)", true, nurse=people, day=range(28), shift="EN")
    rules = "\n".join(f"for d in day: count(works(_, d, _)) <= {80 + k}" for k in range(50))
    model, examples = parse_model(HEAD + rules), Examples((example,))
    assert len(page(model, examples, entries(model.rules, examples)).encode()) < 1_000_000


def test_a_notebook_shows_rules_verdicts_and_examples_with_markup_as_text(read_html):
    name = "<u>Ann</u>"
    rows = [{**row, "nurse": row["nurse"].replace("Ann", name)} for row in ROWS]
    rules = Rules.parse(f'{HEAD}count(works("{name}", _, _)) <= 1')
    results = check(rules, rows)
    solved, repaired = solve(rules, rows, example="a"), repair(rules, rows)
    for shown in (rules, *rules, results, results[1], draw(rows), draw(rows, "b"), solved, repaired):
        page = read_html(shown._repr_html_())
        assert name in page.text
        assert "table" in page.tags
        assert not {"u", "script"} & set(page.tags)
    assert read_html(report(rules, rows)._repr_html_()).tags == ["iframe"]


def test_drawing_picks_an_example_by_its_id(read_html):
    assert read_html(draw(ROWS, "b").html).text.startswith("Example b ")
    with pytest.raises(InputError, match='there is no example "z"'):
        draw(ROWS, "z")


def test_every_exception_is_there_in_date_order(read_html):
    days = [date(2025, 1, 1) + timedelta(k) for k in range(40)]
    rows = [
        {"example": f"part {2 - k // 36}", "nurse": f"P{9 - k % 10}", "day": day, "shift": shift}
        for k, day in reversed(list(enumerate(days)))
        for shift in "EN"
    ]
    text = read_html(report(Rules.parse(HEAD + ONE_A_DAY), rows).html).text
    assert re.findall(r"2025-\d\d-\d\d", text.split("Who broke")[0].split("Kept in")[0]) == list(
        map(str, days)
    )


def test_a_learned_rule_keeps_its_evidence_until_it_is_edited_and_has_one_sentence(read_html):
    (rule,) = Rules.parse(HEAD + ONE_A_DAY)
    learned = f"{HEAD}# {rule.english}\n# Evidence for {rule.id}: 76.2 bits.\n{ONE_A_DAY}"
    assert "(76 bits)" in read_html(report(Rules.parse(learned), ROWS).html).text
    edited = read_html(report(Rules.parse(learned.replace("<= 1", "<= 2")), ROWS).html).text
    assert "(76 bits)" not in edited
    assert rule.english not in edited


def test_a_rule_without_a_case_is_not_said_to_be_kept(read_html):
    rules = Rules.parse(HEAD + "for n in nurse, d in day if d > 9: not works(n, d, _)")
    text = read_html(report(rules, ROWS).html).text
    assert "no example has a case" in text
    assert "Kept" not in text


def test_a_job_that_is_listed_twice_is_reported_as_check_reports_it(read_html):
    rules = Rules.parse("unwritten 1\ndecide runs(job)\ndecide start(job): integer")
    rows = [{"job": job, "start": start} for job, start in [("a", 1), ("a", 5), ("b", 2)]]
    (violation,) = check(rules, rows)[0].violations
    assert violation.message in read_html(report(rules, rows).html).text


def test_the_page_does_not_say_where_the_files_are_kept(tmp_path):
    (tmp_path / "may.csv").write_text("nurse,1,2,3\nAnn,E,N,\nBo,,E,E\n")
    made = report(Rules.parse(HEAD), tmp_path / "may.csv", layout="grid")
    assert str(tmp_path) in " ".join(made.notes)
    assert tmp_path.name not in made.html


@pytest.mark.parametrize(("changed", "is_said"), [(2, True), (0, False), (4, False)])
def test_a_rule_that_began_in_a_later_month_says_since_when(read_html, changed, is_said):
    """One nurse a day, and then two. A single last month may be a slip as well as a change."""
    rows = [
        {"example": f"m{month}", "nurse": nurse, "day": date(2025, month + 1, day), "shift": "E"}
        for month in range(5)
        for day in range(1, 11)
        for nurse in ["Ann", "Bo"][: 1 + (month >= changed)]
    ]
    rules = Rules.parse(HEAD + "for d in day: count(works(_, d, _)) = 2")
    text = read_html(report(rules, rows).html).text
    assert ("A rule since m2" in text, "A rule since" in text) == (is_said, is_said)
