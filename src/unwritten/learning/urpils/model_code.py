"""L(M): each step down the paper's grammar costs the logarithm of its number of branches."""

from collections import defaultdict
from collections.abc import Sequence
from math import log2

from unwritten.learning.codes import real, universal
from unwritten.learning.urpils.constraints import Conjunction, Constraint, Count, Frame, Pairwise
from unwritten.learning.urpils.vocabulary import Vocabulary
from unwritten.rules.syntax import Arithmetic, Attribute, Call, Compare, Expression, Name, Not, Number

# The grammar's nonterminals: C_V, C_F, C_T, NF, NE and the arithmetic operator.
_VARIABLES, _FILTER, _TARGET, _COMPARISON, _NUMERIC, _OPERATOR = map(log2, (3, 8, 7, 3, 6, 4))


def model_bits(constraints: Sequence[Constraint], vocabulary: Vocabulary) -> float:
    """Pairwise constraints with the same variables and target are merged, as in lines 3 to 7 of Filter."""
    merged: defaultdict[tuple[Frame, bool], list[Conjunction]] = defaultdict(list)
    lengths = []
    for constraint in constraints:
        if isinstance(constraint, Pairwise):
            merged[constraint.frame, constraint.requires].append(constraint.filter)
        else:
            lengths.append(_count_bits(constraint, vocabulary))
    lengths += (_pairwise_bits(filters, requires, vocabulary) for (_, requires), filters in merged.items())
    return universal(len(lengths) + 1) + sum(lengths)


def _count_bits(constraint: Count, vocabulary: Vocabulary) -> float:
    condition = _conjunction_bits(constraint.filter, vocabulary)
    summed = len(vocabulary.x)  # a bit for each dimension: whether the sum runs over it
    bounds = universal(constraint.low + 1) + universal(constraint.high + 1)
    return _VARIABLES + condition + _TARGET + summed + bounds


def _pairwise_bits(filters: list[Conjunction], requires: bool, vocabulary: Vocabulary) -> float:
    dimensions = len(vocabulary.x)
    condition = dimensions * (_FILTER + 2 * _variable_bits(vocabulary)) + (dimensions - 1) * _FILTER
    if filters != [()]:
        # Each alternative brings one connective: "and" for the first, "or" for the rest.
        condition += sum(_FILTER + _conjunction_bits(conjunction, vocabulary) for conjunction in filters)
    # "not f(x) or f(y)" has four nodes, and "not f(x) or not f(y)" five.
    return _VARIABLES + condition + (4 if requires else 5) * _TARGET


def _conjunction_bits(conjunction: Conjunction, vocabulary: Vocabulary) -> float:
    if not conjunction:
        return _FILTER
    return (len(conjunction) - 1) * _FILTER + sum(atom_bits(atom, vocabulary) for atom in conjunction)


def atom_bits(atom: Expression, vocabulary: Vocabulary) -> float:
    """A filter without "and" and "or"."""
    variable = _variable_bits(vocabulary)
    match atom:
        case Not(operand):
            return _FILTER + atom_bits(operand, vocabulary)
        case Compare((Name(), Name()), ("=" | "!=",)):
            return _FILTER + 2 * variable
        case Compare(operands, operators):
            negation = _FILTER if operators == ("!=",) else 0
            return negation + _FILTER + _COMPARISON + sum(_term_bits(term, vocabulary) for term in operands)
        case Call(_, arguments):
            return _FILTER + log2(len(vocabulary.predicates)) + len(arguments) * variable
    return _FILTER + log2(len(vocabulary.predicates)) + variable


def _term_bits(term: Expression, vocabulary: Vocabulary) -> float:
    match term:
        case Number(value):
            return _NUMERIC + real(value)
        case Arithmetic(_, left, right):
            return _NUMERIC + _OPERATOR + _term_bits(left, vocabulary) + _term_bits(right, vocabulary)
        case Call("abs" | "floor" | "ceil", (operand,)):
            return _NUMERIC + _term_bits(operand, vocabulary)
        case Name() | Attribute() | Call("position"):
            return _NUMERIC + log2(len(vocabulary.measures)) + _variable_bits(vocabulary)
    raise ValueError(f"the paper's grammar has no term like {term}")


def _variable_bits(vocabulary: Vocabulary) -> float:
    return log2(len(vocabulary.x) + len(vocabulary.y))
