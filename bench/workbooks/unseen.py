"""Workbooks of other kinds and layouts, written after the learner was tuned on the first ones."""

from datetime import time

from bench.workbooks.kinds import MONTHS, REGIONS, SUMS, days, lookup, names
from bench.workbooks.layout import Layout


def payroll(w: Layout) -> None:
    w.sheet("Week 14", "Payroll")
    fields = {
        "Staff no": range(301, 321),
        "Name": names("Worker", 20),
        "Band": w.pick(*"ABCD"),
        "Hours": w.whole(20, 52),
    }
    fields |= {"Hourly": "=" + lookup("band", "b", "band", "hourly"), "Overtime": "=MAX([hours]-40,0)"}
    fields |= {
        "Gross": "=[hours]*[hourly]",
        "Pension": "=ROUND([gross]*[pension_rate],2)",
        "Tax": "=ROUND(([gross]-[pension])*0.22,2)",
    }
    totals = {"Totals": dict.fromkeys(["hours", "gross", "pension", "tax", "take_home"], "SUM")}
    w.table("p", 3, 1, 20, fields | {"Take home": "=[gross]-[pension]-[tax]"}, totals=totals)
    w.sheet("Rates")
    w.table("b", 1, 1, 4, {"Band": list("ABCD"), "Hourly": w.money(12, 40)}, across=True)
    w.cells(5, 1, {"Pension rate": w.money(0.03, 0.08, 3)})


def league(w: Layout) -> None:
    w.sheet("Table")
    fields = {"Pos": "=RANK([pts],[pts:])", "Club": names("Club", 16), "P": "=SUM([w]:[l])"}
    fields |= {
        "W": w.whole(2, 22),
        "D": w.whole(1, 12),
        "L": w.whole(2, 20),
        "F": w.whole(20, 80),
        "A": w.whole(21, 75),
    }
    w.table("t", 1, 1, 16, fields | {"GD": "=[f]-[a]", "Pts": "=3*[w]+[d]"})


def meter(w: Layout) -> None:
    w.sheet("Strom")
    w.cells(1, 1, {"Arbeitspreis": w.money(0.25, 0.45, 3), "Grundpreis": w.money(8, 15)}, gap=2)
    readings = iter(range(10000, 20000, 400))
    fields = {"Monat": MONTHS, "Stand": lambda: next(readings) + w.random.randrange(200)}
    fields |= {
        "Verbrauch": (None, "=[stand]-[stand^]"),
        "Kosten": (None, "=[verbrauch]*[arbeitspreis]+[grundpreis]"),
    }
    w.table("m", 4, 1, 12, fields, totals={"Summe": {"verbrauch": "SUM", "kosten": "SUM"}})


def timesheet(w: Layout) -> None:
    w.sheet("Hours")
    fields = {"Day": days(15), "Start": lambda: time(w.random.randint(7, 9), w.random.choice([0, 15, 30]))}
    fields |= {
        "End": lambda: time(w.random.randint(15, 18), w.random.choice([0, 15, 45])),
        "Worked": "=([end]-[start])*24",
    }
    w.table(
        "t",
        2,
        2,
        15,
        fields | {"Earned": "=[worked]*17.5"},
        totals={"Total": {"worked": "SUM", "earned": "SUM"}},
    )


def bookings(w: Layout) -> None:
    w.sheet("Guests")
    leaving = iter(days(200)[6::3])
    fields = {
        "Guest": names("Guest", 25),
        "Room": w.pick("Single", "Double", "Suite"),
        "Arrives": days(25, 3),
    }
    fields |= {
        "Leaves": lambda: days(200)[days(200).index(next(leaving)) - w.random.randrange(5)],
        "Nights": "=[leaves]-[arrives]",
    }
    w.table("g", 1, 1, 25, fields | {"Bill": "=[nights]*" + lookup("room", "r", "room", "nightly")})
    w.table("r", 1, 8, 3, {"Nightly": w.whole(60, 300, 5), "Room": ["Single", "Double", "Suite"]})


def profit_and_loss(w: Layout) -> None:
    w.sheet("P&L", "Statement for the year")
    lines = {
        "Product sales": w.whole(200000, 900000),
        "Services": w.whole(50000, 200000),
        "Other": w.whole(1000, 9000),
    }
    lines |= {"Total revenue": "=SUM([product_sales]:[other])", "Cost of sales": w.whole(90000, 150000)}
    lines |= {
        "Gross profit": "=[total_revenue]-[cost_of_sales]",
        "Wages": w.whole(30000, 60000),
        "Premises": w.whole(9000, 20000),
    }
    lines |= {"Marketing": w.whole(2000, 9000), "Total overheads": "=SUM([wages]:[marketing])"}
    w.cells(
        3,
        1,
        lines
        | {
            "Operating profit": "=[gross_profit]-[total_overheads]",
            "Margin": "=[operating_profit]/[total_revenue]",
        },
    )


def regional_sheets(w: Layout) -> None:
    for region in REGIONS[:2]:
        w.sheet(region)
        fields = {"Product": names("Line", 6)} | {month: w.whole(10, 900) for month in MONTHS[:6]}
        w.table(region.lower(), 1, 1, 6, fields | {"Half year": "=SUM([jan]:[jun])"}, totals=SUMS)
    w.sheet("Both")
    fields = {"Product": names("Line", 6), "North": "=[north.half_year]", "South": "=[south.half_year]"}
    w.table(
        "b",
        1,
        1,
        6,
        fields | {"Together": "=[north]+[south]", "Percent": "=ROUND([together]/SUM([together:])*100,1)"},
    )


def depreciation(w: Layout) -> None:
    w.sheet("Van")
    w.cells(1, 1, {"Cost": w.whole(20000, 60000, 50), "Rate": w.money(0.15, 0.3)})
    fields = {
        "Year": range(2024, 2032),
        "Brought forward": ("=[cost]", "=[carried_forward^]"),
        "Charge": "=[brought_forward]*[rate]",
    }
    fields |= {
        "Carried forward": "=[brought_forward]-[charge]",
        "Accumulated": ("=[charge]", "=[accumulated^]+[charge]"),
    }
    w.table("d", 4, 1, 8, fields, across=True)


def portfolio(w: Layout) -> None:
    w.sheet("Holdings")
    fields = {
        "Fund": names("Fund", 12),
        "Units": w.whole(10, 900),
        "Bought at": w.money(5, 300),
        "Now": w.money(5, 300),
    }
    fields |= {"Outlay": "=[units]*[bought_at]", "Worth": "=[units]*[now]", "Up by": "=[worth]-[outlay]"}
    fields |= {"Return": "=[worth]/[outlay]-1", "Weight": "=[worth]/[worth_all]"}
    w.table("h", 1, 1, 12, fields, totals={"All": {"outlay": "SUM", "worth": "SUM", "up_by": "SUM"}}, gap=1)


def weather(w: Layout) -> None:
    w.sheet("Station")
    fields = {"Day": days(31), "Low": w.money(-5, 8, 1), "High": w.money(9, 22, 1), "Range": "=[high]-[low]"}
    fields |= {
        "Mid": "=AVERAGE([low]:[high])",
        "High F": "=[high]*1.8+32",
        "Rain": w.money(0, 20, 1, blank=0.5),
    }
    w.table("s", 1, 1, 31, fields)
    figures = {"Coldest": "=MIN([s.low:])", "Warmest": "=MAX([s.high:])", "Rainfall": "=SUM([s.rain:])"}
    w.cells(2, 9, figures | {"Number of wet days": "=COUNT([s.rain:])"})


def census(w: Layout) -> None:
    w.sheet("Districts")
    fields = {
        "District": names("District", 20),
        "Residents": "=[men]+[women]",
        "Men": w.whole(2000, 9000),
        "Women": w.whole(2000, 9001),
    }
    w.table("d", 1, 1, 20, fields | {"Area": w.money(2, 40, 1), "Per km2": "=ROUND([residents]/[area],0)"})


def expenses(w: Layout) -> None:
    w.sheet("Claims")
    fields = {
        "Who": w.pick(*names("Person", 5)),
        "Currency": w.pick("USD", "CHF", "SEK"),
        "Spent": w.money(5, 800),
    }
    fields |= {
        "In euros": "=ROUND([spent]/" + lookup("currency", "x", "currency", "per_euro") + ",2)",
        "Km": w.whole(0, 300),
    }
    w.table("c", 1, 1, 45, fields | {"Claim": "=[in_euros]+[km]*0.3"})
    w.sheet("Other tables")
    w.table("x", 1, 1, 3, {"Currency": ["USD", "CHF", "SEK"], "Per euro": w.money(0.8, 12, 4)})
    fields = {
        "Who": names("Person", 5),
        "Claimed": "=SUMIF([c.who:],[who],[c.claim:])",
        "Limit": w.whole(1000, 4000, 500),
    }
    w.table("s", 7, 1, 5, fields | {"Headroom": "=[limit]-[claimed]"})


UNSEEN = [
    *(payroll, league, meter, timesheet, bookings, profit_and_loss),
    *(regional_sheets, depreciation, portfolio, weather, census, expenses),
]
