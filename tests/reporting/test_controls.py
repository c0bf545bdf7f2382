from dataclasses import replace

import pytest

from unwritten import Rules
from unwritten.api.reporting import report
from unwritten.rules.parser import parse_model
from unwritten.rules.printer import model_text
from unwritten.rules.syntax import Status


@pytest.fixture
def visit(browser, tmp_path):
    """Opens a report from a file. It must ask for nothing else, and log nothing."""
    contexts, trouble = [], []

    def visit(made, width=1200, **options):
        path = tmp_path / "report.html"
        made.save(path)
        contexts.append(
            browser.new_context(viewport={"width": width, "height": 800}, offline=True, **options)
        )
        page = contexts[-1].new_page()
        page.on("console", lambda message: trouble.append(message.text))
        page.on("pageerror", trouble.append)
        page.on("request", lambda request: request.url == path.as_uri() or trouble.append(request.url))
        page.goto(path.as_uri())
        return page

    yield visit
    for context in contexts:
        context.close()
    assert trouble == []


@pytest.fixture(scope="module")
def ward_report(ward, ward_rules, tmp_path_factory):
    path = tmp_path_factory.mktemp("rules") / "ward.rules"
    path.write_text(ward_rules)
    return report(path, ward / "year")


def saved(page):
    with page.expect_download() as download:
        page.get_by_role("button", name="Save rules file").press("Enter")
    return download.value.suggested_filename, download.value.path().read_bytes().decode()


def test_saving_without_changes_gives_the_file_back(visit, ward_report, ward_rules):
    assert saved(visit(ward_report)) == ("ward.rules", ward_rules)


def test_switches_and_answers_given_by_keyboard_are_saved_with_the_comments(visit, ward_report, ward_rules):
    page = visit(ward_report)
    for number in (1, 3, 4):
        page.locator(f"#rule-{number}").get_by_role("switch").press("Space")
    page.locator("#rule-5").get_by_label("Yes").press("Space")
    page.locator("#rule-6").get_by_label("Not sure").press("ArrowLeft")
    assert page.get_by_role("status").inner_text() == "5 unsaved changes"

    model = parse_model(ward_rules)
    statuses = [Status.OFF, Status.ON, Status.ON, Status.ON, Status.OFF, Status.OFF]
    edited = tuple(replace(rule, status=status) for rule, status in zip(model.rules, statuses, strict=True))
    _, text = saved(page)
    assert parse_model(text).rules == edited
    assert text == model_text(replace(model, rules=edited))
    assert page.get_by_role("status").inner_text() == "Downloaded ward.rules"


def test_a_case_is_marked_in_the_whole_example(visit, ward_report):
    page = visit(ward_report)
    page.locator("#rule-2").get_by_role("link", name="See the whole example").click()
    marked = page.locator("#example td.m").all_inner_texts()
    assert len(marked) == 28
    assert [text.replace("leave", "") for text in marked] == page.locator("#rule-2 td.m").all_inner_texts()
    assert page.get_by_role("link", name="Back to the rule").get_attribute("href").endswith("#rule-2")


def test_details_fold_away_and_come_back(visit, ward_report):
    page = visit(ward_report)
    page.get_by_role("button", name="Hide details").click()
    assert page.locator("figure:visible").count() == 0
    page.get_by_role("button", name="Show details").click()
    assert page.locator("figure:visible").count() >= 6


def test_without_scripts_the_page_reads_the_same(visit, ward_report):
    page = visit(ward_report, java_script_enabled=False)
    assert page.locator("figure:visible").count() >= 6
    assert not page.get_by_role("button").count()


def test_markup_in_names_stays_text(visit):
    name, code, column = "</script><u>Ann</u> & 'Bö' <!--", "<u>E", '"><u>shift'
    rows = [{"example": name, "who": name, "day": day, column: code} for day in (1, 2)]
    text = (
        f"unwritten 1\ndecide x(who, day, `\\{column}`)\n\n"
        f'# {name} {{{{ 1 + 1 }}}} {"agreed " * 20}so\ncount(x("{name}", _, "{code}")) <= 1\n'
    )
    page = visit(report(Rules.parse(text), rows))
    assert page.locator("u").count() == 0
    for part in ("h3", ".exceptions", "#example h2", "#example th[scope=row]", ".comment"):
        assert name in page.locator(part).first.text_content()
    assert saved(page)[1] == text
