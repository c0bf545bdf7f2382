"""What each choice in a derivation costs, in bits. A rule's price is the sum of its choices.

Picking one of n options costs log2(n). The constants are surcharges, which say how much rarer a form is in
real models than a plain count: each bit halves the odds.
"""

import math


def choice(options: int) -> float:
    return math.log2(max(options, 1))


# Any form that real rules seldom have, such as grouping by an amount or a total over all of one shift.
ODD = 4.0

# Tests
NEGATED = 1.0  # "other than E"
NUMERIC = 2.0  # a number against a constant
SET = 2.0  # "E or L"
END = 4.0  # the first or the last object
PHASE = 3.0  # every other step; twice this for every third
PERSON = 3.0  # one person by name
OPEN = 1.0  # a filter that leaves out only what never has a row
RELATION = 1.0
COMPARISON = 1.0  # two features of like type
DERIVED = 2.0  # a difference, a distance, or a lookup by value

# Groups
CELL = 0.5  # all dimensions but the codes: no rule is commoner than the one on how many codes a cell holds
ATTRIBUTE = 0.5
WEEK = 1.0  # seven numbered days
BLOCK = 2.0  # of a board
DIAGONAL = 3.0
STRIDE = 4.0  # k neighbours, or every k-th object
BOTH_ROLES = 0.0  # of a plain count
EITHER = 1.0  # the same for any other quantity

# Quantities
FILTER = 0.5
SUM = 1.0
DISTINCT = 2.0
SPREAD = 3.0
MEAN = 4.0
PEAK = 2.0
RUNNING_TOTAL = 4.0
WINDOW = 2.0
WINDOW_LENGTHS = {2: 1.0, 3: 2.0, 4: 2.0, 5: 2.0, 6: 2.5, 7: 0.0, 8: 3.0, 10: 3.0, 14: 2.0, 28: 3.0}
CONTRAST = 2.0  # one count against another
MULTIPLE = 3.0  # of another count, or of a fact
PREMISE = 1.0  # "if there is one of these"
BALANCE = 4.0  # between any two groups
MEETINGS = 5.0

# Links between two groups, and what is said of them
NEXT = {1: 0.0, 2: 3.0, 3: 6.0, 7: 4.0}  # by the number of steps
TABLED = 1.0
UNLISTED = 2.0  # the pairs that a table does not have
BESIDE = 2.0  # the next place in a row
RANKED = 3.0  # by an attribute
REQUIRED = 1.0  # the second follows, where a ban says that it does not
SOME = 2.0  # one of the linked groups will do
NARROWED = 1.5  # a pattern that holds only under a test
THIRD_STEP = 3.0
RUN = 0.0
DIFFERENCE = 2.0
NAMED_PAIR = 3.0
CLASH = 2.0  # two objects whose facts keep them apart
SYMMETRY = 2.0
ARITHMETIC = 5.0  # on chosen numbers and their positions

# Bounds
INEXACT = 1.0  # a bound on one side, other than "at most one"
OFFSET = 3.0  # from a fact
OWN_LIMITS, OWN_LIMIT = 2.0, 2.5  # a table of limits by person, and each entry
EXCEPTED = 2.0  # everyone but one
SINCE = 6.0  # a rule that began at some date
TWINS = -1.0  # both diagonals, or both roles, are likelier than either alone

# A rule up to this price is simple: a person would know at a glance whether it is one.
SIMPLE = 8.0
# No quantity is composed that is dearer than this. Its outer filters and its bound may add so much.
MOST, FINISH = 13.0, 4.0
