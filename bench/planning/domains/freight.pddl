; A load limit, a product, an assignment, a weighted sum, and a transfer whose two vehicles may be one.
(define (domain freight)
  (:requirements :strips :typing :fluents)
  (:types town vehicle parcel - object van lorry - vehicle)
  (:constants base - town)
  (:predicates (at ?v - vehicle ?t - town) (waiting ?p - parcel ?t - town) (in ?p - parcel ?v - vehicle)
    (road ?a ?b - town))
  (:functions (weight ?p - parcel) (cargo ?v - vehicle) (limit ?v - vehicle) (fuel ?v - vehicle)
    (tank ?v - vehicle) (thirst ?v - vehicle) (distance ?a ?b - town) (bill))
  (:action load
    :parameters (?p - parcel ?v - vehicle ?t - town)
    :precondition (and (at ?v ?t) (waiting ?p ?t) (<= (+ (cargo ?v) (weight ?p)) (limit ?v)))
    :effect (and (not (waiting ?p ?t)) (in ?p ?v) (increase (cargo ?v) (weight ?p))))
  (:action unload
    :parameters (?p - parcel ?v - vehicle ?t - town)
    :precondition (and (at ?v ?t) (in ?p ?v))
    :effect (and (waiting ?p ?t) (not (in ?p ?v)) (decrease (cargo ?v) (weight ?p))
      (increase (bill) (+ (* 0.25 (weight ?p)) 3))))
  (:action drive
    :parameters (?v - vehicle ?from ?to - town)
    :precondition (and (at ?v ?from) (road ?from ?to) (>= (fuel ?v) (* (thirst ?v) (distance ?from ?to))))
    :effect (and (not (at ?v ?from)) (at ?v ?to) (decrease (fuel ?v) (* (thirst ?v) (distance ?from ?to)))))
  (:action refuel
    :parameters (?v - vehicle)
    :precondition (at ?v base)
    :effect (and (assign (fuel ?v) (tank ?v)) (increase (bill) (* 2 (- (tank ?v) (fuel ?v))))))
  (:action siphon
    :parameters (?giver ?taker - vehicle ?t - town)
    :precondition (and (at ?giver ?t) (at ?taker ?t) (>= (fuel ?giver) 5))
    :effect (and (decrease (fuel ?giver) 5) (increase (fuel ?taker) 4))))
