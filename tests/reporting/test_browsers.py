"""What must hold in every browser: saving, and pictures that lose nothing on a phone or on paper."""

import html
import re
import subprocess
from datetime import date, timedelta

import pytest

from tests.reporting.browsers import Chromium, firefox, program, webkit
from unwritten import Rules
from unwritten.api.reporting import report

RULES = """unwritten 1
decide works(nurse, day, shift)

# Für alle.
for n in nurse: count(works(n, _, _)) <= 42
"""
NAMES = ["Christopher Adams", "Christopher Allen", "Maria-Magdalena Oyelaran-Whitcombe", "Bo"]
DAYS = [date(2025, 1, 6) + timedelta(k) for k in range(56)]
# On a page this narrow: the cells that are cut off, or lack their row's whole name at the start of the line.
HIDDEN = """((width) => {
  document.body.style.width = `${width}px`;
  const at = (x, box) => document.elementFromPoint(x, box.top + box.height / 2);
  return [...document.querySelectorAll(".uw-picture tbody td")].filter((cell) => {
    cell.scrollIntoView({ block: "center" });
    const [box, frame] = [cell, cell.closest(".uw-picture")].map((one) => one.getBoundingClientRect());
    const name = at(frame.left + 40, box).closest("th")?.firstChild;
    const isNamed = name?.textContent === cell.parentElement.cells[0].textContent
      && name.scrollWidth <= name.clientWidth;
    return box.right > frame.right + 1 || !cell.contains(at(box.left + 5, box)) || !isNamed;
  }).length;
})"""


@pytest.fixture(scope="module", params=["chromium", "firefox", "webkit"])
def engine(request, tmp_path_factory):
    if request.param == "chromium":
        yield Chromium(request.getfixturevalue("browser").new_page())
    else:
        with {"firefox": firefox, "webkit": webkit}[request.param](tmp_path_factory.mktemp("home")) as one:
            yield one


@pytest.fixture(scope="module")
def address(tmp_path_factory):
    """Eight weeks, in which one of the two Christophers works a day too many, near the end."""
    rows = [
        {"nurse": name, "day": day, "shift": "EN"[k % 2]}
        for i, name in enumerate(NAMES)
        for k, day in enumerate(DAYS)
        if (k + i) % 4 or (i, k) == (1, 51)
    ]
    path = tmp_path_factory.mktemp("report") / "report.html"
    report(Rules.parse(RULES), rows).save(path)
    return path.as_uri()


def test_a_rule_that_is_switched_off_is_saved_so(engine, address):
    engine.open(address)
    engine.run('document.querySelector("[role=switch]").click()')
    saved = engine.download('document.getElementById("save").click()')
    assert saved == ("learned.rules", RULES.replace("for n", "off: for n"))


@pytest.mark.parametrize("width", [390, 688])  # a phone, and a sheet of A4
def test_no_cell_or_name_is_cut_off(engine, address, width):
    engine.open(address)
    engine.run('document.querySelectorAll("details").forEach((one) => (one.open = true))')
    assert engine.run(f"{HIDDEN}({width})") == 0


def test_eight_weeks_are_printed_whole_and_legibly(engine, address):
    if engine.pdf is None:
        pytest.skip("WebKit's driver cannot print")
    engine.open(address)
    command = [program("pdftotext"), "-bbox", "-", "-"]
    text = subprocess.run(command, input=engine.pdf(), capture_output=True, check=True).stdout.decode()
    found = re.findall(r'yMin="([\d.]+)" xMax="([\d.]+)" yMax="([\d.]+)">(.*)<', text)
    words = [html.unescape(word) for *_, word in found]
    assert min(float(bottom) - float(top) for top, _, bottom, _ in found) >= 7  # points
    assert max(float(right) for _, right, _, _ in found) < 570
    last = words[len(words) - words[::-1].index("Example") :]
    assert last.count("E") + last.count("N") == 4 * 42 + 1
    assert {"Adams", "Allen", "Mar", "Mon"} <= set(last)
    assert "Save" not in words[:40]
