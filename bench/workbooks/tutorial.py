"""The example sheet of TaCLe (Kolb, Paramonov, Guns and De Raedt, 2017), as values."""

from pathlib import Path

from openpyxl import Workbook

PEOPLE = ["Diana Coolen", "Marc Desmet", "Kris Goossens", "Birgit Kenis"]
QUARTERS = ["1st Quarter", "2nd Quarter", "3rd Quarter", "4th Quarter"]
SOLD = [(0, 5), (1, 10), (1, 8), (0, 9), (3, 15), (1, 8), (3, 2), (0, 20), (1, 3), (2, 19)]
CONTACTS = [("Frank", 1, 0), ("Sarah", 3, 2), ("George", 3, 2), ("Mary", 2, 0), ("Tim", 4, 3)]

# By the row and column of each table's corner.
TABLES = {
    (1, 1): [
        ["ID", "Salesperson", *QUARTERS, "Total", "Rank", "Label", "Items sold total", "Max items sold"],
        [1, PEOPLE[0], 353, 378, 396, 387, 1514, 2, "Great", 34, 20],
        [2, PEOPLE[1], 370, 408, 387, 386, 1551, 1, "Great", 29, 10],
        [3, PEOPLE[2], 175, 146, 167, 203, 691, 3, "Low", 19, 19],
        [4, PEOPLE[3], 93, 98, 96, 105, 392, 4, "Low", 17, 15],
    ],
    (7, 2): [
        ["Total", 991, 1030, 1046, 1081, 4148],
        ["Average", 247.75, 257.5, 261.5, 270.25, 1037],
        ["Max", 370, 408, 396, 387, 1551],
        ["Min", 93, 98, 96, 105, 392],
    ],
    (7, 10): [["Salesperson", "Items sold"], *([PEOPLE[who], items] for who, items in SOLD)],
    (13, 1): [
        ["Quarter", "Income", "Expenses", "Total"],
        ["Q1", 991, 212, 779],
        ["Q2", 1030, 710, 1099],
        ["Q3", 1046, 137, 2008],
        ["Q4", 1081, 240, 2849],
    ],
    (20, 1): [
        ["Customer", "Contact", "Contact Name"],
        *([name, n, PEOPLE[who]] for name, n, who in CONTACTS),
    ],
}

INTENDED = {
    "G2:G5": "=SUM(C2:F2)",
    "H2:H5": "=RANK(G2,$G$2:$G$5)",
    "J2:J5": "=SUMIF($J$8:$J$17,B2,$K$8:$K$17)",
    "K2:K5": "=MAXIFS($K$8:$K$17,$J$8:$J$17,B2)",
    "C7:G7": "=SUM(C2:C5)",
    "C8:G8": "=AVERAGE(C2:C5)",
    "C9:G9": "=MAX(C2:C5)",
    "C10:G10": "=MIN(C2:C5)",
    **{f"B{14 + k}": f"={letter}$7" for k, letter in enumerate("CDEF")},
    "D14": "=B14-C14",
    "D15:D17": "=D14+B15-C15",
    "C21:C25": "=VLOOKUP(B21,$A$2:$B$5,2,FALSE)",
}
MARY = "C24"


def write(path: Path) -> Path:
    book = Workbook()
    for (top, left), rows in TABLES.items():
        for i, row in enumerate(rows):
            for j, value in enumerate(row):
                book.active.cell(top + i, left + j, value)
    book.save(path)
    return path
