"""Collections, aggregates and whole rules -> code."""

from dataclasses import replace

from unwritten.data.instance import Kind
from unwritten.exporting.lifted.arithmetic import on_one_scale
from unwritten.exporting.lifted.code import (
    Apply,
    Code,
    Entry,
    Gather,
    Loop,
    Op,
    Over,
    apply,
    is_decided,
    joined,
    parts,
    product,
)
from unwritten.exporting.lifted.routes import Routes
from unwritten.exporting.lifted.scopes import Cases, Term
from unwritten.exporting.lifted.terms import Terms, truth
from unwritten.exporting.lifted.views import mentions
from unwritten.exporting.task import Inexpressible
from unwritten.ground.scopes import is_several, kind_of
from unwritten.rules import syntax as s
from unwritten.rules.build import each, negate
from unwritten.rules.printer import expression_text
from unwritten.rules.walk import descendants

_TOO_FINE = "values that have too many decimals to be told apart exactly"


class Aggregates(Terms):
    """The whole translation."""

    def rule(self, rule: s.Rule) -> Term:
        """A hard rule's condition, or what a preference's weight multiplies."""
        self.rounds = rule.force is s.Force.MINIMISE and any(
            isinstance(part, s.Call) and part.name == "distance" for part in descendants(rule)
        )
        if rule.scope == s.Scope():
            return self._statement(rule, Cases(self._levels[0].present))
        with self.cases(rule.scope) as cases:
            self._levels[0].present = cases.present
            term = self._statement(rule, cases)
        if rule.force is s.Force.MUST:
            return replace(term, code=Over(Gather.ALL, term.code, cases.loops))
        return replace(term, code=self._total(term.code, cases.loops))

    def _total(self, term: Code, loops: tuple[Loop, ...]) -> Code:
        """A sum. Where a route's successor picks one of the last loop's terms, it is used as an index."""
        *outer, last = loops
        match term:
            case Apply(
                Op.TIMES, (fact, Apply(Op.EQUAL, (Entry(name) as successor, Entry(last.variable))))
            ) if (
                self.routes
                and name == self.tables.identifiers.of(Routes, "successor", "x")
                and not is_decided(fact)
                and Entry(last.variable) not in parts(successor)
            ):
                nodes = self.tables.sets[Routes]
                is_there = joined(Op.AND, [apply(Op.IN, Entry(last.variable), last.collection), *last.where])
                options = Over(
                    Gather.LIST, apply(Op.IF, is_there, fact, 0), (Loop(last.variable, Entry(nodes.name)),)
                )
                picked = apply(Op.ELEMENT, options, successor, nodes.range.start)
                return Over(Gather.SUM, picked, tuple(outer)) if outer else picked
        return Over(Gather.SUM, term, loops)

    def _statement(self, rule: s.Rule, cases: Cases) -> Term:
        match rule.force, rule.body:
            case s.Force.MUST, _:
                return truth(_if_present(cases, self._required(rule.body, cases)))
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
            case s.Aggregate(s.Fold.GAPLESS, term, scope) if term:
                return truth(self._gapless(term, scope))
            case s.Aggregate(s.Fold.DISTINCT, term, scope) if term:
                terms, present = self._lists(term, scope, "distinct")
                is_plain = is_decided(terms) and present.term is True
                return Term(apply(Op.NVALUE, terms) if is_plain else apply(Op.DISTINCT_WHERE, terms, present))
            case s.Aggregate(s.Fold.PEAK | s.Fold.NO_OVERLAP as fold):
                *lists, scale = self._intervals(expression)
                peak = apply(Op.PEAK_OF, *lists)
                return Term(peak, scale=scale) if fold is s.Fold.PEAK else truth(apply(Op.AT_MOST, peak, 1))
            case s.Aggregate():
                return self._aggregate(expression)
        return super().translate(expression)

    def _required(self, body: s.Expression, cases: Cases) -> Code:
        """A hard rule's condition, as a solver's own constraint on intervals where it is one."""
        match body:
            case s.Aggregate(s.Fold.NO_OVERLAP) as aggregate:
                limit: s.Expression = s.Number(1)
            case s.Compare((s.Aggregate(s.Fold.PEAK) as aggregate, limit), ("<=",)):
                pass
            case _:
                return self.condition(body)
        starts, lengths, amounts, scale = self._intervals(aggregate)
        capacity = self.floor(self.times(Term(scale), self.number(limit))).code
        if cases.present or not any(map(is_decided, (starts, lengths, amounts))):
            return apply(Op.AT_MOST, apply(Op.PEAK_OF, starts, lengths, amounts), capacity)
        if aggregate.fold is s.Fold.NO_OVERLAP and amounts.term == 1:
            return apply(Op.DISJUNCTIVE, starts, lengths)
        fits = apply(
            Op.CUMULATIVE, starts, lengths, amounts, capacity if capacity == 1 else apply(Op.MAX, capacity, 0)
        )
        return fits if capacity == 1 else joined(Op.AND, [fits, apply(Op.AT_LEAST, capacity, 0)])

    def _intervals(self, aggregate: s.Aggregate) -> tuple[Over, Over, Over, int]:
        """The starts, the lengths, the amounts and their scale. An absent or empty interval has amount 0."""
        assert isinstance(aggregate.term, s.Call)
        with self.cases(aggregate.scope) as cases:
            terms = [self.number(part) for part in (*aggregate.term.arguments, s.Number(1))[:3]]
            lowest = [-1 if is_decided(t.code) else self.possible(t).min(initial=1) for t in terms[1:]]
            (start, length), amount = on_one_scale(list(map(self.scaled, terms[:2]))), self.scaled(terms[2])
        if not (start.whole and amount.whole):
            raise Inexpressible(f"intervals of reals, or of {_TOO_FINE}")
        present = [*cases.present, *[apply(Op.MORE, length.code, 0)] * bool(lowest[0] <= 0)]
        load = apply(Op.MAX, amount.code, 0) if lowest[1] < 0 else amount.code
        codes = start.code, apply(Op.MAX, length.code, 0) if lowest[0] < 0 else length.code
        for test in present:
            load = product(load, test) if is_decided(test) else apply(Op.IF, test, load, 0)
        starts, lengths, amounts = (Over(Gather.LIST, code, cases.loops) for code in (*codes, load))
        return starts, lengths, amounts, amount.scale

    def _gapless(self, expression: s.Expression, scope: s.Scope) -> Code:
        """Different whole numbers, between 1 and their count."""
        with self.cases(scope) as cases:
            term, present = self.scaled(self.number(expression)), cases.present
            whole = [] if term.scale == 1 else [self.compared(term, "=", self.floor(term))]
        size = Term(Over(Gather.SUM, joined(Op.AND, present) if present else 1, cases.loops))
        term = replace(term, source=None)
        within = joined(Op.AND, [self.compared(term, ">=", Term(1)), self.compared(term, "<=", size), *whole])
        return joined(
            Op.AND,
            [
                self._all_different(expression, scope),
                Over(Gather.ALL, _if_present(cases, within), cases.loops),
            ],
        )

    def _is_single(self, call: s.Call) -> bool:
        is_whole = len(call.arguments) == len(self.keys(call.name))
        return is_whole and not any(is_several(a) or self.is_new(a) for a in call.arguments)

    def _aggregate(self, aggregate: s.Aggregate) -> Term:
        fold = aggregate.fold
        with self.cases(aggregate.scope) as cases:
            if fold is s.Fold.ALL and aggregate.term:
                term = truth(_if_present(cases, self.condition(aggregate.term)))
            elif fold in (s.Fold.MIN, s.Fold.MAX, s.Fold.PRODUCT) and aggregate.term:
                term = self.number(aggregate.term)
                term = self.scaled(term) if cases.present else term
            else:
                term = self._counted(cases, self.number(aggregate.term) if aggregate.term else None)
        if cases.present and fold in (s.Fold.MIN, s.Fold.MAX, s.Fold.PRODUCT):
            # A case that is not present is given a value that cannot change the result.
            opposite = Over(Gather.MIN if fold is s.Fold.MAX else Gather.MAX, term.code, cases.loops)
            neutral = term.scale if fold is s.Fold.PRODUCT else opposite
            term = replace(term, code=apply(Op.IF, joined(Op.AND, cases.present), term.code, neutral))
        match fold:
            case s.Fold.ANY | s.Fold.ALL:
                return truth(Over(Gather(fold.value), term.code, cases.loops))
            case s.Fold.COUNT | s.Fold.SUM:
                total = self._total(1 if term.code is True else term.code, cases.loops)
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
                if cases.present:
                    self.guard(Over(Gather.ANY, joined(Op.AND, cases.present), cases.loops), aggregate)
                if fold is s.Fold.MEAN:
                    totals = (Over(Gather.SUM, code, cases.loops) for code in (term.code, 1))
                    return Term(apply(Op.OVER, *totals), whole=False)
                kind = term.kind if term.kind in (Kind.DATE, Kind.TIME) else Kind.NUMBER
                return Term(Over(Gather(fold.value), term.code, cases.loops), kind, term.whole, term.scale)
        raise Inexpressible(expression_text(aggregate))

    def _lists(self, expression: s.Expression, scope: s.Scope, name: str) -> tuple[Over, Over]:
        """The terms as integers, and whether each is present."""
        with self.cases(scope, self._chosen(expression, scope)) as cases:
            term = self.scaled(self.term(expression))
        if not term.whole:
            raise Inexpressible(f"{name} on reals, or on {_TOO_FINE}")
        return Over(Gather.LIST, term.code, cases.loops), Over(
            Gather.LIST, joined(Op.AND, cases.present), cases.loops
        )

    def _all_different(self, expression: s.Expression, scope: s.Scope) -> Code:
        terms, present = self._lists(expression, scope, "alldifferent")
        if is_decided(terms) and present.term is True:
            return apply(Op.ALLDIFFERENT, terms)
        return apply(Op.DIFFERENT_WHERE, terms, present)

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
