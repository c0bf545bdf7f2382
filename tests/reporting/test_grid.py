import pytest

from unwritten.data.examples import Examples
from unwritten.reporting.changing import changed
from unwritten.reporting.entries import entries
from unwritten.reporting.grid import Grid, breaches_of, decisions_in
from unwritten.reporting.layout import layout_of
from unwritten.reporting.picture import whole
from unwritten.reporting.templating import environment
from unwritten.rules.parser import parse_rule

RUNS = parse_rule("for n in nurse: longest_run(works(n, d, _) for d in day) <= 2")
PAGE = """{% from "grid.html" import plan %}{% from "card.html" import card, controls %}
<style>{% include "components.css" %}</style>
<form id="plan">{{ plan(grid, actions={"leave": "Leave"}) }}</form>
{% call card(entry, 1) %}<form id="rule">{{ controls(entry, decisions) }}</form>{% endcall %}
<script>{% include "grid.js" %}
editable(document.querySelector(".uw-grid"));
addEventListener("uw-action", (event) => (document.title = JSON.stringify(event.detail)));
</script>"""


@pytest.fixture
def roster(example_of):
    true = [("Bo", day, "E") for day in (1, 2, 3, 4, 7, 8, 9)]
    return example_of("works(nurse, day, shift)", true, nurse=["Ann", "Bo"], day=range(1, 11), shift="EN")


def test_each_breach_has_its_message_and_all_its_cells(roster):
    found = breaches_of([RUNS], roster, layout_of(roster.instance))
    assert [breach["cells"] for breach in found] == [[10, 11, 12, 13], [16, 17, 18]]
    assert all("Bo" in breach["message"] for breach in found)


def test_a_cell_is_known_by_its_objects_and_its_decisions(roster):
    layout = layout_of(roster.instance)
    assert layout.objects_at(12) == [("nurse", "Bo"), ("day", 3)]
    assert decisions_in(layout, [12]).tolist() == [24, 25]


def test_a_plan_is_edited_and_locked_by_keyboard_and_a_card_changes_its_rule(browser, roster):
    layout = layout_of(roster.instance)
    grid = Grid(whole(layout, roster.values), roster.values, [], breaches_of([RUNS], roster, layout))
    (entry,) = entries([RUNS], Examples((roster,)))
    page = browser.new_page()
    template = environment().from_string(PAGE)
    page.set_content(template.render(grid=grid, entry=entry, decisions=roster.instance.decisions))

    def sent(form):
        return page.eval_on_selector(form, "form => Object.fromEntries(new FormData(form))")

    assert page.locator("td.uw-breach").count() == 7
    page.locator(".uw-breaches button").last.press("Enter")
    for key in ("Delete", "ArrowRight", "ArrowUp", "n", "*"):  # day 8 is in the second block
        page.keyboard.press(key)
    assert sent("#plan") == {"true": "20 22 24 26 34 36 15", "locked": "7"}
    page.keyboard.press("Space")
    page.get_by_role("button", name="Leave").press("Enter")
    assert page.title() == '{"action":"leave","cell":7}'

    page.get_by_text("Change the number").click()
    page.get_by_role("spinbutton").fill("4")
    assert changed(RUNS, sent("#rule")).body.operands[1].value == 4
    page.close()
