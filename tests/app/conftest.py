import re
import time
from datetime import date, timedelta
from html import unescape
from io import BytesIO

import pytest
from openpyxl import Workbook

from unwritten.app.server import application

STAFF = ["Ann", "Bo", "Cy", "Di", "Ed", "Flo"]
RULES = """unwritten 1
decide assigned(person, day, shift)
objects shift: "D", "N"
away: "AL", "S"
for p in person, d in day: count(assigned(p, d, _)) <= 1
for d in day: count(assigned(_, d, "D")) = 2
for d in day: count(assigned(_, d, "N")) = 1
for p in person, d in day: assigned(p, d, "N") -> not assigned(p, d + 1, "D")
hunch: for p in person: longest_run(assigned(p, d, _) for d in day) <= 3
"""


def week_rows(number, filled=True):
    """Everyone works D, D, N and then rests for three days, each a day after the last."""
    days = [date(2025, 3, 3) + timedelta(7 * number + k) for k in range(7)]
    rows = [["Name", "Grade", *days]]
    for i, name in enumerate(STAFF):
        codes = ["DDN..."[(7 * number + k - i) % 6] if filled else "." for k in range(7)]
        rows.append([name, "Senior" if i % 2 else "Junior", *(code.strip(".") or None for code in codes)])
    return rows


@pytest.fixture(scope="session")
def rota():
    """Three weeks as worked, and a fourth that holds only Ann's leave."""
    book = Workbook()
    book.remove(book.active)
    for number in range(4):
        sheet = book.create_sheet(f"Week {number + 1}")
        for row in week_rows(number, number < 3):
            sheet.append(row)
    book["Week 4"]["E2"] = "AL"
    book.save(content := BytesIO())
    return content.getvalue()


@pytest.fixture
def folder(tmp_path, rota):
    (tmp_path / "rota.xlsx").write_bytes(rota)
    (tmp_path / "ward.rules").write_text(RULES)
    return tmp_path


class Visitor:
    """Follows redirects and waits for jobs, as a browser does. `text` is the last page."""

    def __init__(self, folder):
        self.app = application(folder)
        self.site, self.client, self.text = self.app.extensions["site"], self.app.test_client(), ""

    def go(self, path, form=None, **options):
        address = self.app.config["APPLICATION_ROOT"] + path
        method = "GET" if form is None else "POST"
        reply = self.client.open(address, method=method, data=form, base_url="http://localhost", **options)
        while reply.status_code == 303:
            while self.site.job and not self.site.job.is_over:
                time.sleep(0.01)
            reply = self.client.get(reply.location, base_url="http://localhost")
        if reply.mimetype == "text/html":
            self.text = unescape(reply.text)
        assert "went wrong inside" not in self.text, self.notices
        return reply

    def drop(self, **files):
        return self.go("/data/files", {"files": [(BytesIO(data), name) for name, data in files.items()]})

    def act(self, path, **form):
        return self.go(f"/plan/{path}", {"turn": self.site.turn, **form})

    @property
    def notices(self):
        return " ".join(re.findall(r'<p class="notice[^>]*>(.*?)</p>', self.text))


@pytest.fixture
def visit():
    return Visitor
