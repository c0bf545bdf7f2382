import csv
import re
import shutil
from io import BytesIO, StringIO
from threading import Event, RLock

import numpy as np
import pytest
from openpyxl import load_workbook

import unwritten
from tests.app.conftest import RULES, week_rows
from unwritten.app.jobs import Job
from unwritten.app.sentences import sentences
from unwritten.ground.typecheck import typecheck
from unwritten.rules.english import english


def as_csv(rows):
    csv.writer(text := StringIO()).writerows(rows)
    return text.getvalue().encode()


def downloaded(visitor, sheet="Week 4"):
    book = load_workbook(BytesIO(visitor.go("/take/plan.xlsx").data))
    return {row[0]: list(row[2:]) for row in list(book[sheet].values)[1:]}


def planned(visit, folder, start=0):
    visitor = visit(folder)
    visitor.go("/plan/start", {"start": start})
    visitor.act("make")
    assert not visitor.notices
    return visitor


def test_a_request_without_the_token_or_from_another_site_is_refused(visit, tmp_path):
    visitor = visit(tmp_path)
    assert visitor.client.get("/wrong/data/", base_url="http://localhost").status_code == 403
    assert visitor.go("/data/files", {"sample": ""}, headers={"Origin": "null"}).status_code == 403
    assert not list(tmp_path.iterdir())


@pytest.mark.parametrize(
    ("name", "content", "cause"),
    [
        ("rota.pdf", b"%PDF", "rota.pdf: is neither a workbook nor a CSV file"),
        ("rota.xlsx", b"not a workbook", "rota.xlsx: "),
        ("rota.csv", b"", "rota.csv"),
        ("ward.rules", b"unwritten 1\nfor for", "ine 2"),
    ],
)
def test_a_bad_file_gets_a_message_that_names_it(visit, tmp_path, name, content, cause):
    (visitor := visit(tmp_path)).drop(**{name: content})
    assert cause in visitor.notices
    assert str(tmp_path) not in visitor.notices


def test_a_dropped_file_stays_in_the_folder_and_loses_no_other(visit, tmp_path, rota):
    visitor = visit(tmp_path / "work")
    visitor.drop(**{"../rota.xlsx": rota})
    visitor.drop(**{"rota.xlsx": rota + b"\0"})
    assert [file.name for file in tmp_path.iterdir()] == ["work"]
    assert (tmp_path / "work" / "rota.xlsx.bak").read_bytes() == rota


def test_each_cell_is_drawn_as_it_was_understood_and_names_stay_text(visit, tmp_path):
    rows = week_rows(0)
    rows[1][0] = "<b>Ann"
    reply = (visitor := visit(tmp_path)).drop(
        **{"march.csv": as_csv(rows), "shift.csv": b"shift,hours\nD,8\nN,9"}
    )
    parts = {text: part for part, text in re.findall(r'<td class="(\w*)">(.*?)</td>', visitor.text)}
    assert [parts[text] for text in ("<b>Ann", "Senior", "2025-03-04", "N")] == [
        "name",
        "fact",
        "day",
        "work",
    ]
    assert "<b>Ann" not in reply.text
    assert (tmp_path / "facts" / "shift.csv").exists()


def test_the_reading_is_corrected_by_clicks_and_survives_a_restart(visit, folder):
    visitor = visit(folder)
    visitor.go("/data/reading", {"code0": "work", "code1": "off", "code2": "away"})
    visitor.go("/data/reading", {"action": "end", "sheet": 0, "row": 4, "column": 8})
    visitor.go("/data/reading", {"action": "sheet", "sheet": 1})
    visitor.go("/data/reading", {"noun": "Nurse"})
    found = visit(folder).site.work.found
    assert [one.id for one in found] == ["Week 1", "Week 3"]
    sets = found.items[0].instance.sets
    assert (sets["nurse"].labels, sets["shift"].labels) == (("Ann", "Bo", "Cy", "Di"), ("D",))
    visitor.go("/data/reading", {"reset": ""})
    assert len(visitor.site.work.found) == 3


def test_rules_that_were_changed_outlast_finding_them_again(visit, folder):
    (visitor := visit(folder)).go("/rules/")
    address = re.search(r"/rules/2/\w+", visitor.text)[0]
    visitor.go(address, {"standing": "prefer", "limit0": "1"})
    visitor.go(address, {"standing": "off"})
    assert "have changed since" in visitor.notices
    visitor.go("/rules/learn", {"keep": "on"})
    assert 'prefer 1: for d in day: count(assigned(_, d, "D")) = 1' in (folder / "ward.rules").read_text()
    assert (folder / "ward.rules.bak").read_text() == RULES


@pytest.mark.parametrize(
    ("standing", "mark"), [("must", ""), ("prefer", "prefer 1: "), ("off", "off: "), ("", "hunch: ")]
)
def test_a_hunch_is_settled_by_a_question(visit, folder, standing, mark):
    (visitor := visit(folder)).go("/rules/questions")
    assert "more than 3 days running" in visitor.text
    rule = re.search(r'name="rule" value="(\w+)"', visitor.text)[1]
    visitor.go("/rules/questions", {"rule": rule, "standing": standing})
    assert "no more questions" in visitor.notices
    assert f"\n{mark}for p in person: longest_run" in (folder / "ward.rules").read_text()


def test_every_option_of_every_sentence_makes_a_rule_that_fits(visit, folder):
    work = visit(folder).site.work
    instance, said = work.examples.items[0].instance, set()
    for sentence in sentences(instance):
        blanks = [part for part in sentence.words if not isinstance(part, str)]
        for k in range(10):
            form = {name: str(k % len(options) if options else k) for name, options in blanks}
            typecheck([rule := sentence.rule(form, instance.decisions)], [instance], None)
            said.add(english(rule, instance.decisions))
    assert "Ann never has shift D." in said
    assert not [text for text in said if "(" in text or "that is" in text]


def test_a_cancelled_job_records_nothing():
    started, released, recorded = Event(), Event(), []

    def work(progress):
        started.set()
        released.wait()
        return lambda: recorded.append(True)

    job = Job("Waiting", work, RLock())
    started.wait()
    job.cancel()
    released.set()
    job._thread.join()
    assert not recorded


def test_leave_wishes_and_filled_cells_shape_the_plan(visit, folder, rota):
    (visitor := visit(folder)).go("/plan/start", {"start": 0})
    draft = visitor.site.draft
    first = draft.example.instance.sets["day"].history
    visitor.act("enter", kind="away AL", person=1, first=first + 3, last=first + 4)
    visitor.act("enter", kind="wish", person=2, first=first + 5, last=first + 6)
    night = (3 * draft.layout.shape[1] + first + 2) * 2 + 1
    visitor.act("make", true=str(night), locked="")
    plan = downloaded(visitor)
    assert (plan["Ann"][2], plan["Bo"][3:5], plan["Cy"][5:], plan["Di"][2]) == (
        "AL",
        ["AL"] * 2,
        [None] * 2,
        "N",
    )
    assert all(one.valid for one in unwritten.check(folder / "ward.rules", folder / "plan" / "rota.xlsx"))
    assert (folder / "rota.xlsx").read_bytes() == rota
    assert visit(folder).site.draft.locked == visitor.site.draft.locked != []


def test_a_sick_call_changes_nothing_before_it_and_can_be_undone(visit, folder):
    before = downloaded(visitor := planned(visit, folder))
    person = next(i for i, codes in enumerate(before.values()) if codes[4] == "D")
    day = visitor.site.draft.example.instance.sets["day"].history + 4
    visitor.act("enter", kind="sick", person=person, first=day, last=day)
    after = downloaded(visitor)
    assert list(after.values())[person][4] == "S"
    assert [codes[4] for codes in after.values()].count("D") == 2
    assert [codes[:4] for codes in after.values()] == [codes[:4] for codes in before.values()]
    visitor.act("undo")
    assert downloaded(visitor) == before


def cells_of(visitor):
    """The true decisions by person and day, with the days counted from the plan's first."""
    draft = visitor.site.draft
    first, shape = draft.example.instance.sets["day"].history, draft.layout.shape
    return {(p, d - first): int(k) for k in draft.chosen for p, d, _ in [np.unravel_index(k, shape)]}


@pytest.mark.parametrize("is_possible", [True, False])
def test_mending_keeps_what_was_changed_by_hand_where_it_can(visit, folder, is_possible):
    cells = cells_of(visitor := planned(visit, folder))
    person = next(p for (p, d), k in cells.items() if d == 6 and k % 2 == 0)
    true = {*cells.values(), cells[person, 6] + 1} - ({cells[person, 6]} if is_possible else set())
    assert visitor.act("edit", true=" ".join(map(str, true)), locked="").json["breaches"]
    visitor.act("mend")
    assert list(downloaded(visitor).values())[person][6] == ("N" if is_possible else "D")
    assert ("could keep all the cells" in visitor.text) is not is_possible
    assert 'data-count="0"' in visitor.text


def test_a_later_copy_of_a_workbook_takes_its_place(visit, folder):
    visitor = planned(visit, folder)
    visitor.drop(**{"rota (1).xlsx": visitor.go("/take/plan.xlsx").data})
    assert [one.id for one in visitor.site.work.found] == [f"Week {k}" for k in (1, 2, 3, 4)]
    assert "is a later copy" in visitor.text


def test_rules_from_the_commands_are_planned_with_in_their_own_words(visit, folder):
    (folder / "ward.rules").write_text(RULES.replace("person", "nurse"))
    visitor = planned(visit, folder)
    assert re.search(r"<small>AL</small>", visitor.text)
    (folder / "ward.rules").write_text(RULES.replace("person", "nurse").replace('"D")) = 2', '"D")) = 3'))
    visitor.go("/plan/")
    assert "Mon 24 Mar has 2 nurses on shift D" in visitor.text


def test_a_plan_with_starts_is_made_typed_and_mended(visit, tmp_path):
    (tmp_path / "solutions.csv").write_text("example,job,start\n1,a,0\n1,b,5\n2,a,3\n2,b,0\n")
    (tmp_path / "job.csv").write_text("job,minutes,urgent\na,5,true\nb,3,false\n")
    (tmp_path / "shop.rules").write_text(
        "unwritten 1\ndecide assigned(job)\ndecide start(job): integer in 0..20\nfor j in job: assigned(j)\n"
        "no_overlap(interval(start(j), j.minutes) for j in job)\nfor j in job if j.urgent: start(j) <= 9\n"
    )
    visitor, rows = planned(visit, tmp_path), {"row0-0": "a", "row0-1": "2", "row1-0": "b", "row1-1": "4"}
    assert "soon" in visitor.act("edit", **rows | {"row1-1": "soon"}).text
    assert len(visitor.act("edit", **rows).json["breaches"]) == 1
    visitor.act("mend", **rows)
    assert unwritten.check(tmp_path / "shop.rules", tmp_path / "next")[0].valid


def test_a_table_is_told_from_a_list_and_its_row_is_checked(visit, tmp_path):
    rows = [["a", "b", "c", "d", "e"], *([k, k + 1, k % 2, 7.5, k * k] for k in range(9))]
    (visitor := visit(tmp_path)).drop(**{"mixes.csv": as_csv(rows)})
    decided = "".join(f"decide {name}: real\n" for name in "abcde")
    visitor.drop(**{"mixes.rules": f"unwritten 1\n{decided}a <= b\n".encode()})
    visitor.go("/rules/add", {"sentence": 0, "what": 3, "bound": 1, "n": "7.5"})
    assert "Added: d is at most 7.5." in visitor.notices
    visitor.go("/plan/start", {"start": 0})
    typed = {f"column{k}": text for k, text in enumerate(["5", "1", "0", "9", "4"])}
    assert len(visitor.act("edit", **typed).json["breaches"]) == 2
    visitor.act("mend", **typed)
    assert 'data-count="0"' in visitor.text


def test_an_impossible_plan_says_why(visit, folder):
    (visitor := visit(folder)).go("/plan/start", {"start": 0})
    day = visitor.site.draft.example.instance.sets["day"].history + 2
    for person in 1, 2, 3:
        visitor.act("enter", kind="away AL", person=person, first=day, last=day)
    visitor.act("make")
    assert "No plan can keep all of these" in visitor.text
    assert "Wed 26 Mar" in visitor.text.partition("No plan can keep")[2].partition("</section>")[0]


def test_an_edit_to_a_plan_that_has_since_changed_is_refused(visit, folder):
    before = downloaded(visitor := planned(visit, folder))
    reply = visitor.go("/plan/edit", {"turn": 0, "true": "", "locked": ""}, headers={"X-Part": "1"})
    assert (reply.status_code, downloaded(visitor)) == (400, before)


def test_without_an_empty_sheet_the_next_period_is_made_and_follows_the_last(visit, tmp_path):
    for number in range(2):
        (tmp_path / f"week{number}.csv").write_bytes(as_csv(week_rows(number)))
    (tmp_path / "ward.rules").write_text(RULES)
    plan = downloaded(visitor := planned(visit, tmp_path), "From 2025-03-17")
    [on_nights] = (row[0] for row in week_rows(1) if row[-1] == "N")
    assert plan[on_nights][0] != "D"
    assert visitor.site.draft.example.instance.sets["day"].history > 0
    visitor.go("/plan/start", {"start": 0})
    assert (tmp_path / "earlier plans" / "1" / "next.xlsx").exists()


@pytest.mark.parametrize("has_next", [True, False])
def test_a_folder_of_tables_is_planned_too(visit, tmp_path, has_next):
    (tmp_path / "solutions.csv").write_text("example,guest,table\n1,Ann,A\n1,Bo,B\n2,Ann,B\n2,Bo,A\n")
    (tmp_path / "table.csv").write_text("table,seats\nA,2\nB,2\n")
    (tmp_path / "guest.csv").write_text("guest\nAnn\nBo\n")
    (tmp_path / "seats.rules").write_text(
        "unwritten 1\ndecide assigned(guest, table)\nfor g in guest: count(assigned(g, _)) = 1\n"
        "for t in table: count(assigned(_, t)) <= t.seats\n"
    )
    visitor = visit(tmp_path)
    if has_next:
        visitor.drop(**{"guest.csv": b"guest\nAnn\nBo\nCy\n"})
    visitor.go("/rules/add", {"sentence": 0, "who": 1, "what": 1})
    assert "Added" in visitor.notices
    rows = planned(visit, tmp_path).go("/take/plan.csv").text.split()
    assert len(rows) == 3 + has_next
    assert unwritten.check(tmp_path / "seats.rules", tmp_path / "next")[0].valid


def test_the_rules_the_report_and_a_model_can_be_taken_away(visit, folder):
    visitor = planned(visit, folder)
    assert visitor.go("/take/rules").text == RULES
    assert "Week 3" in visitor.go("/take/report").text
    assert "constraint" in visitor.go("/take/model?to=0").text


def test_each_screen_says_what_is_missing_when_files_vanish(visit, folder):
    visitor = planned(visit, folder)
    shutil.rmtree(folder / "plan")
    visitor.go("/")
    assert "Start another plan" in visitor.notices
    (folder / "ward.rules").unlink()
    visitor.go("/take/")
    assert "no rules yet" in visitor.notices
    (folder / "rota.xlsx").unlink()
    visitor.go("/rules/")
    assert "no past plans" in visitor.notices


def test_a_rule_that_needs_missing_facts_says_so_and_can_be_switched_off(visit, folder):
    (folder / "ward.rules").write_text(RULES + "for course(p, d): not assigned(p, d, _)\n")
    (visitor := visit(folder)).go("/rules/")
    assert "Does not fit these data" in visitor.text
    visitor.go(re.search(r"/rules/6/\w+", visitor.text)[0], {"standing": "off"})
    assert len(downloaded(planned(visit, folder))) == 6


def test_the_rules_say_how_a_list_or_a_narrow_table_is_read(visit, tmp_path):
    (league := tmp_path / "league").mkdir()
    (league / "2024.csv").write_text("round,home,away\n1,Ajax,Brage\n2,Brage,Ajax\n")
    (league / "a.rules").write_text(
        "unwritten 1\ndecide meets(round, home: club, away: club)\n"
        "for r in round: count(meets(r, _, _)) = 1\n"
    )
    assert len(planned(visit, league).go("/take/plan.csv").text.split()) == 3
    (tmp_path / "mixes.csv").write_text("sand\n1\n2\n")
    (tmp_path / "a.rules").write_text("unwritten 1\ndecide sand: integer\nsand = 7\n")
    assert planned(visit, tmp_path).go("/take/plan.csv").text.split()[-1].endswith(",7")


def test_a_breach_is_worded_anew_when_its_cells_change(visit, folder):
    cells = cells_of(visitor := planned(visit, folder))
    early, said = [k for (_, day), k in cells.items() if day == 3 and k % 2 == 0], []
    for gone in early[:1], early[1:], early:
        true = " ".join(str(k) for k in cells.values() if k not in gone)
        said += [breach["message"] for breach in visitor.act("edit", true=true, locked="").json["breaches"]]
    assert len(set(said)) == len(said) == 3
