"""The grammar's forms as candidates to ask about, each with a prior that follows from its price."""

import math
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
from unwritten.grammar.forms import Claim, Form, Quantity
from unwritten.grammar.productions import bans
from unwritten.grammar.schema import Schema
from unwritten.grammar.vocabulary import Vocabulary
from unwritten.rules import syntax as s
from unwritten.rules.build import ANY

# In bits: the dearest form that is guessed at without examples, with them, and about one person.
MOST, MOST_KEPT, _MOST_PERSONAL = 8.5, 11.0, 13.5
# A form that costs up to so many bits has the full prior. Each further bit lowers it, but by less than half,
# since part of a price is for choosing among forms of which several may be rules.
_FREE, _SLOPE = 1.5, 0.8
# The full prior of a claim, and of a fact as a limit. `bounds` has those of constants.
_CLAIM, _FACT = 0.3, 0.2
# A production yields very many forms, and a model has few rules from it. Its priors are scaled down to add up
# to no more than this. These are rough judgements, which decide only the order and number of the questions.
_RULES: dict[Hashable, float] = {
    "count": 3.0,
    "roles": 1.0,
    "sum": 0.8,
    "ban": 0.5,
    "related": 0.5,
    "never": 0.4,
    "filtered": 0.3,
    "some": 0.3,
    "run": 0.2,
    "peak": 0.1,
}
_OTHER_RULES = 0.02
# Once the general rules are given, what is missing is most often about a named person. These are the rules to
# expect then, and a tenth as many before.
_NAMED_RULES: dict[Hashable, float] = {"own ban": 0.7, "own limit": 0.15, "named": 0.3}
# That two objects clash, where no fact tells any two apart.
_STRANGERS = 0.3
# For forms that are cheap to state and make no sense as rules, such as that someone never works at all.
_ABSURD = 0.02
# The likeliest so many guesses are kept, of general ones and of each kind that names objects.
_MOST_GUESSES = 200
_MOST_STRANGERS = 450
_MOST_WEIGHED = 2500  # general ones, where the evidence of examples may raise any of them
_FAINT = 1e-4  # no general guess with a lower prior is kept, unless examples may raise it
_PERSONAL_BAN = "ban", True


@dataclass(frozen=True, eq=False)
class _Guess:
    """`make` gives the rungs that the examples keep, if any, with priors that add up to about 1."""

    kind: Hashable
    prior: float
    make: Callable[[], tuple[Ladder, Candidate] | None]


def guesses(
    vocabulary: Vocabulary, known: int, given: int, effort: Effort
) -> Iterator[tuple[Ladder, Candidate]]:
    """Those that the examples keep, each with its strictest rung.

    The more rules are `known`, the fewer general ones are missing. Of those, a person has `given` some.
    """
    limits, found = Limits(vocabulary), list[_Guess]()
    for form in takewhile(lambda _: not effort.expired, _forms(vocabulary)):
        found += (
            _bounded(form, limits) if isinstance(form, Quantity) else [_claimed(form, limits, vocabulary)]
        )
    totals = defaultdict[Hashable, float](float)
    for guess in found:
        totals[guess.kind] += guess.prior
    scales = {kind: min(1, _RULES.get(kind, _OTHER_RULES) / total) for kind, total in totals.items()}
    if limits.has_examples:  # they have refuted most of a production's forms, which leaves more to the rest
        scales = {kind: math.sqrt(scale) for kind, scale in scales.items()}
    lateness = 0.1 + 0.9 * given / (given + 4)
    scales |= {kind: lateness * rules / totals[kind] for kind, rules in _NAMED_RULES.items() if totals[kind]}
    scales["strangers"] = 1
    room = {None: _MOST_GUESSES, "strangers": _MOST_STRANGERS, **dict.fromkeys(_NAMED_RULES, _MOST_GUESSES)}
    room[None] = _MOST_WEIGHED if limits.has_examples else _MOST_GUESSES
    for guess in sorted(found, key=lambda guess: -guess.prior * scales[guess.kind]):
        prior, shelf = guess.prior * scales[guess.kind], guess.kind if guess.kind in room else None
        is_faint = prior < _FAINT and not limits.has_examples
        if room[shelf] and not is_faint and not effort.expired and (made := guess.make()):
            room[shelf] -= 1
            yield made[0].scaled(min(prior, _STRANGERS) if shelf else prior / (1 + known**2 / 16)), made[1]


def _forms(vocabulary: Vocabulary) -> Iterator[Form]:
    sources = [*plain_sources(vocabulary.up_to(MOST_KEPT)), *further_sources(vocabulary)]
    general = (form for source in sources for form in source() if form.nature.kind != _PERSONAL_BAN)
    personal = bans.of_all(vocabulary.up_to(_MOST_PERSONAL)) if vocabulary.people else ()
    return chain(general, (ban for ban in personal if ban.nature.kind == _PERSONAL_BAN))


def _share(price: float) -> float:
    return float(2 ** (-_SLOPE * max(price - _FREE, 0)))


def _claimed(claim: Claim, limits: Limits, vocabulary: Vocabulary) -> _Guess:
    schema, nature, rule = vocabulary.schema, claim.nature, claim.rule
    kind, prior, kin = nature.production, _CLAIM * _share(claim.price), None
    has_facts = schema.stack.relations or any(feature.name for feature in vocabulary.features)
    if nature.kind == ("named", True) and len(schema.axes) == 2 and not has_facts:
        kind, prior, kin = (
            "strangers",
            _STRANGERS * (1 if _are_things(rule, schema) else _ABSURD**2),
            nature.stem,
        )
    elif nature.kind == _PERSONAL_BAN:
        kind = "own ban"
    elif nature.kind == ("never", 0):
        kind = "related"
    match rule:
        case s.Rule(s.Scope(()), s.Not(s.Call(_, arguments))) if sum(a != ANY for a in arguments) == 1:
            prior *= _ABSURD
    made = Ladder.of(rule, 1, kin), Candidate((rule,), (claim.demand,), claim.price, nature)
    return _Guess(kind, prior, lambda: None if limits.has_examples and claim.demand.broken.any() else made)


def _are_things(rule: s.Rule, schema: Schema) -> bool:
    """The two objects that it names are things to put in places, of which there are mostly fewer."""
    (places,) = (axis for axis in schema.axes if axis.binder in rule.scope.binders)
    (things,) = schema.others(places)
    return things.size >= places.size and Kind.TEXT in (things.kind, places.kind)


def _bounded(quantity: Quantity, limits: Limits) -> Iterator[_Guess]:
    """A ladder needs a bound that moves by itself, and so a scope that does not depend on the decisions."""
    groups, nature = quantity.groups, quantity.nature
    if quantity.is_about_rows or quantity.least < 0 or nature.production in ("aim", "distance"):
        return
    for tests in groups.narrowings if quantity.has_filters else [()]:
        price = quantity.price + sum(prices.FILTER + test.price for test in tests)
        if price > (MOST_KEPT if limits.has_examples else MOST):
            continue
        kind = "filtered" if tests else nature.production
        facts = groups.limits if quantity.has_filters and not (tests or quantity.is_strict) else []
        for side in (Side(quantity, tests, side, price) for side in quantity.sides):
            for fact in facts:
                prior = _FACT * min(1, 2 / len(facts)) * (1 if side.side > 0 else 0.5)
                yield _Guess(
                    kind, prior * _share(price + fact.surcharge), partial(limits.by_fact, side, fact.term)
                )
            if quantity.has_constants and (prior := limits.prior(side)):
                yield _Guess(kind, prior * _share(price), partial(limits.by_constant, side))
    if nature.is_plain and nature.is_total:  # one person's most shifts, or most nights
        codes = [(test,) for test in groups.filters if test.label]
        for person in (test for test in groups.vocabulary.people if test.axes <= groups.axes):
            for tests in codes if len(groups.keys) > 1 else [()]:
                price = quantity.price + person.price + sum(test.price for test in tests)
                side = Side(quantity, (person, *tests), 1, price, is_own=True)
                yield _Guess("own limit", _share(price), partial(limits.by_constant, side))
