import pytest

DOMAIN = """; An airline
(DEFINE (DOMAIN Air) (:requirements :typing :adl :fluents)
  (:types plane person - thing city)
  (:constants Hub - city)
  (:predicates (at ?x - (either plane person) ?c - city) (in?p - person?a -plane) (open) (tired ?p - person))
  (:functions (fuel ?a - plane) (fuel-used) - number)
  (:action Fly :parameters (?a - plane ?from ?to - city)
    :precondition (and (at ?a ?from) (open) (>= (fuel ?a) 2) (or (= ?from hub) (= ?to hub))
      (exists (?p - person) (in ?p ?a)))
    :effect (and (not (at ?a ?from)) (at ?a ?to) (decrease (fuel ?a) 2) (increase fuel-used (+ 1 0.5 0.5))
      (forall (?p - person) (when (in ?p ?a) (tired ?p)))))
  (:action open :precondition () :effect (open)))
"""

TRACE = """(:trajectory
(:state (at a hub) (in ann a) (at bo hub) (= (fuel a) 5) (= (fuel-used) 0))
(:action (open))
(:state (open) (at a hub) (in ann a) (at bo hub) (= (fuel a) 5) (= (fuel-used) 0))
(:action (fly a hub rome))
(:state (open) (at a rome) (in ann a) (at bo hub) (tired ann) (= (fuel a) 3) (= (fuel-used) 2)))
"""


@pytest.fixture
def domain_text():
    return DOMAIN


@pytest.fixture
def trace_text():
    return TRACE
