"""Identifiers for users' names that are free in MiniZinc and in Python alike."""

import keyword
import re
import unicodedata
from collections.abc import Hashable

from unwritten.rules.walk import fresh

_MINIZINC = """
ann annotation any array bool case constraint default diff div else elseif endif enum false float function
if in include infinity int intersect let list maximize minimize mod not of op opt output par predicate
record satisfy set solve string subset superset symdiff test then true tuple type union var variant_record
where xor
"""
# Annotations without arguments share the variables' namespace.
_ANNOTATIONS = """
add_to_output annotated_expression array_check_form anti_first_fail bounds bounds_propagation cache_result
complete ctx_mix ctx_neg ctx_pos ctx_root debug_mode dom_w_deg domain domain_change_constraint
domain_propagation empty_annotation first_fail impact input_order is_defined_var is_reverse_map largest
max_regret maybe_partial most_constrained no_cse no_output occurrence output_only output_var random
restart_none rhs_from_assignment smallest value_propagation var_is_introduced
"""
_FAMILIES = re.compile(r"(activity|afc)_(size_)?m(in|ax)$|mzn_|fzn_|indomain|outdomain|promise_|X_INTRO")
# What the models themselves define or call.
_OWN = """
abs all any array1d cost cp different_where floor_div forall exists index_of isinstance len main math max
min model negate objective premise print product range round sum sys value_of zip dict next set
agree calendar circuit clock cumulative datetime decimal disjunctive distinct_where hypot nvalue peak_of
routes solver spaced str list enumerate
"""
_RESERVED = frozenset([*keyword.kwlist, *f"{_MINIZINC} {_ANNOTATIONS} {_OWN}".split()])
_LONGEST = 40  # letters of a name that are kept


class Identifiers:
    def __init__(self) -> None:
        self._taken = set(_RESERVED)
        self._given: dict[Hashable, str] = {}

    def of(self, key: Hashable, name: str, fallback: str) -> str:
        """The key's identifier: the name's Latin letters and digits, after `fallback` if they will not do."""
        if key not in self._given:
            letters = "".join(c for c in unicodedata.normalize("NFKD", name) if not unicodedata.combining(c))
            stem = "_".join(re.findall("[A-Za-z0-9]+", letters[:_LONGEST]))
            if not stem[:1].isalpha() or stem in _RESERVED or _FAMILIES.match(stem):
                stem = f"{fallback}_{stem}".rstrip("_")
            self._given[key] = fresh(stem, self._taken)
        return self._given[key]
