import random
import re

import pytest

from unwritten.errors import InputError
from unwritten.planning import writer
from unwritten.planning.declarations import parse_signature
from unwritten.planning.formulas import parse_domain
from unwritten.planning.signature import Domain
from unwritten.planning.traces import parse_traces
from unwritten.planning.validation import failures
from unwritten.rules.parser import parse_rule
from unwritten.rules.printer import rule_text


def test_a_signature_keeps_its_names_types_and_order(domain_text):
    signature = parse_signature(domain_text)
    fly = signature.actions["fly"]
    assert (fly.name, [p.name for p in fly.parameters]) == ("Fly", ["?a", "?from", "?to"])
    assert [p.type for p in signature.predicates["in"].parameters] == [("person",), ("plane",)]
    assert signature.subtypes(("thing",)) == {"thing", "plane", "person"}
    assert signature.actions["open"].word != signature.predicates["open"].word


def test_a_signatures_preconditions_and_effects_are_ignored(domain_text):
    assert parse_signature(domain_text.replace("(>= (fuel", "(?? (nonsense")) == parse_signature(domain_text)


def test_a_domains_statements_are_in_the_rule_language(domain_text):
    rules = parse_domain(domain_text).rules
    assert [parse_rule(rule_text(rule)) for rule in rules] == list(rules)
    assert "effect: for fly(a, from, to): fuel(a).value = fuel(a).value - 2" in map(rule_text, rules)


def test_a_written_domain_reads_back_the_same(domain_text):
    domain = parse_domain(domain_text)
    plain = tuple(rule for rule in domain.rules if len(rule.scope.binders) == 1)
    assert parse_domain(writer.domain_text(Domain(domain.signature, plain))).rules == plain


def test_either_is_written_as_a_type_with_the_same_objects():
    text = """(define (domain d) (:types a b c) (:predicates (p ?x - (either a b)))
        (:action go :parameters (?x - (either b a))))"""
    written = writer.domain_text(Domain(parse_signature(text), ()))
    signature = parse_signature(written)
    assert "either" not in written
    assert signature.subtypes(signature.actions["go"].parameters[0].type) & {"a", "b", "c"} == {"a", "b"}


def test_both_trace_formats_give_the_same_trace(domain_text, trace_text):
    other = (
        trace_text.replace(":trajectory", "").replace(":state", ":init", 1).replace(":action", "operator:")
    )
    signature = parse_signature(domain_text)
    assert parse_traces(other.upper(), signature) == parse_traces(trace_text, signature)


def test_objects_get_their_types_from_their_uses(domain_text, trace_text):
    [trace] = parse_traces(trace_text, parse_signature(domain_text))
    assert [trace.types[name] for name in ("a", "bo", "rome")] == [{"plane"}, {"plane", "person"}, {"city"}]


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ("?to - city", "?to - town", 'line 7, .*type "town" is not in :types'),
        ("thing city", "thing thing - plane city", "descend from themselves"),
        (":action open", ":action fly", "line 12, .*declared twice"),
        (":action open", ":durative-action open", "not supported"),
        ("(at ?a ?from)", "(at ?a ?form)", 'line 8, column 24: .*Did you mean "\\?from"'),
        ("(at ?a ?from)", "(at ?a)", "takes 2 arguments, not 1"),
        ("(+ 1 0.5 0.5)", "(+" + " 1" * 500 + ")", "operations deep"),
        ("(DOMAIN Air)", "(problem p)", "this is a problem"),
    ],
    ids=range(8),
)
def test_a_faulty_domain_is_refused_with_the_cause(domain_text, old, new, message):
    with pytest.raises(InputError, match=message):
        parse_domain(domain_text.replace(old, new, 1))


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ("(tired ann)", "(tyred ann)", 'line 6, column 51: .*Did you mean "tired"'),
        ("(tired ann)", "(tired a)", "must be of type person"),
        ("(fuel a) 3", "(fuel a) 3,5", "decimal point"),
        ("(tired ann)", "(= (fuel a) 9)", "two values"),
        ("(:action (open))", "", "take turns"),
        ("2)))", "2)) (:action (open)))", "must end with a state"),
        ("(fly a hub rome)", "(fly a rome)", "takes 3 arguments"),
    ],
)
def test_a_faulty_trace_is_refused_with_the_cause(domain_text, trace_text, old, new, message):
    with pytest.raises(InputError, match=message):
        parse_traces(trace_text.replace(old, new, 1), parse_signature(domain_text))


def mutated(text, rng):
    tokens = re.findall(r"\([^()]*\)|[()]|[^\s()]+", text.partition("\n")[2] if text[0] == ";" else text)
    i = rng.choice([i for i, token in enumerate(tokens) if token not in "()"])
    tokens[i] = rng.choice(["", "()", "(())", "-", "?", *(token for token in tokens if token not in "()")])
    return " ".join(tokens)


def test_a_mutated_domain_or_trace_is_checked_or_refused_with_its_place(domain_text, trace_text):
    rng, places = random.Random(0), []
    for _ in range(600):
        texts = rng.choice([(mutated(domain_text, rng), trace_text), (domain_text, mutated(trace_text, rng))])
        try:
            domain = parse_domain(texts[0])
            failures(domain, parse_traces(texts[1], domain.signature)[0])
        except InputError as error:
            places.append((error.line, error.column))
    assert 100 < len(places) < 600
    assert all(line and column for line, column in places)
