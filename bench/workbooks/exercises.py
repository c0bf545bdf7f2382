"""Workbooks like the exercises of office textbooks, written after the learner was tuned on the others."""

# Each line of text is a row of a sheet, however long.
# ruff: noqa: E501

from bench.workbooks.sketch import MONTHS, Sketch


def pets(w: Sketch) -> None:
    w.sheet(
        "Pets",
        """|Cat|Dog\nInitial\nPurchase|90|50\nCollar|2|2.5\nTag|4.5|5.5\nBowl|7|7\nLeash|0|3\nInitial total|=SUM(B3:B7)\n
        Monthly\nFood|11|21\nLitter|8|0\nTreats|0|3\nSubtotal|=SUM(B11:B13)\nMonthly total|=B14*2\n\nOne year costs|=B8+B15*12""",
    )
    w.fill_right("B", "C")


def stock_list(w: Sketch) -> None:
    w.sheet(
        "Stock",
        "Garden centre\n\nMark-up|35%\nVAT|15%\n\nCode|Item|Supplier|Cost|Selling|With VAT|Opening|Sold|Closing|Value|Order?",
    )
    w(
        "A7:A36",
        w.count(100, "GC{}"),
        w.people(),
        w.pick("Acme|Bloom|Terra"),
        w.money(4, 90),
        "=D7+D7*$B$3",
        "=ROUND(E7*(1+$B$4),2)",
        w.whole(40, 120, 5),
        w.whole(0, 40),
        "=G7-H7",
        "=I7*D7",
        '=IF(I7<=50,"ORDER","OK")',
    )
    w(
        "I38",
        'Total value|=SUM(J7:J36)\nItems to order|=COUNTIF(K7:K36,"ORDER")\nAcme value|=SUMIF(C7:C36,"Acme",J7:J36)\nAverage cost|=AVERAGE(D7:D36)',
    )


def marks(w: Sketch) -> None:
    w.sheet("Results", "Roll|Name|English|Maths|Science|History|Art|Total|Percentage|Grade|Result|Best")
    w(
        "A2:A31",
        w.count(),
        w.people(),
        *[w.whole(28, 99)] * 5,
        "=SUM(C2:G2)",
        "=H2/500*100",
        '=IF(I2>=70,"A",IF(I2>=60,"B",IF(I2>=50,"C","D")))',
        '=IF(MIN(C2:G2)<35,"Fail","Pass")',
        "=MAX(C2:G2)",
    )


def rentals(w: Sketch) -> None:
    w.sheet("Hire", "Customer|Class|Out|Back|Days|Daily rate|Insurance|Charge|Discount|Due")
    w(
        "A2:A26",
        w.people(),
        w.pick("Mini|Sedan|Van|SUV"),
        w.day(2023, 6),
        lambda: w.pick("2023-01-08|2023-01-11|2023-01-15|2023-01-22")(),
        "=D2-C2",
        "=HLOOKUP(B2,$M$1:$P$2,2,FALSE)",
        w.pick("Y|N"),
        '=E2*F2+IF(G2="Y",E2*12,0)',
        "=IF(E2>7,H2*10%,0)",
        "=H2-I2",
    )
    w("L1", "Class|Mini|Sedan|Van|SUV\nRate|29|45|62|70")


def forecast(w: Sketch) -> None:
    w.sheet(
        "Plan",
        f"""Growth|4%\nCost share|62%\nTax rate|28%\n\n|{MONTHS[:23]}|Total\nSales|42000|=B6*(1+$B$1)\nCost of sales|=B6*$B$2\nGross profit|=B6-B7\n
        Wages|6500|6500|6500|7000|7000|7000\nRent|1800|1800|1800|1800|1800|1800\nAdvertising|=B6*0.03\nTotal overheads|=SUM(B10:B12)\n\nProfit|=B8-B13\nTax|=B15*$B$3\nAfter tax|=B15-B16""",
    )
    w.fill_right("B", "G")
    w.fill(C6="G6")
    for row in (6, 7, 8, 10, 11, 12, 13, 15, 16, 17):
        w(f"H{row}", f"=SUM(B{row}:G{row})")


def subtotals(w: Sketch) -> None:
    w.sheet("Sales", "Region|Rep|Units|Price|Sales")
    for first, last, name in ((2, 7, "East"), (9, 12, "North"), (14, 20, "West")):
        w(
            f"A{first}:A{last}",
            name,
            w.last(),
            w.whole(3, 90),
            w.pick("4.99|19.99|8.5|125"),
            f"=C{first}*D{first}",
        )
        w(f"A{last + 1}", f"{name} Total||=SUBTOTAL(9,C{first}:C{last})||=SUBTOTAL(9,E{first}:E{last})")
    w("A22", "Grand Total||=SUBTOTAL(9,C2:C20)||=SUBTOTAL(9,E2:E20)")


def members(w: Sketch) -> None:
    w.sheet(
        "Members",
        "Club list\nAs at|2024-06-30\n\nSurname|First|Joined|Year|Years|Renewal|Member code|Display",
    )
    w(
        "A5:A34",
        w.last(),
        w.first(),
        w.day(2009, 5000),
        "=YEAR(C5)",
        '=DATEDIF(C5,$B$2,"Y")',
        "=C5+365",
        "=UPPER(LEFT(A5,3))&D5",
        '=LEFT(B5,1)&". "&A5',
    )
    w.shown("F5:F34")


def savings(w: Sketch) -> None:
    w.sheet(
        "Goals",
        "Monthly saving|250\nAnnual interest|4.5%\nYears|15\nFuture value|=FV(B2/12,B3*12,-B1)\n\nYear|Start|Added|Interest|End",
    )
    w("A7:A21", w.count(), "=E6", "=$B$1*12", "=(B7+C7)*$B$2", "=SUM(B7:D7)")
    w("B7", "1000")


def power_bills(w: Sketch) -> None:
    w.sheet("Bills", "Meter|Previous|Current|Units|Energy charge|Fixed|Duty|Bill")
    w(
        "A2:A25",
        w.count(7001),
        w.whole(1000, 1100),
        w.whole(1120, 1500),
        "=C2-B2",
        "=IF(D2<=200,D2*4.5,200*4.5+(D2-200)*6)",
        "50",
        "=E2*5%",
        "=E2+F2+G2",
    )
    w("A26", "Total|||=SUM(D2:D25)|=SUM(E2:E25)|=SUM(F2:F25)|=SUM(G2:G25)|=SUM(H2:H25)")


def appraisal(w: Sketch) -> None:
    w.sheet(
        "Project",
        "Cost of capital|10%\n\nYear|Cash flow|Factor|Present value|Cumulative\n0|-50000\n1|12000\n2|15500\n3|18000\n4|16000\n5|9500\n\nNPV|=B4+NPV(B1,B5:B9)\nIRR|=IRR(B4:B9)",
    )
    w("C4:C9", "=1/(1+$B$1)^A4", "=B4*C4", "=E3+B4")
    w("E4", "=B4")


def portfolio(w: Sketch) -> None:
    w.sheet("Shares", "Stock|Shares|Bought at|Cost|Price now|Value|Gain|Return|Weight")
    w(
        "A2:A10",
        w.count(1, "Fund {}"),
        w.whole(20, 400, 10),
        w.money(10, 200),
        "=B2*C2",
        w.money(10, 200),
        "=B2*E2",
        "=F2-D2",
        "=G2/D2",
        "=F2/$F$11",
    )
    w(
        "A11",
        "Totals|||=SUM(D2:D10)||=SUM(F2:F10)|=SUM(G2:G10)|=G11/D11\nAverage|=AVERAGE(B2:B10)\nHighest|=MAX(B2:B10)\nLowest|=MIN(B2:B10)",
    )
    w.fill(B12="G12", B13="G13", B14="G14")


def recipe(w: Sketch) -> None:
    w.sheet("Costing", "Serves|4\nGuests|30\n\nIngredient|Amount|Scaled|Pack size|Packs|Pack price|Cost")
    w(
        "A5:A14",
        w.count(1, "Item {}"),
        w.whole(20, 600, 10),
        "=B5/$B$1*$B$2",
        w.pick("250|500|1000"),
        "=ROUNDUP(C5/D5,0)",
        w.money(1, 6),
        "=E5*F5",
    )
    w("F16", "Total|=SUM(G5:G14)\nPer guest|=G16/B2")


EXERCISES = [pets, stock_list, marks, rentals, forecast, subtotals, members, savings, power_bills]
EXERCISES += [appraisal, portfolio, recipe]
