"""Sheets of values, made without a spreadsheet: a long list of orders, and random numbers."""

import random
from pathlib import Path

from openpyxl import Workbook

TITLES = ["Order", "Item", "Region", "Qty", "Price", "Discount", "Gross", "Net", "Tax", "Shipping", "Total"]
TITLES += ["Unit cost", "Profit", "Margin", "Running"]
COMPUTED = "EGHIKMNO"  # the columns of `long_orders` that have formulas


def long_orders(path: Path, records: int, seed: int) -> Path:
    draw = random.Random(seed)
    prices = {f"P{k:03}": round(draw.uniform(2, 90), 2) for k in range(50)}
    book = Workbook(write_only=True)
    orders, goods = book.create_sheet("Orders"), book.create_sheet("Goods")
    orders.append(TITLES)
    running = 0.0
    for k in range(records):
        item, quantity, off = draw.choice([*prices]), draw.randint(1, 50), draw.choice([0, 0.05, 0.1])
        shipping, cost = round(draw.uniform(3, 25), 2), round(draw.uniform(1, 40), 2)
        gross = quantity * prices[item]
        net = gross * (1 - off)
        total, profit = net + net * 0.2 + shipping, net - quantity * cost
        running += total
        typed = [50_000 + k, item, draw.choice("NSEW"), quantity, prices[item], off]
        orders.append([*typed, gross, net, net * 0.2, shipping, total, cost, profit, profit / net, running])
    for row in [("Item", "Price"), *prices.items()]:
        goods.append(row)
    book.save(path)
    return path


def random_numbers(path: Path, seed: int) -> Path:
    """From 3 to 60 rows of digits, counts, amounts or fractions. The last title may be Total."""
    draw = random.Random(seed)
    kinds = [
        lambda: draw.randint(0, 9),
        lambda: draw.randint(1, 100),
        lambda: draw.randrange(100, 5000, 50),
        lambda: round(draw.uniform(0, 1000), 2),
        draw.random,
    ]
    width = draw.randint(3, 12)
    columns = [draw.choice(kinds) for _ in range(width)] if seed % 2 else [draw.choice(kinds)] * width
    book = Workbook()
    book.active.append(["Name", *(f"Field {k}" for k in range(width - 1)), draw.choice(["Total", "Other"])])
    for k in range(draw.choice([3, 5, 8, 12, 30, 60])):
        book.active.append([f"Line {k}", *(column() for column in columns)])
    book.save(path)
    return path
