"""Questions and answers as JSON. Oracle programs and answer files rely on these forms."""

import sys
from collections.abc import Mapping
from dataclasses import replace
from functools import partial
from typing import Any, TypedDict

from unwritten.asking import questions as q
from unwritten.asking.picks import brief, is_table, picks_json, read_picks
from unwritten.data.instance import Instance
from unwritten.errors import InputError
from unwritten.ground.typecheck import typecheck
from unwritten.rules.english import english
from unwritten.rules.parser import parse_rule
from unwritten.rules.printer import rule_text
from unwritten.rules.syntax import Rule, Status

VERSION = 1


class _About(TypedDict):
    instance: Instance
    example: str | None


def question_json(question: q.Question, titles: Mapping[str, str] | None = None) -> dict[str, Any]:
    """`titles` spell a table's columns as its header does."""

    def listed(picks: q.Picks) -> list[list[object]]:
        if titles and is_table(question.instance):
            picks = tuple((titles.get(str(name), name), cell) for name, cell in picks)
        return picks_json(picks)

    keys: dict[str, Any]
    match question:
        case q.Valid(true, false):
            keys = {"true": listed(true), "false": listed(false)}
        case q.IsRule(rule):
            keys = {"text": rule_text(rule), "english": english(rule, question.instance.decisions)}
        case q.Equivalent(rules, draft):
            keys = {"rules": [rule_text(rule) for rule in rules], "draft": listed(draft)}
        case q.Score(true) | q.Improve(true):
            keys = {"true": listed(true)}
        case q.Compare(options):
            keys = {"options": [listed(option) for option in options]}
        case q.Critique(worse, better):
            keys = {"worse": listed(worse), "better": listed(better)}
    named = {} if question.example is None else {"example": question.example}
    return {"version": VERSION, "ask": question.kind, **keys, **named}


def read_question(given: Mapping[str, Any], instance: Instance) -> q.Question:
    """The reverse of `question_json`. Raises InputError."""
    picks = partial(read_picks, instance)
    about = _About(instance=instance, example=given.get("example"))
    match given:
        case {"ask": "valid", "true": true, "false": false}:
            return q.Valid(picks(true), picks(false, is_false=True), **about)
        case {"ask": "rule", "text": str(text)}:
            return q.IsRule(_rule(text, instance), **about)
        case {"ask": "equivalent", "rules": list(texts)}:
            rules = tuple(_rule(str(text), instance) for text in texts)
            return q.Equivalent(rules, picks(given.get("draft", ())), **about)
        case {"ask": "score", "true": true}:
            return q.Score(picks(true), **about)
        case {"ask": "compare", "options": list(options)}:
            return q.Compare(tuple(map(picks, options)), **about)
        case {"ask": "improve", "true": true}:
            return q.Improve(picks(true), **about)
        case {"ask": "critique", "worse": worse, "better": better}:
            return q.Critique(picks(worse), picks(better), **about)
    raise InputError(f"{brief(given)} is not a question")


def answer_json(answer: q.Answer) -> Any:
    match answer:
        case tuple():
            return picks_json(answer)
        case Rule():
            return rule_text(answer)
        case q.CounterExample(true, valid):
            return {"true": picks_json(true), "valid": valid}
    return answer


def read_answer(question: q.Question, given: object) -> q.Answer:
    """The answer that this JSON value gives. Raises InputError, saying what is needed instead."""
    truth = isinstance(given, bool)
    match question, given:
        case _, None:
            return None
        case (q.Valid() | q.IsRule(), bool()) | (q.Equivalent(), True):
            return bool(given)
        case q.Equivalent(), {"true": true, "valid": bool(valid)}:
            return q.CounterExample(read_picks(question.instance, true), valid)
        case q.Score(), (int() | float()) as score if not truth and abs(score) <= sys.float_info.max:
            return float(score)
        case q.Compare(options), int(index) if not truth and 0 <= index < len(options):
            return index
        case q.Compare(), q.EQUAL:
            return q.EQUAL
        case q.Improve(), list() | tuple():
            return read_picks(question.instance, given)
        case q.Critique(), str(text):
            return _rule(text, question.instance)
    raise InputError(f'"{question.kind}" needs {_needed(question)}, or null, not {brief(given)}')


def _needed(question: q.Question) -> str:
    match question:
        case q.Valid() | q.IsRule():
            return "true or false"
        case q.Equivalent():
            return 'true or a counter-example such as {"true": [...], "valid": false}'
        case q.Score():
            return "a number"
        case q.Compare(options):
            return f'an index from 0 to {len(options) - 1}, "{q.EQUAL}"'
        case q.Improve():
            return "a list of true decisions"
        case q.Critique():
            return "the text of a rule"


def _rule(text: str, instance: Instance) -> Rule:
    rule = replace(parse_rule(text), status=Status.ON)
    typecheck([rule], [instance], None)
    return rule
