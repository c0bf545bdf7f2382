"""The grammar's forms as candidates to ask about, each with a prior that follows from its price."""

from collections import defaultdict
from collections.abc import Callable, Hashable, Iterator
from dataclasses import dataclass
from functools import partial
from itertools import chain, takewhile

from unwritten.asking.dimensions.bounds import Limits, Side
from unwritten.asking.dimensions.ladders import Ladder
from unwritten.data.instance import Kind
from unwritten.evidence.candidate import Candidate
from unwritten.findings import Effort
from unwritten.grammar import further_sources, plain_sources, prices
from unwritten.grammar.forms import Claim, Quantity
from unwritten.grammar.productions import bans
from unwritten.grammar.vocabulary import Vocabulary
from unwritten.rules import syntax as s

# In bits: the dearest form that is guessed at without examples, with them, and about one person.
MOST, MOST_KEPT, _MOST_PERSONAL = 8.5, 11.0, 13.5
# A form that costs up to so many bits has the full prior. Each further bit lowers it, but by less than half,
# since part of a price is for choosing among forms of which several may be rules.
_FREE, _SLOPE = 1.5, 0.8
# The full prior: of a claim, of a fact as a limit, and of "at most one". `bounds` has the other constants.
_CLAIM, _FACT = 0.3, 0.2
# A production yields very many forms, and a model has few rules from it. Its priors are scaled down to add up
# to no more than this. These are rough judgements, which decide only the order and number of the questions.
_RULES: dict[Hashable, float] = {
    "count": 3.0,
    "roles": 1.0,
    "sum": 0.8,
    "filtered": 0.4,
    "some": 0.4,
    "ban": 0.6,
    "related": 0.5,
    "never": 0.4,
    "run": 0.2,
    "peak": 0.2,
    "personal": 0.2,
}
_OTHER_RULES = 0.05
# Once the general rules are known, what is missing is most often about one person.
_LATE_PERSONAL = 0.7
# That two objects clash, where no fact tells any two apart.
_STRANGERS, _UNLIKELY = 0.3, 0.002
# The likeliest so many guesses are kept, and so many about named objects.
_MOST_GENERAL, _MOST_NAMED = 200, 450
_FAINT = 2e-4  # no guess with a lower prior is kept, unless examples may raise it
_PERSONAL = "ban", True


@dataclass(frozen=True, eq=False)
class Guess:
    """`ladder` makes the rungs that the examples keep, with priors that add up to about 1."""

    kind: Hashable
    prior: float
    ladder: Callable[[], tuple[Ladder, Candidate] | None] | None  # None if the examples break it


def guesses(vocabulary: Vocabulary, known: int, effort: Effort) -> Iterator[tuple[Ladder, Candidate]]:
    """Those that the examples keep, each with its strictest rung. `known` rules make more less likely."""
    limits, found = Limits(vocabulary), list[Guess]()
    sources = [*plain_sources(vocabulary.up_to(MOST_KEPT)), *further_sources(vocabulary)]
    general = (form for source in sources for form in source() if form.nature.kind != _PERSONAL)
    personal = (ban for ban in bans.of_all(vocabulary.up_to(_MOST_PERSONAL)) if ban.nature.kind == _PERSONAL)
    for form in takewhile(lambda _: not effort.expired, chain(general, personal)):
        found += _bounded(form, limits) if isinstance(form, Quantity) else [_claimed(form, vocabulary)]
    totals = defaultdict[Hashable, float](float)
    for guess in found:
        totals[guess.kind] += guess.prior
    scales = {
        kind: min(1, _RULES.get(kind, _OTHER_RULES) / total) / (1 + known**2 / 16)
        for kind, total in totals.items()
    }
    scales["strangers"] = 1
    if total := totals["personal"]:
        scales["personal"] = max(
            min(1, _RULES["personal"] / total), _LATE_PERSONAL * known / (known + 4) / total
        )
    kept = sorted((g for g in found if g.ladder), key=lambda guess: -guess.prior * scales[guess.kind])
    room = {False: _MOST_GENERAL, True: _MOST_NAMED}
    for guess in takewhile(lambda _: not effort.expired, kept):
        is_named = guess.kind in ("personal", "strangers", "named")
        is_faint = guess.prior * scales[guess.kind] < _FAINT and not len(vocabulary.table.true)
        if room[is_named] and not is_faint and guess.ladder and (made := guess.ladder()):
            room[is_named] -= 1
            yield made[0].scaled(guess.prior * scales[guess.kind]), made[1]


def share(price: float) -> float:
    return float(2 ** (-_SLOPE * max(price - _FREE, 0)))


def _claimed(claim: Claim, vocabulary: Vocabulary) -> Guess:
    schema, nature = vocabulary.schema, claim.nature
    kind, prior, kin = nature.production, _CLAIM * share(claim.price), None
    is_bare = len(schema.axes) == 2 and not (
        schema.stack.relations or any(f.name for f in vocabulary.features)
    )
    if nature.kind == ("named", True) and is_bare:
        kind, prior, kin = "strangers", _STRANGERS * _is_larger(claim, vocabulary), nature.stem
    elif nature.kind == _PERSONAL:
        kind = "personal"
    elif nature.kind == ("never", 0):
        kind = "related"
    made = Ladder.of(claim.rule, 1, kin), Candidate((claim.rule,), (claim.demand,), claim.price, nature)
    is_broken = len(vocabulary.table.true) and claim.demand.broken.any()
    return Guess(kind, prior, None if is_broken else lambda: made)


def _is_larger(claim: Claim, vocabulary: Vocabulary) -> float:
    """There are mostly more things than places to put them in. Where both are numbers, it is a puzzle."""
    (binder,) = claim.rule.scope.binders
    (places,) = (axis for axis in vocabulary.schema.axes if axis.binder == binder)
    (things,) = vocabulary.schema.others(places)
    return 1 if things.size >= places.size and Kind.TEXT in (things.kind, places.kind) else _UNLIKELY


def _bounded(quantity: Quantity, limits: Limits) -> Iterator[Guess]:
    groups = quantity.groups
    # A ladder needs a bound that moves by itself, and so a scope that does not depend on the decisions.
    is_about_rows = any(
        isinstance(binder, s.Call) and binder.name in groups.stack.decisions
        for binder in quantity.scope.binders
    )
    if is_about_rows or quantity.least < 0 or quantity.nature.production in ("aim", "distance"):
        return
    for tests in groups.narrowings if quantity.has_filters else [()]:
        price = quantity.price + sum(prices.FILTER + test.price for test in tests)
        if price > (MOST_KEPT if len(groups.vocabulary.table.true) else MOST):
            continue
        kind = "filtered" if tests else quantity.nature.production
        facts = groups.limits if quantity.has_filters and not (tests or quantity.is_strict) else []
        for side in (Side(quantity, tests, side, price) for side in quantity.sides):
            for fact in facts:
                prior = _FACT * min(1, 2 / len(facts)) * (1 if side.side > 0 else 0.5)
                yield Guess(
                    kind, prior * share(price + fact.surcharge), partial(limits.by_fact, side, fact.term)
                )
            if quantity.has_constants and (prior := limits.prior(side)):
                yield Guess(kind, prior * share(price), partial(limits.by_constant, side))
