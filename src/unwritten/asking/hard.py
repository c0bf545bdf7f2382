"""Learn hard rules by asking whichever question the belief is least sure of.

With right answers this is ConAcq's version space (Bessiere et al., "Constraint acquisition", 2017) over
general rules, with QuAcq's partial questions, and Angluin's equivalence questions at the end.
"""

from collections import Counter
from collections.abc import Sequence
from dataclasses import replace
from functools import cached_property

import numpy as np
from scipy.special import logit

from unwritten.asking.answers import Answers, Breakages, whole
from unwritten.asking.belief import SETTLED, SURE, information
from unwritten.asking.learner import Ending, Learner
from unwritten.asking.questions import RULE_KINDS, Equivalent, Exchange, IsRule, Question, Valid
from unwritten.asking.scope import Culprits, find_scope
from unwritten.asking.start import Start, switched
from unwritten.findings import Finding, Findings
from unwritten.ground.rows import Floats, Mask
from unwritten.rules.syntax import Force, Rule, Status

# A kind of question is given up after this many "don't know" running; sooner if another kind can stand in.
_PATIENCE, _SHORT_PATIENCE = 12, 3
# A candidate is put in words if it is this likely, or if nothing else can be asked, this likely.
_WORTH_WORDS, _LAST_WORDS = 0.15, 0.02
# An open candidate this likely is written as a hunch.
_HUNCH, _MOST_HUNCHES = 0.25, 20
# After this many answers running that add no rule, it is asked whether the rules are complete.
_DRY_SPELL = 4
_MOST_COUNTER_EXAMPLES = 3  # to the same rules
# Whole solutions that must be valid at the end. Each rule that had to be tracked down adds one.
_LAST_CHECKS = 2
# Rules that name their decisions one by one: the most that are sought, and the most decisions in each.
_MOST_NOGOODS, _LONGEST_NOGOOD = 100, 12


class RuleLearner(Learner):
    """With `only_pool`, no solution is made up."""

    def __init__(self, start: Start, kinds: Sequence[str], seed: int = 0, only_pool: bool = False) -> None:
        self._start, self._space, self._kinds, self._seed = start, start.space, kinds, seed
        self._only_pool = only_pool
        self._breakages = Breakages(start)
        self._pool = [whole(example, example.id) for example in start.pool]
        self._nogoods: set[Valid] = set()
        self.hear(())
        self._first_doubt = self._doubt

    def hear(self, exchanges: Sequence[Exchange]) -> None:
        self._exchanges = [exchange for exchange in exchanges if exchange.question.kind in RULE_KINDS]
        self._asked = Counter(exchange.question for exchange in self._exchanges)
        self._unknown = {exchange.question for exchange in self._exchanges if exchange.answer is None}
        self._is_done = False
        while self._weigh():
            pass

    def _weigh(self) -> bool:
        """Returns whether the answers have pinned down a rule that was no candidate."""
        self._answers = Answers(self._start, self._breakages, self._exchanges)
        self._belief = self._answers.belief
        self._narrowing: Valid | None = None
        for refused in self._answers.unexplained if len(self._nogoods) < _MOST_NOGOODS else ():
            match find_scope(refused, self._exchanges):
                case Culprits(few) if (
                    few not in self._nogoods and len(few.true + few.false) <= _LONGEST_NOGOOD
                ):
                    self._nogoods.add(few)
                    self._space.suspect(few)
                    return True
                case Valid() as question:
                    self._narrowing = self._narrowing or question
        return False

    def question(self) -> Question | None:
        self._rng = np.random.default_rng([self._seed, len(self._exchanges)])
        steps = (
            self._about_hunch,
            self._from_pool,
            self._after_dry_spell,
            self._narrowed,
            self._most_telling,
            self._about_all,
            self._last_check,
        )
        question = None if self._agreed else next(filter(None, (step() for step in steps)), None)
        self._is_done = question is None
        is_unheard = self._exchanges and self._exchanges[-1].answer is None
        self.ending = Ending.UNKNOWN if is_unheard else Ending.SETTLED
        return question and replace(question, example=question.example or self._start.example)

    def _may_ask(self, kind: str) -> bool:
        patience = _SHORT_PATIENCE if kind != Valid.kind and Valid.kind in self._kinds else _PATIENCE
        latest = [e.answer for e in self._exchanges if e.question.kind == kind][-patience:]
        return kind in self._kinds and latest != [None] * patience

    @property
    def _may_invent(self) -> bool:
        return self._may_ask(Valid.kind) and not self._only_pool

    @property
    def _agreed(self) -> bool:
        """The likeliest rules have just been called complete."""
        match self._exchanges[-1:]:
            case [Exchange(Equivalent(rules), True)]:
                return set(rules) == set(self._likeliest_rules())
        return False

    def _likeliest_rules(self) -> tuple[Rule, ...]:
        given = [rule for rule in self._start.given.active if rule.force is Force.MUST]
        found = [f.rule for f in self._found(self._belief.likeliest).found if f.rule.status is Status.ON]
        return tuple(dict.fromkeys([*given, *found]))

    def _worth(self, question: Valid, broken: Mask) -> float:
        """Bits, less a little for each decision to be read."""
        if question in self._unknown or self._asked[question] > 3:
            return 0.0
        effort = 1 + 0.02 * len(question.true) + 0.003 * len(question.false) + 0.5 * self._asked[question]
        return information(self._belief.refusal(broken)) / effort

    @property
    def _targets(self) -> Floats:
        return self._belief.doubts * (self._answers.unknown < 2)

    def _about_hunch(self) -> Question | None:
        """The given hunches, in their order."""
        answers = self._answers
        for candidate in self._given_hunches:
            if answers.verdicts[candidate] or self._belief.doubts[candidate] < 0.05:
                continue
            if self._may_ask(IsRule.kind) and not answers.put[candidate]:
                return self._in_words(candidate)
            if self._may_invent and not answers.shown[candidate] + answers.unknown[candidate]:
                alone = answers.mask(np.array([candidate])) * self._targets
                if question := self._space.proposal(self._belief, alone, self._worth, self._rng):
                    return question
        return None

    @cached_property
    def _given_hunches(self) -> list[int]:
        hunches = {switched(r, Status.ON) for r in self._start.given.rules if r.status is Status.HUNCH}
        return [i for i, one in enumerate(self._start.stated) if one.rule in hunches and one.prior < 1]

    def _from_pool(self) -> Valid | None:
        """Uncertainty sampling (Settles, "Active learning", 2012)."""
        if not self._may_ask(Valid.kind):
            return None
        bits = {
            question: information(self._belief.refusal(self._answers.mask(self._breakages[question])))
            for question in self._pool
            if question not in self._asked
        }
        return max(bits, key=bits.__getitem__) if any(bits.values()) else None

    def _narrowed(self) -> Valid | None:
        return self._narrowing if self._may_invent else None

    def _most_telling(self) -> Question | None:
        if question := self._likeliest_in_words(_WORTH_WORDS):
            return question
        if self._may_invent:
            return self._space.proposal(self._belief, self._targets, self._worth, self._rng)
        return self._likeliest_in_words(_LAST_WORDS)

    def _likeliest_in_words(self, least: float) -> IsRule | None:
        if not self._may_ask(IsRule.kind):
            return None
        answers, belief = self._answers, self._belief
        # An answer that goes against much evidence leaves a doubt, and is asked for once more.
        fresh = (answers.put == 0) | ((answers.put == 1) & (answers.verdicts != 0) & (belief.doubts > 0.1))
        open_ = np.flatnonzero(fresh & (belief.chances >= least) & (belief.doubts > SETTLED))
        for candidate in open_[np.argsort(-belief.doubts[open_], kind="stable")].tolist():
            if candidate < len(self._start.stated) or self._space.adds_to(belief, candidate, self._rng):
                return self._in_words(candidate)
        return None

    def _in_words(self, candidate: int) -> IsRule:
        return IsRule(self._space.rule(candidate), instance=self._space.instance)

    def _after_dry_spell(self) -> Equivalent | None:
        """Guessing has stopped paying, and no refusal is waiting for its cause."""
        latest, belief = self._exchanges[-_DRY_SPELL:], self._belief
        is_dry = len(latest) == _DRY_SPELL and all(map(_adds_no_rule, latest))
        is_clear = not self._narrowing and not (np.minimum(belief.blame, belief.doubts) > _WORTH_WORDS).any()
        return self._about_all() if is_dry and is_clear else None

    def _about_all(self) -> Equivalent | None:
        if not self._may_ask(Equivalent.kind):
            return None
        question = Equivalent(self._likeliest_rules(), instance=self._space.instance)
        # A counter-example that led nowhere is no reason not to ask for another.
        again = self._asked[question] < _MOST_COUNTER_EXAMPLES and question not in self._unknown
        return question if again else None

    def _last_check(self) -> Valid | None:
        """Look for a rule that is no candidate."""
        wholes = [
            e.answer for e in self._exchanges if isinstance(e.question, Valid) and _is_whole(e.question)
        ]
        needed = _LAST_CHECKS + len(self._nogoods)
        is_hopeless = wholes.count(False) > 10 + 5 * len(self._nogoods) or len(self._nogoods) >= _MOST_NOGOODS
        if not self._may_invent or is_hopeless or (len(wholes) >= needed and False not in wholes[-needed:]):
            return None
        solutions = (self._space.solution(self._belief, self._rng, len(wholes) + turn) for turn in range(2))
        return next((question for question in solutions if question and question not in self._asked), None)

    def findings(self) -> Findings:
        sure = self._belief.chances >= SURE
        if self._agreed:
            return self._found(self._belief.likeliest)
        if self._is_done:  # a rule has a twin that no question tells from it, and neither is sure alone
            sure |= self._belief.likeliest & self._confirmed()
        found = self._found(sure)
        return replace(found, notes=self._notes()) if self._is_done else found

    def _confirmed(self) -> Mask:
        """The candidates that were broken in a refusal which is surely no mistake, and has no other cause."""
        belief, confirmed = self._belief, np.zeros(len(self._space.priors), bool)
        for _, seen in self._answers.observations:
            causes = seen.broken[belief.likeliest[seen.broken]]
            if not seen.valid and len(causes) == 1 and belief.refusal(self._answers.mask(seen.broken)) > SURE:
                confirmed[causes] = not self._only_pool
        return confirmed

    def _notes(self) -> tuple[str, ...]:
        count = len(self._answers.unexplained)
        note = f'no rule explains {count} of the answers "not valid": they were slips, or a rule is missing'
        return (note,) if count else ()

    def _found(self, on: Mask) -> Findings:
        """Given statements keep their wording. New rules are tidied."""
        space, stated, chances = self._space, self._start.stated, self._belief.chances
        statuses = {c: Status.ON for c in np.flatnonzero(on).tolist() if on[space.stricter(c)].sum() == 1}
        hunches = [c for c, one in enumerate(stated) if chances[c] > min(one.prior / 2, 0.1)]
        hunches += np.flatnonzero(self._belief.blame >= _HUNCH).tolist()[:_MOST_HUNCHES]
        given = {switched(rule, Status.ON) for rule in self._start.given.rules}
        refused = [c for c, one in enumerate(stated) if one.rule in given or one.prior >= SURE]
        refused += np.flatnonzero(self._answers.verdicts < 0).tolist()
        for status, candidates in ((Status.HUNCH, hunches), (Status.OFF, refused)):
            statuses |= {c: status for c in candidates if c not in statuses and not on[c]}
        old: list[Finding] = []
        new: list[Finding] = []
        for candidate, status in statuses.items():
            rule = space.rule(candidate)
            finding = Finding(switched(rule, status), self._bits(candidate))
            (old if rule in given else new).append(finding)
        tidied = space.tidied(new)
        return replace(tidied, found=(*old, *tidied.found))

    def _bits(self, candidate: int) -> float:
        """The evidence of the examples, and of the answers."""
        prior, stated = self._space.priors[candidate], self._start.stated
        gained = logit(self._belief.chances[candidate]) - logit(prior) if 0 < prior < 1 else 0.0
        return max(
            0.0, float(gained / np.log(2)) + (stated[candidate].bits if candidate < len(stated) else 0)
        )

    @property
    def _doubt(self) -> float:
        return float(np.sum(self._belief.doubts))

    def unsettled(self) -> float:
        return 0.0 if self._is_done else min(1.0, self._doubt / max(self._first_doubt, 1e-9))


def _adds_no_rule(exchange: Exchange) -> bool:
    match exchange.question, exchange.answer:
        case (Valid(), True | None) | (IsRule(), False | None):
            return True
    return False


def _is_whole(question: Valid) -> bool:
    return len(question.true) + len(question.false) == question.instance.width
