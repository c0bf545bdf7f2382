"""Learn hard rules by asking whichever question the belief is least sure of.

With right answers this is ConAcq's version space (Bessiere et al., "Constraint acquisition", 2017) over
general rules, with QuAcq's partial questions, and Angluin's equivalence questions.
"""

from collections import Counter
from collections.abc import Sequence
from dataclasses import replace
from functools import cached_property

import numpy as np
from scipy.special import logit

from unwritten.asking.answers import Answers, Breakages
from unwritten.asking.belief import SETTLED, SURE, information
from unwritten.asking.completion import GLANCE
from unwritten.asking.learner import Ending, Learner
from unwritten.asking.picks import picks_of, whole
from unwritten.asking.questions import RULE_KINDS, Equivalent, Exchange, IsRule, Question, Valid
from unwritten.asking.scope import Culprits, find_scope
from unwritten.asking.space import Wanted
from unwritten.asking.start import Start, switched
from unwritten.findings import Finding, Findings
from unwritten.ground.rows import Floats, Mask
from unwritten.rules.printer import rule_text
from unwritten.rules.syntax import Force, Rule, Status
from unwritten.solving.outcomes import Found, Impossible

# A kind of question is given up after this many "don't know" running; sooner if another kind can stand in.
_PATIENCE, _SHORT_PATIENCE = 12, 3
# A candidate is put in words if it is this likely, or if nothing else can be asked, this likely.
_WORTH_WORDS, _LAST_WORDS = 0.15, 0.02
# An open candidate this likely is written as a hunch.
_HUNCH, _MOST_HUNCHES = 0.25, 10
# After this many answers running that add no rule, it is asked whether the rules are complete.
_DRY_SPELL = 4
_FAR_ALONG = 4  # with this many firm rules, it is asked at once
_MOST_COUNTER_EXAMPLES = 3  # to the same rules
# Whole solutions that must be valid at the end. Each rule that had to be tracked down adds one.
_LAST_CHECKS = 2
# Rules that name their decisions one by one: the most that are sought, and the most decisions in each.
_MOST_NOGOODS, _LONGEST_NOGOOD = 100, 12
# Before each question, the solver tries up to so many suspects of this much blame, for impossible ones.
_MOST_TRIED, _BLAMED = 12, 0.05


class RuleLearner(Learner):
    """With `only_pool`, no solution is made up."""

    def __init__(self, start: Start, kinds: Sequence[str], seed: int = 0, only_pool: bool = False) -> None:
        self._start, self._space, self._kinds, self._seed = start, start.space, kinds, seed
        self._only_pool = only_pool
        self._breakages = Breakages(start)
        self._pool = [whole(example, example.id) for example in start.pool]
        self._nogoods: set[Valid] = set()
        self._conflicts: dict[tuple[Rule, ...], tuple[Rule, ...]] = {}
        self._firm: list[Rule] = []
        # The candidates that cannot be kept beside the firm rules, and those that cannot be broken.
        self._impossible, self._implied = set[int](), set[int]()
        self.hear(())
        self._first_doubt = self._doubt

    def hear(self, exchanges: Sequence[Exchange]) -> None:
        self._exchanges = [exchange for exchange in exchanges if exchange.question.kind in RULE_KINDS]
        self._asked = Counter(exchange.question for exchange in self._exchanges)
        self._unknown = {exchange.question for exchange in self._exchanges if exchange.answer is None}
        self._is_done, self._tried = False, set[int]()
        # Other data, or an earlier release, may have had other candidates.
        for question in self._asked:
            if isinstance(question, IsRule) and self._space.find(question.rule) is None:
                self._space.adopt(question.rule)
        self._weigh()
        before, self._firm = self._firm, self._rules(self._answers.firm)
        if not set(before) <= set(self._firm):
            self._impossible, self._implied = set(), set()
            self._weigh()
        if (rules := tuple(self._rules(self._sure))) not in self._conflicts:
            self._conflicts[rules] = self._start.completions.conflict(rules)
        self.conflict = self._conflicts[rules]

    def _weigh(self) -> None:
        self._answers = Answers(self._start, self._breakages, self._exchanges, self._impossible)
        self._belief = self._answers.belief
        self._narrowing: Valid | None = None
        # Part of a plan with decided values says nothing, so such a refusal cannot be narrowed.
        may_narrow = len(self._nogoods) < _MOST_NOGOODS and not self._space.instance.decided
        for refused in self._answers.unexplained if may_narrow else ():
            match find_scope(refused, self._exchanges):
                case Culprits(few) if few not in self._nogoods and few.size <= _LONGEST_NOGOOD:
                    self._nogoods.add(few)
                    self._space.suspect(few)
                    return self._weigh()
                case Valid() as question:
                    self._narrowing = self._narrowing or question

    def _rules(self, chosen: Mask) -> list[Rule]:
        return [self._space.rule(candidate) for candidate in np.flatnonzero(chosen).tolist()]

    @property
    def _withheld(self) -> Mask:
        """The candidates that may not be switched on: they can still be put in words, or were denied."""
        is_waiting = (self._answers.put == 0) & ~self._answers.firm & self._may_ask(IsRule.kind)
        return np.asarray(is_waiting | self._denied)

    @property
    def _denied(self) -> Mask:
        """One No may be a slip. Two stand, however well the rule would explain the other answers."""
        return np.asarray(self._answers.verdicts <= -2)

    @property
    def _sure(self) -> Mask:
        return (self._belief.chances >= SURE) & ~self._withheld

    @property
    def _best_guess(self) -> Mask:
        return self._belief.likeliest & ~self._withheld

    def question(self) -> Question | None:
        self._rng = np.random.default_rng([self._seed, len(self._exchanges)])
        steps = (
            self._about_hunch,
            self._from_pool,
            self._narrowed,
            self._on_the_trail,
            self._about_all_early,
            self._most_telling,
            self._about_all,
            self._last_check,
        )
        question: Question | None = None
        if self.conflict:
            question = self._about_conflict()
        elif not self._agreed:
            self._acquit_impossible()
            question = next(filter(None, (step() for step in steps)), None)
        self._is_done = question is None
        self.ending = self._ending()
        return question and replace(question, example=question.example or self._start.example)

    def _ending(self) -> Ending:
        if self.conflict:
            return Ending.CONFLICT
        if self._exchanges and self._exchanges[-1].answer is None:
            return Ending.UNKNOWN
        # One refusal may be a slip. A counter-example, or a refusal that was repeated, is not.
        is_meant = any(self._asked[refused] != 1 for refused in self._answers.unexplained)
        is_meant |= bool((self._belief.likeliest & self._denied).any())
        return Ending.UNEXPLAINED if is_meant and not self._agreed else Ending.SETTLED

    def _may_ask(self, kind: str) -> bool:
        patience = _SHORT_PATIENCE if kind != Valid.kind and Valid.kind in self._kinds else _PATIENCE
        latest = [e.answer for e in self._exchanges if e.question.kind == kind][-patience:]
        return kind in self._kinds and latest != [None] * patience

    @property
    def _may_invent(self) -> bool:
        return self._may_ask(Valid.kind) and not self._only_pool

    @property
    def _agreed(self) -> bool:
        """The best guess has just been called complete."""
        match self._exchanges[-1:]:
            case [Exchange(Equivalent(rules), True)]:
                return set(rules) == set(self._listed())
        return False

    def _listed(self) -> tuple[Rule, ...]:
        given = [rule for rule in self._start.given.active if rule.force is Force.MUST]
        found = [f.rule for f in self._found(self._best_guess).found if f.rule.status is Status.ON]
        return tuple(dict.fromkeys([*given, *found]))

    def _acquit_impossible(self) -> None:
        """A candidate that no solution can keep is broken by every counter-example, and would be blamed."""
        for _ in range(_MOST_TRIED):
            blame = self._belief.blame * ~self._answers.firm
            blame[list(self._tried)] = 0
            if blame.max(initial=0) < _BLAMED:
                return
            self._is_impossible(int(blame.argmax()))

    def _is_impossible(self, candidate: int) -> bool:
        if candidate not in self._tried:
            self._tried.add(candidate)
            if self._start.completions.are_impossible(self._firm, self._space.rule(candidate)):
                self._impossible.update(self._space.stricter(candidate).tolist())
                self._weigh()
        return candidate in self._impossible

    def _worth(self, question: Valid, broken: Mask) -> float:
        """Bits, less a little for each decision to be read."""
        if question in self._unknown or self._asked[question] > 3:
            return 0.0
        effort = 1 + 0.02 * len(question.true) + 0.003 * len(question.false) + 0.5 * self._asked[question]
        return information(self._belief.refusal(broken)) / effort

    def _proposal(self, among: Mask | bool = True) -> Valid | None:
        answers = self._answers
        targets: Floats = self._belief.doubts * (answers.unknown < 2) * (answers.verdicts <= 0) * among
        is_brief = self._may_ask(IsRule.kind)
        return self._space.proposal(Wanted(self._belief, targets, self._worth, self._rng, is_brief))

    @property
    def _conflicting(self) -> list[int]:
        """The candidates in the conflict that can be withdrawn, the one to doubt most first."""
        order = {
            e.question.rule: at
            for at, e in enumerate(self._exchanges[::-1])
            if isinstance(e.question, IsRule)
        }
        rules = sorted(self.conflict, key=lambda rule: order.get(rule, len(self._exchanges)))
        found = (self._space.find(rule) for rule in rules)
        return [c for c in found if c is not None and self._space.priors[c] < 1]

    def _about_conflict(self) -> Question | None:
        """Each rule in it is asked about once more, the newest first."""
        if self._may_ask(IsRule.kind):
            return next((self._in_words(c) for c in self._conflicting if self._answers.put[c] < 2), None)
        return self._proposal() if self._may_invent else None

    def _about_hunch(self) -> Question | None:
        """The given hunches, in their order."""
        answers = self._answers
        for candidate in self._given_hunches:
            if answers.verdicts[candidate] or self._belief.chances[candidate] < 0.05:
                continue
            if self._may_ask(IsRule.kind) and not answers.put[candidate]:
                return self._in_words(candidate)
            is_fresh = not answers.shown[candidate] + answers.unknown[candidate]
            if self._may_invent and is_fresh and (question := self._proposal(answers.mask([candidate]))):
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
        question: Question | None = self._likeliest_in_words(_WORTH_WORDS)
        if not self._may_invent:
            return question or self._likeliest_in_words(_LAST_WORDS)
        return question or self._proposal()

    def _on_the_trail(self) -> Question | None:
        """Find the cause of a refusal before anything else, while the person still has it in mind."""
        if (suspects := self._suspects) is None or not self._may_ask(IsRule.kind):
            return None
        question: Question | None = self._likeliest_in_words(_WORTH_WORDS, suspects)
        if not question and self._may_invent:
            question = self._proposal(suspects)
        return question or self._likeliest_in_words(_LAST_WORDS, suspects)

    def _likeliest_in_words(self, least: float, among: Mask | bool = True) -> IsRule | None:
        if not self._may_ask(IsRule.kind):
            return None
        answers, belief = self._answers, self._belief
        # An answer that goes against much evidence leaves a doubt, and is asked for once more.
        again = (answers.put == 1) & (answers.verdicts != 0) & (belief.doubts > 0.1)
        fresh = (answers.put == 0) & (~answers.firm | (belief.doubts > SETTLED))
        open_ = np.flatnonzero((fresh | again) & (belief.chances >= least) & among)
        need = np.where(answers.firm, belief.doubts, belief.chances)
        for candidate in open_[np.argsort(-need[open_], kind="stable")].tolist():
            if answers.firm[candidate] or (self._adds(candidate) and not self._is_impossible(candidate)):
                return self._in_words(candidate)
        return None

    def _adds(self, candidate: int) -> bool:
        """It does not follow from the firm rules. A guess must be seen not to; a hunch gets the benefit."""
        if candidate >= len(self._start.stated):
            return self._space.adds_to(self._belief, candidate, self._rng)
        if candidate not in self._implied:
            found = self._start.completions.solution(
                self._firm, broken=self._space.rule(candidate), work=GLANCE
            )
            self._implied.update([candidate] * isinstance(found, Impossible))
        return candidate not in self._implied

    def _in_words(self, candidate: int) -> IsRule:
        return IsRule(self._space.rule(candidate), instance=self._space.instance)

    @property
    def _suspects(self) -> Mask | None:
        """The candidates broken in the narrowest refusal that no sure rule explains."""
        sure, belief = self._sure, self._belief
        waiting = [
            seen.broken
            for _, seen in self._answers.observations
            if not (seen.valid or sure[seen.broken].any() or belief.is_unexplained(seen))
        ]
        return self._answers.mask(min(waiting, key=len)) if waiting else None

    def _about_all_early(self) -> Equivalent | None:
        """A counter-example beats a guess where few rules are missing, or guesses keep failing."""
        latest = self._exchanges[-_DRY_SPELL:]
        is_dry = len(latest) == _DRY_SPELL and all(map(_adds_no_rule, latest))
        return self._about_all() if is_dry or self._answers.firm.sum() >= _FAR_ALONG else None

    def _about_all(self) -> Equivalent | None:
        if not self._may_ask(Equivalent.kind):
            return None
        question = Equivalent(self._listed(), instance=self._space.instance)
        # A counter-example that led nowhere is no reason not to ask for another.
        if self._asked[question] >= _MOST_COUNTER_EXAMPLES or question in self._unknown:
            return None
        draft = self._start.completions.solution(question.rules, turn=2 + self._asked[question])
        return replace(
            question, draft=picks_of(question.instance, draft.values) if isinstance(draft, Found) else ()
        )

    def _last_check(self) -> Valid | None:
        """Look for a rule that is no candidate."""
        wholes = [e.answer for e in self._exchanges if isinstance(e.question, Valid) and e.question.is_whole]
        needed = _LAST_CHECKS + len(self._nogoods)
        is_hopeless = wholes.count(False) > 10 + 5 * len(self._nogoods) or len(self._nogoods) >= _MOST_NOGOODS
        if not self._may_invent or is_hopeless or (len(wholes) >= needed and False not in wholes[-needed:]):
            return None
        solutions = (self._space.solution(self._belief, self._rng, len(wholes) + turn) for turn in range(2))
        return next((question for question in solutions if question and question not in self._asked), None)

    def findings(self) -> Findings:
        on = self._best_guess if self._agreed else self._sure
        if self._is_done:  # a rule has a twin that no question tells from it, and neither is sure alone
            on |= self._best_guess & self._confirmed()
        on[self._conflicting[:1]] = False
        return replace(self._found(on), notes=self._notes())

    def _confirmed(self) -> Mask:
        """The candidates that were broken in a refusal which is surely no mistake, and has no other cause."""
        belief, confirmed = self._belief, np.zeros(len(self._space.priors), bool)
        for _, seen in self._answers.observations:
            causes = seen.broken[belief.likeliest[seen.broken]]
            if not seen.valid and len(causes) == 1 and belief.refusal(self._answers.mask(seen.broken)) > SURE:
                confirmed[causes] = not self._only_pool
        return confirmed

    def _notes(self) -> tuple[str, ...]:
        notes = []
        if self.conflict:
            texts = "; ".join(map(rule_text, self.conflict))
            notes.append(f"these rules conflict, so no solution keeps them all: {texts}")
        for candidate in self._conflicting[:1]:
            notes.append(f"left as a hunch, for that reason: {rule_text(self._space.rule(candidate))}")
        if self._is_done and (count := len(self._answers.unexplained)):
            notes.append(f'no rule explains {count} of the answers "not valid": slips, or a missing rule')
        return tuple(notes)

    def _found(self, on: Mask) -> Findings:
        """Given statements keep their wording. New rules are tidied."""
        space, stated, chances = self._space, self._start.stated, self._belief.chances
        statuses = {c: Status.ON for c in np.flatnonzero(on).tolist() if on[space.stricter(c)].sum() == 1}
        hunches = [c for c, one in enumerate(stated) if chances[c] > min(one.prior / 2, 0.1)]
        suspects = (self._belief.blame >= _HUNCH) | (chances >= SURE)
        hunches += np.flatnonzero(suspects & ~on).tolist()[:_MOST_HUNCHES]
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
        shown = stated[candidate].bits if candidate < len(stated) else 0
        return max(0.0, float(gained / np.log(2)) + shown)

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
