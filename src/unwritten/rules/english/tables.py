"""Rules about a spreadsheet, in the words of its tables, rows and columns."""

from dataclasses import dataclass, replace

from unwritten.rules import syntax as s
from unwritten.rules.english.words import listing, spaced, spelt
from unwritten.rules.printer import expression_text

_FOLDS = {s.Fold.SUM: "sum", s.Fold.PRODUCT: "product", s.Fold.MEAN: "average"}
_FOLDS |= {s.Fold.MIN: "minimum", s.Fold.MAX: "maximum"}
_RELATIONS = {
    "=": "is",
    "!=": "is not",
    "<": "is below",
    "<=": "is at most",
    ">": "is above",
    ">=": "is at least",
}


def about_tables(rule: s.Rule) -> str | None:
    """A sentence for a rule about each row of one table; None for any other."""
    match rule.scope.binders:
        case (s.Each(row, s.Name(table)),) if rule.force is s.Force.MUST:
            view = _Row(row)
        case _:
            return None
    match rule.scope.condition:
        case None:
            where = f"In {spaced(table)}"
        case s.Compare((s.Name(), s.Number(number)), ("=",)):
            where = f"In row {number} of {spaced(table)}"
        case condition:
            where = f"In {spaced(table)}, where {view.condition(condition)}"
    # Finer than a millionth, a precision only allows for the dust of arithmetic.
    precision = f", to within {spelt(rule.precision or 0)}" if (rule.precision or 0) > 1e-6 else ""
    return f"{where}, {view.idiom(table, rule.body) or view.condition(rule.body)}{precision}."


@dataclass(frozen=True)
class _Row:
    """`row` is the variable of the rule. Within an aggregate, `inner` is that of the rows it goes through."""

    row: str
    inner: str | None = None

    def idiom(self, table: str, body: s.Expression) -> str | None:
        match body:
            case s.Compare((s.Aggregate(s.Fold.COUNT, None, scope), s.Number(1)), ("=",)):
                if (link := self._link(scope)) and link[0] == table and link[1] == link[2]:
                    return f"no two rows have the same {spaced(link[1])}"
            case s.Aggregate(s.Fold.ANY, None, scope) if link := self._link(scope):
                return f"each {spaced(link[2])} is listed under {spaced(link[1])} in {spaced(link[0])}"
            case s.Compare(
                (s.Attribute(s.Name(), name), s.Attribute(s.Arithmetic("-", s.Name(), s.Number(1)), same)),
                ("<=" | ">=" as sign,),
            ) if name == same:
                return f"{spaced(name)} never {'falls' if sign == '>=' else 'rises'} from one row to the next"
        return None

    def _link(self, scope: s.Scope) -> tuple[str, str, str] | None:
        """For `x in table if x.theirs = r.ours`: the table, theirs and ours."""
        match scope:
            case s.Scope(
                (s.Each(other, s.Name(table)),),
                s.Compare((s.Attribute(s.Name(x), theirs), s.Attribute(s.Name(r), ours)), ("=",)),
            ) if (x, r) == (other, self.row):
                return table, theirs, ours
        return None

    def condition(self, test: s.Expression) -> str:
        match test:
            case s.Compare((s.Name(variable), s.Number(number)), (sign,)) if variable == (
                self.inner or self.row
            ):
                return f"the row's number {_RELATIONS[sign]} {number}"
            case s.Compare((left, right), (sign,)):
                return f"{self.term(left)} {_RELATIONS[sign]} {self.term(right)}"
            case s.And(parts) | s.Or(parts):
                texts = (
                    f"({self.condition(p)})" if isinstance(p, s.And | s.Or) else self.condition(p)
                    for p in parts
                )
                return listing(texts, "and" if isinstance(test, s.And) else "or")
        return f"{expression_text(test)} holds"

    def term(self, term: s.Expression) -> str:
        match term:
            case s.Name(self.row):
                return "the row's number"
            case s.Attribute(s.Name(variable), name) if variable in (self.row, self.inner):
                return f"this row's {spaced(name)}" if self.inner and variable == self.row else spaced(name)
            case s.Attribute(s.Arithmetic("-", s.Name(self.row), s.Number(1)), name):
                return f"the previous {spaced(name)}"
            case s.Attribute(s.Call("first", (s.Name(table),)), name):
                return f"the {spaced(name)} in {spaced(table)}"
            case s.Arithmetic("+", s.Number(1), s.Aggregate(s.Fold.COUNT, None, scope)) if rank := self._rank(
                scope
            ):
                return rank
            case s.Arithmetic(operator, left, right):
                sides = self._side(left, operator, is_left=True), self._side(right, operator, is_left=False)
                return f"{sides[0]} {operator.replace('*', '×')} {sides[1]}"
            case s.Call("min" | "max" as name, (first, second)):
                which = "lesser" if name == "min" else "greater"
                return f"the {which} of {self.term(first)} and {self.term(second)}"
            case s.Aggregate() if said := self._aggregate(term):
                return said
        return expression_text(term)

    def _rank(self, scope: s.Scope) -> str | None:
        match scope.condition:
            case s.Compare((s.Attribute(_, name), s.Attribute(s.Name(self.row), same)), ("<" | ">" as sign,)):
                first = "highest" if sign == ">" else "lowest"
                return f"the rank of {spaced(name)}, {first} first" if name == same else None
        return None

    def _side(self, part: s.Expression, operator: str, *, is_left: bool) -> str:
        text = self.term(part)
        if isinstance(part, s.Arithmetic):
            looser = part.operator in "+-" and operator not in "+-"
            level = (part.operator in "+-") == (operator in "+-")
            return f"({text})" if looser or (level and not is_left) else text
        return f"({text})" if isinstance(part, s.Aggregate | s.Call) and text.startswith("the ") else text

    def _aggregate(self, aggregate: s.Aggregate) -> str | None:
        fold, term, scope = aggregate.fold, aggregate.term, aggregate.scope
        match scope.binders, term:
            case (s.Each(_, s.Call("filled", cells)),), None | s.Name() if scope.condition is None:
                parts = listing(map(self.term, cells))
                if fold is s.Fold.COUNT:
                    return f"the count of the numbers in {parts}"
                if fold is s.Fold.SUM and len(cells) == 1:
                    return f"{parts} (0 if empty)"
                return f"the {_FOLDS[fold]} of {parts}" if fold in _FOLDS else None
            case (s.Each(variable, s.Name(table)),), _ if self.inner is None:
                inside = replace(self, inner=variable)
                where = "" if scope.condition is None else f" where {inside.condition(scope.condition)}"
                if term is None:
                    return f"the number of rows of {spaced(table)}{where}" if fold is s.Fold.COUNT else None
                if fold in (s.Fold.FIRST, s.Fold.LAST):
                    return f"the {inside.term(term)} in the {fold.value} row of {spaced(table)}{where}"
                if fold in _FOLDS:
                    return f"the {_FOLDS[fold]} of {inside.term(term)} in {spaced(table)}{where}"
        return None
