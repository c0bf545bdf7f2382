"""Each test gives rows of values, and names all the formulas that must come back."""

import random
from datetime import date, datetime, time, timedelta

import pytest
from openpyxl import Workbook, load_workbook
from openpyxl.utils.datetime import CALENDAR_MAC_1904

from bench.workbooks.sketch import FIRST
from unwritten.api.formulas import formulas

NAMES = FIRST[:14]
AMOUNTS = [4130, 6875, 2210, 9045, 5520, 3365, 7790, 1480, 8215, 4960, 6035, 2875, 5190, 9630]
PEOPLE = list(zip(NAMES, AMOUNTS, strict=True))


@pytest.fixture
def recover(tmp_path):
    def run(rows, epoch=None, time_limit=None, **others):
        book = Workbook()
        book.epoch = epoch or book.epoch
        for name, some in {"": rows, **others}.items():
            sheet = book.create_sheet(name) if name else book.active
            for row in some:
                sheet.append(row)
        book.save(tmp_path / "sheet.xlsx")
        return formulas(tmp_path / "sheet.xlsx", time_limit=time_limit)

    return run


def texts(found):
    return {formula.range: formula.formula for formula in found.formulas}


def test_a_small_factor_is_found_and_equal_records_stay_typed(recover):
    rows = [[name, k, 3 * k] for name, k in zip(NAMES, [6, 4, 6, 1, 9, 5, 8], strict=False)]
    assert texts(recover([["Team", "Wins", "Points"], *rows])) == {"C2:C8": "=B2*3"}


def test_a_factor_under_its_title_is_read(recover):
    rows = [[name, k // 100, k // 100 * 6] for name, k in PEOPLE[:8]]
    assert texts(recover([["Shop", "Boxes", "Eggs"], [None, None, 6], *rows])) == {"C3:C10": "=B3*$C$2"}


def test_marks_are_divided_by_the_row_above_and_not_by_the_best(recover):
    marks = [40, 31, 17, 38, 22, 29, 35, 13]
    rows = [[name, mark, mark / 40] for name, mark in zip(NAMES, marks, strict=False)]
    assert texts(recover([["Pupil", "Test", "Share"], ["Out of", 40], *rows])) == {"C3:C10": "=B3/$B$2"}


def test_a_threshold_and_two_rates_are_read_from_their_cells(recover):
    rows = [[name, x, x * (0.07 if x > 5000 else 0.03)] for name, x in PEOPLE]
    settings = [["Limit", 5000], ["Upper rate", 0.07], ["Lower rate", 0.03], []]
    found = recover([*settings, ["Agent", "Turnover", "Fee"], *rows])
    assert texts(found) == {"C6:C19": "=IF(B6>$B$1,B6*$B$2,B6*$B$3)"}


def test_a_branch_is_found_though_a_later_sum_gives_the_same_column(recover):
    rows = [[name, x, bonus, x + bonus] for name, x in PEOPLE for bonus in [x * 0.05 * (x > 5000)]]
    found = texts(recover([["Name", "Sales", "Bonus", "Total"], *rows]))
    assert found["C2:C15"] in ("=IF(B2>5000,B2*0.05,0)", "=IF(B2<5000,0,B2*0.05)")
    assert set(found) == {"C2:C15", "D2:D15"}


def test_a_cap_is_found(recover):
    rows = [[name, x, min(x * 0.12, 900)] for name, x in PEOPLE]
    assert texts(recover([["Name", "Pay", "Pension"], *rows])) == {"C2:C15": "=MIN(B2*0.12,900)"}


def test_a_loan_reads_its_settings_from_the_first_row_on(recover):
    rows, owed = [], 9000
    for month in range(1, 13):
        interest = owed * 0.072 / 12
        rows.append([month, interest, 410.5 - interest, owed := owed - (410.5 - interest)])
    settings = [["Borrowed", 9000], ["Annual rate", 0.072], ["Instalment", 410.5], []]
    assert texts(recover([*settings, ["Month", "Interest", "Repaid", "Owed"], *rows])) == {
        "B6": "=B1*B2/12",
        "B7:B17": "=D6*$B$2/12",
        "C6:C17": "=$B$3-B6",
        "D6": "=B1-C6",
        "D7:D17": "=D6-C7",
    }


def test_a_loan_without_interest_has_the_same_formula(recover):
    loans = [
        (x, rate, k)
        for x, rate, k in zip(AMOUNTS, [0.05, 0, 0.08, 0.11, 0.03], [12, 24, 36, 18, 60], strict=False)
    ]
    rows = [[x, r, k, x * r / 12 / (1 - (1 + r / 12) ** -k) if r else x / k] for x, r, k in loans]
    assert texts(recover([["Sum", "Rate", "Months", "Payment"], *rows])) == {"D2:D6": "=-PMT(B2/12,C2,A2)"}


def test_a_table_without_titles_is_looked_up_and_a_star_is_no_wildcard(recover):
    sizes = {"M8*140": "long", "M8*40": "short", "M4": "thin", "M12": "thick"}
    draw = random.Random(2)
    rows = [[key, sizes[key]] for key in draw.choices([*sizes], k=15)]
    found = recover([["Bolt", "Sort"], *rows], Sizes=list(sizes.items()))
    assert texts(found) == {"B2:B16": '=VLOOKUP(SUBSTITUTE(A2,"*","~*"),Sizes!$A$1:$B$4,2,FALSE)'}


def test_equal_columns_stay_typed(recover):
    rows = [[name, x / 500, x / 500, y / 400] for (name, x), y in zip(PEOPLE, AMOUNTS[::-1], strict=True)]
    found = recover([["Name", "Mon", "Tue", "Wed", "Total"], *([*row, sum(row[1:])] for row in rows)])
    assert texts(found) == {"E2:E15": "=SUM(B2:D2)"}


def test_text_is_cut_and_joined(recover):
    rows = [[f"{name[:2].upper()}{x}", name, name[:2].upper(), f"{name} ({x})"] for name, x in PEOPLE]
    found = texts(recover([["Code", "Name", "Branch", "Label"], *rows]))
    assert found == {"C2:C15": "=LEFT(A2,2)", "D2:D15": '=B2&" ("&RIGHT(A2,4)&")"'}


def test_months_are_added_to_dates(recover):
    days = [date(2021, 1 + x % 12, 1 + x % 27) for x in AMOUNTS]
    rows = [[day, date(2022 + (day.month + 5) // 12, (day.month + 5) % 12 + 1, day.day)] for day in days]
    assert texts(recover([["Bought", "Covered until"], *rows])) == {"B2:B15": "=EDATE(A2,18)"}


def test_an_end_past_midnight_is_still_start_plus_length(recover):
    spans = [(time(6 + x % 17, x % 4 * 15), timedelta(minutes=x // 15)) for x in AMOUNTS]
    rows = [[a, b, timedelta(hours=a.hour, minutes=a.minute) + b] for a, b in spans]
    assert texts(recover([["Start", "Length", "End"], *rows])) == {"C2:C15": "=A2+B2"}


def test_marks_in_a_register_are_counted(recover):
    draw = random.Random(0)
    rows = [[name, *draw.choices("PPA", k=12)] for name in NAMES]
    found = recover(
        [["Name", *(f"Day {k}" for k in range(12)), "Present"], *([*x, x.count("P")] for x in rows)]
    )
    assert texts(found) == {"N2:N15": '=COUNTIF(B2:M2,"P")'}


def test_a_list_that_stands_twice_keeps_its_own_formulas_and_is_not_linked(recover):
    rows = [["Name", "Hours", "Rate", "Pay"], *([n, x % 41, x / 400, x % 41 * x / 400] for n, x in PEOPLE)]
    found = recover(rows, Again=rows)
    assert [(x.sheet, x.range, x.formula) for x in found.formulas] == [
        (sheet, "D2:D15", "=B2*C2") for sheet in ("Sheet", "Again")
    ]
    assert ("Again", "B2:B15") in [(x.sheet, x.range) for x in found.undecided]


def test_no_record_of_a_list_is_made_from_the_records_above(recover):
    draw, goods = random.Random(1), [(58.3, 98.4), (11.4, 16.3), (6.2, 9.2), (3, 8), (42, 77)]
    rows = [[draw.choice(NAMES), a, b, b - a] for a, b in draw.choices(goods, k=60)]
    assert texts(recover([["Seller", "Cost", "Price", "Profit"], *rows])) == {"D2:D61": "=C2-B2"}


def test_a_workbook_that_counts_from_1904_stores_its_results(recover, tmp_path):
    rows = [
        [day := datetime(2020, 1, 1) + timedelta(x % 300), x % 47, day + timedelta(x % 47)] for x in AMOUNTS
    ]
    recover([["Sent", "Days", "Due"], *rows], epoch=CALENDAR_MAC_1904).save(tmp_path / "live.xlsx")
    assert load_workbook(tmp_path / "live.xlsx").active["C2"].value == "=A2+B2"
    assert load_workbook(tmp_path / "live.xlsx", data_only=True).active["C2"].value == rows[0][2]


def test_a_search_that_is_cut_short_says_so(recover):
    found = recover([["A", "B"], *([x, 2 * x] for x in AMOUNTS)], time_limit=1e-6)
    assert not found.complete
    assert "time limit" in found.notes[-1]


def test_a_last_record_that_says_no_is_no_count(recover):
    rows = [[name, "No" if k % 2 else "Yes", x, x * 7] for k, (name, x) in enumerate(PEOPLE)]
    found = recover([["Name", "Member", "Daily", "Weekly"], *rows, [], ["Takings", sum(AMOUNTS) * 7]])
    assert texts(found) == {"D2:D15": "=C2*7", "B17": "=SUM(D2:D15)"}


def test_hours_up_to_a_limit_and_pay_of_two_products_are_found(recover):
    hours = [36, 44, 39, 47, 40, 33, 51, 42, 38, 45]
    rows = [
        [name, h, x / 200, min(h, 40), max(h - 40, 0), (min(h, 40) + max(h - 40, 0) * 1.75) * x / 200]
        for (name, x), h in zip(PEOPLE, hours, strict=False)
    ]
    found = texts(recover([["Name", "Hours", "Rate", "Basic", "Extra", "Pay"], *rows]))
    assert (found["D2:D11"], found["E2:E11"]) == ("=MIN(B2,40)", "=B2-D2")
    assert "1.75" in found["F2:F11"]


def test_three_offers_side_by_side_all_count_as_evidence(recover):
    rows = [[None, "A", "B", "C"], ["Joining", 0, 350, 0], ["Fee", 47.5, 31, 31], ["Total", 1140, 1094, 744]]
    assert texts(recover(rows)) == {"B4:D4": "=B2+B3*24"}


def test_roots_and_remainders_are_found(recover):
    rows = [[x, k, x**0.5, x % k] for k, x in enumerate(AMOUNTS, 17)]
    assert texts(recover([["Area", "Crate", "Side", "Over"], *rows])) == {
        "C2:C15": "=SQRT(A2)",
        "D2:D15": "=MOD(A2,B2)",
    }


def test_a_label_names_the_statistic(recover):
    marks = [61, 47, 58, 47, 72, 39, 66, 47, 54, 69, 43]
    rows = [[name, x] for name, x in zip(NAMES, marks, strict=False)]
    found = recover([["Name", "Mark"], *rows], Report=[["Mode", 47], ["Second highest", 69]])
    assert texts(found) == {"B1": "=MODE(Sheet!B2:B12)", "B2": "=LARGE(Sheet!B2:B12,2)"}


def test_a_switch_picks_the_scenario(recover):
    cases = [["High", 940, 1075, 1230, 1415], ["Middle", 815, 872, 951, 1004], ["Low", 702, 688, 671, 645]]
    found = recover([["Scenario", 3], [], [None, "Q1", "Q2", "Q3", "Q4"], *cases, ["Used", *cases[2][1:]]])
    assert texts(found) == {"B7:E7": "=CHOOSE($B$1,B4,B5,B6)"}


def test_assumed_rates_stay_typed(recover):
    rows = [
        ["Year", 1, 2, 3, 4, 5],
        ["Growth", 0.09, 0.07, 0.04, 0.06, 0.03],
        ["Cost", 0.59, 0.57, 0.54, 0.56, 0.53],
    ]
    assert not recover([["Plan"]], Assumptions=rows).formulas


def test_a_second_scenario_has_its_own_formulas_and_keeps_its_inputs(recover):
    def block(name, nights):
        fares, meals, rooms = [310, 84, 196], [52, 38, 64], [140, 66, 92]
        journeys = [a + b for a, b in zip(fares, meals, strict=True)]
        lines = {"Fare": fares, "Meals": meals, "Journey": journeys, "Room": rooms}
        lines |= {"Nights": nights, "Hotel": [a * b for a, b in zip(rooms, nights, strict=True)]}
        return [[name, "City", "Lake", "Coast"], *([label, *x] for label, x in lines.items()), [], []]

    found = recover([*block("Ada", [3, 7, 4]), *block("Ben", [6, 2, 9])])
    assert set(texts(found)) == {"B4:D4", "B7:D7", "B13:D13", "B16:D16"}
    assert texts(found)["B13:D13"] in ("=B11+B12", "=SUM(B11:B12)")


def test_a_rate_for_each_class_is_a_formula_after_another_formula(recover):
    rates, kinds = {"Single": 55, "Double": 80, "Suite": 110}, "011202101220110210"
    rows = []
    for k, kind in enumerate(list(rates)[int(x)] for x in kinds):
        first, last = 3 + k * 7 % 11, 15 + k * 5 % 13
        rows.append([FIRST[k], kind, first, last, last - first, rates[kind], (last - first) * rates[kind]])
    found = texts(recover([["Guest", "Room", "From", "To", "Nights", "Rate", "Cost"], *rows]))
    assert found["F2:F19"].startswith('=IF(B2="')
    assert found["G2:G19"] == "=E2*F2"


def test_a_round_figure_is_worked_out_from_inputs_that_nothing_else_reads(recover):
    payment = 20000 * 0.005 / (1 - 1.005**-48)
    rows = [["Price", 25000], ["Deposit", 5000], ["Loan", 20000], ["Interest rate", 0.06], ["Years", 4]]
    found = texts(recover([*rows, [], ["Monthly payment", payment], ["Total repaid", payment * 48]]))
    assert set(found) == {"B3", "B7", "B8"}
    assert found["B3"] == "=B1-B2"
    assert "B5" in found["B8"]


def test_a_forecast_keeps_the_mean_of_a_past_ratio(recover):
    sales, debtors = [26081, 27224, 29509, 31000, 33500, 36200], [3590, 3811, 4227]
    days = [a / b * 365 for a, b in zip(debtors, sales, strict=False)]
    days += [sum(days) / 3] * 3
    debtors += [a * b / 365 for a, b in zip(days[3:], sales[3:], strict=True)]
    rows = [[None, *(f"Year {k}" for k in range(6))], ["Debtor days", *days], ["Sales", *sales]]
    found = texts(recover([*rows, ["Debtors", *debtors]]))
    assert found == {"B2:D2": "=B4/B3*365", "E2:G2": "=AVERAGE($B$2:$D$2)", "E4:G4": "=E2*E3/365"}


def test_a_cap_is_read_from_its_cell(recover):
    rows = [
        [name, x, min(x, 37.5)] for name, x in zip(NAMES, [41, 35.25, 44.5, 28, 39, 31.75, 46], strict=False)
    ]
    found = recover([["Overtime after", 37.5], [], ["Name", "Hours", "Regular"], *rows])
    assert texts(found) == {"C4:C10": "=MIN(B4,$B$1)"}


def test_a_labelled_share_is_preferred_to_a_factor_that_stands_for_it(recover):
    rows = [[name, x, x * 0.4, x * 0.6] for name, x in PEOPLE]
    found = texts(recover([["Paid in cash", 0.4], [], ["Name", "Sales", "Cash", "On account"], *rows]))
    assert found["D4:D17"] in ("=B4-C4", "=B4*(1-$B$1)")


def test_interest_follows_the_opening_balance_and_not_its_own_growth(recover):
    rows = [[k + 1, x := 5000 * 1.04**k, x * 0.04, x * 1.04] for k in range(10)]
    found = recover(
        [["Deposit", 5000], ["Rate", 0.04], [], ["Year", "Opening", "Interest", "Closing"], *rows]
    )
    assert texts(found)["C5:C14"] == "=B5*$B$2"


def test_years_that_head_two_sheets_stay_typed(recover):
    years, sales, profits = [2017, 2018, 2019], [48230, 52975, 60142], [6055, 7772, 8672]
    margins = [a / b for a, b in zip(profits, sales, strict=True)]
    rows = [[None, *years], ["Sales", *sales], ["Profit", *profits]]
    assert [x.range for x in recover(rows, Ratios=[[None, *years], ["Margin", *margins]]).formulas] == [
        "B2:D2"
    ]


def test_a_flag_is_no_rounded_function_of_a_number_that_it_happens_to_follow(recover):
    sizes = [7, 14, 5, 12, 18, 2, 17, 9, 4, 6, 15, 11]
    rows = [[name, size, int(size > 9)] for name, size in zip(NAMES, sizes, strict=False)]
    assert not any("LOG10" in text for text in texts(recover([["Name", "a", "b"], *rows])).values())
