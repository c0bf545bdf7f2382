"""What `check` makes of facts that are missing, times past midnight, decided values and absences."""

import json

import pytest

import unwritten
from unwritten.cli import run


def checked(folder, rules, **tables):
    for name, text in tables.items():
        (folder / f"{name}.csv").write_text(text.replace(" ", "\n").replace("_", " ") + "\n")
    return unwritten.check(unwritten.Rules.parse(f"unwritten 1\n{rules}"), folder)


DUTY = "decide does(who, job)\n"
ROWS = "example,who,job 1,Al,mop 1,Al,cook 1,Bo,cook"


@pytest.mark.parametrize(
    ("rule", "tables", "said"),
    [
        (
            "for p in who: sum(j.pay for does(p, j)) <= 9",
            {"job": "job,pay mop,4 cook,"},
            '"pay" is empty for job cook',
        ),
        (
            "for does(p, j): rate(p, j).pay <= 9",
            {"rate": "who,job,pay Al,mop,1 Al,cook,2"},
            'rate has no "pay" for Bo cook',
        ),
        ('for p in who: count(does(p, _)) <= {"Al": 2}[p]', {}, "no figure for Bo"),
        ('count(does(_, "iron")) = 1', {}, 'there is no job "iron", so this rule has no case'),
    ],
)
def test_a_missing_fact_is_named(tmp_path, rule, tables, said):
    (result,) = checked(tmp_path, DUTY + rule, solutions=ROWS, **tables)
    assert result.valid
    assert [said in warning for warning in result.warnings] == [True]


def test_a_fact_that_no_case_needs_is_not_missed(tmp_path):
    rule = "for p in who: sum(j.pay for does(p, j)) <= 9"
    (result,) = checked(tmp_path, DUTY + rule, solutions=ROWS, job="job,pay mop,4 cook,5 iron,")
    assert result.warnings == ()


def test_a_column_of_text_that_few_objects_have_is_optional(tmp_path):
    rule = "for does(p, a), b in job if a.needs = b: does(p, b)"
    (result,) = checked(tmp_path, DUTY + rule, solutions=ROWS, job="job,needs mop,cook cook, iron, sew,")
    assert result.warnings == ()


def test_a_rule_whose_scope_is_always_empty_is_noted(tmp_path):
    results = checked(
        tmp_path, DUTY + "for j in job if j.pay > 9: does(_, j)", solutions=ROWS, job="job,pay mop,4 cook,5"
    )
    assert any("no example has a case" in note for note in results.notes)


def test_steps_of_a_day_on_weekly_dates_are_no_pass(tmp_path, capsys):
    rows = " ".join(f"1,Al,2026-02-{day:02}" for day in (2, 9, 16, 23))
    rules = "decide on(who, day)\nfor p in who: longest_run(on(p, d) for d in day) <= 2"
    checked(tmp_path, rules, solutions=f"example,who,day {rows}")
    (tmp_path / "r.rules").write_text(f"unwritten 1\n{rules}")
    run(["check", str(tmp_path / "r.rules"), str(tmp_path), "--json"])
    printed = capsys.readouterr()
    assert "has no case" in printed.err
    assert "has no case" in json.loads(printed.out)["examples"][0]["warnings"][0]


def test_a_week_that_nobody_has_is_named_or_judged(tmp_path):
    rows = " ".join(f"1,Al,2026-{day}" for day in ("02-02", "02-09", "02-23", "03-02", "03-09"))
    (result,) = checked(
        tmp_path, "decide on(who, day)\nfor d in day: on(_, d)", solutions=f"example,who,day {rows}"
    )
    assert "16" in "".join([*result.warnings, *(violation.message for violation in result.violations)])


@pytest.mark.parametrize("minutes", [480, 481])
def test_the_time_between_two_moments_is_exact(tmp_path, minutes):
    jobs = "job,start,end mop,2026-01-09_15:10,2026-01-09_22:50 cook,2026-01-10_06:50,2026-01-10_11:00"
    rule = f"for does(p, a), does(p, b) if a.start < b.start: 1440 * (b.start - a.end) >= {minutes}"
    assert checked(tmp_path, DUTY + rule, solutions=ROWS, job=jobs)[0].valid is (minutes == 480)


@pytest.mark.parametrize(
    "rule",
    [
        'sum(j.finish - j.begin for does("Al", j)) = 13.5',
        'sum((j.finish - j.begin) mod 24 for does("Al", j)) = 13.5',
        'sum(j.finish - j.begin + (if j = "mop" then 24 else 0) for does("Al", j)) = 13.5',
        "count(j in job if j.finish < j.begin) = 1",
        'any(j in job if j.finish = "05:00")',
        'for does("Al", a), does("Al", b) if a.begin > b.begin: 24 + b.begin - a.finish = 4',
    ],
)
def test_a_night_ends_on_the_next_day_unless_the_rule_minds_the_clock(tmp_path, rule):
    jobs = "job,begin,finish mop,21:30,05:00 cook,09:00,15:00"
    (result,) = checked(tmp_path, DUTY + rule, solutions=ROWS, job=jobs)
    assert (result.valid, result.warnings) == (True, ())


TALKS = """decide held(talk, room)
decide start(talk): time
for r in room: no_overlap(interval(start(t), t.minutes / 60) for held(t, r))
for t in talk: start(t) >= "09:00"
"""


def test_decided_times_are_judged_and_a_talk_without_a_row_has_no_case(tmp_path):
    rows = "example,talk,room,start 1,a,X,09:00 1,b,X,09:20"
    rows += " 2,a,X,09:00 2,b,X,09:19 3,a,X,08:59 4,a,X,09:00 4,a,Y,10:00"
    results = checked(tmp_path, TALKS, solutions=rows, talk="talk,minutes a,20 b,45")
    assert [[v.where for v in result.violations] for result in results] == [
        [],
        [{"r": "X"}],
        [{"t": "a"}],
        [{"talk": "a"}],
    ]


def test_an_amount_without_a_row_is_zero_in_a_sum(tmp_path):
    rules = """decide made(item, week)
decide units(item, week): integer
for i in item, w in week: sum(units(i, v) - v.due for v in week if v <= w) >= 0"""
    results = checked(
        tmp_path, rules, solutions="example,item,week,units 1,a,1,9 2,a,1,8", week="week,due 1,4 2,5"
    )
    assert [result.valid for result in results] == [True, False]


def test_violations_come_in_date_order(tmp_path):
    rows = "example,who,day 1,Al,2026-02-04 1,Bo,2026-02-02 1,Cy,2026-02-03"
    (result,) = checked(tmp_path, "decide on(who, day)\nfor p in who, d in day: not on(p, d)", solutions=rows)
    assert [violation.where["p"] for violation in result.violations] == ["Bo", "Cy", "Al"]


def test_work_on_an_absence_breaks_the_plan(tmp_path):
    rules = 'decide on(who, day, shift)\naway: "AL"'
    rows = "example,who,day,shift 1,Al,1,AL 1,Al,2,E 2,Al,1,AL 2,Al,1,E 2,Al,2,E"
    assert [result.valid for result in checked(tmp_path, rules, solutions=rows)] == [True, False]


def test_checking_follows_the_rows_and_not_the_cells(tmp_path):
    """As columns, the pairs would be 64 million cases, which is over the limit."""
    rows = " ".join(f"1,p{k},j{k}" for k in range(400))
    rule = "for p in who, a in job, b in job if a != b: not (does(p, a) and does(p, b))"
    (result,) = checked(tmp_path, DUTY + rule, solutions=f"example,who,job {rows} 1,p7,j8")
    assert [violation.where["p"] for violation in result.violations] == ["p7", "p7"]


def test_an_empty_cell_of_a_table_is_named_if_a_rule_needs_it():
    rules = unwritten.Rules.parse(
        "unwritten 1\ndecide a: integer\ndecide b: integer\ndecide c: real\na + b <= 9"
    )
    rows = [{"a": 20, "b": None, "c": 1}, {"a": 1, "b": 2, "c": None}]
    assert unwritten.check(rules, rows)[1].warnings == ()
    assert 'no value of "b"' in unwritten.check(rules, rows)[0].warnings[0]


def test_day_numbers_across_the_turn_of_a_month_are_no_pass(tmp_path):
    rule = "decide on(who, day)\nfor d in day: count(on(_, d)) = 1"
    (result,) = checked(tmp_path, rule, solutions="who,day Al,1 Bo,2 Al,29 Bo,30")
    assert ["two months" in warning for warning in result.warnings] == [True]


def test_an_export_names_the_fact_that_its_rules_lack(tmp_path):
    rule = "for p in who: sum(j.pay for does(p, j)) <= 9"
    checked(tmp_path, DUTY + rule, solutions=ROWS, job="job,pay mop,4 cook,5 iron,")
    exported = unwritten.export(unwritten.Rules.parse(f"unwritten 1\n{DUTY}{rule}"), tmp_path, to="lp")
    assert ['"pay" is empty for job iron' in note for note in exported.notes] == [True]


def spans(folder, titles, late, rule):
    tables = {"solutions": ROWS, "job": f"job,{titles} mop,09:00,09:30 cook,{late}"}
    return checked(folder, DUTY + rule, **tables)


@pytest.mark.parametrize(
    "titles", ["desde,hasta", "od,do", "on,off", "departure,arrival", "arrival,departure"]
)
def test_a_night_is_known_by_its_titles_and_a_stay_by_its_length(tmp_path, titles):
    start, end = titles.split(",")
    rule = f"sum(j.`{end}` - j.`{start}` for j in job) = 4.5"
    results = spans(tmp_path, titles, "21:00,01:00", rule)
    assert (results[0].valid, results.notes) == (True, ())


def test_a_length_that_comes_out_negative_is_named(tmp_path):
    rule = "for j in job: j.b - j.a <= 3"
    assert [
        "j.b - j.a is negative" in note for note in spans(tmp_path, "a,b", "21:00,01:00", rule).notes
    ] == [True]
    assert spans(tmp_path, "a,b", "21:00,20:55", rule).notes == ()


@pytest.mark.parametrize(("jobs", "is_warned"), [(("mop", "cook"), True), (("j9", "j10"), False)])
def test_a_step_among_names_without_an_order_is_named(tmp_path, jobs, is_warned):
    rule = "for p in who, j in job: does(p, j) -> not does(p, j + 1)"
    results = checked(tmp_path, DUTY + rule, solutions="who,job Al,{} Bo,{}".format(*jobs))
    assert any("that of the alphabet" in note for note in results.notes) is is_warned
