"""A rule's variables, as a sentence introduces them: in place (`each nurse`), or in a leading phrase.

The body is first put into words with a mark for each variable. The first mark of each then becomes its
introduction and the others refer back to it, so that no phrase needs to know where in the sentence it stands.
"""

import re
from collections import Counter
from collections.abc import Mapping
from dataclasses import replace

from unwritten.rules import syntax as s
from unwritten.rules.english.clauses import Kind
from unwritten.rules.english.groups import grouping
from unwritten.rules.english.patterns import offset, uses
from unwritten.rules.english.places import kind
from unwritten.rules.english.scopes import Variables, introduced, members, opened, pair
from unwritten.rules.english.speaker import Referent, Speaker
from unwritten.rules.english.words import (
    column_noun,
    is_plural,
    is_time,
    joined,
    listing,
    plural,
    preposition,
)
from unwritten.rules.walk import descendants, names

# After one of these, `each` would be read as part of a lesser clause, or of a denial.
_SUBORDINATE = re.compile(
    r"^(an?|some) |\(|\b(wh(ose|ere|en|ich)|that|if|listed|up to|not|no(?! more| fewer)|never|either|both)\b"
)
_RELATIVE = re.compile(r"\b(next|previous|from|(?<!no )(later|earlier))\b")
_RATES = ("day", "week", "month", "year")  # as in `one shift a day`


def mark(variable: str) -> str:
    """No name in a sentence has these characters, since `spelt` escapes them."""
    return f"\0{variable}\1"


def _is_period(sort: Kind) -> bool:
    return is_time(sort.noun) and not is_plural(sort.noun)


class Opening:
    """`voice` speaks the body, and `closed` makes a sentence of that."""

    def __init__(self, voice: Speaker, scope: s.Scope, body: s.Expression) -> None:
        self.voice = voice
        self.kinds: dict[str, Kind] = {}  # the variables that can be introduced anywhere
        variables, tests = opened(voice, scope)
        self._mark_groups({v: c for v, c in variables.items() if not any(v in names(t) for t in tests)}, body)
        tests = self._mark_loners(self._unmarked(variables), tests)
        rest, self._cases = self._unmarked(variables), ""
        two = pair(self.voice, rest, tests)
        self.pair = two if two and len(rest) == 2 and len(two.tests) == len(tests) else None
        if self.pair:
            for variable in rest:
                self.voice = self.voice.calling(variable, Referent(self.pair.kind.noun, mark(variable)))
        elif rest:
            self.voice, cases = introduced(self.voice, rest, tests)
            self._cases = f"for each {cases}"
        elif tests:
            self._cases = f"if {listing(map(self.voice.nested, tests))}"
        self._say_windows(body)
        self._say_spans(body)

    def _unmarked(self, variables: Variables) -> Variables:
        return {v: collection for v, collection in variables.items() if v not in self.voice.referents}

    def _mark(self, variable: str, sort: Kind) -> None:
        self.kinds[variable] = sort
        self.voice = self.voice.calling(variable, Referent(sort.noun, mark(variable), is_sole=True))

    def _mark_loners(self, variables: Variables, tests: list[s.Expression]) -> list[s.Expression]:
        """The variables that have a noun of their own and no tie to another. Returns the tests left over."""
        sorts = {v: members(self.voice, v, collection) for v, collection in variables.items()}
        nouns = Counter(sort.noun for sort in sorts.values())
        ties = [*map(names, tests), *({v, *names(c)} for v, c in variables.items() if c)]
        for variable, sort in sorts.items():
            is_tied = any(variable in tie and len(tie & sorts.keys()) > 1 for tie in ties)
            is_named = self.voice.nouns.get(variable) and variable not in self.voice.lettered
            if is_named and nouns[sort.noun] == 1 and not is_tied:
                own = [test for test in tests if variable in names(test)]
                tests = [test for test in tests if test not in own]
                match own:
                    case [s.Member(s.Name(), s.Listed((_, _, *_) as items))] if sort.plain:
                        self._mark(variable, replace(sort, labels=tuple(item.value for item in items)))
                    case _:
                        self._mark(variable, kind(self.voice, variable, own, sort))
        return tests

    def _mark_groups(self, variables: Variables, body: s.Expression) -> None:
        """The variables that take every value of a formula, only to pick the members of a block."""
        equations = [n for n in descendants(body) if isinstance(n, s.Compare) and n.operators == ("=",)]
        picks: dict[str, list[s.Compare]] = {}
        for variable, collection in variables.items():
            found = [test for test in equations if offset(test.operands[1])[0] == s.Name(variable)]
            match collection:
                case s.Aggregate(_, s.Arithmetic(), s.Scope(_, None)) if (
                    0 < len(found) == uses(variable, body)
                ):
                    picks[variable] = found
        if not picks:
            return
        (first, *others), keys = picks, [found[0].operands[0] for found in picks.values()]
        inner = {name for key in keys for name in names(key)} - variables.keys()
        nouns = {variable: noun for variable, noun in self.voice.nouns.items() if variable in inner}
        self._mark(first, group := grouping(self.voice, nouns, keys))
        link = preposition(group.noun, "in")
        said: dict[s.Expression, str] = {
            test: f"{link} {self.voice.term(test.operands[1])}" for test in picks[first]
        }
        for other in others:
            self.voice, said = (
                self.voice.calling(other, Referent("", "")),
                said | dict.fromkeys(picks[other], ""),
            )
        self.voice = replace(self.voice, said={**self.voice.said, **said})

    def _say_windows(self, body: s.Expression) -> None:
        scopes = (node for node in descendants(body) if isinstance(node, s.Scope | s.Call))
        patterns = (self.voice.matching(n if isinstance(n, s.Scope) else s.Scope((n,))) for n in scopes)
        for among in [
            choice.among for pattern in filter(None, patterns) for choice in pattern.choices.values()
        ]:
            match among:
                case s.Range(s.Name(start), s.Arithmetic("+", s.Name(same), s.Number(int(span)))) if (
                    start == same
                ):
                    if start in self.kinds and self.kinds[start].plain and uses(start, body) == 2:
                        words = f"in any {span + 1} consecutive {plural(self.kinds.pop(start).noun)}"
                        self.voice = replace(self.voice, said={**self.voice.said, among: words})

    def _say_spans(self, body: s.Expression) -> None:
        """`t <= c.position <= t + 2`, where t takes each value of that attribute."""
        for test in descendants(body):
            match test:
                case s.Compare(
                    (s.Name(start), s.Attribute(_, name), s.Arithmetic("+", same, s.Number(int(span)))),
                    ("<=", "<="),
                ):
                    sort = self.kinds.get(start)
                    if same == s.Name(start) and sort == Kind(column_noun(name)) and uses(start, body) == 2:
                        words = f"in any {span + 1} consecutive {self.kinds.pop(start).many}"
                        self.voice = replace(self.voice, said={**self.voice.said, test: words})

    def subject(self, text: str) -> str | None:
        """The variable that the text starts with."""
        return next((v for v in self.kinds if text.startswith(f"{mark(v)} ")), None)

    def each(self, text: str, *, counts: bool = False) -> str:
        """The text as true of each object. If it `counts` decisions, `a day` may stand for `on each day`."""
        words, subject = {}, self.subject(text)
        leads = subject is not None and self.voice.is_agent(self.kinds[subject].noun)
        for variable, sort in self.kinds.items():
            before, found, after = text.partition(mark(variable))
            if not found or _SUBORDINATE.search(before) or mark(variable) in self._cases:
                continue
            if after.startswith("'s") and (sort.after or sort.within or sort.labels):
                continue
            if variable == subject or not _is_period(sort):
                words[variable] = f"each {sort.one}"
            elif leads and counts and sort.plain and sort.noun.lower() in _RATES and found not in after:
                text, words[variable] = re.sub(f"(on|in) {found}", found, text), sort.some()
            elif leads and " if " not in after:
                words[variable] = f"each {sort.one}"
        if (two := self.pair) and text.count(mark(two.first)) == text.count(mark(two.second)) == 1:
            if text.startswith(both := f"{mark(two.first)} and {mark(two.second)} "):
                text = text.replace(both, f"any two {two.kind.many} ")
            elif text.startswith(f"{mark(two.first)} ") and two.kind.plain and counts:
                other = joined("each", "other" * bool(two.tests), two.kind.one)
                words |= {two.first: f"each {two.kind.one}", two.second: other}
        return self.closed(text, words)

    def whenever(self, premise: str, conclusion: str) -> str:
        """The premise introduces `a nurse`. A day that it only gives a name to goes without saying."""
        words = {}
        for variable, sort in self.kinds.items():
            if mark(variable) in premise and not sort.labels and mark(variable) not in self._cases:
                is_once = (premise + conclusion).count(mark(variable)) == 1 and not _RELATIVE.search(premise)
                is_implied = (
                    is_once and sort.plain and f" on {mark(variable)}" in premise and _is_period(sort)
                )
                words[variable] = "" if is_implied else sort.some()
        text = f"whenever {premise}, {conclusion}" if words else f"if {premise}, then {conclusion}"
        return self.closed(text, words)

    def closed(self, text: str, words: Mapping[str, str]) -> str:
        """Each variable is introduced by its words where it first stands, or else before the text."""
        leading = [sort for variable, sort in self.kinds.items() if variable not in words]
        for variable, sort in self.kinds.items():
            if words.get(variable):
                text = text.replace(mark(variable), words[variable], 1)
            elif variable in words or (_is_period(sort) and not _RELATIVE.search(text)):
                text = re.sub(f" (on|in|at) {mark(variable)}(?!')", "", text, count=1)
        link = preposition(leading[0].noun) if len(leading) == 1 else "for"
        link = "for" if link == "on" and not is_time(leading[0].noun) else link
        again = "each " * any(sort.narrowed for sort in leading)
        opening = [f"{link} each {listing(again * bool(i) + sort.one for i, sort in enumerate(leading))}"]
        cases, later = self._cases, {v: f"that {sort.noun}" for v, sort in self.kinds.items()}
        if two := self.pair:
            cases = f"for any two {two.kind.many}" * (two.first not in words and mark(two.first) in text)
            later |= {v: words.get(v, r.text) for v, r in two.referents.items()}
        text = joined(
            listing(filter(None, [*opening * bool(leading), cases])) + "," if leading or cases else "", text
        )
        return re.sub("\0([^\1]*)\1", lambda found: later[found[1]], text)
