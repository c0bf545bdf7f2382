import pytest

from unwritten.api.actions import check_traces
from unwritten.planning.formulas import parse_domain
from unwritten.planning.traces import parse_traces
from unwritten.planning.validation import failures


def failed(domain_text, trace_text):
    domain = parse_domain(domain_text)
    return [(f.step, f.literal) for f in failures(domain, parse_traces(trace_text, domain.signature)[0])]


def test_a_right_trace_has_no_failure(domain_text, trace_text):
    assert failed(domain_text, trace_text) == []


@pytest.mark.parametrize(
    ("old", "new", "expected"),
    [
        ("(:state (open)", "(:state", [(1, "(open)"), (2, "(open)")]),
        ("(fuel a) 5", "(fuel a) 1", [(2, "(>= (fuel a) 2)"), (2, "(= (fuel a) -1)")]),
        ("(tired ann)", "", [(2, "(tired ann)")]),
        ("(tired ann)", "(tired ann) (tired bo)", [(2, "(not (tired bo))")]),
        ("(in ann a)", "", [(2, "(exists (?p - person) (in ?p a))"), (2, "(not (tired ann))")]),
        ("(= (fuel a) 3)", "", [(2, "(fuel a)")]),
        ("hub rome", "hub ann", [(2, "ann - city"), (2, "(at a ann)"), (2, "(not (at a rome))")]),
    ],
)
def test_a_failure_names_its_step_and_literal(domain_text, trace_text, old, new, expected):
    assert failed(domain_text, trace_text.replace(old, new)) == expected


def test_an_atom_that_is_deleted_and_added_stays_true(domain_text, trace_text):
    assert failed(domain_text, trace_text.replace("rome", "hub")) == []


def test_a_cost_that_the_trace_does_not_record_is_not_checked(domain_text, trace_text):
    without = trace_text.replace("(= (fuel-used) 0)", "").replace("(= (fuel-used) 2)", "")
    assert failed(domain_text, without) == []


@pytest.mark.parametrize(
    "domain", ["planning/childsnack/reference.pddl", "planning-numeric/zenotravel/domain.pddl"]
)
def test_public_traces_follow_their_domain(shared, domain):
    assert [result.valid for result in check_traces(shared / domain, (shared / domain).parent)] == [True] * 10
