"""A formula that has been recovered for some cells of a vector."""

from dataclasses import dataclass, field

from unwritten.ground.rows import Floats, Ints
from unwritten.sheets.book import Place
from unwritten.sheets.tables import Vector
from unwritten.sheets.terms import Term


@dataclass(frozen=True, eq=False)
class Formula:
    target: Vector
    term: Term
    records: Ints  # in which it holds
    exceptions: Ints  # the records in which it should, and does not
    expected: Floats = field(repr=False)  # per record of the table
    saved: Floats = field(repr=False)  # per record: the bits that need not be sent where it holds
    price: float  # the bits that say the formula and its exceptions
    precision: float = 0  # by how much a cell may differ from the term's value
    digits: int | None = None  # it holds only when rounded to so many decimals
    loose: bool = False  # it holds only if the cells that it reads had more digits than they show

    @property
    def gain(self) -> float:
        return float(self.saved[self.records].sum()) - self.price

    def places(self, records: Ints) -> list[Place]:
        return [self.target.place(record) for record in records.tolist()]
