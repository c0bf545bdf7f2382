"""The filters of a grouping, in a form that lets a quantity be read under all of them at once."""

import numpy as np

from unwritten.grammar import prices
from unwritten.grammar.groups import Groups
from unwritten.grammar.tests import Test
from unwritten.ground.arrays import groups as numbered
from unwritten.rules.syntax import Member

# It takes so many empty groups to show that something is closed.
_CLOSED = 8


class Filters:
    """A grouping's filters as a matrix. Groups that no filter tells apart are of one *class*."""

    def __init__(self, groups: Groups, narrowings: list[tuple[Test, ...]]) -> None:
        tests = list(dict.fromkeys(test for some in narrowings for test in some))
        masks = {test: groups.holds(test.condition) for test in tests}
        packed = np.packbits([np.ones(len(groups), bool), *masks.values()], 0)
        first, self.classes = numbered(list(packed))
        rows = {some: np.all([first >= 0, *(masks[t][first] for t in some)], 0) for some in narrowings}
        different = {row.tobytes(): some for some, row in reversed(rows.items()) if row.any()}
        self.tests = [some for some in narrowings if not some or different.get(rows[some].tobytes()) == some]
        self.matrix = np.array([rows[some] for some in self.tests], float)
        used = np.bincount(self.classes, groups.tally().values) > 0 if groups.vocabulary.sifts else first >= 0

        def price(test: Test, some: tuple[Test, ...]) -> float:
            """To leave out only groups that are always empty, such as closed days, says next to nothing."""
            others = np.all([first >= 0, *(masks[t][first] for t in some if t is not test)], 0)
            left_out = others & ~rows[some]
            is_closed = sizes[left_out].sum() >= _CLOSED and not used[left_out].any()
            return min(test.price, prices.OPEN) if is_closed else test.price

        sizes, codes = np.bincount(self.classes), {*groups.schema.codes}
        self.prices = np.array([sum(price(test, some) for test in some) for some in self.tests])
        self.are_codes = np.array([len(some) == 1 and bool(some[0].label) for some in self.tests])
        self.have_lists = np.array(
            [any(isinstance(t.condition, Member) and t.axes <= codes for t in some) for some in self.tests]
        )
        self.singles = sum(len(some) < 2 for some in self.tests)
        place = {some: k for k, some in enumerate(self.tests)}
        # Per filter: the two that lack one of its tests. The last number stands for none.
        self.parents = np.array(
            [
                [place.get(part, 0) if len(some) > 1 else len(some) - 1 for part in (some[:1], some[1:])]
                for some in self.tests
            ]
        )
