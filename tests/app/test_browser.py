"""The whole job in Chromium, against the command itself."""

import re
import subprocess
import sys
from contextlib import contextmanager

import pytest
from openpyxl import load_workbook

import unwritten

expect = pytest.importorskip("playwright.sync_api").expect


@contextmanager
def opened(browser, folder, **options):
    command = [sys.executable, "-m", "unwritten", "app", str(folder), "--no-browser"]
    with (
        subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as app,
        browser.new_context(**options) as tab,
    ):
        try:
            page, errors = tab.new_page(), []
            page.set_default_timeout(120_000)
            page.on("pageerror", lambda error: errors.append(error))
            page.goto(re.search(r"http\S+", app.stdout.readline())[0])
            yield page
            assert not errors
        finally:
            app.terminate()
    assert app.returncode == 0


def test_a_workbook_becomes_the_next_roster_without_typing(browser, rota, tmp_path):
    with opened(browser, tmp_path / "work") as page:
        page.set_input_files("[type=file]", {"name": "rota.xlsx", "mimeType": "text/plain", "buffer": rota})
        page.get_by_role("button", name="Yes, find the rules").click()
        page.get_by_role("link", name="Plan with these rules").click()
        page.get_by_role("button", name="Plan Week 4").click()
        page.get_by_role("button", name="Make the plan").click()
        with page.expect_download() as download:
            page.get_by_role("link", name="Download the workbook").click()
        download.value.save_as(tmp_path / "out.xlsx")
    days = list(zip(*list(load_workbook(tmp_path / "out.xlsx")["Week 4"].values)[1:], strict=True))[2:]
    assert [(day.count("D"), day.count("N")) for day in days] == [(2, 1)] * 7
    assert days[2][0] == "AL"


def press(page, name, *keys):
    """Reach a control with the Tab key alone."""
    target = page.locator(name).first
    target.wait_for()
    page.wait_for_load_state()
    for _ in range(200):
        if target.evaluate("node => node === document.activeElement"):
            break
        page.keyboard.press("Tab")
    expect(target).to_be_focused()
    assert page.evaluate("document.documentElement.scrollWidth <= innerWidth")
    for key in keys or ["Enter"]:
        page.keyboard.press(key)


def test_a_keyboard_is_enough_on_a_narrow_screen(browser, folder):
    with opened(browser, folder, viewport={"width": 375, "height": 700}) as page:
        press(page, "#rule-4 summary:text('Picture')")
        page.locator("#rule-4 .uw-picture").wait_for()
        page.reload()
        press(page, "a:text('Settle them')")
        page.locator("#answers").wait_for()
        page.keyboard.press("n")
        page.locator("#rule-5[data-status=off]").wait_for()
        press(page, "#rule-3 summary:text('Change the number')")
        press(page, "#rule-3 [name=limit0]", "ArrowUp", "Tab")
        page.locator("#rule-3 h3:has-text('exactly 2')").wait_for()
        press(page, "#rule-3 [name=limit0]", "ArrowDown", "Tab")
        page.locator("#rule-3 h3:has-text('exactly one')").wait_for()
        press(page, "a:text('Plan with these rules')")
        press(page, "button:text('Plan Week 4')")
        press(page, "button:text('Make the plan')")
        page.locator("#verdict:has-text('keeps every rule')").wait_for()
        cell = "td[data-cell][tabindex='0']"
        press(page, cell, "Shift")
        press(page, cell, "Delete" if page.locator(cell).inner_text().strip() else "n", "*")
        page.locator(".uw-breaches li").first.wait_for()
        press(page, "#mend")
        page.locator("#verdict:has-text('keeps every rule')").wait_for()
        press(page, cell, "ArrowRight", "ArrowRight", "ArrowRight", "ArrowRight")
        page.keyboard.press("Delete" if page.locator(cell).inner_text().strip() else "n")
        page.locator(".uw-breaches li").first.wait_for()
    # The last edit was made just before the app was stopped.
    assert not unwritten.check(folder / "ward.rules", folder / "plan" / "rota.xlsx")[-1].valid
