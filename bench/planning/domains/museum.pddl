; A type hierarchy, a constant, negative preconditions, an inequality, and a guard who may hand a key to herself.
(define (domain museum)
  (:requirements :strips :typing :negative-preconditions :equality)
  (:types room thing - object person key - thing guard cleaner - person)
  (:constants lobby - room)
  (:predicates (at ?t - thing ?r - room) (door ?a ?b - room) (locked ?r - room) (opens ?k - key ?r - room)
    (has ?g - guard ?k - key) (dusty ?r - room) (alarm))
  (:action walk
    :parameters (?p - person ?from ?to - room)
    :precondition (and (at ?p ?from) (door ?from ?to) (not (locked ?to)))
    :effect (and (not (at ?p ?from)) (at ?p ?to) (dusty ?to)))
  (:action ride
    :parameters (?g - guard ?from ?to - room)
    :precondition (and (at ?g ?from) (not (= ?from ?to)) (not (alarm)))
    :effect (and (not (at ?g ?from)) (at ?g ?to)))
  (:action lock
    :parameters (?g - guard ?k - key ?r - room)
    :precondition (and (has ?g ?k) (opens ?k ?r) (not (locked ?r)))
    :effect (locked ?r))
  (:action unlock
    :parameters (?g - guard ?k - key ?r - room)
    :precondition (and (has ?g ?k) (opens ?k ?r) (locked ?r))
    :effect (not (locked ?r)))
  (:action hand
    :parameters (?giver ?taker - guard ?k - key ?r - room)
    :precondition (and (has ?giver ?k) (at ?giver ?r) (at ?taker ?r))
    :effect (and (not (has ?giver ?k)) (has ?taker ?k)))
  (:action sweep
    :parameters (?c - cleaner ?r - room)
    :precondition (and (at ?c ?r) (dusty ?r))
    :effect (not (dusty ?r)))
  (:action arm
    :parameters (?g - guard)
    :precondition (at ?g lobby)
    :effect (alarm))
  (:action disarm
    :parameters ()
    :precondition (alarm)
    :effect (not (alarm))))
