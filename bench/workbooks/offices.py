"""Workbooks like those that clerks, clubs and students keep."""

# Each line of text is a row of a sheet, however long.
# ruff: noqa: E501

from bench.workbooks.sketch import MONTHS, Sketch


def fleet(w: Sketch) -> None:
    w.sheet(
        "Fleet",
        "Plate|Driver|Fuel|Start km|End km|Distance|Litres|Price per litre|Fuel cost|Km per litre|Service",
    )
    w(
        "A2:A21",
        w.count(310, "CA{}"),
        w.last(),
        w.pick("Diesel|Petrol"),
        w.whole(10000, 12000),
        w.whole(12300, 15800),
        "=E2-D2",
        w.money(60, 330, 1),
        '=IF(C2="Diesel",$N$1,$N$2)',
        "=G2*H2",
        "=F2/G2",
        '=IF(E2>15000,"Due","")',
    )
    w("M1", "Diesel|1.72\nPetrol|1.64")
    w("A23", "Total|||||=SUM(F2:F21)|=SUM(G2:G21)||=SUM(I2:I21)|=F23/G23")


def club_fees(w: Sketch) -> None:
    w.sheet("Members", "Tennis club\n\nMember|Class|Joined|Fee|Lessons|Lesson cost|Due|Paid|Owing|Status")
    w(
        "A4:A28",
        w.people(),
        w.pick("Junior|Adult|Senior|Family"),
        w.day(2015, 2500),
        "=VLOOKUP(B4,Fees!$A$2:$B$5,2,FALSE)",
        w.whole(0, 8),
        "=E4*Fees!$B$7",
        "=D4+F4",
        w.whole(0, 60, 20),
        "=G4-H4",
        '=IF(I4>200,"Remind","OK")',
    )
    w(
        "A30",
        'Members|=COUNTA(A4:A28)\nJuniors|=COUNTIF(B4:B28,"Junior")\nOutstanding|=SUM(I4:I28)\nAverage due|=AVERAGE(G4:G28)',
    )
    w.sheet("Fees", "Class|Fee\nJunior|60\nAdult|180\nSenior|120\nFamily|320\n\nLesson|22")


def bakery(w: Sketch) -> None:
    w.sheet("Recipe", "Costing: lemon cake\nPortions|12\n\nIngredient|Pack size|Pack price|Used|Cost")
    w(
        "A5:A10",
        w.each("Flour|Sugar|Butter|Eggs|Lemons|Milk"),
        w.each("1000|1000|250|12|4|1000"),
        w.money(1, 4),
        w.each("350|300|225|4|3|120"),
        "=C5/B5*D5",
    )
    w(
        "A12",
        "Ingredients||||=SUM(E5:E10)\nOverheads|15%|||=E12*B13\nBatch cost||||=E12+E13\nCost per portion||||=E14/B2\nMark-up|120%\nSelling price||||=E15*(1+B16)\nProfit per batch||||=E17*B2-E14",
    )


def statement(w: Sketch) -> None:
    w.sheet(
        "P&L",
        """Income statement\n|Q1|Q2|Q3|Q4|Year\nProduct sales|84200|91350|88700|104900\nServices|12400|13100|15850|16200\nRevenue|=B3+B4\nCost of goods|46300|50900|49150|57600\nGross profit|=B5-B6\n\nSalaries|21000|21000|22500|22500\nRent|4500|4500|4500|4500\nMarketing|3200|5100|2800|6900\nOperating expenses|=SUM(B9:B11)\nEBIT|=B7-B12\nTax at 25%|=B13*0.25\nNet income|=B13-B14\n\nGross margin|=B7/B5\nNet margin|=B15/B5\nGrowth||=C5/B5-1""",
    )
    w.fill_right("B", "E")
    w.fill(C19="E19", E17="F17", E18="F18")
    w("F3:F7", "=SUM(B3:E3)")
    w("F9:F15", "=SUM(B9:E9)")


def bank_account(w: Sketch) -> None:
    w.sheet("Account", "Date|Details|In|Out|Balance\n2022-01-01|Opening|||850")
    w(
        "A3:A26",
        w.days(2022, 3),
        w.pick("Shop|Salary|Fuel|Gift|Rent"),
        w.whole(50, 900, 10, 0.7),
        w.money(5, 210),
        "=E2+C3-D3",
    )
    w(
        "G2",
        "Money in|=SUM(C3:C26)\nMoney out|=SUM(D3:D26)\nNet|=H2-H3\nLowest balance|=MIN(E2:E26)\nFuel|=SUMIF(B3:B26,G6,D3:D26)\nShop|=SUMIF(B3:B26,G7,D3:D26)",
    )


def mobile_plans(w: Sketch) -> None:
    w.sheet("Sheet1", "")
    for top, name, use in ((0, "Kim", 5), (15, "Lou", 2)):
        w(
            f"A{top + 1}",
            f"{name}|Alpha|Beta|Gamma\nHandset|420|0|150\nPlan|24|55|38\nFees|6.5|0|4\nGB included|1|2|1\nPer extra GB|7|12|9\nGB used|{use}|{use}|{use}\n\nData charge\nMonthly cost\nTwo year cost",
        )
        for row, text in ((9, "=(B{7}-B{5})*B{6}"), (10, "=B{3}+B{4}+B{9}"), (11, "=B{10}*24+B{2}")):
            w(f"B{top + row}:D{top + row}", text.format(*range(top, top + 20)))


def weather(w: Sketch) -> None:
    w.sheet("Rain", f"Rainfall in mm\nTown|{MONTHS}|Total|Mean|Wettest|Driest|Range")
    w(
        "A3:A8",
        w.each("Leeds|Bath|Derby|York|Hull|Ely"),
        *[w.whole(20, 140)] * 12,
        "=SUM(B3:M3)",
        "=ROUND(AVERAGE(B3:M3),1)",
        "=MAX(B3:M3)",
        "=MIN(B3:M3)",
        "=P3-Q3",
    )
    w("A9", "Average")
    w("B9:N9", "=AVERAGE(B3:B8)")


def discounts(w: Sketch) -> None:
    w.sheet("Orders", "Order|Customer|Member|Units|Price|Gross|Discount %|Discount|Shipping|Net")
    w(
        "A2:A31",
        w.count(9001),
        w.last(),
        w.pick("Yes|No"),
        w.whole(1, 60),
        w.pick("4.99|12.5|19.99|35"),
        "=D2*E2",
        "=IF(D2>=40,10%,IF(D2>=20,5%,0))",
        "=F2*G2",
        '=IF(OR(C2="Yes",F2>500),0,15)',
        "=F2-H2+I2",
    )


def pension(w: Sketch) -> None:
    w.sheet(
        "Plan",
        "Age now|45\nSalary|48000\nRaise|2.5%\nContribution|8%\nReturn|5%\nPot now|62000\n\nAge|Salary|Paid in|Growth|Pot\n=B1|=B2|=B9*$B$4|=B6*B5|=B6+C9+D9",
    )
    w("A10:A28", "=A9+1", "=B9*(1+$B$3)", "=B10*$B$4", "=E9*$B$5", "=E9+C10+D10")
    w("D1", "Final pot|=E28\nTotal paid in|=SUM(C9:C28)\nYearly pension|=E1*4%")


def stock_take(w: Sketch) -> None:
    w.sheet("Stock", "Item|Opening|Bought|Sold|Closing|Cost|Selling price|Sales|Profit|Stock value|Reorder")
    w(
        "A2:A16",
        w.count(1, "SKU-{:03}"),
        w.whole(20, 90),
        w.whole(0, 60, 10),
        w.whole(5, 20),
        "=B2+C2-D2",
        w.money(2, 30),
        "=ROUND(F2*1.35,2)",
        "=D2*G2",
        "=H2-D2*F2",
        "=E2*F2",
        '=IF(E2<50,"Yes","No")',
    )
    w(
        "A17",
        "Totals|=SUM(B2:B16)|=SUM(C2:C16)|=SUM(D2:D16)|=SUM(E2:E16)|||=SUM(H2:H16)|=SUM(I2:I16)|=SUM(J2:J16)",
    )


def tasks(w: Sketch) -> None:
    w.sheet("Tasks", "Task|Owner|Start|Days|End|Done|Days done|Days left|Day rate|Cost")
    w(
        "A2:A13",
        w.count(1, "Step {}"),
        w.first(),
        w.days(2023, 9),
        w.whole(2, 20),
        "=C2+D2-1",
        w.pick("0|25%|50%|80%|100%"),
        "=D2*F2",
        "=D2-G2",
        w.pick("300|350|420"),
        "=D2*I2",
    )
    w.shown("E2:E13")
    w(
        "A15",
        "First start|=MIN(C2:C13)\nLast end|=MAX(E2:E13)\nBudget|=SUM(J2:J13)\nProgress|=SUM(G2:G13)/SUM(D2:D13)",
    )
    w.shown("B15:B16")


def portfolio(w: Sketch) -> None:
    w.sheet("Shares", "Share|Held|Bought at|Now|Cost|Value|Gain|Gain %|Weight")
    w(
        "A2:A9",
        w.each("ABC|DEF|GHI|JKL|MNO|PQR|STU|VWX"),
        w.whole(50, 500, 25),
        w.money(5, 90),
        w.money(5, 110),
        "=B2*C2",
        "=B2*D2",
        "=F2-E2",
        "=G2/E2",
        "=F2/$F$10",
    )
    w(
        "A10",
        'Total||||=SUM(E2:E9)|=SUM(F2:F9)|=SUM(G2:G9)|=G10/E10|=SUM(I2:I9)\n\nBest return|=MAX(H2:H9)\nWinners|=COUNTIF(G2:G9,">0")',
    )


OFFICES = (
    fleet,
    club_fees,
    bakery,
    statement,
    bank_account,
    mobile_plans,
    weather,
    discounts,
    pension,
    stock_take,
    tasks,
    portfolio,
)
