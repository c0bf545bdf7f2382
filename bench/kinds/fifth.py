"""The fifth batch."""

from datetime import date, timedelta
from random import Random

from bench.kinds.kind import Tables, kind, links, listed, numbered, pairs, things


@kind("drawn(team, pool)", each="team", examples=16)
def cup_draw(r: Random) -> Tables:
    """
    one pool | for t in team: count(drawn(t, _)) = 1
    one of each pot | for p in pool, k in team.pot: count(drawn(t, p) if t.pot = k) = 1
    continents apart | for p in pool, c in team.continent if c != "Europe":
      count(drawn(t, p) if t.continent = c) <= 1
    some Europe | for p in pool: 1 <= count(drawn(t, p) if t.continent = "Europe") <= 2
    """
    pools = r.choice((6, 8))
    continents = ["Europe"] * (pools * 3 // 2) + ["Africa", "Asia", "America", "Oceania"] * pools
    continents = r.sample(continents[: 4 * pools], 4 * pools)
    teams = [
        t | {"pot": k % 4 + 1, "continent": continents[k]} for k, t in enumerate(things("team", 4 * pools))
    ]
    return {"team": teams, "pool": things("pool", pools)}


@kind("teaches(lecturer, course)", each="course", rows=1.3, examples=16)
def lecturers(r: Random) -> Tables:
    """
    staffed | for c in course: count(teaches(_, c)) = c.staff
    load | for l in lecturer: l.least <= sum(c.hours for teaches(l, c)) <= l.most
    one place | for l in lecturer, s in course.slot: count(teaches(l, c) if c.slot = s) <= 1
    few fields | for l in lecturer: distinct(c.field for teaches(l, c)) <= 2
    doctorate | for c in course if c.level = "master": any(teaches(l, c) if l.doctor)
    """
    courses = things(
        "course",
        r.randint(22, 26),
        staff=lambda: r.choice((1, 1, 2)),
        hours=lambda: r.randint(2, 6),
        slot=lambda: r.choice(("Mon am", "Mon pm", "Tue am", "Tue pm", "Wed am", "Wed pm", "Thu am")),
        field=lambda: r.choice(("algebra", "analysis", "statistics", "logic")),
        level=lambda: r.choice(("bachelor", "bachelor", "master")),
    )
    staff = things(
        "lecturer",
        10,
        least=lambda: r.choice((6, 8, 10)),
        most=lambda: r.choice((14, 16, 18)),
        doctor=lambda: r.random() < 0.5,
    )
    return {"lecturer": staff, "course": courses}


@kind("rides(rider, car)", each="rider", examples=20)
def car_pool(r: Random) -> Tables:
    """
    one car | for p in rider: count(rides(p, _)) = 1
    seats | for c in car: count(rides(_, c)) <= c.seats - 1
    in time | for rides(p, c): c.arrives <= p.due
    no dogs | for rides(p, c) if p.allergic: not c.dog
    one office | for c in car: distinct(p.office for rides(p, c)) <= 1
    """
    riders = things(
        "rider",
        r.randint(18, 22),
        due=lambda: r.choice(("08:00", "08:30", "09:00", "09:30")),
        allergic=lambda: r.random() < 0.25,
        office=lambda: r.choice(("north", "south", "centre")),
    )
    cars = things(
        "car",
        8,
        seats=lambda: r.choice((4, 4, 5, 7)),
        arrives=lambda: r.choice(("07:45", "07:45", "08:15", "08:45")),
        dog=lambda: r.random() < 0.3,
    )
    return {"rider": riders, "car": cars}


@kind("covers(week, vet)", each="week", rows=2, examples=14)
def vets(r: Random) -> Tables:
    """
    two a week | for w in week: count(covers(w, _)) = 2
    a partner | for w in week: any(covers(w, v) if v.partner)
    two weeks between | for v in vet, w in week: count(covers(w..w + 2, v)) <= 1
    even | for a in vet, b in vet: count(covers(_, a)) - count(covers(_, b)) <= 1
    holidays | for holiday(w, v): not covers(w, v)
    """
    people = [v | {"partner": k < 5} for k, v in enumerate(things("vet", r.randint(9, 11)))]
    weeks = numbered("week", r.choice((13, 17, 18)))
    return {"week": weeks, "vet": people, "holiday": links(r, people, weeks, 0.12)}


@kind("plays(actor, part)", each="part", examples=20)
def casting(r: Random) -> Tables:
    """
    cast | for p in part: count(plays(_, p)) = 1
    on stage at once | for a in actor, s in appears.scene: count(plays(a, p) if appears(p, s)) <= 1
    age | for plays(a, p): p.youngest <= a.age <= p.oldest
    lines | for a in actor: sum(p.lines for plays(a, p)) <= 400
    everyone acts | for a in actor: plays(a, _)
    """
    parts = things(
        "part",
        r.randint(18, 22),
        youngest=lambda: r.choice((15, 20, 25, 35)),
        oldest=lambda: r.choice((45, 55, 70, 80)),
        lines=lambda: r.randrange(20, 260, 5),
    )
    appears = [{"part": p["part"], "scene": f"s{k}"} for k in range(8) for p in r.sample(parts, 4)]
    return {"actor": things("actor", 10, age=lambda: r.randint(18, 68)), "part": parts, "appears": appears}


@kind("stowed(pallet, hold)", each="pallet", rows=0.9, examples=20)
def air_freight(r: Random) -> Tables:
    """
    once | for p in pallet: count(stowed(p, _)) <= 1
    floor | for h in hold: sum(p.kg for stowed(p, h)) <= h.max_kg
    trim | abs(sum(p.kg for stowed(p, h) if h.side = "left")
      - sum(p.kg for stowed(p, h) if h.side = "right")) <= 300
    express | for p in pallet if p.service = "express": stowed(p, _)
    height | for stowed(p, h): p.height <= h.door
    """
    pallets = things(
        "pallet",
        r.randint(20, 26),
        kg=lambda: r.randrange(100, 900, 10),
        height=lambda: r.randrange(100, 220, 10),
        service=lambda: r.choice(("express", "standard", "standard")),
    )
    holds = things(
        "hold", 6, max_kg=lambda: r.randrange(1600, 2600, 200), door=lambda: r.choice((160, 190, 220))
    )
    return {"pallet": pallets, "hold": [h | {"side": ("left", "right")[k % 2]} for k, h in enumerate(holds)]}


@kind("takes(student, module)", each="student", rows=4, examples=10)
def options(r: Random) -> Tables:
    """
    credits | for s in student: sum(m.credits for takes(s, m)) = 60
    places | for m in module: count(takes(_, m)) <= m.places
    clash | for clash(a, b), s in student: not (takes(s, a) and takes(s, b))
    own school | for s in student: count(takes(s, m) if m.school = s.school) >= 2
    level | for takes(s, m): m.level <= s.year
    """
    schools = ("arts", "law", "science")
    modules = things(
        "module",
        18,
        credits=lambda: r.choice((10, 10, 20)),
        places=lambda: r.randint(5, 8),
        level=lambda: r.choice((1, 1, 2, 3)),
    )
    modules = [m | {"school": schools[k % 3]} for k, m in enumerate(modules)]
    students = things(
        "student", r.randint(18, 22), school=lambda: r.choice(schools), year=lambda: r.randint(2, 3)
    )
    return {"student": students, "module": modules, "clash": pairs(r, modules, 6)}


@kind("visits(day, sight)", each="sight", rows=0.8, examples=24)
def city_trip(r: Random) -> Tables:
    """
    once | for s in sight: count(visits(_, s)) <= 1
    a day's worth | for d in day: 4 <= sum(s.hours for visits(d, s)) <= 8
    closed | for visits(d, s): d.weekday != s.closed
    one museum | for d in day: count(visits(d, s) if s.sort = "museum") <= 1
    must see | for s in sight if s.stars = 5: visits(_, s)
    """
    sights = things(
        "sight",
        r.randint(20, 24),
        hours=lambda: r.choice((1, 1.5, 2, 3, 4)),
        closed=lambda: r.choice(("Mon", "Mon", "Tue", "Sun", "Wed")),
        sort=lambda: r.choice(("museum", "museum", "park", "church", "market")),
        stars=lambda: r.randint(2, 5),
    )
    first = date(2024, 3, 1) + timedelta(r.randrange(500))
    return {"day": [{"day": first + timedelta(k)} for k in range(r.randint(5, 7))], "sight": sights}


@kind("runs(job, machine)", each="job", examples=20)
def tooling(r: Random) -> Tables:
    """
    one machine | for j in job: count(runs(j, _)) = 1
    magazine | for m in machine: count(t in needs.tool if any(runs(j, m) if needs(j, t))) <= m.pockets
    shift | for m in machine: sum(j.pieces * j.minutes for runs(j, m)) <= 480
    precision | for runs(j, m): m.microns <= j.microns
    """
    jobs = things(
        "job",
        r.randint(18, 22),
        pieces=lambda: r.randint(5, 20),
        minutes=lambda: r.randint(3, 12),
        microns=lambda: r.choice((5, 10, 20, 50)),
    )
    needs = [{"job": j["job"], "tool": f"t{t}"} for j in jobs for t in r.sample(range(12), r.randint(1, 3))]
    machines = things("machine", 5, pockets=lambda: r.randint(5, 8), microns=lambda: r.choice((5, 5, 10, 20)))
    return {"job": jobs, "machine": machines, "needs": needs}


@kind("judges(judge, entry)", each="entry", rows=3, examples=12)
def jury(r: Random) -> Tables:
    """
    panel | for e in entry: count(judges(_, e)) = 3
    three countries | for e in entry: distinct(j.country for judges(j, e)) = 3
    not their own | for judges(j, e): j.country != e.country
    seasoned | for e in entry: max(j.years for judges(j, e)) >= 10
    share | for j in judge: count(judges(j, _)) <= ceil(3 * size(entry) / size(judge)) + 1
    """
    lands = ("Chile", "Ghana", "India", "Japan", "Spain", "Wales")
    return {
        "judge": things(
            "judge", r.randint(11, 14), country=lambda: r.choice(lands), years=lambda: r.randint(1, 14)
        ),
        "entry": things("entry", r.randint(16, 26), country=lambda: r.choice(lands)),
    }


@kind("sits(pupil, desk)", each="pupil", examples=14)
def exam_hall(r: Random) -> Tables:
    """
    a desk | for p in pupil: count(sits(p, _)) = 1
    alone | for d in desk: count(sits(_, d)) <= 1
    no copying | for sits(a, d), sits(b, e) if d.row = e.row and e.column = d.column + 1: a.paper != b.paper
    front | for sits(p, d) if p.extra_time: d.row = 1
    """
    desks = [
        {"desk": f"{'ABCDE'[row]}{column + 1}", "row": row + 1, "column": column + 1}
        for row in range(5)
        for column in range(6)
    ]
    pupils = things(
        "pupil",
        r.randint(24, 28),
        paper=lambda: r.choice(("French", "Latin", "Music")),
        extra_time=lambda: r.random() < 0.12,
    )
    return {"pupil": pupils, "desk": desks}


@kind("funds(proposal)", each="proposal", rows=0.4, examples=40)
def grants(r: Random) -> Tables:
    """
    budget | sum(p.amount for funds(p)) <= 1000
    no region takes all | for g in proposal.region: sum(p.amount for funds(p) if p.region = g) <= 400
    one each | for u in proposal.applicant: count(funds(p) if p.applicant = u) <= 1
    good enough | for funds(p): p.score >= 55
    newcomers | 3 * count(funds(p) if p.newcomer) >= count(funds(_))
    """
    return {
        "proposal": things(
            "proposal",
            r.randint(36, 44),
            amount=lambda: r.randrange(20, 160, 5),
            region=lambda: r.choice(("east", "west", "north")),
            applicant=lambda: f"u{r.randrange(22)}",
            score=lambda: r.randint(35, 98),
            newcomer=lambda: r.random() < 0.25,
        )
    }


@kind("operates(case, day, theatre)", each="case", examples=12)
def theatres(r: Random) -> Tables:
    """
    once | for c in case: count(operates(c, _, _)) = 1
    session | for d in day, t in theatre: sum(c.minutes for operates(c, d, t)) <= open(d, t).minutes
    one theatre | for d in day, s in case.surgeon: distinct(t for operates(c, d, t) if c.surgeon = s) <= 1
    due | for operates(c, d, _): d <= c.due
    beds | for d in day: count(operates(c, d, _) if c.intensive) <= 2
    """
    cases = things(
        "case",
        r.randint(30, 36),
        minutes=lambda: r.randrange(45, 210, 15),
        surgeon=lambda: r.choice("ABCDE"),
        due=lambda: r.choice((2, 3, 4, 5, 5, 5)),
        intensive=lambda: r.random() < 0.25,
    )
    days, rooms = numbered("day", 5), things("theatre", 3)
    sessions = [d | t | {"minutes": r.choice((240, 360, 480))} for d in days for t in rooms]
    return {"case": cases, "day": days, "theatre": rooms, "open": sessions}


@kind("slot(band, stage, hour)", each="band", examples=16)
def festival(r: Random) -> Tables:
    """
    once | for b in band: count(slot(b, _, _)) = 1
    one at a time | for s in stage, h in hour: count(slot(_, s, h)) <= 1
    building up | for slot(a, s, h), slot(b, s, k) if h < k: a.fans <= b.fans
    shared players | for shares(a, b), h in hour: not (slot(a, _, h) and slot(b, _, h))
    crowd | for slot(b, s, _): b.fans <= s.capacity
    """
    bands = things("band", r.randint(15, 18), fans=lambda: r.randrange(200, 5000, 50))
    stages = [s | {"capacity": c} for s, c in zip(things("stage", 3), (2000, 3500, 6000), strict=True)]
    hours = [{"hour": h} for h in range(15, 22)]
    return {"band": bands, "stage": stages, "hour": hours, "shares": pairs(r, bands, 7)}


@kind("guards(guard, day, post)", each="guard day", rows=0.6, examples=10)
def lifeguards(r: Random) -> Tables:
    """
    one post | for g in guard, d in day: count(guards(g, d, _)) <= 1
    watched | for d in day, p in post: count(guards(_, d, p)) >= 1 + d.busy
    no novice alone | for d in day, p in post:
      count(guards(g, d, p) if g.novice) <= count(guards(g, d, p) if not g.novice)
    move on | for g in guard, d in day, p in post: guards(g, d, p) -> not guards(g, d + 1, p)
    no lone day off | for g in guard: shortest_run(not guards(g, d, _) for d in day) >= 2
    """
    people = [g | {"novice": k < 4} for k, g in enumerate(things("guard", r.randint(11, 13)))]
    days = [d | {"busy": r.random() < 0.3} for d in numbered("day", 14)]
    return {"guard": people, "day": days, "post": listed("post", "tower pier pool")}


@kind("packed(item, hamper)", each="hamper", rows=5, examples=16)
def hampers(r: Random) -> Tables:
    """
    stock | for i in item: count(packed(i, _)) <= i.stock
    worth it | for h in hamper: sum(i.price for packed(i, h)) >= 0.8 * h.price
    a margin | for h in hamper: sum(i.cost for packed(i, h)) <= 0.5 * h.price
    dry | for packed(i, h) if h.dry: i.sort != "wine"
    crackers with cheese | for h in hamper:
      any(packed(i, h) if i.sort = "cheese") -> any(packed(i, h) if i.sort = "crackers")
    """
    sorts = ("wine", "cheese", "crackers", "jam", "sweets")
    items = things("item", 20, stock=lambda: r.randint(2, 5), price=lambda: r.randint(4, 20))
    items = [
        i | {"cost": round(i["price"] * r.uniform(0.3, 0.6), 1), "sort": sorts[k % 5]}
        for k, i in enumerate(items)
    ]
    boxes = things(
        "hamper", r.randint(9, 12), price=lambda: r.choice((50, 60, 80)), dry=lambda: r.random() < 0.3
    )
    return {"item": items, "hamper": boxes}


KINDS = [
    cup_draw,
    lecturers,
    car_pool,
    vets,
    casting,
    air_freight,
    options,
    city_trip,
    tooling,
    jury,
    exam_hall,
    grants,
    theatres,
    festival,
    lifeguards,
    hampers,
]
