"""The first batch."""

from datetime import date, timedelta
from random import Random

from bench.kinds.kind import Tables, clock, kind, links, listed, numbered, pairs, things


@kind("reviews(reviewer, paper)", each="paper", rows=3)
def reviewers(r: Random) -> Tables:
    """
    three each | for p in paper: count(reviews(_, p)) = 3
    load | for r in reviewer: count(reviews(r, _)) <= r.most
    own lab | for reviews(r, p): r.lab != p.lab
    a senior | for p in paper: count(reviews(r, p) if r.senior) >= 1
    declined | for declined(r, p): not reviews(r, p)
    """
    labs = "ABCDE"
    people = things(
        "reviewer",
        r.randint(12, 15),
        lab=lambda: r.choice(labs),
        senior=lambda: r.random() < 0.35,
        most=lambda: r.randint(3, 6),
    )
    papers = things("paper", r.randint(14, 18), lab=lambda: r.choice(labs), pages=lambda: r.randint(6, 14))
    return {"reviewer": people, "paper": papers, "declined": links(r, people, papers, 0.08)}


@kind("parks(flight, gate)", each="flight")
def gates(r: Random) -> Tables:
    """
    one gate | for f in flight: count(parks(f, _)) = 1
    no overlap | for g in gate, a in flight: count(parks(b, g) if b.arrives <= a.arrives < b.leaves) <= 1
    wingspan | for parks(f, g): f.span <= g.width
    customs | for parks(f, g) if f.foreign: g.customs
    """
    flights = things(
        "flight",
        r.randint(22, 30),
        span=lambda: r.choice((28, 36, 36, 52, 65)),
        foreign=lambda: r.random() < 0.3,
    )
    for flight in flights:
        start = r.randrange(360, 1260, 5)
        flight |= {"arrives": clock(start), "leaves": clock(start + r.randrange(40, 110, 5))}
    stands = things(
        "gate", r.randint(7, 9), width=lambda: r.choice((40, 55, 70)), customs=lambda: r.random() < 0.5
    )
    return {"flight": flights, "gate": stands}


@kind("serves(day, dish)", each="day", rows=3)
def menu(r: Random) -> Tables:
    """
    each course | for d in day, c in dish.course: count(serves(d, x) if x.course = c) = 1
    variety | for d in day, x in dish: count(serves(d..d + 3, x)) <= 1
    fish on Friday | for d in day if d.weekday = "Fri": count(serves(d, x) if x.base = "fish") >= 1
    calories | for d in day: sum(x.kcal for serves(d, x)) <= 1400
    meat | for d in day: count(serves(d, x) if x.base = "meat") <= 1
    """
    dishes = things(
        "dish", 24, base=lambda: r.choice(("meat", "fish", "veg")), kcal=lambda: r.randrange(200, 720, 10)
    )
    for number, dish in enumerate(dishes):
        dish["course"] = ("starter", "main", "side")[number % 3]
    first = date(2024, 1, 1) + timedelta(28 * r.randrange(40))
    return {"day": [{"day": first + timedelta(k)} for k in range(21)], "dish": dishes}


@kind("runs(vm, host)", each="vm")
def servers(r: Random) -> Tables:
    """
    one host | for v in vm: count(runs(v, _)) = 1
    cores | for h in host: sum(v.cpu for runs(v, h)) <= h.cores
    memory | for h in host: sum(v.ram for runs(v, h)) <= h.memory
    replicas | for h in host, s in vm.service: count(runs(v, h) if v.service = s) <= 1
    tenants | for h in host: distinct(v.tenant for runs(v, h)) <= 2
    """
    machines = things(
        "vm",
        r.randint(20, 26),
        cpu=lambda: r.choice((1, 2, 4, 8)),
        ram=lambda: r.choice((2, 4, 8, 16)),
        service=lambda: f"svc{r.randrange(10)}",
        tenant=lambda: r.choice(("acme", "bolt", "core", "dune")),
    )
    hosts = things("host", 7, cores=lambda: r.choice((12, 16, 24)), memory=lambda: r.choice((24, 32, 48)))
    return {"vm": machines, "host": hosts}


@kind("joins(student, team)", each="student")
def teams(r: Random) -> Tables:
    """
    one team | for s in student: count(joins(s, _)) = 1
    size | for t in team: 4 <= count(joins(_, t)) <= 5
    never alone | for t in team: count(joins(s, t) if s.abroad) != 1
    majors | for t in team: distinct(s.major for joins(s, t)) >= 3
    years | for joins(a, t), joins(b, t): a.year - b.year <= 2
    """
    students = things(
        "student",
        r.randint(21, 24),
        abroad=lambda: r.random() < 0.3,
        major=lambda: r.choice(("law", "maths", "art", "biology")),
        year=lambda: r.randint(1, 5),
    )
    return {"student": students, "team": things("team", 5)}


@kind("plays(slot, song)", each="slot")
def playlist(r: Random) -> Tables:
    """
    one song | for s in slot: count(plays(s, _)) = 1
    no repeat | for x in song: count(plays(_, x)) <= 1
    artists apart | for s in slot, a in song.artist: count(plays(s..s + 3, x) if x.artist = a) <= 1
    no two slow | for plays(s, x), plays(s + 1, y): x.tempo != "slow" or y.tempo != "slow"
    watershed | for plays(s, x) if x.explicit: s >= 11
    """
    songs = things(
        "song",
        r.randint(28, 34),
        artist=lambda: f"band{r.randrange(8)}",
        tempo=lambda: r.choice(("slow", "medium", "fast")),
        explicit=lambda: r.random() < 0.25,
        seconds=lambda: r.randint(150, 300),
    )
    return {"slot": numbered("slot", 20), "song": songs}


@kind("grows(field, year, crop)", each="field year")
def crops(r: Random) -> Tables:
    """
    one crop | for f in field, y in year: count(grows(f, y, _)) = 1
    rotate | for grows(f, y, a), grows(f, y + 1, b): a.family != b.family
    legumes | for f in field, y in year if y <= 5: count(grows(f, y..y + 3, c) if c.family = "legume") >= 1
    soil | for f in field if f.soil = "clay": not grows(f, _, "potato")
    wheat | for y in year: sum(f.hectares for grows(f, y, "wheat")) >= 20
    """
    families = {"wheat": "cereal", "barley": "cereal", "pea": "legume", "bean": "legume", "potato": "root"}
    fields = things(
        "field",
        r.randint(7, 9),
        soil=lambda: r.choice(("clay", "loam", "sand")),
        hectares=lambda: r.randint(5, 18),
    )
    plants = [{"crop": crop, "family": family} for crop, family in (families | {"rape": "oil"}).items()]
    return {"field": fields, "year": numbered("year", 8), "crop": plants}


@kind("supplies(depot, shop)", each="shop")
def depots(r: Random) -> Tables:
    """
    one depot | for s in shop: count(supplies(_, s)) = 1
    reach | for supplies(d, s): distance(d.x, d.y, s.x, s.y) <= 50
    capacity | for d in depot: sum(s.pallets for supplies(d, s)) <= d.capacity
    few open | distinct(position(d) for supplies(d, _)) <= 5
    """
    place = {"x": lambda: r.randrange(100), "y": lambda: r.randrange(100)}
    return {
        "depot": things("depot", 8, **place, capacity=lambda: r.randrange(30, 70, 5)),
        "shop": things("shop", r.randint(22, 28), **place, pallets=lambda: r.randint(3, 12)),
    }


@kind("stays(patient, room)", each="patient")
def beds(r: Random) -> Tables:
    """
    one room | for p in patient: count(stays(p, _)) = 1
    beds | for stays(p, r): count(stays(q, r) if q.admitted <= p.admitted < q.discharged) <= r.beds
    one sex | for stays(p, r), stays(q, r) if q.admitted <= p.admitted < q.discharged: p.sex = q.sex
    oxygen | for stays(p, r) if p.oxygen: r.oxygen
    """
    patients = things(
        "patient", r.randint(24, 30), sex=lambda: r.choice("FM"), oxygen=lambda: r.random() < 0.25
    )
    for patient in patients:
        first = date(2025, 3, 1) + timedelta(r.randrange(14))
        patient |= {"admitted": first, "discharged": first + timedelta(r.randint(1, 6))}
    rooms = things("room", 6, beds=lambda: r.choice((1, 2, 2, 3)), oxygen=lambda: r.random() < 0.5)
    return {"patient": patients, "room": rooms}


@kind("whistles(referee, match)", each="match")
def referees(r: Random) -> Tables:
    """
    one referee | for m in match: count(whistles(_, m)) = 1
    one a round | for r in referee, k in match.round: count(whistles(r, m) if m.round = k) <= 1
    own town | for whistles(r, m): r.town != m.home and r.town != m.away
    badge | for whistles(r, m): r.badge >= m.level
    enough work | for r in referee: count(whistles(r, _)) >= 4
    """
    towns, matches = ["Ayr", "Bath", "Cork", "Deal", "Ely", "Fife", "Gort", "Hull"], []
    for number in range(1, 10):
        order = r.sample(towns, 8)
        for home, away in zip(order[:4], order[4:], strict=True):
            facts = {"round": number, "home": home, "away": away, "level": r.choice((1, 1, 2, 3))}
            matches.append({"match": f"m{len(matches) + 1}", **facts})
    officials = things("referee", 7, town=lambda: r.choice(towns), badge=lambda: r.choice((1, 2, 3, 3)))
    return {"referee": officials, "match": matches}


@kind("has(form, day, period, subject)", each="form day period", examples=6)
def school(r: Random) -> Tables:
    """
    one lesson | for f in form, d in day, p in period: count(has(f, d, p, _)) = 1
    hours | for f in form, s in subject: count(has(f, _, _, s)) = needs(f, s).lessons
    twice a day | for f in form, d in day, s in subject: count(has(f, d, _, s)) <= 2
    one lab | for d in day, p in period: count(has(_, d, p, s) if s.lab) <= 1
    no early sport | not has(_, _, 1, "sport")
    """
    forms, needs = things("form", 4), []
    subjects = [{"subject": s, "lab": s in ("physics", "biology")} for s in ("physics", "biology", "sport")]
    subjects += [{"subject": s, "lab": False} for s in ("maths", "english", "art")]
    for form in forms:
        lessons = [r.randint(2, 3), 2, r.randint(3, 4), r.randint(6, 7), r.randint(5, 7)]
        for subject, count in zip(subjects, [*lessons, 25 - sum(lessons)], strict=True):
            needs.append({**form, "subject": subject["subject"], "lessons": count})
    days = listed("day", "Mon Tue Wed Thu Fri")
    return {"form": forms, "day": days, "period": numbered("period", 5), "subject": subjects, "needs": needs}


@kind("funds(project)", each="project", rows=0.5, examples=30)
def portfolio(r: Random) -> Tables:
    """
    budget | sum(p.cost for funds(p)) <= 500
    builds on | for builds_on(a, b): funds(a) -> funds(b)
    rivals | for rival(a, b): not (funds(a) and funds(b))
    each region | for g in project.region: count(funds(p) if p.region = g) >= 1
    risk | count(funds(p) if p.risk = "high") <= 2
    """
    projects = things(
        "project",
        r.randint(24, 30),
        cost=lambda: r.randint(15, 80),
        region=lambda: r.choice(("north", "south", "east", "west", "isles", "city")),
        risk=lambda: r.choice(("low", "medium", "high")),
    )
    return {"project": projects, "builds_on": pairs(r, projects, 4), "rival": pairs(r, projects, 4)}


KINDS = [reviewers, gates, menu, servers, teams, playlist, crops, depots, beds, referees, school, portfolio]
