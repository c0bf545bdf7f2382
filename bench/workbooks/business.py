"""Workbooks like those of offices and households: forms, ledgers and financial models."""

# Each line of text is a row of a sheet, however long.
# ruff: noqa: E501

from bench.workbooks.sketch import MONTHS, Sketch


def invoice(w: Sketch) -> None:
    w.sheet(
        "Invoice",
        """Oak & Ash Joinery|||Invoice no|1047\n12 Mill Lane|||Date|2024-03-11\n|||Terms (days)|30\n|||Due date|=E2+E3\n
        Description|Qty|Unit price|Discount|Amount\nShelving|4|85|10%\nDoor|1|240\nHinges|12|3.75\nLabour|9.5|42|5%\nDelivery|1|35""",
    )
    w.shown("E4:E4")
    w("E7:E15", '=IF(B7="","",B7*C7*(1-D7))')
    w(
        "D16",
        "Subtotal|=SUM(E7:E15)\nTax rate|8.25%\nSales tax|=E16*E17\nShipping|25\nTotal|=E16+E18+E19\nPaid|500\nBalance due|=E20-E21",
    )


def household(w: Sketch) -> None:
    w.sheet(
        "Budget",
        f"""Family budget\n\n|{MONTHS}|Year\nIncome\nSalary\nSide work\nTotal income|=SUM(B5:B6)\n\nExpenses\nRent\nFood\nPower
        Phone\nTravel\nFun\nTotal expenses|=SUM(B10:B15)\n\nLeft over|=B7-B16\nSavings to date|=B18|=B19+C18\nSaved %|=B18/B7""",
    )
    for row, what in {
        5: "3200",
        6: w.whole(0, 600, 50),
        10: "1100",
        11: w.whole(380, 520, 10),
        12: w.whole(70, 160),
        13: "45",
        14: w.whole(60, 300, 20),
        15: w.whole(50, 250, 25),
    }.items():
        w(f"B{row}:M{row}", what)
    w.fill_right("B", "M")
    w.fill(C19="M19")
    for row in (5, 6, 7, *range(10, 17), 18):
        w(f"N{row}", f"=SUM(B{row}:M{row})")


def variance(w: Sketch) -> None:
    w.sheet(
        "Event",
        """Wedding budget\n\nVenue|Estimated|Actual|Difference\nHall|2500|2650\nTables|400|400\nLights|300|275\nSubtotal\n
        Food|Estimated|Actual|Difference\nDinner|3800|4120\nCake|450|425\nDrinks|1200|1385\nStaff|600|600\nSubtotal\n
        Other|Estimated|Actual|Difference\nFlowers|700|640\nMusic|900|950\nSubtotal\n\nGrand total""",
    )
    for first, last in ((4, 6), (10, 13), (17, 18)):
        w(f"D{first}:D{last}", f"=B{first}-C{first}")
        w(f"B{last + 1}:D{last + 1}", f"=SUM(B{first}:B{last})")
    w("B21:D21", "=B7+B14+B19")


def timesheet(w: Sketch) -> None:
    w.sheet(
        "Week",
        "Timesheet\nWeek starting|2024-05-06\nHourly rate|18.5\n\nDate|In|Lunch out|Lunch in|Out|Hours|Regular|Overtime\n=B2",
    )
    w("A7:A15", "=A6+1")
    w.shown("A6:A15")
    w(
        "B6:B15",
        w.pick("08:00|08:15|07:45|09:00"),
        w.pick("12:00|12:30"),
        w.pick("13:00|13:15"),
        w.pick("16:30|17:00|17:45|18:30"),
        "=((E6-B6)-(D6-C6))*24",
        "=MIN(F6,8)",
        "=F6-G6",
    )
    w(
        "E16",
        "Total|=SUM(F6:F15)|=SUM(G6:G15)|=SUM(H6:H15)\nRate||=B3|=B3*1.5\nPay||=G16*G17|=H16*H17\nTotal pay|||=G18+H18",
    )


def cheque_book(w: Sketch) -> None:
    w.sheet("Register", "Date|Payee|Category|Debit|Credit|Balance\n2024-01-01|Opening||||1520.4")
    w("A3:A42", w.days(2024, 4), w.last(), w.pick("Food|Fuel|Home|Fun"), w.money(5, 180), "", "=F2-D3+E3")
    for row in (8, 17, 29, 38):
        w(f"C{row}:C{row}", "Pay", "", "1450")
    w("H1", "Category|Spent|Share\nFood\nFuel\nHome\nFun\nTotal|=SUM(I2:I5)")
    w("I2:I5", "=SUMIF(C:C,H2,D:D)", "=I2/I$6")


def mortgage(w: Sketch) -> None:
    w.sheet(
        "Mortgage",
        """Price|320000\nDown payment|20%\nLoan amount|=B1*(1-B2)\nAnnual rate|5.25%\nYears|3\nMonthly rate|=B4/12\nPayments|=B5*12
        Monthly payment|=-PMT(B6,B7,B3)\nTotal paid|=B8*B7\nTotal interest|=B9-B3\n\nNo|Opening|Payment|Interest|Principal|Closing|Interest to date""",
    )
    w("A13:A48", w.count(), "=F12", "=$B$8", "=B13*$B$6", "=C13-D13", "=B13-E13", "=SUM(D$13:D13)")
    w("B13", "=B3")


def statements(w: Sketch) -> None:
    years = "|2021A|2022A|2023F|2024F|2025F|2026F|2027F"
    w.sheet(
        "Assumptions",
        f"""{years}\nRevenue growth||=Income!C2/Income!B2-1|8%|8%|7%|6%|5%\nCost of sales %|=Income!B3/Income!B2|=Income!C3/Income!C2|58%|58%|57%|57%|56%
        Admin %|=Income!B5/Income!B2|=Income!C5/Income!C2|15%|15%|15%|15%|15%\nCapex|||900|1200|800|800|1000\nReceivable days|||45|45|42|40|40\n\nTax rate|30%\nInterest rate|9%\nDepreciation rate|12%""",
    )
    w.sheet(
        "Income",
        f"""{years}\nRevenue|18450|20130|=C2*(1+Assumptions!D2)\nCost of sales|10920|11790|=D2*Assumptions!D3\nGross profit|=B2-B3
        Admin|2810|3055|=D2*Assumptions!D4\nEBITDA|=B4-B5\nDepreciation|640|705|=Schedules!D5\nInterest|410|380|=Schedules!C11*Assumptions!$B$9
        Profit before tax|=B6-B7-B8\nTax|1101|1275|=D9*Assumptions!$B$8\nNet profit|=B9-B10\n\nNet margin|=B11/B2""",
    )
    w.fill_right("B", "H")
    w.fill_right("D", "H")
    w.sheet(
        "Schedules",
        f"""{years}\nFixed assets\nOpening|||=C6\nAdditions|||=Assumptions!D5\nDepreciation|||=D3*Assumptions!$B$10\nClosing||6240|=D3+D4-D5\n
        Debt\nOpening|||=C11\nRepayment|||500|500|750|750|750\nClosing||4200|=D9-D10\n\nReceivables||2480|=Income!D2*Assumptions!D6/365""",
    )
    w.fill_right("D", "H")
    w.sheet(
        "Cash",
        f"""{years}\nNet profit|||=Income!D11\nDepreciation|||=Income!D7\nChange in receivables|||=Schedules!C13-Schedules!D13\nOperating cash flow|||=SUM(D2:D4)
        Capex|||=-Schedules!D4\nDebt repaid|||=-Schedules!D10\nNet cash flow|||=SUM(D5:D7)\nOpening cash|||=C10\nClosing cash||1310|=D8+D9""",
    )
    w.fill_right("D", "H")


def valuation(w: Sketch) -> None:
    w.sheet(
        "DCF",
        """Discount rate|11%\nTerminal growth|2.5%\nTax rate|25%\nNet debt|1850\nShares|420\n\nYear|1|2|3|4|5\nEBIT|820|905|990|1060|1125
        Less tax|=-B8*$B$3\nDepreciation|140|150|165|170|180\nCapex|-210|-220|-200|-190|-190\nFree cash flow|=SUM(B8:B11)
        Discount factor|=1/(1+$B$1)^B7\nPresent value|=B12*B13""",
    )
    w.fill_right("B", "F")
    w(
        "A16",
        """Sum of PV|=SUM(B14:F14)\nTerminal value|=F12*(1+B2)/(B1-B2)\nPV of terminal value|=B17*F13\nEnterprise value|=B16+B18
        Equity value|=B19-B4\nValue per share|=B20/B5""",
    )


def balance_sheet(w: Sketch) -> None:
    w.sheet(
        "Balance",
        """|2022|2023\nCurrent assets\nCash|11874|14302\nReceivables|8420|9115\nInventory|15600|13980\nTotal current assets|=SUM(B3:B5)
        Fixed assets\nProperty|64000|71500\nLess depreciation|-12400|-16950\nTotal fixed assets|=SUM(B8:B9)\nGoodwill|5000|5000\nTotal assets|=B6+B10+B11\n
        Payables|8060|9340\nTax due|3145|2870\nTotal current liabilities|=B14+B15\nLong-term debt|30000|27500\nTotal liabilities|=B16+B17
        Share capital|25000|25000\nRetained earnings|26289|32237\nTotal equity|=B19+B20\nTotal liabilities and equity|=B18+B21\n
        Current ratio|=B6/B16\nQuick ratio|=(B6-B5)/B16\nDebt ratio|=B18/B12\nWorking capital|=B6-B16\nDebt to equity|=B18/B21""",
    )
    w.fill_right("B", "C")


def orders(w: Sketch) -> None:
    w.sheet("Orders", "Order|Date|Month|Region|Item|Units|Price|Sales|Shipping|Shipped|Days")
    w(
        "A2:A81",
        w.count(5001),
        w.days(2023, 3),
        '=TEXT(B2,"mmm")',
        w.pick("East|West|North"),
        w.pick("Desk|Lamp|Chair|Shelf|Rug"),
        w.whole(1, 24),
        "=VLOOKUP(E2,Lists!$A$2:$B$6,2,0)",
        "=F2*G2",
        "=IF(H2>500,0,15)",
        w.day(2024, 30),
        "=J2-B2",
    )
    w.sheet("Lists", "Item|Price\nDesk|249\nLamp|34.5\nChair|89\nShelf|59.99\nRug|120")
    w.sheet(
        "Report",
        "Sales by region\n\n|East|West|North|Total\nDesk\nLamp\nChair\nShelf\nRug\nTotal\n\nOrders|=COUNT(Orders!A2:A81)\nAverage order|=AVERAGE(Orders!H2:H81)\nBest item|=INDEX(A4:A8,MATCH(MAX(E4:E8),E4:E8,0))",
    )
    w("B4:D8", "=SUMIFS(Orders!$H:$H,Orders!$E:$E,$A4,Orders!$D:$D,B$3)")
    w("E4:E8", "=SUM(B4:D4)")
    w("B9:E9", "=SUM(B4:B8)")


def payslips(w: Sketch) -> None:
    w.sheet("Salary", "Name|Grade|Basic|Housing|Travel|Gross|Pension|Tax|Deductions|Net pay")
    w(
        "A2:A21",
        w.people(),
        w.pick("A|B|C"),
        w.whole(12000, 60000, 500),
        "=C2*20%",
        '=IF(B2="A",3000,IF(B2="B",2000,1200))',
        "=SUM(C2:E2)",
        "=MIN(C2*12%,5400)",
        "=IF(F2>40000,(F2-40000)*0.2+1500,F2*0.0375)",
        "=G2+H2",
        "=F2-I2",
    )


def expenses(w: Sketch) -> None:
    w.sheet(
        "Claim",
        "Expense claim\nMileage rate|0.655\n\nDate|Purpose|Start|End|Miles|Mileage|Hotel|Meals|Other|Total",
    )
    w(
        "A5:A13",
        w.days(2024, 6),
        w.pick("Client|Training|Audit"),
        w.whole(41000, 41050),
        w.whole(41080, 41300),
        "=D5-C5",
        "=E5*$B$2",
        w.whole(90, 180, blank=0.6),
        w.whole(12, 60, blank=0.3),
        w.whole(4, 30, blank=0.7),
        "=SUM(F5:I5)",
    )
    w("E14:J14", "=SUM(E5:E13)")
    w("I15", "Advance|200\nDue to you|=J14-J15")


def attendance(w: Sketch) -> None:
    w.sheet("March", "Name|" + "|".join(map(str, range(1, 16))) + "|Present|Absent|Leave|Attendance")
    w(
        "A2:A15",
        w.people(),
        *[w.pick("P|P|P|P|P|A|L")] * 15,
        '=COUNTIF(B2:P2,"P")',
        '=COUNTIF(B2:P2,"A")',
        '=COUNTIF(B2:P2,"L")',
        "=Q2/15",
    )
    w("A16", "Present")
    w("B16:P16", '=COUNTIF(B2:B15,"P")')


def depreciation(w: Sketch) -> None:
    w.sheet(
        "Asset",
        "Cost|48000\nSalvage|6000\nLife|8\nDeclining rate|25%\n\nYear|Straight line|Book value|Declining|Book value|Sum of years",
    )
    w("A7:A14", w.count(), "=SLN($B$1,$B$2,$B$3)", "=C6-B7", "=E6*$B$4", "=E6-D7", "=SYD($B$1,$B$2,$B$3,A7)")
    w("C7", "=B1-B7|=B1*B4|=B1-D7")


def project(w: Sketch) -> None:
    w.sheet("Plan", "Task|Owner|Start|Days|End|Done|Days left|Budget|Spent|Status")
    w(
        "A2:A15",
        w.count(1, "Task {}"),
        w.first(),
        w.days(2024, 9),
        w.whole(2, 20),
        "=C2+D2-1",
        w.pick("0|0.25|0.5|0.8|1"),
        "=D2*(1-F2)",
        w.whole(500, 4000, 100),
        w.whole(300, 4200, 10),
        '=IF(F2=1,"Complete",IF(F2=0,"Not started","In progress"))',
    )
    w.shown("E2:E15")


BUSINESS = [invoice, household, variance, timesheet, cheque_book, mortgage, statements, valuation]
BUSINESS += [balance_sheet, orders, payslips, expenses, attendance, depreciation, project]
