"""Workbooks like those of spreadsheet courses: small, with round numbers and many single formulas."""

# Each line of text is a row of a sheet, however long.
# ruff: noqa: E501

from bench.workbooks.sketch import MONTHS, Sketch


def decision(w: Sketch) -> None:
    w.sheet(
        "Sheet1", "Career decisions\n\n\nJob|Pay|3|Job market|5|Enjoyment|4|My talent|3|Schooling|1|Total"
    )
    w("A5:A10", w.each("Waiter|Doctor|Athlete|Engineer|Teacher|Driver"))
    for column in "BDFHJ":
        w(f"{column}5:{column}10", w.whole(1, 5), f"={chr(ord(column) + 1)}$4*{column}5")
    w("L5:L10", "=C5+E5+G5+I5+K5")


def loan_offers(w: Sketch) -> None:
    w.sheet(
        "Offers",
        """|Principal|Interest rate|Months|Interest paid|Total loan paid|Monthly payment
        Loan A|10000|9%|12\nLoan B|10000|8%|12\nLoan C|10000|7%|12\nLoan D|10000|6%|12""",
    )
    w("E2:E5", "=B2*C2", "=B2+E2", "=F2/D2")


def shopping(w: Sketch) -> None:
    w.sheet(
        "Lists",
        "|MegaMart|Penny Place|Office Hut||Mia|MegaMart|Penny Place|Office Hut||Leo|MegaMart|Penny Place|Office Hut",
    )
    w(
        "A2:A13",
        w.each("Pen|Calculator|Notebook|Glue|Tape|Eraser|Pencils|Binder|USB stick|Markers|Stapler|Planner"),
    )
    w("B2:D13", w.pick("0.5|1|1.25|1.8|2|2.4|3.9|4.25|5|9.5|14|28"))
    w("F2:F13", w.whole(1, 7))
    w("K2:K13", w.whole(0, 5))
    w("G2:I13", "=$F2*B2")
    w("L2:N13", "=$K2*B2")
    w("F15", "Total|=SUM(G2:G13)||||Total|=SUM(L2:L13)")
    w.fill(G15="I15", L15="N15")


def printers(w: Sketch) -> None:
    w.sheet(
        "Printers",
        """|Inkling|Heavy|Zeta\nPurchase price|29|149|549\n
        Cost of cartridges|40|90|370\nPages a cartridge prints|200|1000|11000\nCost per page|=B4/B5\n
        Pages per year|=$G$4\nPrinting cost per year|=B8*B6\nYears|2|2|2\nTotal printing cost|=B9*B10\n
        Total cost|=B11+B2""",
    )
    w("F1", "Expected pages per day|15\nDays in week|5\nWeeks in year|50\nTotal pages|=G1*G2*G3")
    w.fill_right("B", "D")


def holidays(w: Sketch) -> None:
    w.sheet(
        "Trips",
        """|Museums|Theme parks|Cruise\nPer person expenses\nAir fare|280|100|350\nNatural history|18
        Art museum|25\nScience museum|15\nPark one||99\nPark two||95\nCruise|||555\n
        Subtotal of tickets|=SUM(B3:B9)\nNumber of people|4|4|4\nTotal cost of tickets|=B11*B12\n
        Hotel expenses\nHotel cost per night|120|105|0\nNumber of nights|5|5|5\nHotel total|=B16*B17\n
        Car rental per day|40|50|0\nNumber of days|4|4|4\nCar total|=B20*B21\n\nTotal|=B13+B18+B22""",
    )
    w.fill_right("B", "D")


def car_costs(w: Sketch) -> None:
    w.sheet(
        "Cars",
        """|Spark|Mustang|Escalade\nInitial cost\nPrice|14500|31000|72000\nTaxes|=B3*0.1\n
        Yearly cost\nInsurance|1500|2500|3100\nLicense|210|300|450\nGas|=B15\n
        Gas cost calculation\nMiles per year|30000|30000|30000\nMPG|35|19|17\nPrice per gallon|3.98|3.98|3.98
        Annual gas purchase|=B12/B13*B14\n\nTotal annual costs|=SUM(B7:B9)\n
        Miles goal|250000|250000|250000\nYears of life|=B19/B12\n\nAnnual costs x years|=B17*B20\n
        Total lifetime costs|=B22+B3+B4\nAvg cost / year|=B24/B20""",
    )
    w.fill_right("B", "D")


def staff_logic(w: Sketch) -> None:
    w.sheet(
        "Staff",
        "Riverside Leisure\n\nBonus rate|7.5%\n\nNo|First|Surname|Division|Years|Hours|Rate|Gross|Bonus|Status|Review|Net",
    )
    w(
        "A6:A55",
        w.count(),
        w.first(),
        w.last(),
        w.pick("North|South|Harbour|Hills"),
        w.whole(1, 22),
        w.pick("40|40|35.5|32|25|42"),
        w.pick("12.5|13.3|21.5|8.75|19.5|24|16"),
        "=F6*G6",
        "=IF(E6>=10,H6*$B$3,0)",
        '=IF(F6<35,"Part time","Full time")',
        '=IF(AND(D6="North",E6>5),"Yes","No")',
        "=H6+I6",
    )
    w("N5", "Division|Staff|Gross|Average rate\nNorth\nSouth\nHarbour\nHills\nTotal|=SUM(O6:O9)|=SUM(P6:P9)")
    w(
        "O6:O9",
        "=COUNTIF($D$6:$D$55,N6)",
        "=SUMIF($D$6:$D$55,N6,$H$6:$H$55)",
        "=AVERAGEIF($D$6:$D$55,N6,$G$6:$G$55)",
    )
    w(
        "N13",
        "Highest gross|=MAX(H6:H55)\nLowest gross|=MIN(H6:H55)\nNumber of employees|=COUNTA(C6:C55)\nMedian years|=MEDIAN(E6:E55)",
    )


def lookup_form(w: Sketch) -> None:
    w.sheet("Search", "Product search\n\nCode|P-107\nName\nPrice\nIn stock\n\nQuantity|6\nOrder value|=B5*B8")
    for row in (4, 5, 6):
        w(f"B{row}", f"=VLOOKUP(B3,Products!A2:D21,{row - 2},FALSE)")
    w.sheet("Products", "Code|Name|Price|In stock|Stock value|Reorder")
    w(
        "A2:A21",
        w.count(101, "P-{}"),
        w.people(),
        w.money(3, 80),
        w.whole(0, 120),
        "=C2*D2",
        '=IF(D2<25,"Reorder","")',
    )


def text_drills(w: Sketch) -> None:
    w.sheet("Names", "Full name|First|Last|Initials|Email|Upper|Length|Sorted")
    w(
        "A2:A16",
        w.people(),
        '=LEFT(A2,FIND(" ",A2)-1)',
        '=RIGHT(A2,LEN(A2)-FIND(" ",A2))',
        "=LEFT(B2)&LEFT(C2)",
        '=LOWER(B2&"."&C2&"@example.com")',
        "=UPPER(A2)",
        "=LEN(A2)",
        '=C2&", "&B2',
    )
    w.sheet("Codes", "Code|Region|Number|Label")
    w(
        "A2:A11",
        lambda: f"{w.pick('NW|SE|NE')()}-{w.whole(1000, 9999)()}-{w.pick('A|B|C')()}",
        "=LEFT(A2,2)",
        "=MID(A2,4,4)",
        '="Unit "&C2&" ("&B2&")"',
    )


def quarters(w: Sketch) -> None:
    for name in ("East", "West", "Central", "Summary"):
        w.sheet(
            name,
            f"{name} sales\n\nProduct|Qtr 1|Qtr 2|Qtr 3|Qtr 4|Total|% of total\nTea\nCoffee\nCocoa\nJuice\nWater\nTotal",
        )
        w("B4:E8", "=SUM(East:Central!B4)" if name == "Summary" else w.whole(1200, 9800, 50))
        w("F4:F8", "=SUM(B4:E4)", "=F4/$F$9")
        w("B9:F9", "=SUM(B4:B8)")


def grades(w: Sketch) -> None:
    w.sheet(
        "Grades",
        "Biology 101\n\nWeight|10%|10%|20%|25%|35%\nStudent|Quiz 1|Quiz 2|Lab|Midterm|Final|Score|Letter|Result|Rank",
    )
    w(
        "A5:A28",
        w.people(),
        *[w.whole(42, 100)] * 5,
        "=SUMPRODUCT(B5:F5,$B$3:$F$3)",
        "=VLOOKUP(G5,$L$5:$M$9,2)",
        '=IF(G5>=65,"Pass","Fail")',
        "=RANK(G5,$G$5:$G$28)",
    )
    w("L4", "From|Letter|Count\n0|F\n60|D\n70|C\n80|B\n90|A")
    w("N5:N9", "=COUNTIF($H$5:$H$28,M5)")
    w("A30", "Class average|=AVERAGE(B5:B28)\nHighest|=MAX(B5:B28)\nLowest|=MIN(B5:B28)")
    w.fill_right("B", "G")


def break_even(w: Sketch) -> None:
    w.sheet(
        "Model",
        """Break-even analysis\n\nSelling price|24\nUnits sold|1800\nVariable cost per unit|14.5\nFixed costs|12500\n
        Revenue|=B3*B4\nVariable costs|=B4*B5\nContribution|=B8-B9\nProfit|=B10-B6\nMargin|=B11/B8\nBreak-even units|=B6/(B3-B5)""",
    )
    w("D3", "Units|Revenue|Costs|Profit")
    w("D4:D12", w.each("0|250|500|750|1000|1250|1500|1750|2000"), "=D4*$B$3", "=$B$6+D4*$B$5", "=E4-F4")


def tables(w: Sketch) -> None:
    w.sheet("Times", "Multiplication\n|1|2|3|4|5|6|7|8")
    w("A3:A10", w.count())
    w("B3:I10", "=$A3*B$2")
    w.sheet("Savings", "Deposit|5000\n\nYears|2%|3%|4.5%|6%\n1\n2\n5\n10\n20")
    w("B4:E8", "=$B$1*(1+B$3)^$A4")
    w.sheet("Convert", "Celsius|Fahrenheit||Radius|Area|Circumference")
    w("A2:A9", w.whole(-10, 40), "=A2*9/5+32", "", w.whole(1, 20), "=PI()*D2^2", "=2*PI()*D2")


def commissions(w: Sketch) -> None:
    w.sheet("Sales", f"Commission report\n\nRep|{MONTHS[:23]}|Total|Average|Target|Met?|Rate|Commission")
    w(
        "A4:A18",
        w.people(),
        *[w.whole(2000, 14000, 25)] * 6,
        "=SUM(B4:G4)",
        "=AVERAGE(B4:G4)",
        w.pick("45000|50000|55000"),
        '=IF(H4>=J4,"Yes","No")',
        "=IF(H4>=55000,0.06,IF(H4>=45000,0.04,0.02))",
        "=H4*L4",
    )
    w("A19", "Total|=SUM(B4:B18)")
    w.fill(B19="H19")
    w("M19", "=SUM(M4:M18)")


def statistics(w: Sketch) -> None:
    w.sheet("Spread", "Score|Deviation|Squared|z")
    w("A2:A15", w.whole(35, 98), "=A2-$G$2", "=B2^2", "=B2/$G$5")
    w(
        "F1",
        "n|=COUNT(A2:A15)\nMean|=AVERAGE(A2:A15)\nSum of squares|=SUM(C2:C15)\nVariance|=G3/(G1-1)\nStandard deviation|=SQRT(G4)\nRange|=MAX(A2:A15)-MIN(A2:A15)",
    )
    w.sheet("Health", "Name|Height cm|Weight kg|BMI|Class")
    w(
        "A2:A25",
        w.people(),
        w.whole(152, 196),
        w.whole(50, 105),
        "=C2/(B2/100)^2",
        '=IF(D2<18.5,"Under",IF(D2<25,"Normal",IF(D2<30,"Over","Obese")))',
    )


COURSES = [decision, loan_offers, shopping, printers, holidays, car_costs, staff_logic, lookup_form]
COURSES += [text_drills, quarters, grades, break_even, tables, commissions, statistics]
