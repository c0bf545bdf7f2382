"""The app, in Chromium."""

import re
import shutil
import statistics
import subprocess
import sys
from datetime import date, timedelta

from openpyxl import Workbook

from bench.case import Bench, Case, Result, Skipped

_PEOPLE, _EDITS, _TARGET = 60, 40, 0.3
_PATTERN = "EELLN.....EL"  # each person is one day further on, so every day has the same cover
_RULES = """unwritten 1
decide assigned(nurse, day, shift)
objects shift: "E", "L", "N"
away: "AL"
for n in nurse, d in day: count(assigned(n, d, _)) <= 1
for d in day: count(assigned(_, d, "E")) = 15
for d in day: count(assigned(_, d, "L")) = 15
for d in day: count(assigned(_, d, "N")) = 5
for away(n, d): not assigned(n, d, _)
for n in nurse, d in day: assigned(n, d, "N") -> not assigned(n, d + 1, {"E", "L"})
for n in nurse, d in day: assigned(n, d, "L") -> not assigned(n, d + 2, "E") or assigned(n, d + 1, "E")
for d in day, s in shift: count(assigned(n, d, s) if n.role = "Senior") >= 1
for n in nurse, w in day.week: count(assigned(n, d, _) if d.week = w) <= n.contract
for n in nurse, d in day: count(assigned(n, d..d + 6, "N")) <= 1
for n in nurse: longest_run(assigned(n, d, _) for d in day) <= 7
for n in nurse: count(assigned(n, _, _)) <= 21
"""
# From the key to the frame that shows the verdict, by the page's own clock.
_TIMED = """(key) => new Promise((done) => {
  const [form, start] = [document.querySelector("#plan"), performance.now()];
  new MutationObserver((_, observer) => {
    if (form.ariaBusy !== "false") return;
    observer.disconnect();
    requestAnimationFrame(() => done((performance.now() - start) / 1000));
  }).observe(form, { attributes: true });
  document.activeElement.dispatchEvent(new KeyboardEvent("keydown", { key }));
})"""


def _ward() -> Workbook:
    book, first = Workbook(), date(2025, 7, 1)
    book.remove(book.active)
    for month in range(2):
        sheet, days = book.create_sheet(["July", "August"][month]), range(31 * month, 31 * month + 31)
        sheet.append(["Name", "Role", "Contract", *(first + timedelta(day) for day in days)])
        for k in range(_PEOPLE):
            codes = (_PATTERN[(day + k) % len(_PATTERN)].strip(".") or None for day in days)
            sheet.append([f"Nurse {k + 1}", "Senior" if k < 24 else "Carer", 7, *codes])
    return book


def edits(bench: Bench) -> Result:
    """Cells all over a month's plan are changed one after another, so the breaches pile up."""
    from playwright.sync_api import sync_playwright

    if not (chromium := shutil.which("chromium")):
        raise Skipped("chromium is not on the PATH")
    shutil.rmtree(bench.folder("app-ward"))
    folder = bench.folder("app-ward")
    _ward().save(folder / "ward.xlsx")
    (folder / "ward.rules").write_text(_RULES)
    command = [sys.executable, "-m", "unwritten", "app", str(folder), "--no-browser"]
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as app, sync_playwright() as playwright:
        try:
            page = playwright.chromium.launch(executable_path=chromium).new_page()
            page.goto(re.search(r"http\S+", app.stdout.readline())[0] + "plan/")
            page.get_by_role("button", name="Change August").click()
            cells, seconds = page.locator("td[data-cell]:not(.h)"), []
            for k in range(_EDITS):
                cell = cells.nth(k * 197 % (31 * _PEOPLE))
                cell.focus()
                seconds.append(page.evaluate(_TIMED, "Delete" if cell.inner_text().strip() else "n"))
                page.wait_for_timeout(250 * (k % 5))  # so that some edits meet the saving of the workbook
            breaches = page.locator(".uw-breaches li").count()
        finally:
            app.terminate()
    cells = {"median s": f"{statistics.median(seconds):.2f}", "slowest s": f"{max(seconds):.2f}"}
    return Result(cells | {"breaches at the end": str(breaches)}, ["time"] * (max(seconds) > _TARGET))


CASES = [Case("app-edit", f"each edit to a ward of {_PEOPLE} is checked within {_TARGET} s", edits)]
