"""Workbooks like a learner's projects and the chapter files of office manuals, with their untidy corners."""

# Each line of text is a row of a sheet, however long.
# ruff: noqa: E501

from bench.workbooks.sketch import MONTHS, Sketch


def _staff(w: Sketch, name: str, last: int) -> None:
    """A list of employees in columns A to J, from row 5."""
    w.sheet(
        name,
        "Harbour Lights Group\n|||Employee Information\n\nCODE|FIRST|SURNAME|EMP NO|DIVISION|DEPT|DATE of HIRE|HRS|HOURLY RATE|GROSS PAY",
    )
    w(
        f"A5:A{last}",
        w.count(),
        w.first(),
        w.last(),
        lambda: f"{w.pick('HBR|TWN|HLL')()}{w.whole(10, 99)()}",
        w.pick("Harbour|Old Town|Hillside"),
        w.pick("Admin|Sales|Stores|Kitchen"),
        w.day(2005, 5000),
        w.pick("40|40|35.5|32|42|25|15.5"),
        w.pick("21.5|12.5|13.3|7.22|16.75|12.6|8.52|24"),
        "=H5*I5",
    )


def two_pets(w: Sketch) -> None:
    w.sheet(
        "Sheet1",
        """Rabbit or parrot\n\n|Rabbit|Parrot\nInitial\nPurchase|45|180\nCage|60|95\nBowl|4|4\nToys|7.5|12\nVet check|25|25\nInitial Total|=SUM(B5:B9)
        \nMonthly\nFood|11|21\nBedding|8|0\nTreats|0|3\nSubtotal|=SUM(B13:B15)\nMonthly Total|=B16*2\n\nOne Year Costs|=B10+B17*12""",
    )
    w.fill_right("B", "C")


def trips(w: Sketch) -> None:
    w.sheet("Sheet1", "")
    for top, name, people in ((1, "Maya", 2), (26, "Leon", 5)):
        w(
            f"A{top}",
            f"""{name}|City break|Lake camp|Island\n\nPer Person Expenses\nTrain fare|120|60|310\nZoo|22\nGallery|15\nBoat hire||45\nClimbing||35\nDiving|||240\nFood per day|50|30|0\nDays|4|4|4\n\nSubtotal per person\nNumber of people in group|{people}|{people}|{people}\nTotal costs of tickets
            \nHotel Expenses\nHotel cost per night|140|65|0\nNumber of nights|5|5|5\nHotel Total\n\nTotal""",
        )
        t = top - 1
        w(f"B{t + 13}:D{t + 13}", f"=SUM(B{t + 4}:B{t + 9})+B{t + 10}*B{t + 11}")
        w(f"B{t + 15}:D{t + 15}", f"=B{t + 13}*B{t + 14}")
        w(f"B{t + 20}:D{t + 20}", f"=B{t + 18}*B{t + 19}")
        w(f"B{t + 22}:D{t + 22}", f"=B{t + 15}+B{t + 20}")


def broadband(w: Sketch) -> None:
    w.sheet(
        "Sheet1",
        """Nina|Fibrex|Cablo|AirNet||Otto|Fibrex|Cablo|AirNet\nInitial Costs|||||Initial Costs\nRouter|0|120|60||Router|0|120|60\nSet up|50|0|25||Set up|50|0|25\n
        Monthly Costs|||||Monthly Costs\nLine rental|18|0|0||Line rental|18|0|0\nPackage|22|45|30||Package|22|45|30\nTV box|10|5|0||TV box|0|0|0\nTotal monthly|=SUM(B7:B9)||||Total monthly|=SUM(G7:G9)\n
        18 Months Total|=B3+B4+B10*18||||18 Months Total|=G3+G4+G10*18""",
    )
    w.fill(B10="D10", G10="I10", B12="D12", G12="I12")


def vans(w: Sketch) -> None:
    w.sheet(
        "Vans",
        """Which van|Small|Medium|Large\nInitial Cost\nPrice|16500|24000|41000\nSales tax|1650|2400|4100\n\nYearly Cost\nInsurance|900|1200|1900\nRoad tax|150|260|320\nFuel|=B15\n
        Fuel Cost Calculation\nMiles Per Year Driven|20000|20000|20000\nMPG|42|33|24\nPrice per gallon|4.15|4.15|4.15\nTotal Annual Fuel|=(B12/B13)*B14\n\nTotal Annual Costs|=B7+B8+B9\n
        Miles to drive each year|20000|20000|20000\nGoal for maximum miles|150000|150000|150000\nTotal years of life|=B20/B19\n\nAnnual costs X years of life|=B17*B21\nLoan charge|=B3*0.4\nTotal Lifetime Costs|=B23+B3+B4+B24\n\nAvg Cost / Year|=B25/B21""",
    )
    w.fill_right("B", "D")


def first_steps(w: Sketch) -> None:
    w.sheet(
        "Operators",
        "Basic arithmetic\n\nFirst number|Second number|Operation|Answer\n48|6|Add|=A4+B4\n48|6|Subtract|=A5-B5\n48|6|Multiply|=A6*B6\n48|6|Divide|=A7/B7\n12|2|Power|=A8^B8",
    )
    w.sheet("Tuck shop", "Tuck shop sales\n\nItem|Mon|Tue|Wed|Thu|Fri|Total|Price|Income")
    w(
        "A4:A9",
        w.each("Crisps|Juice|Muffin|Apple|Water|Pie"),
        *[w.whole(3, 40)] * 5,
        "=SUM(B4:F4)",
        w.pick("0.5|1|1.5|2|2.5"),
        "=G4*H4",
    )
    w("A10", "TOTAL\nAVERAGE\nHIGHEST\nLOWEST\nCOUNT")
    for row, name in enumerate(("SUM", "AVERAGE", "MAX", "MIN", "COUNT"), 10):
        w(f"B{row}:G{row}", f"={name}(B4:B9)")
    w("I10", "=SUM(I4:I9)")


def absolute(w: Sketch) -> None:
    w.sheet(
        "Increase",
        "Harbour Lights Group\nSalary review||||Increase|6%\n\nName|Department|Salary|Increase|New Salary|Annual",
    )
    w(
        "A5:A12",
        w.people(),
        w.pick("Admin|Sales|Stores"),
        w.whole(8000, 32000, 500),
        "=C5*$F$2",
        "=C5+D5",
        "=E5*12",
    )
    w("B14", "Totals|=SUM(C5:C12)")
    w.fill(C14="F14")
    w.sheet("Currency", "Exchange rates\n|USD|EUR|JPY\nRate|1.27|1.16|181\n\nGBP")
    w("A6:A10", w.each("10|25|50|100|500"))
    w("B6:D10", "=$A6*B$3")
    w.sheet(
        "Quote",
        "Quotation\n\nDescription|Qty|Unit price|Amount\nTiles|20|15|=B4*C4\nGrout|2|10|=B5*C5\nLabour|8|25|=B6*C6\n\n||Sub total|=SUM(D4:D6)\n||Discount|=D8*10%\n||VAT|=(D8-D9)*15%\n||Total due|=D8-D9+D10",
    )


def conditions(w: Sketch) -> None:
    _staff(w, "IF", 60)
    w("K4", "BONUS|OVERTIME|SHIFT|TOTAL")
    w(
        "K5:K60",
        '=IF(F5="Sales",250,100)',
        '=IF(H5>40,"Yes","No")',
        '=IF(E5="Harbour","Early",IF(E5="Hillside","Late","Night"))',
        "=J5+K5",
    )
    w.sheet("Results", "Exam results\n\nLearner|Theory|Practical|Final|Result|Symbol|Distinction")
    w(
        "A4:A21",
        w.people(),
        w.whole(25, 98),
        w.whole(30, 99),
        "=(B4+C4)/2",
        '=IF(D4>=50,"Pass","Fail")',
        '=IF(D4>=80,"A",IF(D4>=70,"B",IF(D4>=60,"C",IF(D4>=50,"D","F"))))',
        '=IF(AND(B4>=70,C4>=70),"Yes","")',
    )
    w(
        "I3",
        'Passed|=COUNTIF(E4:E21,"Pass")\nFailed|=COUNTIF(E4:E21,"Fail")\nPass rate|=J3/(J3+J4)\nClass average|=AVERAGE(D4:D21)',
    )


def sum_ifs(w: Sketch) -> None:
    _staff(w, "SUMIF", 80)
    w(
        "L4",
        """Total gross pay for Sales|=SUMIF(F5:F80,"Sales",J5:J80)\nAverage hours in Harbour|=AVERAGEIF(E5:E80,"Harbour",H5:H80)\nEmployees working 40 hours|=COUNTIF(H5:H80,40)\nEarning more than 500|=COUNTIF(J5:J80,">500")
        \nDivision|Old Town\nDept|Admin\nGross pay|=SUMIFS(J5:J80,E5:E80,M9,F5:F80,M10)\nHow many|=COUNTIFS(E5:E80,M9,F5:F80,M10)\nHighest rate|=_xlfn.MAXIFS(I5:I80,E5:E80,M9)""",
    )
    w("I82", "=AVERAGE(I5:I80)|=SUM(J5:J80)")


def finders(w: Sketch) -> None:
    w.sheet("INDEX MATCH", "Product|Code|Supplier|Cost|Units")
    w(
        "A2:A13",
        w.each("Kettle|Toaster|Blender|Iron|Mixer|Grill|Fan|Heater|Lamp|Radio|Clock|Scale"),
        w.count(2001),
        w.last(),
        w.whole(15, 190, 5),
        w.whole(4, 90),
    )
    w(
        "G1",
        "Code|2007\nProduct|=INDEX(A2:A13,MATCH(H1,B2:B13,0))\nRow|=MATCH(H1,B2:B13,0)\nCost|=VLOOKUP(H1,B2:E13,3,FALSE)\n\nDearest product|=INDEX(A2:A13,MATCH(MAX(D2:D13),D2:D13,0))\nStock value|=SUMPRODUCT(D2:D13,E2:E13)",
    )
    w.sheet("HLOOKUP", "Sales from|0|5000|10000|20000\nRate|2%|4%|6%|9%\n\nRep|Sales|Rate|Commission")
    w("A5:A12", w.first(), w.whole(1000, 26000, 50), "=HLOOKUP(B5,$B$1:$E$2,2)", "=B5*C5")
    w.sheet("CHOOSE", "Date|Day number|Day|Month|Quarter")
    w(
        "A2:A11",
        w.day(2019, 360),
        "=WEEKDAY(A2)",
        '=CHOOSE(B2,"Sun","Mon","Tue","Wed","Thu","Fri","Sat")',
        '=TEXT(A2,"mmmm")',
        '="Q"&ROUNDUP(MONTH(A2)/3,0)',
    )


def cleaning(w: Sketch) -> None:
    w.sheet("CASE", "Imported|PROPER|UPPER|LOWER|LEN")
    names = w.people()
    w("A2:A7", lambda: names().swapcase(), "=PROPER(A2)", "=UPPER(A2)", "=LOWER(A2)", "=LEN(A2)")
    w.sheet("JOIN", "Title|Name|Surname|Town|Postcode|Greeting|Address|Username|Space at")
    w(
        "A2:A10",
        w.pick("Mr|Ms|Dr"),
        w.first(),
        w.last(),
        w.pick("Leeds|Bath|Derby"),
        w.whole(1000, 9999),
        '="Dear "&A2&" "&C2&","',
        '=_xlfn.TEXTJOIN(", ",TRUE,C2:E2)',
        "=LOWER(LEFT(B2,1)&C2)&RIGHT(E2,2)",
        '=FIND(" ",F2,6)',
    )
    w.sheet("REPLACE", "Old code|New code|Same?|Stars|Rating")
    w(
        "A2:A9",
        lambda: f"2019-{w.pick('AB|CD|XY')()}-{w.whole(100, 999)()}",
        '=SUBSTITUTE(A2,"2019","2020")',
        "",
        w.whole(1, 5),
        '=REPT("*",D2)',
    )


def pocket_money(w: Sketch) -> None:
    w.sheet(
        "Budget",
        f"""My budget\n\n|{MONTHS[:23]}|Total|Average\nIncome\nSalary|2000|2000|2000|2000|2100|2100\nTutoring|150|200|0|100|250|100\nTotal income|=SUM(B5:B6)\n\nExpenses\nRent|700|700|700|700|700|700\nFood|300|320|280|310|350|300\nTravel|80|80|95|80|60|120\nPhone|30|30|30|30|30|30\nFun|100|150|60|200|120|180
        Total expenses|=SUM(B10:B14)\n\nLeft over|=B7-B15\nSavings (10%)|=B7*0.1\nRunning total|=B17|=B19+C17\n% of income spent|=B15/B7""",
    )
    w.fill(B7="G7", B15="G15", B17="H17", B18="G18", C19="G19", B20="H20")
    w("H5:H7", "=SUM(B5:G5)", "=AVERAGE(B5:G5)")
    w("H10:H15", "=SUM(B10:G10)", "=AVERAGE(B10:G10)")


def goal_seek(w: Sketch) -> None:
    w.sheet(
        "Concert",
        "School concert\n\nTicket price|15\nTickets sold|400\nTicket income|=B3*B4\nSponsors|1000\nTotal income|=B5+B6\n\nHall hire|1200\nBand|2500\nPrinting|300\nSnacks per guest|2\nSnacks|=B12*B4\nTotal costs|=B9+B10+B11+B13\n\nProfit|=B7-B14",
    )
    w.sheet(
        "Car loan",
        "Price of car|25000\nDeposit|5000\nLoan|=B1-B2\nInterest rate|7.5%\nTerm (years)|5\n\nMonthly payment|=-PMT(B4/12,B5*12,B3)\nTotal repaid|=B7*B5*12\nTotal interest|=B8-B3",
    )
    w.sheet(
        "Shop",
        "Units|1000\nSelling price|20\nCost price|12\nOverheads|5000\n\nSales|=B1*B2\nCost of sales|=B1*B3\nGross profit|=B6-B7\nNet profit|=B8-B4\nMargin|=B9/B6",
    )


def branches_summary(w: Sketch) -> None:
    for name in ("Leeds", "Bath", "Derby"):
        w.sheet(name, f"{name} branch\n\nProduct|Qtr 1|Qtr 2|Qtr 3|Qtr 4|Year")
        w("A4:A8", w.each("Tea|Coffee|Cocoa|Cakes|Soup"), *[w.whole(200, 900, 10)] * 4, "=SUM(B4:E4)")
        w("A9", "Total|=SUM(B4:B8)")
        w.fill(B9="F9")
    w.sheet("All", "All branches\n\nProduct|Qtr 1|Qtr 2|Qtr 3|Qtr 4|Year|Share")
    w("A4:A8", w.each("Tea|Coffee|Cocoa|Cakes|Soup"))
    w("B4:E8", "=SUM(Leeds:Derby!B4)")
    w("F4:F8", "=SUM(B4:E4)", "=F4/$F$9")
    w(
        "A9",
        "Total|=SUM(B4:B8)\n\nLeeds|=Leeds!F9\nBath|=Bath!F9\nDerby|=Derby!F9\nBest branch total|=MAX(B11:B13)",
    )
    w.fill(B9="G9")


def due_dates(w: Sketch) -> None:
    w.sheet(
        "Invoices",
        "Report date|2021-09-30\n\nInvoice|Customer|Issued|Terms|Due|Days overdue|Amount|Status|Late fee",
    )
    w(
        "A4:A19",
        w.count(501),
        w.last(),
        w.day(2021, 260),
        w.pick("14|30|30|60"),
        "=C4+D4",
        "=MAX(0,$B$1-E4)",
        w.money(80, 2400),
        '=IF(E4<$B$1,"Overdue","Current")',
        "=IF(F4>90,G4*5%,0)",
    )
    w.shown("E4:E19")
    w("F21", "Owed|=SUM(G4:G19)")
    w.sheet(
        "Project",
        "Start date|2021-03-01\nEnd date|2021-06-18\nCalendar days|=B2-B1\nWorking days|=NETWORKDAYS(B1,B2)\nWeeks|=B3/7\nYear|=YEAR(B1)\nReview date|=EDATE(B2,3)",
    )
    w.shown("B7:B7")
    w.shown("B3:B6", "General")


def projection(w: Sketch) -> None:
    w.sheet(
        "Model",
        """Kestrel Foods Ltd\nBalance check\n\n|Y01A|Y02A|Y03A|Y04F|Y05F|Y06F|Y07F\nASSUMPTIONS\nRevenue growth||=C16/B16-1|=D16/C16-1|=($D$16/$B$16)^(1/2)-1\nCost of sales % of revenue|=B17/B16|=C17/C16|=D17/D16|=AVERAGE($B$7:$D$7)\nSelling costs growth||=C19/B19-1|=D19/C19-1|5%|5%|5%|5%
        Tax rate||||30%|30%|30%|30%\nCapex||||20000|0|15000|0\nDebtor days|=B29/B16*365|=C29/C16*365|=D29/D16*365|=AVERAGE($B$11:$D$11)\nInterest rate||||10%|10%|10%|10%\nUseful life||||10|10|10|10\n\nPROFIT AND LOSS
        Revenue|260810|272241|295009|=D16*(1+E6)\nCost of sales|177782|184703|199052|=E16*E7\nGross profit|=B16-B17\nSelling costs|19204|20521|21719|=D19*(1+E8)\nDepreciation|10000|10000|10000|=E36/E13\nInterest|4200|3900|3500|=AVERAGE(E40,E42)*E12\nProfit before tax|=B18-SUM(B19:B21)\nTax|14100|15870|18030|=E22*E9\nProfit after tax|=B22-B23
        Net margin|=B24/B16\n\nBALANCE SHEET\nFixed assets|90000|80000|70000|=D28+E10-E20\nDebtors|35901|38112|42270|=E11*E16/365\nCash|7459|49830|93020|=D30+E24+E20-E10-(E29-D29)-E41\nTotal assets|=SUM(B28:B30)\nLoan|42000|39000|35000|=E42\nEquity|=B31-B32|=C31-C32|=D31-D32|=D33+E24\nTotal funding|=B32+B33\n
        Cost of assets|100000|100000|100000|=D36+E10\n\n\nDEBT SCHEDULE\nOpening||||=D32\nRepayment||||5000|5000|5000|5000\nClosing||||=E40-E41""",
    )
    w.fill_right("E", "H")
    w.fill(B18="H18", B22="H22", B24="H24", B25="H25", B31="H31", B34="H34")
    w("B2:H2", '=IF(ROUND(B31-B34,0)=0,"OK","ERROR")')


def discounting(w: Sketch) -> None:
    w.sheet(
        "WACC",
        "Cost of capital\n\nRisk free rate|4%\nBeta|1.2\nMarket return|10%\nCost of equity|=B3+B4*(B5-B3)\n\nCost of debt|7%\nTax rate|25%\nAfter-tax cost of debt|=B8*(1-B9)\n\nEquity|600000\nDebt|400000\nTotal capital|=B12+B13\nWeight of equity|=B12/B14\nWeight of debt|=B13/B14\nWACC|=B15*B6+B16*B10",
    )
    w.sheet(
        "DCF",
        """Year|1|2|3|4|5\nEBIT|84000|91500|99200|104800|112300\nTax on EBIT|=-B2*WACC!$B$9\nDepreciation|12000|12000|14000|14000|14000\nCapex|-15000|-30000|-10000|-10000|-14000\nFree cash flow|=SUM(B2:B5)\nDiscount factor|=1/(1+WACC!$B$17)^B1\nPresent value|=B6*B7\n
        Terminal growth|2%\nTerminal value|=F6*(1+B10)/(WACC!B17-B10)\nPV of terminal value|=B11*F7\nSum of PVs|=SUM(B8:F8)\nEnterprise value|=B12+B13\nLess debt|=WACC!B13\nEquity value|=B14-B15\nShares|50000\nValue per share|=B16/B17""",
    )
    w.fill(B3="F3", B6="F6", B7="F7", B8="F8")


def ratios(w: Sketch) -> None:
    w.sheet(
        "Accounts",
        """|2017|2018|2019\nSales|482300|529750|601420\nCost of sales|301150|322480|371900\nGross profit|=B2-B3\nOverheads|112400|121950|133700\nOperating profit|=B4-B5\nInterest|8200|7600|9100\nNet profit|=B6-B7\n
        Inventory|41200|46850|55300\nReceivables|63900|70100|84750\nCash|18400|29950|21600\nCurrent assets|=SUM(B10:B12)\nFixed assets|210000|224500|268000\nTotal assets|=B13+B14\nCurrent liabilities|58700|61300|79450\nLong term debt|95000|88000|110000\nEquity|=B15-B16-B17""",
    )
    w.fill_right("B", "D")
    w.sheet(
        "Ratios",
        """|2017|2018|2019\nGross margin|=Accounts!B4/Accounts!B2\nReturn on equity|=Accounts!B8/Accounts!B18\nReturn on average assets||=Accounts!C8/AVERAGE(Accounts!B15:C15)\nCurrent ratio|=Accounts!B13/Accounts!B16\nQuick ratio|=(Accounts!B13-Accounts!B10)/Accounts!B16\nInventory days|=Accounts!B10/Accounts!B3*365\nInterest cover|=Accounts!B6/Accounts!B7\nGearing|=Accounts!B17/(Accounts!B17+Accounts!B18)""",
    )
    w.fill_right("B", "D")
    w.fill(C4="D4")


def league(w: Sketch) -> None:
    w.sheet(
        "League", "Five-a-side league\n\nTeam|Won|Drawn|Lost|Played|For|Against|Diff|Points|Win %|Position"
    )
    w(
        "A4:A9",
        w.each("Owls|Foxes|Bees|Rams|Lions|Swans"),
        w.whole(1, 9),
        w.whole(0, 4),
        w.whole(0, 7),
        "=B4+C4+D4",
        w.whole(8, 35),
        w.whole(8, 35),
        "=F4-G4",
        "=B4*3+C4",
        "=B4/E4",
        "=RANK(I4,$I$4:$I$9)",
    )
    w.sheet("Health", "Name|Height (cm)|Weight (kg)|BMI|Category|Temp C|Temp F")
    w(
        "A2:A13",
        w.first(),
        w.whole(152, 195),
        w.whole(48, 110),
        "=C2/(B2/100)^2",
        '=IF(D2<18.5,"Under",IF(D2<25,"Normal",IF(D2<30,"Over","Obese")))',
        w.money(36, 39, 1),
        "=F2*9/5+32",
    )


def reception(w: Sketch) -> None:
    w.sheet(
        "Guests",
        "Seaview Guest House\n\nGuest|Room type|Arrive|Depart|Nights|Rate|Room cost|Breakfast|Breakfast cost|Bill|Deposit|Balance",
    )
    w(
        "A4:A17",
        w.people(),
        w.pick("Single|Double|Family"),
        w.day(2020, 12),
        lambda: w.day(2020, 9)().replace(day=w.whole(13, 20)()),
        "=D4-C4",
        '=IF(B4="Single",55,IF(B4="Double",80,110))',
        "=E4*F4",
        w.pick("Y|N"),
        '=IF(H4="Y",E4*$O$4,0)',
        "=G4+I4",
        "=J4*$O$5",
        "=J4-K4",
    )
    w.shown("E4:E17", "General")
    w(
        "N4",
        "Breakfast|9\nDeposit|25%\n\nGuests|=COUNTA(A4:A17)\nTakings|=SUM(J4:J17)\nLongest stay|=MAX(E4:E17)",
    )


def data_table(w: Sketch) -> None:
    w.sheet("Savings", "Deposit|5000\nRate|4%\n\nYear|Opening|Interest|Closing\n1|=B1|=B5*$B$2|=B5+C5")
    w("A6:A14", "=A5+1", "=D5", "=B6*$B$2", "=B6+C6")
    w("F1", "Simple interest|=B1*B2*10\nCompound interest|=D14-B1\nDifference|=G2-G1")
    w.sheet("Payments", "Loan|150000\n\nRate / years|10|15|20|25")
    w("A4:A8", w.each("3%|3.5%|4%|4.5%|5%"))
    w("B4:E8", "=PMT($A4/12,B$3*12,-$B$1)")


LESSONS = (
    two_pets,
    trips,
    broadband,
    vans,
    first_steps,
    absolute,
    conditions,
    sum_ifs,
    finders,
    cleaning,
    pocket_money,
    goal_seek,
    branches_summary,
    due_dates,
    projection,
    discounting,
    ratios,
    league,
    reception,
    data_table,
)
