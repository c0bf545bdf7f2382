"""Collections, aggregates and whole rules -> code."""

from dataclasses import replace

from unwritten.data.instance import Kind
from unwritten.exporting.lifted.code import Code, Entry, Gather, Op, Over, apply, is_decided, joined
from unwritten.exporting.lifted.scopes import Cases, Term
from unwritten.exporting.lifted.terms import Terms, truth
from unwritten.exporting.lifted.views import mentions
from unwritten.exporting.task import Inexpressible
from unwritten.ground.scopes import is_several, kind_of
from unwritten.rules import syntax as s
from unwritten.rules.build import each, negate
from unwritten.rules.printer import expression_text

_TOO_FINE = "values that have too many decimals to be told apart exactly"


class Aggregates(Terms):
    """The whole translation."""

    def rule(self, rule: s.Rule) -> Term:
        """A hard rule's condition, or what a preference's weight multiplies."""
        if not rule.scope.binders:
            return self._statement(rule, Cases())
        with self.cases(rule.scope) as cases:
            term = self._statement(rule, cases)
        gather = Gather.ALL if rule.force is s.Force.MUST else Gather.SUM
        return replace(term, code=Over(gather, term.code, cases.loops))

    def _statement(self, rule: s.Rule, cases: Cases) -> Term:
        match rule.force, rule.body:
            case s.Force.MUST, _:
                return truth(_if_present(cases, self.condition(rule.body)))
            case s.Force.PREFER, _:
                amount = truth(self.condition(negate(rule.body)))
            case s.Force.MINIMISE, _:
                amount = self.number(rule.body)
            case _, s.Compare(operands, operators):
                amount, *others = map(self._scaled_miss, operands, operators, operands[1:])
                for other in others:
                    amount = self.combined(Op.PLUS, amount, other)
            case _:
                raise Inexpressible('"per unit" on a shortest run')
        return self._counted(cases, self.scaled(amount))

    def _scaled_miss(self, left: s.Expression, operator: s.Comparator, right: s.Expression) -> Term:
        first, second = self.pair(left, right)
        if first.kind is Kind.TEXT:
            if operator in ("=", "!="):
                return Term(self.condition(s.Not(s.Compare((left, right), (operator,)))))
            if among := first.among or second.among:
                first, second = (Term(self.locate(side, among)) for side in (left, right))
        return self.missed(self.scaled(self.value(first)), operator, self.scaled(self.value(second)))

    def _counted(self, cases: Cases, term: Term | None) -> Term:
        """The term where the case is present, and otherwise 0."""
        present = truth(joined(Op.AND, cases.present))
        if term is None or not cases.present:
            return term or present
        return (
            truth(joined(Op.AND, [present.code, term.code]))
            if term.kind is Kind.BOOLEAN
            else self.times(term, present)
        )

    def translate(self, expression: s.Expression) -> Term:
        match expression:
            case s.Aggregate(s.Fold.COUNT, None, s.Scope((s.Call() as call,), None)) if self._is_single(call):
                return Term(self.condition(call))
            case s.Aggregate(s.Fold.ALLDIFFERENT, term, scope) if term:
                return truth(self._all_different(term, scope))
            case s.Aggregate():
                return self._aggregate(expression)
        return super().translate(expression)

    def _is_single(self, call: s.Call) -> bool:
        is_whole = len(call.arguments) == len(self.keys(call.name))
        return is_whole and not any(is_several(a) or self.is_new(a) for a in call.arguments)

    def _aggregate(self, aggregate: s.Aggregate) -> Term:
        fold = aggregate.fold
        with self.cases(aggregate.scope) as cases:
            if fold is s.Fold.ALL and aggregate.term:
                term = truth(_if_present(cases, self.condition(aggregate.term)))
            else:
                term = self._counted(cases, self.number(aggregate.term) if aggregate.term else None)
        match fold:
            case s.Fold.ANY | s.Fold.ALL:
                return truth(Over(Gather(fold.value), term.code, cases.loops))
            case s.Fold.COUNT | s.Fold.SUM:
                total = Over(Gather.SUM, 1 if term.code is True else term.code, cases.loops)
                return Term(total, whole=term.whole, scale=term.scale)
            case s.Fold.PRODUCT if is_decided(term.code):
                if term.whole and term.scale == 1:
                    return Term(apply(Op.PRODUCT_OF, Over(Gather.LIST, term.code, cases.loops)))
            case s.Fold.PRODUCT:
                return Term(Over(Gather.PRODUCT, term.code, cases.loops), whole=term.whole)
            case s.Fold.MIN | s.Fold.MAX | s.Fold.MEAN:
                full = [Entry(among.name) for among in self.tables.sets.values() if among.range]
                if any(loop.where or loop.collection not in full for loop in cases.loops):
                    self.guard(Over(Gather.ANY, True, cases.loops), aggregate)
                if fold is s.Fold.MEAN:
                    totals = (Over(Gather.SUM, code, cases.loops) for code in (term.code, 1))
                    return Term(apply(Op.OVER, *totals), whole=False)
                return Term(
                    Over(Gather(fold.value), term.code, cases.loops), whole=term.whole, scale=term.scale
                )
        raise Inexpressible(expression_text(aggregate))

    def _all_different(self, expression: s.Expression, scope: s.Scope) -> Code:
        chosen = self._chosen(expression, scope)
        with self.cases(scope, chosen) as cases:
            term = self.scaled(self.term(expression))
        if not term.whole:
            raise Inexpressible(f"alldifferent on reals, or on {_TOO_FINE}")
        terms = Over(Gather.LIST, term.code, cases.loops)
        if is_decided(terms) and not cases.present:
            return apply(Op.ALLDIFFERENT, terms)
        return apply(Op.DIFFERENT_WHERE, terms, Over(Gather.LIST, joined(Op.AND, cases.present), cases.loops))

    def _chosen(self, term: s.Expression, scope: s.Scope) -> s.Call | None:
        """The binder of `v for x(r, c, v)`, where the decision is held as the integer `v`."""
        if not (isinstance(term, s.Name) and self.is_new(term) and mentions(scope, term.name) == 1):
            return None
        calls = (
            binder for binder in scope.binders if isinstance(binder, s.Call) and binder.name in self.views
        )
        return next((call for call in calls if call.arguments[self.views[call.name]] == term), None)

    def collection(self, collection: s.Expression, variable: Entry) -> tuple[Code, Term]:
        match collection:
            case s.Name(name):
                among = self.tables.set(name)
                return Entry(among.name), Term(variable, among.kind, among=among, is_index=True)
            case s.Range(low, high):
                first, last = self.term(low), self.term(high)
                if first.among and first.among is last.among:
                    term = Term(variable, first.kind, among=first.among, is_index=True)
                    return self.objects(collection, first.among), term
                return apply(Op.RANGE, self.ceil(low).code, self.floor(self.value(last)).code), Term(variable)
            case s.Listed(items):
                terms = [self.constant(item, kind_of(item)) for item in dict.fromkeys(items)]
                if all(term.whole and term.kind is not Kind.BOOLEAN for term in terms):
                    return apply(Op.LISTED, *(term.code for term in terms)), Term(variable, terms[0].kind)
                labels = [item.value for item in dict.fromkeys(items)]
                among = self.tables.indices(collection, "listed", labels, terms[0].kind)
                return Entry(among.name), replace(
                    self.value(Term(variable, among.kind, among=among, is_index=True)), among=None
                )
            case s.Attribute(s.Name(name), column) if name in self.stack.sets:
                one = self.unused(name)
                return self._different(s.Attribute(one, column), s.Scope((each(one.name, name),)), variable)
            case s.Attribute(s.Name(name), column):
                columns, one = list(self.stack.relations[name].columns), self.unused(column)
                length = max(columns.index(column) + 1, len(self.keys(name)))
                arguments = tuple(one if other == column else s.Wildcard() for other in columns[:length])
                return self._different(one, s.Scope((s.Call(name, arguments),)), variable)
            case s.Aggregate(s.Fold.SET, expression, scope) if expression:
                return self._different(expression, scope, variable)
        raise Inexpressible(expression_text(collection))

    def _different(self, expression: s.Expression, scope: s.Scope, variable: Entry) -> tuple[Code, Term]:
        """A term's different values. A set holds only integers."""
        with self.cases(scope) as cases:
            term = self.scaled(self.term(expression))
        if not term.whole:
            raise Inexpressible(_TOO_FINE)
        code, stands_for = term.code, replace(term, code=variable, scale=1)
        if term.kind is Kind.BOOLEAN and not term.is_index:
            code, stands_for = apply(Op.IF, code, 1, 0), truth(apply(Op.EQUAL, variable, 1))
        elif term.scale != 1:
            stands_for = replace(stands_for, code=apply(Op.OVER, variable, term.scale), whole=False)
        return Over(Gather.SET, code, cases.loops), stands_for


def _if_present(cases: Cases, condition: Code) -> Code:
    return apply(Op.IMPLIES, joined(Op.AND, cases.present), condition) if cases.present else condition
