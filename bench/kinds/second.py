"""The second batch."""

from datetime import date, timedelta
from random import Random

from bench.kinds.kind import Tables, clock, kind, links, listed, numbered, pairs, things


@kind("uses(mast, channel)", each="mast")
def frequencies(r: Random) -> Tables:
    """
    one channel | for m in mast: count(uses(m, _)) = 1
    reuse | for a in mast, b in mast, c in channel if a < b and distance(a.x, a.y, b.x, b.y) < 30:
      not (uses(a, c) and uses(b, c))
    one site | for uses(a, c), uses(b, d) if a < b and a.site = b.site: abs(c - d) >= 2
    border | for uses(m, c) if m.border: c <= 5
    """
    masts = things(
        "mast",
        r.randint(18, 22),
        x=lambda: r.randrange(100),
        y=lambda: r.randrange(100),
        site=lambda: f"s{r.randrange(11)}",
        border=lambda: r.random() < 0.25,
    )
    return {"mast": masts, "channel": numbered("channel", 9)}


@kind("gives(talk, room, slot)", each="talk")
def conference(r: Random) -> Tables:
    """
    once | for t in talk: count(gives(t, _, _)) = 1
    one at a time | for r in room, s in slot: count(gives(_, r, s)) <= 1
    speaker | for s in slot, p in talk.speaker: count(gives(t, _, s) if t.speaker = p) <= 1
    seats | for gives(t, r, _): t.audience <= r.seats
    track in one room | for k in talk.track: distinct(position(r) for gives(t, r, _) if t.track = k) <= 1
    sequel | for before(a, b), gives(a, _, s), gives(b, _, u): s < u
    """
    talks = things(
        "talk",
        r.randint(18, 21),
        speaker=lambda: f"p{r.randrange(11)}",
        track=lambda: r.choice("ABCDEFG"),
        audience=lambda: r.choice((20, 30, 40, 50, 60, 110)),
    )
    rooms = [{"room": f"room{k}", "seats": seats} for k, seats in enumerate((150, 120, 60, 45))]
    return {"talk": talks, "room": rooms, "slot": numbered("slot", 8), "before": pairs(r, talks, 4)}


@kind("sleeps(camper, cabin)", each="camper")
def camp(r: Random) -> Tables:
    """
    one cabin | for c in camper: count(sleeps(c, _)) = 1
    bunks | for k in cabin: count(sleeps(_, k)) <= k.bunks
    one sex | for k in cabin: distinct(c.sex for sleeps(c, k)) <= 1
    leaders | for k in cabin: count(sleeps(c, k) if not c.leader) <= 4 * count(sleeps(c, k) if c.leader)
    siblings apart | for k in cabin, f in camper.family: count(sleeps(c, k) if c.family = f) <= 1
    """
    campers = things(
        "camper",
        r.randint(28, 32),
        sex=lambda: r.choice("FM"),
        leader=lambda: r.random() < 0.3,
        family=lambda: f"f{r.randrange(18)}",
        age=lambda: r.randint(9, 16),
    )
    return {"camper": campers, "cabin": things("cabin", 6, bunks=lambda: r.randint(5, 8))}


@kind("airs(advert, pause)", each="advert", rows=2)
def adverts(r: Random) -> Tables:
    """
    bought | for a in advert: count(airs(a, _)) = a.spots
    length | for p in pause: sum(a.seconds for airs(a, p)) <= p.seconds
    rivals | for p in pause, k in advert.sector: count(airs(a, p) if a.sector = k) <= 1
    drink late | for airs(a, p) if a.sector = "drink": p.starts >= "21:00"
    not twice running | for a in advert, p in pause: airs(a, p) -> not airs(a, p + 1)
    """
    spots = things(
        "advert",
        r.randint(15, 18),
        spots=lambda: r.randint(1, 3),
        seconds=lambda: r.choice((15, 20, 30, 45, 60)),
        sector=lambda: r.choice(("cars", "banks", "food", "drink", "toys", "phones", "travel")),
    )
    breaks = things("pause", 14, seconds=lambda: r.choice((90, 120)))
    return {"advert": spots, "pause": [p | {"starts": clock(17 * 60 + 30 * k)} for k, p in enumerate(breaks)]}


@kind("down(plant, week)", each="plant", rows=3)
def outages(r: Random) -> Tables:
    """
    weeks needed | for p in plant: count(down(p, _)) = p.weeks
    reserve | for w in week: sum(p.megawatts for down(p, w)) <= w.spare
    in stretches | for p in plant: shortest_run(down(p, w) for w in week) >= 2
    one a region | for w in week, g in plant.region: count(down(p, w) if p.region = g) <= 1
    no winter nuclear | for down(p, w) if p.fuel = "nuclear": not w.winter
    """
    plants = things(
        "plant",
        r.randint(11, 13),
        weeks=lambda: r.randint(2, 4),
        megawatts=lambda: r.randrange(100, 650, 50),
        region=lambda: r.choice("NESW"),
        fuel=lambda: r.choice(("gas", "coal", "nuclear")),
    )
    weeks = [{"week": w, "winter": w <= 7, "spare": r.randrange(700, 1300, 50)} for w in range(1, 21)]
    return {"plant": plants, "week": weeks}


@kind("takes(course, term)", each="course")
def curriculum(r: Random) -> Tables:
    """
    once | for c in course: count(takes(c, _)) = 1
    credits | for t in term: 14 <= sum(c.credits for takes(c, t)) <= 22
    prerequisite | for needs(a, b), takes(a, s), takes(b, t): t < s
    season | for takes(c, t) if c.autumn_only: t mod 2 = 1
    labs | for t in term: count(takes(c, t) if c.lab) <= 2
    """
    courses = things(
        "course",
        r.randint(26, 28),
        credits=lambda: r.randint(2, 6),
        autumn_only=lambda: r.random() < 0.25,
        lab=lambda: r.random() < 0.3,
    )
    return {"course": courses, "term": numbered("term", 6), "needs": pairs(r, courses, 7)}


@kind("stores(product, shelf)", each="product")
def warehouse(r: Random) -> Tables:
    """
    one shelf | for p in product: count(stores(p, _)) = 1
    places | for s in shelf: count(stores(_, s)) <= 2
    heavy low | for stores(p, s) if p.kg > 20: s.level <= 2
    rack load | for k in shelf.rack: sum(p.kg for stores(p, s) if s.rack = k) <= 100
    oxidisers | for k in shelf.rack:
      any(stores(p, s) if s.rack = k and p.class = "fuel")
      -> not any(stores(p, s) if s.rack = k and p.class = "oxidiser")
    """
    products = things("product", r.randint(26, 30), kg=lambda: r.randint(2, 30))
    for product in products:
        product["class"] = r.choice(("fuel", "oxidiser", "plain", "plain", "plain"))
    shelves = [
        {"shelf": f"{rack}{level}", "rack": rack, "level": level} for rack in "ABCDE" for level in range(1, 5)
    ]
    return {"product": products, "shelf": shelves}


@kind("serves(person, sunday, role)", each="sunday role")
def parish(r: Random) -> Tables:
    """
    filled | for d in sunday, k in role: count(serves(_, d, k)) = k.needed
    one role | for p in person, d in sunday: count(serves(p, d, _)) <= 1
    able | for serves(p, _, k): can(p, k)
    a week off | for p in person, d in sunday: serves(p, d, _) -> not serves(p, d + 7, _)
    one parent | for d in sunday, h in person.household: count(serves(p, d, _) if p.household = h) <= 1
    """
    people = things("person", r.randint(18, 21), household=lambda: f"h{r.randrange(13)}")
    roles = [
        {"role": k, "needed": n} for k, n in (("reader", 1), ("welcome", 2), ("coffee", 2), ("sound", 1))
    ]
    first = date(2023, 1, 1) + timedelta(70 * r.randrange(400))
    sundays = [{"sunday": first + timedelta(7 * k)} for k in range(9)]
    return {"person": people, "sunday": sundays, "role": roles, "can": links(r, people, roles, 0.6)}


@kind("drives(driver, trip)", each="trip")
def buses(r: Random) -> Tables:
    """
    one driver | for t in trip: count(drives(_, t)) = 1
    turnaround | for d in driver, a in trip: count(drives(d, b) if b.start <= a.start < b.end + 0.25) <= 1
    spreadover | for d in driver, a in trip, b in trip if b.end - a.start > 10:
      not (drives(d, a) and drives(d, b))
    kilometres | for d in driver: sum(t.km for drives(d, t)) <= 200
    licence | for drives(d, t) if t.coach: d.licence = "D"
    """
    trips = things("trip", r.randint(26, 30), km=lambda: r.randint(20, 70), coach=lambda: r.random() < 0.25)
    for trip in trips:
        start = r.randrange(330, 1230, 5)
        trip |= {"start": clock(start), "end": clock(start + r.randrange(40, 110, 5))}
    return {"driver": things("driver", 8, licence=lambda: r.choice(("D", "D1"))), "trip": trips}


@kind("does(day, workout)", each="day", rows=0.85, examples=16)
def training(r: Random) -> Tables:
    """
    one a day | for d in day: count(does(d, _)) <= 1
    easy after hard | for d in day: any(does(d, w) if w.hard) -> not any(does(d + 1, w) if w.hard)
    weekly distance | for k in day.week: sum(w.km for does(d, w) if d.week = k) <= 60
    long at weekends | for does(d, "long"): d.weekend
    rest | longest_run(does(d, _) for d in day) <= 4
    """
    sessions = (
        ("easy", 8, False),
        ("steady", 12, False),
        ("tempo", 10, True),
        ("hills", 9, True),
        ("long", 24, True),
    )
    first = date(2024, 1, 1) + timedelta(28 * r.randrange(400))
    return {
        "day": [{"day": first + timedelta(k)} for k in range(28)],
        "workout": [{"workout": name, "km": km, "hard": hard} for name, km, hard in sessions],
    }


@kind("sits(member, committee)", each="member", rows=1.5)
def committees(r: Random) -> Tables:
    """
    size | for c in committee: count(sits(_, c)) = c.size
    at most two | for m in member: count(sits(m, _)) <= 2
    majority | for c in committee: count(sits(m, c) if m.elected) > count(sits(m, c) if not m.elected)
    experience | for c in committee: sum(m.years for sits(m, c)) >= 5 * count(sits(_, c))
    audit apart | for m in member: sits(m, "audit") -> not sits(m, "finance")
    """
    members = things(
        "member", r.randint(20, 24), elected=lambda: r.random() < 0.55, years=lambda: r.randint(0, 12)
    )
    names = listed("committee", "audit finance estates staffing ethics planning")
    return {"member": members, "committee": [c | {"size": r.choice((4, 5, 7))} for c in names]}


@kind("asks(question, paper)", each="paper", rows=8)
def exam_papers(r: Random) -> Tables:
    """
    not twice | for q in question: count(asks(q, _)) <= 1
    marks | for p in paper: sum(q.marks for asks(q, p)) = 40
    time | for p in paper: sum(q.minutes for asks(q, p)) <= 75
    topics | for p in paper, t in question.topic: count(asks(q, p) if q.topic = t) >= 1
    hard marks | for p in paper: sum(q.marks for asks(q, p) if q.hard) <= 12
    """
    questions = things(
        "question",
        r.randint(50, 56),
        marks=lambda: r.randint(2, 8),
        minutes=lambda: r.randint(4, 15),
        topic=lambda: r.choice(("algebra", "geometry", "number", "chance", "graphs")),
        hard=lambda: r.random() < 0.35,
    )
    return {"question": questions, "paper": things("paper", 4)}


KINDS = [
    *(frequencies, conference, camp, adverts, outages, curriculum),
    *(warehouse, parish, buses, training, committees, exam_papers),
]
