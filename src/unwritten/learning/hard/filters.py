"""The filters of a grouping, in a form that lets a quantity be read under all of them at once."""

import numpy as np

from unwritten.grammar.groups import Groups
from unwritten.grammar.tests import Test
from unwritten.ground.arrays import groups as numbered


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
        self.prices = np.array([sum(test.price for test in some) for some in self.tests])
        self.are_codes = np.array([len(some) == 1 and bool(some[0].label) for some in self.tests])
        self.singles = sum(len(some) < 2 for some in self.tests)
        place = {some: k for k, some in enumerate(self.tests)}
        # Per filter: the two that lack one of its tests. The last number stands for none.
        self.parents = np.array(
            [
                [place.get(part, 0) if len(some) > 1 else len(some) - 1 for part in (some[:1], some[1:])]
                for some in self.tests
            ]
        )
