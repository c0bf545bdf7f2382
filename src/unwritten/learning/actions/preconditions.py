"""What must hold before an action is taken."""

import math
from collections.abc import Collection, Iterable, Sequence
from dataclasses import dataclass, replace
from itertools import compress

import numpy as np

from unwritten.findings import Finding
from unwritten.ground.rows import Ints
from unwritten.learning.actions.candidates import Candidates, table
from unwritten.learning.actions.choices import Choices, Tally
from unwritten.learning.actions.habits import Leanings, goes_on, idle, leanings, repeating
from unwritten.learning.actions.limits import Bounds, is_a_stock, matches, safeguards
from unwritten.learning.actions.noise import by_chance
from unwritten.learning.actions.selection import Condition, allowed_by, extended, pruned, savings
from unwritten.planning.history import Bindings
from unwritten.planning.signature import TOTAL_COST, Symbol, action_word, fluent, has_only_costs
from unwritten.rules import syntax as s
from unwritten.rules.walk import names

# A wrong step need not show in the next state, so a few exceptions are always open to proof. Where some do
# show, twice as many may be hidden. Beyond the upper rate, exceptions mark a habit, not noise.
_LEAST_NOISE, _HIDDEN, _MOST_NOISE = 0.05, 2, 0.15
# A false precondition forbids good plans, and the traces have a purpose, which looks like a rule. So what is
# not kept by default must be 16 times likelier than its price alone would ask.
_DOUBT_BITS = 4
_GOAL_BITS = 8  # more, for a numeric bound: a goal is itself such a bound
_MOST_UNPROVEN = 8  # for one action


@dataclass(frozen=True)
class Preconditions:
    """`unproven` conditions are never broken but lack evidence. Those that are `cautious` are safer kept."""

    proven: tuple[Finding, ...]
    cautious: tuple[Finding, ...]
    unproven: tuple[Finding, ...]


class PreconditionSearch:
    """One action's candidates. The `result` waits for the `leanings` of all actions, which reveal a goal."""

    def __init__(
        self,
        action: Symbol,
        steps: Bindings,
        candidates: Candidates,
        effects: Sequence[s.Rule],
        tally: Tally,
        rng: np.random.Generator,
    ) -> None:
        self.action, self.history, self.tally, self.rng = action, candidates.history, tally, rng
        self.atoms, self.equations = candidates.atoms(action), candidates.equations(action)
        signature = self.history.signature
        self.fluents = [] if has_only_costs(signature, effects) else candidates.fluents(action)
        if cost := signature.functions.get(TOTAL_COST):
            self.fluents = [other for other in self.fluents if other != fluent(cost, ())]
        self.positive = [*self.atoms, *matches(self.fluents, steps, self.history)]
        self.effects = [rule for rule in effects if action_word(rule) == action.word]
        # A wrong object for one of these parameters shows in the next state.
        self.shown = {name for effect in self.effects for name in names(effect.body)}
        self.safeguards = safeguards(self.effects, self.fluents, effects, self.history)
        self.price = math.log2(2 * max(len(self.atoms) + len(self.equations), 1))
        self.steps = self._without_exceptions(steps)
        held, _ = self._screened(self.positive, self.steps)
        self.choices = self._choices(self.steps, held)
        self.kept = self._conditions([*self._deleted_first(held), *self._safe()], self.choices, self.price)
        self.unbroken, self.denials = self._denials()
        self.bounds = self._bounds(effects)

    def leanings(self) -> Leanings:
        allowed = allowed_by([*self.kept, *self.unbroken], self.choices)
        return leanings(self.action, self.effects, self.choices, allowed, self.history)

    def sought(self) -> set[str]:
        """The predicates that this action needs and does not use up."""
        deleted = {effect.body for effect in self.effects}
        needed = (condition.expression for condition in pruned(self.kept, [], self.choices))
        return {atom.name for atom in needed if isinstance(atom, s.Call) and s.Not(atom) not in deleted}

    def result(self, have_a_goal: bool, sought: Collection[str]) -> Preconditions:
        """Keep the atoms that always hold, add what pays beside them, and see which of them all pay."""
        choices = self.choices
        options = self._despite_a_goal(sought) if have_a_goal else [*self.denials, *self.bounds]
        added = extended(self.kept, options, choices)
        proven = pruned([*self.kept, *(replace(c, price=0) for c in added)], [], choices)
        chosen = {condition.expression for condition in proven}
        edges = (edge for option in options for edge in self.bounds.get(option, ()))
        safer = {c.expression: c for c in (*self.kept, *edges) if c.expression not in chosen}
        cautious = savings(safer.values(), list(proven), choices)
        unproven = savings([c for c in self.unbroken if c not in added], [*self.kept, *added], choices)
        return Preconditions(self._found(proven), self._found(cautious), self._found(self._telling(unproven)))

    def _denials(self) -> tuple[list[Condition], list[Condition]]:
        """Negative literals and equations: those never broken, and all that noise leaves possible."""
        comparisons = [*(replace(e, operators=("!=",)) for e in self.equations), *self.equations]
        unbroken: list[Condition] = []
        broken: list[Condition] = []
        for kind in comparisons, [s.Not(atom) for atom in self.atoms]:
            price = self.price + _DOUBT_BITS - (kind is comparisons)  # of equals, `a != b` is the plainer
            always, mostly = self._screened(kind, self.steps)
            unbroken += self._conditions(always, self.choices, price)
            broken += self._conditions(mostly if self.tally.wrong else [], self.choices, price)
        # A step that changes nothing and is still explained was really taken so.
        real = self.choices.taken & idle(self.effects, self.choices.cases, self.history)
        return unbroken, unbroken + [condition for condition in broken if condition.allows[real].all()]

    def _bounds(self, all_effects: Sequence[s.Rule]) -> dict[Condition, list[Condition]]:
        tolerated = self._tolerated(len(self.steps)) if self.tally.wrong else 0
        bounds = Bounds(self.effects, self.fluents, all_effects, self.choices, self.history)
        return bounds.paying(allowed_by(self.kept, self.choices), tolerated, _DOUBT_BITS)

    def _despite_a_goal(self, sought: Collection[str]) -> list[Condition]:
        """The options that pay even if pointless steps, and repeats of one step, are no evidence."""
        choices, allowed = self.choices, allowed_by(self.kept, self.choices)
        pointless = (
            idle(self.effects, choices.cases, self.history) | repeating(choices.cases)
        ) & ~choices.taken
        # To push a value towards a goal, the same objects are used again and again: that is one decision.
        again = [i for i in self.steps.state.tolist() if goes_on(i, self.history)]
        going_on = np.isin(choices.cases.state, again) & ~choices.taken
        elsewhen = ~np.isin(choices.cases.state, self.steps.state)
        options = [
            option
            for some, excused, doubt in ((self.denials, pointless, 0), (self.bounds, going_on, _GOAL_BITS))
            for option in some
            if choices.saved(
                option.allows | excused | (elsewhen & _may_be_timing(option.expression, sought)), allowed
            )
            > option.price + doubt
        ]
        # A wrong object that an effect names would have shown. So such exceptions mark a habit, not noise.
        return [o for o in options if o.allows[choices.taken].all() or names(o.expression) - self.shown]

    def _without_exceptions(self, steps: Bindings) -> Bindings:
        """Without the steps that break an atom which is worth its exceptions."""
        held, excepted = self._screened(self.positive, steps)
        # What an action deletes, it nearly always needs. So there, any minority of steps may be the noise.
        deleted = [effect.body.operand for effect in self.effects if isinstance(effect.body, s.Not)]
        used_up = [atom for atom in deleted if atom not in excepted]
        excepted += compress(
            used_up, (0 < times < len(steps) / 2 for times in self._exceptions(used_up, steps))
        )
        if not excepted:
            return steps
        choices = self._choices(steps, held)
        # Where other steps are wrong as well, an atom is kept by default, as one without exceptions is,
        # unless a wrong object could not have broken it unseen.
        options = [
            replace(c, price=0)
            if self.tally.wrong and (c.expression in deleted or names(c.expression) - self.shown)
            else c
            for c in self._conditions(excepted, choices, self.price + _DOUBT_BITS)
        ]
        worthy = extended(self._conditions(held, choices, 0), options, choices)
        holds = table(self.history, [condition.expression for condition in worthy], steps)
        keeps = np.flatnonzero(holds.all(0))
        return steps.take(keeps) if len(keeps) else steps

    def _exceptions(self, conditions: Sequence[s.Expression], steps: Bindings) -> Ints:
        atoms = [c.operand if isinstance(c, s.Not) else c for c in conditions]
        failing = np.array([isinstance(c, s.Not) for c in conditions], float)
        counts: Ints = (table(self.history, atoms, steps) == failing[:, None]).sum(1)
        return counts

    def _tolerated(self, steps: int) -> int:
        """The most exceptions that noise could explain."""
        seen = self.tally.wrong / (self.tally.right + self.tally.wrong)
        rate = min(_LEAST_NOISE + _HIDDEN * seen, _MOST_NOISE)
        return next(
            (times for times in range(steps // 3) if not by_chance(times + 1, steps, rate)), steps // 3
        )

    def _screened(
        self, conditions: Sequence[s.Expression], steps: Bindings
    ) -> tuple[list[s.Expression], list[s.Expression]]:
        """Those that always hold, and those with a few exceptions."""
        counts = list(zip(conditions, self._exceptions(conditions, steps).tolist(), strict=True))
        tolerated = self._tolerated(len(steps))
        return [c for c, times in counts if not times], [c for c, times in counts if 0 < times <= tolerated]

    def _safe(self) -> list[s.Expression]:
        """Of each group of safeguards, the one that always holds with the least room to spare."""

        def room(limit: s.Expression) -> float:
            assert isinstance(limit, s.Compare)
            left, right = table(self.history, limit.operands, self.steps)
            return float(np.nan_to_num(np.abs(left - right), nan=np.inf).min())

        holding = (self._screened(rivals, self.steps)[0] for rivals in self.safeguards)
        return list(dict.fromkeys(min(rivals, key=room) for rivals in holding if rivals))

    def _deleted_first(self, atoms: list[s.Expression]) -> list[s.Expression]:
        """Of two atoms that imply each other, the one that is used up is the likelier precondition."""
        deleted = {effect.body for effect in self.effects}
        return sorted(atoms, key=lambda atom: s.Not(atom) not in deleted)

    def _choices(self, steps: Bindings, likely: Sequence[s.Expression]) -> Choices:
        return Choices(self.action, steps, likely, self.history, self.tally, self.rng)

    def _conditions(
        self, expressions: Sequence[s.Expression], choices: Choices, price: float
    ) -> list[Condition]:
        """A choice for which a number has no value counts as allowed: its absence is no evidence."""
        return [Condition(e, self.history.evaluate(e, choices.cases) != 0, price) for e in expressions]

    def _telling(self, unproven: dict[Condition, float]) -> dict[Condition, float]:
        """Those that would forbid something that the rest allow, or that no state puts to the test."""
        telling: Iterable[Condition] = (
            c for c, bits in unproven.items() if bits > 0 or (c.allows.all() and _is_plain(c.expression))
        )
        return {c: unproven[c] for c in sorted(telling, key=lambda c: -unproven[c])[:_MOST_UNPROVEN]}

    def _found(self, saved: dict[Condition, float]) -> tuple[Finding, ...]:
        return tuple(
            Finding(s.Rule(self.action.scope, c.expression), max(bits, 0)) for c, bits in saved.items()
        )


def _may_be_timing(condition: s.Expression, sought: Collection[str]) -> bool:
    """Whether it could merely mark a stage of a plan, so that only the choice of objects is evidence for it.

    Nobody leaves what they came for before using it, and sums of values drift as a plan goes on.
    """
    match condition:
        case s.Not(s.Call(name, _)):
            return name in sought
        case s.Compare((s.Name(), _)):
            return False
    return not is_a_stock(condition)


def _is_plain(condition: s.Expression) -> bool:
    """It is not a denial such as `not on(x, x)`."""
    match condition:
        case s.Not(s.Call(_, arguments)):
            return len(set(arguments)) == len(arguments)
    return True
