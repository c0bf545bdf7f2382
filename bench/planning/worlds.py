"""Random walks in the domains of domains/."""

import random
from collections.abc import Callable
from itertools import permutations
from pathlib import Path

from bench.planning.simulator import Atom, Simulator, State
from bench.planning.traces import Trace, walk

World = tuple[dict[str, str], State]  # the objects with their types, and the first state


def domain_file(name: str) -> Path:
    return Path(__file__).with_name("domains") / f"{name}.pddl"


def walks(name: str, count: int, length: int, seed: int) -> list[Trace]:
    domain, rng = Simulator(domain_file(name)), random.Random(seed)
    return [walk(domain, *WORLDS[name](rng), length, rng) for _ in range(count)]


def _named(type_: str, count: int) -> dict[str, str]:
    return {f"{type_}{i}": type_ for i in range(count)}


def _hanoi(rng: random.Random) -> World:
    pegs, discs = list(_named("peg", 3)), list(_named("disc", rng.randint(3, 5)))  # the largest first
    atoms: set[Atom] = {("smaller", below, d) for i, d in enumerate(discs) for below in pegs + discs[:i]}
    tops = list(pegs)
    for disc in discs:
        peg = rng.randrange(3)
        atoms.add(("on", disc, tops[peg]))
        tops[peg] = disc
    return dict.fromkeys(pegs + discs, "object"), State(frozenset(atoms | {("clear", t) for t in tops}), {})


def _museum(rng: random.Random) -> World:
    rooms, keys = _named("room", rng.randint(3, 4)), _named("key", 3)
    guards, cleaners = _named("guard", rng.randint(2, 3)), _named("cleaner", 2)
    places = ["lobby", *rooms]
    atoms: set[Atom] = {("door", a, b) for a, b in permutations(places, 2) if rng.random() < 0.6}
    atoms |= {("at", person, rng.choice(places)) for person in guards | cleaners}
    atoms |= {("has", rng.choice(list(guards)), key) for key in keys}
    atoms |= {("opens", key, room) for key in keys for room in rng.sample(places, 2)}
    atoms |= {(state, room) for state in ("locked", "dusty") for room in places if rng.random() < 0.4}
    return rooms | keys | guards | cleaners, State(frozenset(atoms), {})


def _freight(rng: random.Random) -> World:
    towns, parcels = _named("town", rng.randint(2, 3)), _named("parcel", rng.randint(6, 9))
    vehicles = _named("van", 2) | _named("lorry", 1)
    places = ["base", *towns]
    atoms: set[Atom] = {("road", a, b) for a, b in permutations(places, 2) if rng.random() < 0.8}
    atoms |= {("at", vehicle, rng.choice(places)) for vehicle in vehicles}
    atoms |= {("waiting", parcel, rng.choice(places)) for parcel in parcels}
    values: dict[Atom, float] = {("bill",): 0}
    values |= {("weight", parcel): rng.randint(5, 40) for parcel in parcels}
    values |= {("distance", a, b): rng.randint(4, 30) for a in places for b in places}
    for vehicle in vehicles:
        tank = rng.randint(60, 120)
        figures = {"cargo": 0, "limit": rng.randint(25, 60), "tank": tank, "fuel": rng.randint(20, tank)}
        values |= {(name, vehicle): figure for name, figure in figures.items()}
        values["thirst", vehicle] = rng.choice([0.5, 1.5, 2, 3])
    return towns | parcels | vehicles, State(frozenset(atoms), values)


WORLDS: dict[str, Callable[[random.Random], World]] = {
    "hanoi": _hanoi,
    "museum": _museum,
    "freight": _freight,
}
