"""Rewrite what rules say of positions, in terms of "next", "first", "last" and "so far"."""

from collections import Counter
from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from itertools import product
from typing import Any

from unwritten.rules import syntax as s
from unwritten.rules.build import ANY, all_of, compare, conjuncts, count, size
from unwritten.rules.walk import descendants, map_children, names, substitute, variables

# No table can have these names.
NEXT, FIRST, LAST = "(next)", "(first)", "(last)"

_OPPOSITE: dict[s.Comparator, s.Comparator] = {"<": ">=", "<=": ">", ">": "<=", ">=": "<"}

Known = tuple[s.Node, ...]  # the binders and conditions that hold where a term stands
Route = dict[str, s.Expression]  # what stands for each variable of the `gapless` rule's own scope


@dataclass(frozen=True)
class Order:
    """`for v in vehicle: gapless(stop(c) for assigned(v, c))`, or with a scope that the facts settle."""

    rule: s.Rule
    term: s.Call  # stop(c)
    scope: s.Scope  # assigned(v, c)
    position: s.Decision
    rows: str  # assigned
    stop: str  # c
    first: int  # the position of a route's first stop
    totals: Mapping[s.Expression, float] = field(default_factory=dict)  # amounts that are added up, and steps
    _wanted: list[s.Expression] = field(default_factory=list)

    @staticmethod
    def of(rule: s.Rule, decisions: Sequence[s.Decision], certain: Collection[str]) -> "Order | None":
        match rule.body:
            case s.Aggregate(s.Fold.GAPLESS, counted, s.Scope((binder,)) as scope) if counted:
                parts, shift = _addends(counted)
            case _:
                return None
        match list(parts.items()):
            case [(s.Call() as term, 1)] if not shift % 1:
                position = next((d for d in decisions if d.name == term.name), None)
            case _:
                return None
        own = variables(scope) - variables(rule.scope)
        if rule.force is not s.Force.MUST or not position or position.sort is not s.Sort.INTEGER:
            return None
        if len(own) != 1 or s.Name(stop := own.pop()) not in term.arguments:
            return None
        if isinstance(binder, s.Each):
            fits = position.name in certain
        else:
            fits = binder.name == decisions[0].name and all(isinstance(x, s.Name) for x in binder.arguments)
        fits &= all(isinstance(argument, s.Name) for argument in term.arguments)
        return Order(rule, term, scope, position, decisions[0].name, stop, int(1 - shift)) if fits else None

    @property
    def member(self) -> s.Call | None:
        (binder,) = self.scope.binders
        return binder if isinstance(binder, s.Call) else None

    @property
    def axis(self) -> int:
        return self.term.arguments.index(s.Name(self.stop))

    def amounts(self, rules: Iterable[s.Rule]) -> list[s.Expression]:
        """What the rules add up along a route as far as some stop, each as a term about `stop`."""
        listener = replace(self, _wanted=[])
        for rule in rules:
            listener.rewritten(rule)
        return list(dict.fromkeys(listener._wanted))

    def rewritten(self, rule: s.Rule) -> s.Rule:
        """It means the same wherever the order holds. The order's own rule is left with nothing to ask."""
        if rule == self.rule:
            return s.Rule(s.Scope(), s.Truth(True))
        changed: s.Rule = self._visit(_summed(rule), ())
        return changed

    def _visit(self, node: s.Node, known: Known) -> Any:
        match node:
            case s.Compare((left, right), ("=",)) if call := self._neighbours(left, right, known):
                return call
            case s.Aggregate(s.Fold.SUM | s.Fold.COUNT) if total := self._so_far(node, known):
                return total
            case s.Rule(scope) | s.Aggregate(_, _, scope):
                inside = (*known, *scope.binders, *conjuncts(scope.condition))
                return self._joined(map_children(node, lambda child: self._visit(child, inside)), known)
            case s.Implies(premise) | (s.And() as premise):
                known = (*known, *conjuncts(premise))
        return map_children(node, lambda child: self._visit(child, known))

    def _neighbours(self, left: s.Expression, right: s.Expression, known: Known) -> s.Call | None:
        """What `left = right` says, if it is that two stops of a route are consecutive, or one is an end."""
        parts, shift = _addends(s.Arithmetic("-", left, right))
        for term, sign in parts.items():
            # The equation is read as `term = other + rest`.
            others, rest = [other for other in parts if other != term], -shift * sign
            if abs(sign) != 1 or len(others) > 1 or any(parts[other] != -sign for other in others):
                return None
            if not (b := self._stop_of(term)):
                continue
            routes = list(self._routes(term, known))
            for other in (other for other in others if rest == 1 and isinstance(other, s.Call)):
                a = self._stop_of(other)
                if a and (any(r in routes for r in self._routes(other, known)) or self._alike(a, b, known)):
                    return s.Call(NEXT, (*other.arguments, b))
            for route in routes:
                arguments = substitute(self.member or self.term, route | {self.stop: b}).arguments
                if not others and rest == self.first:
                    return s.Call(FIRST, arguments)
                if others and rest == self.first - 1 and self._is_length(others[0], route):
                    return s.Call(LAST, arguments)
        return None

    def _so_far(self, total: s.Aggregate, known: Known) -> s.Expression | None:
        """`sum(b.load for assigned(v, b) if stop(b) <= stop(a))`, as a value that the stop `a` carries.

        What comes after `a` is the whole route's, less that.
        """
        tests = conjuncts(total.scope.condition)
        for test in tests:
            if isinstance(test, s.Compare) and len(test.operators) == 1 and test.operators[0] in _OPPOSITE:
                others = [x for x in tests if x != test]
                turned = replace(test, operators=(_OPPOSITE[test.operators[0]],))
                whole, part = (
                    replace(total, scope=replace(total.scope, condition=all_of(x)))
                    for x in (others, [*others, turned])
                )
                if carried := self._up_to(part, known):
                    return s.Arithmetic("-", whole, carried)
        return self._up_to(total, known)

    def _up_to(self, total: s.Aggregate, known: Known) -> s.Expression | None:
        tests = conjuncts(total.scope.condition)
        for test in tests:
            match test:
                case s.Compare((there, here), ("<" | "<=",)) | s.Compare((here, there), (">" | ">=",)):
                    a, b = self._stop_of(here), self._stop_of(there)
                case _:
                    continue
            if (
                not (a and b and isinstance(here, s.Call))
                or a == b
                or a.name not in {x for k in known for x in names(k)}
            ):
                continue
            for route in self._routes(here, known):
                own = substitute(self.scope, route | {self.stop: b})
                binders = [replace(x, variable=b.name) if isinstance(x, s.Each) else x for x in own.binders]
                rest = all_of(x for x in tests if x != test and x not in conjuncts(own.condition))
                amount = total.term or s.Number(1)
                amount = s.Conditional(rest, amount, s.Number(0)) if rest else amount
                is_route = list(total.scope.binders) == binders and {*conjuncts(own.condition)} <= {*tests}
                is_route &= there == substitute(self.term, route | {self.stop: b})
                if not is_route or any(b.name in names(k) for k in known) or names(amount) & _bound(known):
                    continue
                self._wanted.append(key := substitute(amount, {b.name: s.Name(self.stop)}))
                if key in self.totals:
                    carried = s.Call(so_far(list(self.totals).index(key)), here.arguments)
                    whole = s.Arithmetic("*", s.Number(self.totals[key]), carried)
                    is_strict = test.operators[0] in ("<", ">")
                    return s.Arithmetic("-", whole, substitute(amount, {b.name: a})) if is_strict else whole
        return None

    def _stop_of(self, term: s.Expression) -> s.Name | None:
        """The `b` of `stop(b)`."""
        if isinstance(term, s.Call) and term.name == self.term.name and len(term.arguments) > self.axis:
            return stop if isinstance(stop := term.arguments[self.axis], s.Name) else None
        return None

    def _routes(self, term: s.Expression, known: Known) -> Iterator[Route]:
        """Each way to read `known` as saying on which route the stop in `term` is."""
        if not (stop := self._stop_of(term)):
            return
        own = sorted(variables(self.rule.scope))
        pattern = [*filter(None, [self.member]), *conjuncts(self.scope.condition), self.term]
        needed = [*pattern, *conjuncts(self.rule.scope.condition)]
        for chosen in product(sorted({name for fact in known for name in names(fact)}), repeat=len(own)):
            route: Route = dict(zip(own, map(s.Name, chosen), strict=True))
            if all(substitute(part, route | {self.stop: stop}) in (*known, term) for part in needed):
                yield route

    def _alike(self, a: s.Name, b: s.Name, known: Known) -> bool:
        """Whether `a.machine = b.machine` is known, where the routes are those of `j.machine = m`."""
        match self.scope.condition:
            case s.Compare((key, s.Name()) | (s.Name(), key), ("=",)) if len(self.term.arguments) == 1:
                one, other = (substitute(key, {self.stop: stop}) for stop in (a, b))
                is_whole = not self.member and not self.rule.scope.condition
                return is_whole and (compare(one, "=", other) in known or compare(other, "=", one) in known)
        return False

    def _is_length(self, term: s.Expression, route: Route) -> bool:
        """`count(assigned(v, _))`, or a count over the order's own scope, whatever its variable is called."""
        if (
            self.member
            and not self.scope.condition
            and term == count(substitute(self.member, route | {self.stop: ANY}))
        ):
            return True
        match term, self.scope.binders[0]:
            case s.Aggregate(s.Fold.COUNT, _, s.Scope((s.Call(name, (s.Wildcard(),)),), None)), s.Each():
                return name == self.rows and not self.scope.condition
            case s.Aggregate(s.Fold.COUNT, _, s.Scope((s.Each(name, source),), test)), s.Each(_, wanted):
                own = self.scope.condition and substitute(
                    self.scope.condition, route | {self.stop: s.Name(name)}
                )
                return (source, test) == (wanted, own)
            case s.Aggregate(s.Fold.COUNT, _, scope), s.Call():
                renamed = (substitute(self.scope, route | {self.stop: s.Name(x)}) for x in names(scope))
                return scope in renamed and bool(names(scope) - {x for r in route.values() for x in names(r)})
            case s.Call(), s.Each(_, s.Name(name)):
                return term == size(name) and not self.scope.condition
        return False

    def _joined(self, node: Any, known: Known) -> Any:
        """The rule or aggregate with its NEXT, FIRST and LAST as binders, which spares the grounder gates."""
        binders, tests = list(node.scope.binders), list(conjuncts(node.scope.condition))
        rows = self.member.name if self.member else None
        for test in [t for t in tests if isinstance(t, s.Call) and t.name in (NEXT, FIRST, LAST)]:
            if test.name == NEXT:
                stops = (test.arguments[self.axis], test.arguments[-1])
                having = [
                    b
                    for b in binders
                    if isinstance(b, s.Call) and b.name == rows and {*stops} & {*b.arguments}
                ]
                having = having[1:] if len(having) == 2 and self._is_pair(having[0], having[1], stops) else []
            else:
                having = [b for b in binders if b == replace(test, name=rows or "")]
            for binder in having:
                binders[binders.index(binder)] = test
                tests.remove(test)
        node = replace(node, scope=s.Scope(tuple(binders), all_of(tests)))
        arc = next((b for b in binders if isinstance(b, s.Call) and b.name == NEXT), None)
        return self._without_route(node, arc, known) if arc and rows else node

    def _is_pair(self, one: s.Call, other: s.Call, stops: tuple[s.Expression, ...]) -> bool:
        pairs = [pair for pair in zip(one.arguments, other.arguments, strict=True) if pair[0] != pair[1]]
        return len(pairs) == 1 and {*pairs[0]} == {*stops}

    def _without_route(self, node: Any, arc: s.Call, known: Known) -> Any:
        """Two consecutive stops are on some route. If it matters which, a sum asks once for each stop."""
        scope: s.Scope = node.scope
        at = scope.binders.index(arc)
        stops = {arc.arguments[self.axis], arc.arguments[-1]}
        member = next(b for b in scope.binders[:at] if isinstance(b, s.Call) and stops & {*b.arguments})
        route = names(member) - names(arc)
        sets = names(self.rule.scope) - variables(self.rule.scope)
        plain = [
            b
            for b in scope.binders
            if isinstance(b, s.Each) and b.variable in route and names(b) - route <= sets
        ]
        rest = replace(scope, binders=tuple(b for b in scope.binders if b != member and b not in plain))
        is_free = not self.rule.scope.condition and all(isinstance(b.collection, s.Name) for b in plain)
        used = {x for part in (replace(node, scope=rest), *known) for x in names(part)}
        if is_free and not route & used:
            return replace(node, scope=rest)
        if isinstance(node, s.Aggregate) and node.fold in (s.Fold.SUM, s.Fold.COUNT):
            inner = replace(node, scope=replace(scope, binders=scope.binders[at:]))
            return s.Aggregate(s.Fold.SUM, inner, s.Scope(scope.binders[:at]))
        return node


def so_far(number: int) -> str:
    """The name of the line that holds one of the running totals."""
    return f"(so far {number})"


def _bound(known: Known) -> set[str]:
    return variables(s.Scope(tuple(fact for fact in known if isinstance(fact, s.Each | s.Call))))


def _addends(term: s.Expression) -> tuple[Counter[s.Expression], float]:
    """How often each part is added, and the constant."""
    match term:
        case s.Number(value):
            return Counter(), value
        case s.Arithmetic("+" | "-" as sign, left, right):
            (parts, constant), (more, other) = _addends(left), _addends(right)
            (parts.update if sign == "+" else parts.subtract)(more)
            return parts, constant + other if sign == "+" else constant - other
    return Counter([term]), 0


def _summed(rule: s.Rule) -> s.Rule:
    """`minimise: for v in vehicle: sum(...) + sum(...)`, with its scope moved into each sum."""

    def moved(term: s.Expression) -> s.Expression:
        match term:
            case s.Arithmetic("+" | "-" as sign, left, right):
                return s.Arithmetic(sign, moved(left), moved(right))
            case s.Aggregate(s.Fold.SUM | s.Fold.COUNT, _, scope):
                tests = all_of([rule.scope.condition, scope.condition])
                return replace(term, scope=s.Scope((*rule.scope.binders, *scope.binders), tests))
        return s.Aggregate(s.Fold.SUM, term, rule.scope)

    has_sums = any(isinstance(part, s.Aggregate) for part in descendants(rule.body))
    if rule.force is s.Force.MINIMISE and rule.scope.binders and has_sums:
        return replace(rule, scope=s.Scope(), body=moved(rule.body))
    return rule
