"""Workbooks like the worked examples of spreadsheet manuals, and the forms that small firms hand out."""

# Each line of text is a row of a sheet, however long.
# ruff: noqa: E501

from bench.workbooks.sketch import MONTHS, Sketch


def stationery(w: Sketch) -> None:
    w.sheet(
        "Sheet1", "|Corner shop|Megastore|Web||Tia|Corner shop|Megastore|Web||Max|Corner shop|Megastore|Web"
    )
    w(
        "A2:A13",
        w.each("Pen|Calculator|Notebook|Glue|Tape|Eraser|Pencils|Binder|Memory stick|Marker|Stapler|Ruler"),
        *[w.pick("0.5|1|1.25|1.4|2|2.15|4.55|9.5|28|3.9")] * 3,
    )
    for count, first, last in (("F", "G", "I"), ("K", "L", "N")):
        w(f"{count}2:{count}13", w.pick("1|1|2|2|3|4|0|10"))
        w(f"{first}2:{last}13", f"=B2*${count}2")
        w(f"{count}15", "Total")
        w(f"{first}15:{last}15", f"=SUM({first}2:{first}13)")


def copiers(w: Sketch) -> None:
    w.sheet("Sheet1", "")
    for top, name, pages in ((0, "Home", 20), (20, "Office", 400)):
        w(
            f"A{top + 1}",
            f"{name}|Inko|Laserex|Tankjet\nPurchase price|35|160|480\n\nCost of a set of ink|45|80|300\nPages a set prints|300|1000|12000\nCost per page\n\nPages per day|{pages}\nDays in week|5\nWeeks in year|48\nPages per year|=B{top + 8}*B{top + 9}*B{top + 10}\n\nPrinting cost per year\nYears|3|3|3\nTotal printing cost\n\nTotal cost",
        )
        for row, text in ((6, "=B{4}/B{5}"), (13, "=B{6}*$B{11}"), (15, "=B{13}*B{14}"), (17, "=B{15}+B{2}")):
            w(f"B{top + row}:D{top + row}", text.format(*range(top, top + 20)))


def simple_loans(w: Sketch) -> None:
    w.sheet("Sheet1", "")
    for top, sum_ in ((1, 8000), (9, 15000)):
        w(
            f"A{top}",
            f"|Principal|Interest rate|Months|Interest paid|Total loan paid|Monthly payment\nBank A|{sum_}|9%|12\nBank B|{sum_}|8%|12\nBank C|{sum_}|7%|12\nBank D|{sum_}|6%|12",
        )
        w(
            f"E{top + 1}:E{top + 4}",
            f"=B{top + 1}*C{top + 1}",
            f"=B{top + 1}+E{top + 1}",
            f"=F{top + 1}/D{top + 1}",
        )


def wine_orders(w: Sketch) -> None:
    w.sheet(
        "Sales",
        "Cellar Door Ltd\nSales 2020\n\nYear|Quarter|Winery|Label|Region|Cost Per Case|Cases Sold|Sales|Commission|Target met",
    )
    w(
        "A5:A94",
        w.pick("2019|2020"),
        w.pick("Q1|Q2|Q3|Q4"),
        w.pick("Matts|Stonehill"),
        w.pick("Merlot|Shiraz|Rose|Chardonnay"),
        w.pick("North|South|East|West"),
        w.pick("165|165|170|180"),
        w.whole(80, 650),
        "=F5*G5",
        "=IF(G5>=400,H5*$M$2,0)",
        '=IF(AND(E5="North",G5>300),"Yes","No")',
    )
    w("L2", "Rate|3%\n\nRegion|Sales|Cases|Orders|Average")
    w(
        "L5:L8",
        w.each("North|South|East|West"),
        "=SUMIF($E$5:$E$94,L5,$H$5:$H$94)",
        "=SUMIF($E$5:$E$94,L5,$G$5:$G$94)",
        "=COUNTIF($E$5:$E$94,L5)",
        "=M5/O5",
    )
    w("L9", "Total|=SUM(M5:M8)|=SUM(N5:N8)|=SUM(O5:O8)")
    w("G96", "=SUBTOTAL(9,G5:G94)|=SUBTOTAL(9,H5:H94)")


def salary_review(w: Sketch) -> None:
    w.sheet(
        "Staff", "Review\n\nNo|Name|Dept|Hired|Years|Status|Salary|Job rating|Bonus|New salary|Tax rate|Tax"
    )
    w(
        "A4:A43",
        w.count(1001),
        w.people(),
        w.pick("IT|HR|Sales|Legal"),
        w.day(2001, 7000),
        '=DATEDIF(D4,$O$1,"y")',
        w.pick("Full Time|Full Time|Half-Time|Contract"),
        w.whole(21000, 88000, 10),
        w.whole(1, 5),
        '=IF(AND(H4>=4,F4="Full Time"),3000,0)',
        "=ROUND(G4*(1+$O$2),0)+I4",
        "=VLOOKUP(J4,$N$5:$O$9,2)",
        "=J4*K4",
    )
    w.shown("E4:E43", "General")
    w("N1", "As at|2021-12-31\nIncrease|2.7%\n\nFrom|Rate\n0|0%\n25000|5%\n45000|8%\n65000|11%\n85000|13%")


def order_form(w: Sketch) -> None:
    w.sheet(
        "Order",
        "Garden Supplies\nOrder date|2022-05-03\nDelivery by|=B2+14\n\nCode|Description|Price|Quantity|Line total",
    )
    w.shown("B3:B3")
    w(
        "A6:A9",
        w.each("G104|G101|G108|G103"),
        "=VLOOKUP(A6,Stock!$A$2:$C$10,2,FALSE)",
        "=VLOOKUP(A6,Stock!$A$2:$C$10,3,FALSE)",
        w.each("2|1|5|3"),
        "=C6*D6",
    )
    w("D12", "Subtotal|=SUM(E6:E11)\nDelivery|10\nVAT 20%|=(E12+E13)*0.2\nTotal|=SUM(E12:E14)")
    w.sheet("Stock", "Code|Description|Price|In stock|Reorder level|Value|Order?")
    w(
        "A2:A10",
        w.count(101, "G{}"),
        w.each("Spade|Rake|Hose|Shears|Gloves|Trowel|Twine|Pot|Seeds"),
        w.money(2, 40),
        w.whole(0, 60),
        w.pick("10|20|25"),
        "=C2*D2",
        '=IF(D2<=E2,"Order","")',
    )


def quarterly(w: Sketch) -> None:
    w.sheet(
        "Profits",
        f"Northway Trading\n\n|{MONTHS[:23]}|Total|Average|% of sales\nSales|120|180|250|240|300|450\nExpenses|100|130|120|220|260|350\nProfits|=B4-B5\nYTD Profits|=B6|=B7+C6\nYTD Average|=AVERAGE($B6:B6)\n\n% Sales Change||=(C4-B4)/B4\n% Profits Change||=(C6-B6)/B6\n\nSales:Expenses|=B4/B5\nSales:Profits|=B4/B6",
    )
    w.fill(B6="G6", C7="G7", B8="G8", C10="G10", C11="G11", B13="H13", B14="H14")
    w("H4:H6", "=SUM(B4:G4)", "=AVERAGE(B4:G4)", "=H4/$H$4")


def term_marks(w: Sketch) -> None:
    w.sheet(
        "Marks",
        "Grade 9 Science\n\n||Test 1|Test 2|Project|Exam|Total|Percent|Level|Comment|Place\n|Out of|30|50|40|100|=SUM(C4:F4)",
    )
    w(
        "A5:A24",
        w.last(),
        w.first(),
        w.whole(8, 30),
        w.whole(12, 50),
        w.whole(15, 40),
        w.whole(22, 97),
        "=SUM(C5:F5)",
        "=ROUND(G5/$G$4*100,0)",
        "=VLOOKUP(H5,$M$5:$N$10,2)",
        '=IF(H5<50,"See teacher",IF(H5>=75,"Well done",""))',
        "=RANK(G5,$G$5:$G$24)",
    )
    w("M4", "Mark|Level\n0|1\n40|2\n50|3\n60|4\n70|5\n80|6")
    w(
        "B26",
        'Average|=AVERAGE(C5:C24)\nHighest|=MAX(C5:C24)\nLowest|=MIN(C5:C24)\n\nLearners|=COUNTA(A5:A24)\nAbove 60|=COUNTIF(H5:H24,">60")',
    )
    w.fill(C26="H26", C27="H27", C28="H28")


def mileage_claim(w: Sketch) -> None:
    w.sheet(
        "Claim",
        "Expense claim\nName|Pia Moss||Rate per mile|0.45\n\nDate|Purpose|Odometer start|Odometer end|Miles|Mileage|Hotel|Meals|Other|Total",
    )
    w(
        "A5:A12",
        w.days(2022, 5),
        w.pick("Client visit|Training|Fair"),
        w.each("20410|20655|20890|21300|21480|21930|22110|22540"),
        w.each("20498|20790|21102|21345|21766|22004|22391|22610"),
        "=D5-C5",
        "=E5*$E$2",
        w.whole(60, 140, 5, 0.6),
        w.money(6, 40),
        w.whole(2, 20, 1, 0.5),
        "=SUM(F5:I5)",
    )
    w("E13:J13", "=SUM(E5:E12)")
    w("I14", "Advance|200\nTo be paid|=J13-J14")


def cash_book(w: Sketch) -> None:
    w.sheet(
        "Cash flow",
        f"Cash flow forecast\n|{MONTHS}|Year\nUnits|400|420|450|500|520|600|640|600|520|480|450|700\nSales|=B3*$B$18\nCash sales|=B4*$B$19\nFrom debtors|4000|=B4-B5\nReceipts|=B5+B6\n\nMaterials|=B3*$B$20\nWages|3000|3000|3000|3000|3000|3600|3600|3600|3000|3000|3000|3600\nRent|2400|||2400|||2400|||2400\nPayments|=SUM(B9:B11)\n\nNet flow|=B7-B12\nOpening balance|1500|=B16\nClosing balance|=B15+B14\n\nPrice|18\nPaid in cash|40%\nMaterial per unit|7.5",
    )
    w.fill(B4="M4", B5="M5", C6="M6", B7="M7", B9="M9", B12="M12", B14="M14", C15="M15", B16="M16")
    w("N3:N7", "=SUM(B3:M3)")
    w("N9:N12", "=SUM(B9:M9)")


def assets(w: Sketch) -> None:
    w.sheet(
        "Schedule",
        """Asset schedule\n|2021|2022|2023|2024|2025\nCapex|50000|0|20000|0|35000\nDepreciation rate|10%|10%|10%|10%|10%\n\nCOST\nOpening|180000|=B9\nAdditions|=B3\nClosing|=B7+B8\n\nDEPRECIATION\nOpening|54000|=B14\nCharge|=B9*B4\nClosing|=B12+B13\n\nNet book value|=B9-B14
        \nDEBT\nOpening|90000|=B22\nNew loans|0|0|25000|0|0\nRepayments|15000|15000|15000|20000|20000\nClosing|=B19+B20-B21\nInterest rate|8%|8%|8%|8%|8%\nInterest|=AVERAGE(B19,B22)*B23""",
    )
    w.fill(
        C7="F7", B8="F8", B9="F9", C12="F12", B13="F13", B14="F14", B16="F16", C19="F19", B22="F22", B24="F24"
    )


def appraisal(w: Sketch) -> None:
    w.sheet(
        "NPV",
        'Project appraisal\nDiscount rate|10%\nTax|30%\n\nYear|0|1|2|3|4\nRevenue||52000|61000|68000|55000\nCosts||=C6*0.55\nPre-tax||=C6-C7\nTax||=C8*$B$3\nInvestment|-50000\nCash flow|=B8-B9+B10\nFactor|=1/(1+$B$2)^B5\nPV|=B11*B12\nCumulative|=SUM($B13:B13)\n\nNPV|=SUM(B13:F13)\nIRR|=IRR(B11:F11)\nDecision|=IF(B16>0,"Accept","Reject")\nProfitability index|=SUM(C13:F13)/-B10',
    )
    w.fill(C7="F7", C8="F8", C9="F9", B11="F11", B12="F12", B13="F13", B14="F14")


def contacts(w: Sketch) -> None:
    w.sheet("List", "Full name|First|Last|Initials|Phone|Area|Email|Born|Birth month|Label")
    w(
        "A2:A19",
        w.people(),
        '=LEFT(A2,FIND(" ",A2)-1)',
        '=RIGHT(A2,LEN(A2)-FIND(" ",A2))',
        '=LEFT(B2)&"."&LEFT(C2)&"."',
        lambda: f"({w.pick('021|031|011')()}) {w.whole(200, 999)()}-{w.whole(1000, 9999)()}",
        "=MID(E2,2,3)",
        '=LOWER(B2&"."&C2&"@example.org")',
        w.day(1970, 11000),
        "=MONTH(H2)",
        '=UPPER(C2)&", "&B2',
    )


def shifts(w: Sketch) -> None:
    w.sheet(
        "Week",
        "Time card\nHourly rate|16.5\nOvertime after|8\n\nDay|In|Out|Break (h)|Hours|Regular|Overtime|Pay",
    )
    w(
        "A6:A11",
        w.each("Mon|Tue|Wed|Thu|Fri|Sat"),
        w.pick("07:30|08:00|08:15|09:00"),
        w.each("16:00|18:30|17:00|19:15|16:45|13:00"),
        w.pick("0.5|1"),
        "=(C6-B6)*24-D6",
        "=MIN(E6,$B$3)",
        "=E6-F6",
        "=F6*$B$2+G6*$B$2*1.5",
    )
    w.shown("E6:H12", "0.00")
    w("A12", "Total")
    w("E12:H12", "=SUM(E6:E11)")


def power_bills(w: Sketch) -> None:
    w.sheet(
        "Bills", "Electricity\n\nMeter|Customer|Type|Previous|Current|Units|Unit rate|Charge|Surcharge|Bill"
    )
    w(
        "A4:A18",
        w.count(7001),
        w.last(),
        w.pick("Home|Home|Shop"),
        w.whole(1000, 1400),
        w.whole(1450, 1900),
        "=E4-D4",
        '=IF(C4="Home",0.18,0.25)',
        "=F4*G4",
        "=IF(F4>500,H4*10%,0)",
        "=H4+I4+$M$3",
    )
    w(
        "L3",
        'Standing charge|12\n\nTotal billed|=SUM(J4:J18)\nHomes|=COUNTIF(C4:C18,"Home")\nShops|=COUNTIF(C4:C18,"Shop")\nHighest bill|=MAX(J4:J18)',
    )


def survey(w: Sketch) -> None:
    w.sheet("Spread", "x|y|x - mean|Squared|xy")
    w("A2:A11", w.whole(10, 60), w.whole(100, 300), "=A2-$A$13", "=C2^2", "=A2*B2")
    w("A12", "=SUM(A2:A11)|=SUM(B2:B11)||=SUM(D2:D11)|=SUM(E2:E11)\n=AVERAGE(A2:A11)|=AVERAGE(B2:B11)")
    w(
        "G2",
        "n|=COUNT(A2:A11)\nVariance|=D12/(H2-1)\nStandard deviation|=SQRT(H3)\nCorrelation|=CORREL(A2:A11,B2:B11)\nSlope|=SLOPE(B2:B11,A2:A11)\nIntercept|=INTERCEPT(B2:B11,A2:A11)",
    )
    w.sheet("Answers", "Answer|Frequency|Percent|Cumulative")
    w("A2:A6", w.each("Never|Rarely|Sometimes|Often|Always"), w.whole(4, 60), "=B2/$B$7", "=SUM($C$2:C2)")
    w("A7", "Total|=SUM(B2:B6)|=SUM(C2:C6)")


def party(w: Sketch) -> None:
    w.sheet(
        "Budget",
        "Wedding budget\nGuests|120\n\nItem|Estimated|Actual|Difference\nVENUE\nHall|2000|2200\nChairs|400|350\nLights|300|300\nVenue total|=SUM(B6:B8)|=SUM(C6:C8)\n\nFOOD\nDinner|=B2*35|4450\nCake|350|400\nDrinks|=B2*12|1300\nFood total|=SUM(B12:B14)|=SUM(C12:C14)\n\nGrand total|=B9+B15|=C9+C15|=B17-C17\nPer guest|=B17/$B$2|=C17/$B$2",
    )
    w("D6:D9", "=B6-C6")
    w("D12:D15", "=B12-C12")


def branch_targets(w: Sketch) -> None:
    w.sheet(
        "Targets",
        "Sales by rep\nTarget|34000||Bonus|250\n\nRep|Week 1|Week 2|Week 3|Week 4|Month|Share|Reached|Bonus|Shortfall",
    )
    w(
        "A5:A12",
        w.people(),
        *[w.whole(5000, 12000, 5)] * 4,
        "=SUM(B5:E5)",
        "=F5/F$13",
        '=IF(F5>=$B$2,"YES","NO")',
        '=IF(H5="YES",$E$2,"No bonus")',
        "=IF(F5<$B$2,$B$2-F5,0)",
    )
    w("A13", 'Total|=SUM(B5:B12)\nBest|=MAX(B5:B12)\nReps on target|=COUNTIF(H5:H12,"YES")')
    w.fill(B13="G13", B14="F14")


MANUALS = (
    stationery,
    copiers,
    simple_loans,
    wine_orders,
    salary_review,
    order_form,
    quarterly,
    term_marks,
    mileage_claim,
    cash_book,
    assets,
    appraisal,
    contacts,
    shifts,
    power_bills,
    survey,
    party,
    branch_targets,
)
