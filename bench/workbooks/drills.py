"""Workbooks like the practice files of office manuals: one or two functions each, on a short list."""

# Each line of text is a row of a sheet, however long.
# ruff: noqa: E501

from bench.workbooks.sketch import MONTHS, Sketch


def phone_plans(w: Sketch) -> None:
    w.sheet(
        "Plans",
        """|Red|Green|Blue\nInitial costs\nPhone|0|500|0\n\nMonthly costs\nPlan|19|35|55\nTaxes and fees|9.5|0|0\nPhone rental|30|0|0
        Extra data|=B13*B14\nMonthly total|=SUM(B6:B9)\n\nData\nExtra GB|2|2|2\nPrice per GB|20|15|5\n\nTwo year total|=B10*24+B3""",
    )
    w.fill_right("B", "D")


def bonuses(w: Sketch) -> None:
    w.sheet("Bonus", "Sales bonuses\n\nName|Branch|Jan|Feb|Mar|Total|Target|Both|Either|Bonus|Comment")
    w(
        "A4:A17",
        w.people(),
        w.pick("Leeds|York|Hull"),
        *[w.whole(2000, 9000, 10)] * 3,
        "=SUM(C4:E4)",
        w.pick("15000|16000|18000"),
    )
    w(
        "H4:H17",
        "=AND(C4>4000,D4>4000)",
        '=IF(OR(B4="York",F4>18000),"Yes","No")',
        "=IF(F4>G4,(F4-G4)*$B$20,0)",
        '=IF(J4>0,"Well done","")',
    )
    w(
        "A20",
        "Bonus rate|12%\nTop seller|=INDEX(A4:A17,MATCH(MAX(F4:F17),F4:F17,0))\nBonuses paid|=SUM(J4:J17)",
    )


def wages(w: Sketch) -> None:
    w.sheet(
        "Wages",
        "Weekly wages\n\nCode|Name|Hours|Rate|Normal hours|Overtime hours|Gross|Tax|Insurance|Net|Annual",
    )
    w(
        "A4:A13",
        w.count(1, "E{:03}"),
        w.people(),
        w.pick("35|38|40|42|45|48"),
        w.pick("12.5|15|18.75|22"),
        "=IF(C4>40,40,C4)",
        "=C4-E4",
        "=E4*D4+F4*D4*1.5",
        "=G4*18%",
        "=G4*1%",
        "=G4-(H4+I4)",
        "=J4*52",
    )
    w("B15", "Total|=SUM(C4:C13)\nAverage|=AVERAGE(C4:C13)")
    w("G15:K15", "=SUM(G4:G13)")


def mathematics(w: Sketch) -> None:
    w.sheet("Maths", "Number|Divisor|Remainder|Quotient|Root|Cube|Even|Odd")
    w(
        "A2:A11",
        w.whole(11, 240),
        w.whole(2, 9),
        "=MOD(A2,B2)",
        "=QUOTIENT(A2,B2)",
        "=SQRT(A2)",
        "=POWER(B2,3)",
        "=EVEN(A2)",
        "=ODD(A2)",
    )
    w.sheet("Statistics", "Pupil|Mark")
    w("A2:A21", w.people(), w.whole(52, 80, 2, blank=0.15))
    w(
        "D2",
        "Mode|=MODE(B2:B21)\nMedian|=MEDIAN(B2:B21)\nAbsent (blank)|=COUNTBLANK(B2:B21)\nSat the test|=COUNT(B2:B21)\nUpper quartile|=QUARTILE(B2:B21,3)\nSecond highest|=LARGE(B2:B21,2)",
    )


def repayments(w: Sketch) -> None:
    w.sheet(
        "Loan",
        "Car loan\n\nPrice|18500\nDeposit|2500\nLoan|=B3-B4\nInterest rate|6.5%\nTerm in years|4\nRepayment|=PMT(B6/12,B7*12,B5)\nTotal repaid|=B8*B7*12\nCost of credit|=B9+B5",
    )
    w.sheet(
        "Rate", "Borrowed|8000\nMonths|48\nPayment|-200\nMonthly rate|=RATE(B2,B3,B1)\nAnnual rate|=B4*12"
    )


def scenarios(w: Sketch) -> None:
    w.sheet(
        "Model",
        """Scenario|2\n\nYear|2020|2021|2022|2023|2024\nBest|12%|11%|10%|9%|9%\nBase|7%|6.5%|6%|5%|4%\nWorst|1%|2%|2%|1.5%|1%\nGrowth|=CHOOSE($B$1,B4,B5,B6)\n
        Turnover|260129|=B9*(1+C7)\nCost of sales|=B9*$B$17\nGross profit|=B9-B10\nOverheads|31400|=B12*(1+$B$18)\nProfit before tax|=B11-B12\nTax|=IF(B13>0,B13*$B$19,0)\nProfit after tax|=B13-B14\n
        Cost ratio|68%\nInflation|3%\nTax rate|30%""",
    )
    w.fill(B7="F7", C9="F9", B10="F10", B11="F11", C12="F12", B13="F13", B14="F14", B15="F15")


def kennels(w: Sketch) -> None:
    w.sheet("Stays", "Pet|Type|Size|Nights|Rate|Food|Cost|Deposit|Balance|Large dog")
    w(
        "A2:A19",
        w.first(),
        w.pick("Dog|Dog|Cat|Rabbit"),
        w.pick("Small|Medium|Large"),
        w.whole(1, 14),
        '=IF(B2="Dog",25,IF(B2="Cat",18,10))',
        "=D2*3.5",
        "=D2*E2+F2",
        "=G2/4",
        "=G2-H2",
        '=IF(AND(B2="Dog",C2="Large"),"Yes","No")',
    )
    w(
        "L2",
        'Dogs|=COUNTIF(B2:B19,"Dog")\nSmall dog income|=SUMIFS(G2:G19,B2:B19,"Dog",C2:C19,"Small")\nStays over 7 nights|=COUNTIF(D2:D19,">7")',
    )


def takings(w: Sketch) -> None:
    w.sheet(
        "Takings",
        f"Cafe takings\n\n|{MONTHS[:15]}|Total|Average|Share\nCoffee\nTea\nCakes\nLunches\nTotal\nVAT\nWith VAT\nChange\n\nVAT rate|15%",
    )
    w("B4:E7", w.whole(300, 2400, 5))
    w("F4:F7", "=SUM(B4:E4)", "=AVERAGE(B4:E4)", "=F4/$F$8")
    w("B8:F8", "=SUM(B4:B7)")
    w("B9:F9", "=B8*$B$13")
    w("B10:F10", "=B8+B9")
    w("C11:E11", "=(C8-B8)/B8")


DRILLS = [phone_plans, bonuses, wages, mathematics, repayments, scenarios, kennels, takings]
