"""The workbooks that the learner was tuned on: orders, marks, budgets, stock and loans."""

from datetime import date, timedelta

from bench.workbooks.layout import Layout

MONTHS = ["Jan", "Feb", "Mar", "Apr", "May", "Jun", "Jul", "Aug", "Sep", "Oct", "Nov", "Dec"]
GOODS = ["Bolt", "Nut", "Washer", "Hinge", "Bracket", "Screw", "Rivet", "Clamp"]
REGIONS = ["North", "South", "East", "West"]
SUMS = {"Total": {"*": "SUM"}}


def names(stem: str, count: int) -> list[str]:
    return [f"{stem} {chr(65 + k % 26)}{k // 26 or ''}" for k in range(count)]


def days(count: int, step: int = 1) -> list[date]:
    return [date(2025, 1, 6) + timedelta(k * step) for k in range(count)]


def lookup(key: str, table: str, keys: str, values: str, mode: int = 0) -> str:
    return f"INDEX([{table}.{values}:],MATCH([{key}],[{table}.{keys}:],{mode}))"


def orders_plain(w: Layout, records: int = 30) -> None:
    w.sheet("Orders")
    fields = {"Order": range(1001, 1001 + records), "Item": w.pick(*GOODS), "Qty": w.whole(1, 40)}
    fields |= {
        "Price": w.money(1, 90),
        "Net": "=[qty]*[price]",
        "Tax": "=ROUND([net]*0.2,2)",
        "Gross": "=[net]+[tax]",
    }
    w.table(
        "o", 1, 1, records, fields, totals={"Total": dict.fromkeys(["qty", "net", "tax", "gross"], "SUM")}
    )


def orders_lookup(w: Layout) -> None:
    w.sheet("Order lines", "Orders, first quarter")
    fields = {"Date": days(40, 2), "Item": w.pick(*GOODS), "Qty": w.whole(1, 25)}
    fields |= {"Unit price": "=" + lookup("item", "p", "item", "price"), "Discount": w.pick(0, 0, 0.05, 0.1)}
    w.table("o", 3, 1, 40, fields | {"Amount": "=ROUND([qty]*[unit_price]*(1-[discount]),2)"})
    w.sheet("Bob's prices")
    w.table(
        "p", 1, 1, 8, {"Item": GOODS, "Price": w.money(2, 60), "Sold": "=SUMIF([o.item:],[item],[o.qty:])"}
    )


def orders_hidden_price(w: Layout) -> None:
    w.sheet("Sales")
    fields = {"Region": w.pick(*REGIONS), "Item": w.pick(*GOODS[:5]), "Units": w.whole(1, 60)}
    w.table("o", 2, 2, 36, fields | {"Revenue": "=[units]*" + lookup("item", "p", "item", "price")})
    w.table("p", 2, 8, 5, {"Item": GOODS, "Price": w.money(2, 60)})
    by_region = {"Region": REGIONS, "Orders": "=COUNTIF([o.region:],[region])"}
    by_region |= {
        "Revenue": "=SUMIF([o.region:],[region],[o.revenue:])",
        "Share": "=[revenue]/SUM([revenue:])",
    }
    by_region |= {"Typical": "=AVERAGEIF([o.region:],[region],[o.units:])"}
    by_region |= {"Smallest": "=_xlfn.MINIFS([o.revenue:],[o.region:],[region])"}
    w.table("r", 11, 8, 4, by_region | {"Largest": "=_xlfn.MAXIFS([o.revenue:],[o.region:],[region])"})


def orders_invoice(w: Layout) -> None:
    w.sheet("Invoice", "Invoice 2025-114")
    w.cells(3, 1, {"Customer": "Acme", "VAT rate": w.pick(0.19, 0.21, 0.07, 0.23)})
    fields = {
        "Description": GOODS,
        "Quantity": w.whole(1, 12),
        "Rate": w.money(5, 200),
        "Amount": "=[quantity]*[rate]",
    }
    w.table("o", 6, 1, 7, fields)
    w.cells(
        15, 3, {"Subtotal": "=SUM([o.amount:])", "VAT": "=[subtotal]*[vat_rate]", "Due": "=[subtotal]+[vat]"}
    )


def orders_commission(w: Layout) -> None:
    w.sheet("Team")
    fields = {"Rep": names("Rep", 18), "Sales": w.whole(2000, 90000), "Target": w.whole(20000, 60000, 5000)}
    fields |= {
        "Attained": "=[sales]/[target]",
        "Bonus": "=[sales]*" + lookup("sales", "b", "from", "rate", 1),
    }
    w.table("t", 1, 1, 18, fields | {"Place": "=RANK([sales],[sales:])"})
    w.table("b", 1, 9, 4, {"From": [0, 20000, 40000, 70000], "Rate": [0.01, 0.02, 0.035, 0.05]})


def marks_plain(w: Layout) -> None:
    w.sheet("Class 7b", "End of year marks")
    fields = {"Pupil": names("Pupil", 26)} | {
        s: w.whole(30, 100) for s in ("Maths", "French", "Art", "Music")
    }
    fields |= {
        "Total": "=SUM([maths]:[music])",
        "Average": "=AVERAGE([maths]:[music])",
        "Best": "=MAX([maths]:[music])",
    }
    lines = {
        label: {"*": f, "rank": ""}
        for label, f in (("Average", "AVERAGE"), ("Highest", "MAX"), ("Lowest", "MIN"))
    }
    w.table("m", 3, 1, 26, fields | {"Rank": "=RANK([total],[total:])"}, totals=lines, gap=1)


def marks_weighted(w: Layout) -> None:
    w.sheet("Marks")
    fields = {
        "Student": names("Student", 24),
        "Essay": w.whole(35, 98),
        "Lab": w.whole(40, 100),
        "Exam": w.whole(20, 95),
    }
    fields |= {"Final": "=ROUND(0.25*[essay]+0.15*[lab]+0.6*[exam],1)"}
    w.table("m", 1, 1, 24, fields | {"Grade": "=" + lookup("final", "g", "from", "grade", 1)})
    w.sheet("Scale")
    w.table(
        "g",
        1,
        1,
        5,
        {"From": [0, 45, 55, 65, 75], "Grade": list("FDCBA"), "Students": "=COUNTIF([m.grade:],[grade])"},
    )


def marks_weight_cells(w: Layout) -> None:
    w.sheet("Course")
    w.cells(
        1,
        1,
        {
            "Quiz weight": w.money(0.1, 0.19),
            "Project weight": w.money(0.2, 0.39),
            "Exam weight": w.money(0.4, 0.6),
        },
    )
    fields = {"No": (1, "=[no^]+1"), "Name": names("Name", 20)} | {
        s: w.whole(30, 100) for s in ("Quiz", "Project", "Exam")
    }
    w.table(
        "m",
        5,
        1,
        20,
        fields | {"Score": "=[quiz]*[quiz_weight]+[project]*[project_weight]+[exam]*[exam_weight]"},
    )


def marks_blanks(w: Layout) -> None:
    w.sheet("Homework")
    fields = {"Name": names("Name", 22)} | {f"HW{k}": w.whole(k, 20, blank=0.15) for k in range(1, 7)}
    folds = {"Handed in": "COUNT", "Points": "SUM", "Mean": "ROUND(AVERAGE", "Worst": "MIN"}
    fields |= {title: f"={f}([hw1]:[hw6]){',2)' * ('(' in f)}" for title, f in folds.items()}
    w.table("m", 2, 2, 22, fields | {"Percent": "=[points]/120"})


def budget_across(w: Layout) -> None:
    w.sheet("Budget 2025", "Household budget")
    fields = {"Item": MONTHS, "Income": None, "Salary": w.whole(2800, 3400, 10), "Extras": w.whole(0, 600, 5)}
    fields |= {"Total income": "=SUM([salary]:[extras])", " ": None, "Spending": None, "Rent": [950] * 12}
    fields |= {"Food": w.money(300, 600), "Travel": w.money(50, 300), "Fun": w.money(20, 400)}
    fields |= {"Total spending": "=SUM([rent]:[fun])", "  ": None, "Net": "=[total_income]-[total_spending]"}
    w.table(
        "b",
        3,
        1,
        12,
        fields | {"Saved": ("=[net]", "=[saved^]+[net]")},
        across=True,
        totals={"Year": {"*": "SUM", "saved": ""}},
    )


def budget_variance(w: Layout) -> None:
    w.sheet("Departments", "Budget against actual")
    fields = {
        "Department": names("Unit", 9),
        "Budget": w.whole(20000, 90000, 500),
        "Actual": w.whole(18000, 95000),
    }
    fields |= {
        "Variance": "=[actual]-[budget]",
        "Variance pct": "=[variance]/[budget]",
        "Share": "=[actual]/[actual_total]",
    }
    w.table(
        "b",
        3,
        2,
        9,
        fields,
        totals={"Total": {"*": "SUM", "variance_pct": "=[variance_total]/[budget_total]"}},
    )


def budget_quarters(w: Layout) -> None:
    w.sheet("Costs")
    fields = {"Line": names("Line", 10), "Total": "=SUM([q1]:[q4])"} | {
        f"Q{k}": w.whole(100, 9000, 10) for k in range(1, 5)
    }
    w.table("b", 1, 1, 10, fields, totals=SUMS)


def budget_sections(w: Layout) -> None:
    w.sheet("Project", "Project costs")
    for k, top in enumerate((3, 12, 21)):
        fields = {f"Phase {k + 1}": names("Task", 5), "Hours": w.whole(4, 120), "Rate": w.whole(40, 120, 5)}
        fields |= {"Materials": w.money(0, 900), "Cost": "=[hours]*[rate]+[materials]"}
        w.table(
            f"p{k}",
            top,
            1,
            5,
            fields,
            totals={"Subtotal": {"hours": "SUM", "materials": "SUM", "cost": "SUM"}},
        )
    w.cells(30, 1, {"Grand total": "=[p0.cost_subtotal]+[p1.cost_subtotal]+[p2.cost_subtotal]"}, gap=4)


def budget_growth(w: Layout) -> None:
    w.sheet("Forecast")
    w.cells(1, 1, {"Growth": w.money(0.02, 0.09, 3), "Tax rate": w.money(0.2, 0.3)})
    fields = {
        "Year": range(2025, 2033),
        "Revenue": (w.whole(100000, 900000, 1000), "=[revenue^]*(1+[growth])"),
    }
    fields |= {"Costs": w.whole(40000, 90000), "Profit": "=[revenue]-[costs]", "Tax": "=[profit]*[tax_rate]"}
    w.table("f", 4, 1, 8, fields | {"Kept": "=[profit]-[tax]", "Margin": "=[kept]/[revenue]"}, across=True)


def stock_levels(w: Layout) -> None:
    w.sheet("Stock")
    fields = {
        "SKU": names("SKU", 25),
        "Opening": w.whole(100, 500),
        "Received": w.whole(0, 200, 10),
        "Issued": w.whole(0, 100),
    }
    fields |= {
        "Closing": "=[opening]+[received]-[issued]",
        "Unit cost": w.money(1, 40),
        "Value": "=[closing]*[unit_cost]",
    }
    w.table("s", 1, 1, 25, fields, totals={"Total": {"value": "SUM"}})


def stock_ledger(w: Layout) -> None:
    w.sheet("Ledger", "Warehouse movements")
    w.cells(2, 1, {"Opening stock": w.whole(500, 900)})
    fields = {"Date": days(35), "In": w.whole(10, 90, blank=0.5), "Out": w.whole(5, 60, blank=0.3)}
    w.table("s", 4, 1, 35, fields | {"On hand": ("=[opening_stock]+[in]-[out]", "=[on_hand^]+[in]-[out]")})


def stock_valuation(w: Layout) -> None:
    w.sheet("Summary", "Stock at a glance")
    figures = {"Stock value": "=SUMPRODUCT([s.count:],[s.cost:])", "Total units": "=SUM([s.count:])"}
    w.cells(3, 1, figures | {"Average cost": "=AVERAGE([s.cost:])", "Highest cost": "=MAX([s.cost:])"})
    w.sheet("Items")
    fields = {
        "Item": names("Part", 28),
        "Count": w.whole(1, 300),
        "Cost": w.money(1, 80),
        "Price": "=ROUND([cost]*1.35,2)",
    }
    w.table("s", 1, 1, 28, fields)


def stock_crates(w: Layout) -> None:
    w.sheet("Crates")
    fields = {"Crate": names("Crate", 15)} | {
        side: w.money(0.3, 2.5) for side in ("Length", "Width", "Height")
    }
    fields |= {
        "Volume": "=PRODUCT([length]:[height])",
        "Kg": w.whole(5, 400),
        "Density": "=ROUND([kg]/[volume],1)",
    }
    w.table("s", 1, 1, 15, fields | {"Declared kg": "=[kg]"})


def loan_schedule(w: Layout) -> None:
    w.sheet("Loan", "Car loan")
    terms = {"Amount": w.whole(8000, 30000, 250), "Annual rate": w.money(0.03, 0.09, 3), "Months": 24}
    w.cells(3, 1, terms | {"Monthly payment": "=PMT([annual_rate]/12,[months],-[amount])"})
    fields = {
        "Month": (1, "=[month^]+1"),
        "Opening": ("=[amount]", "=[closing^]"),
        "Payment": "=[monthly_payment]",
    }
    fields |= {"Interest": "=[opening]*[annual_rate]/12", "Principal": "=[payment]-[interest]"}
    w.table("l", 8, 1, 24, fields | {"Closing": "=[opening]-[principal]"})


def loan_rounded(w: Layout) -> None:
    w.sheet("Mortgage")
    fields = {"Due": days(30, 30), "Paid": w.whole(900, 1500, 50)}
    fields |= {"Interest": ("=ROUND([borrowed]*[rate],2)", "=ROUND([balance^]*[rate],2)")}
    fields |= {"Balance": ("=[borrowed]+[interest]-[paid]", "=[balance^]+[interest]-[paid]")}
    w.table("l", 1, 1, 30, fields)
    w.cells(
        1,
        7,
        {
            "Borrowed": w.whole(90000, 200000, 1000),
            "Rate": w.money(0.002, 0.006, 4),
            "Total interest": "=SUM([l.interest:])",
        },
    )


def loan_book(w: Layout) -> None:
    w.sheet("Loans")
    fields = {
        "Borrower": names("Client", 20),
        "Principal": w.whole(1000, 50000, 500),
        "Rate": w.money(0.02, 0.12, 3),
    }
    fields |= {
        "Years": w.whole(1, 7),
        "Interest": "=[principal]*[rate]*[years]",
        "Repayable": "=[principal]+[interest]",
    }
    w.table("l", 1, 1, 20, fields | {"Monthly": "=ROUND([repayable]/([years]*12),2)"})


def sales_trend(w: Layout) -> None:
    w.sheet("Trend")
    fields = {"Month": MONTHS, "Sales": w.whole(4000, 9000), "Change": (None, "=[sales]-[sales^]")}
    fields |= {
        "Growth": (None, "=([sales]-[sales^])/[sales^]"),
        "To date": ("=[sales]", "=[to_date^]+[sales]"),
    }
    w.table("t", 1, 1, 12, fields)


TUNED = [
    *(orders_plain, orders_lookup, orders_hidden_price, orders_invoice, orders_commission),
    *(marks_plain, marks_weighted, marks_weight_cells, marks_blanks),
    *(budget_across, budget_variance, budget_quarters, budget_sections, budget_growth),
    *(stock_levels, stock_ledger, stock_valuation, stock_crates),
    *(loan_schedule, loan_rounded, loan_book, sales_trend),
]
