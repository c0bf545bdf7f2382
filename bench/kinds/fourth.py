"""The fourth batch."""

from datetime import date, timedelta
from random import Random

from bench.kinds.kind import Tables, clock, kind, links, listed, numbered, pairs, things


@kind("moors(boat, berth)", each="boat")
def marina(r: Random) -> Tables:
    """
    one berth | for b in boat: count(moors(b, _)) = 1
    quay length | for q in berth: sum(b.length for moors(b, q)) <= q.length
    keel | for moors(b, q): b.draught + 1 <= q.depth
    fuel boats alone | for q in berth: any(moors(b, q) if b.tanker) -> count(moors(_, q)) <= 1
    """
    boats = things(
        "boat",
        r.randint(18, 22),
        length=lambda: r.randint(6, 20),
        draught=lambda: r.randint(1, 5),
        tanker=lambda: r.random() < 0.1,
    )
    return {
        "boat": boats,
        "berth": things("berth", 9, length=lambda: r.randrange(35, 60, 5), depth=lambda: r.randint(3, 7)),
    }


@kind("rotates(doctor, month, ward)", each="doctor month", examples=8)
def residents(r: Random) -> Tables:
    """
    one ward | for d in doctor, m in month: count(rotates(d, m, _)) = 1
    staffed | for m in month, w in ward: count(rotates(_, m, w)) >= w.least
    sees all | for d in doctor, w in ward: count(rotates(d, _, w)) >= 1
    not too long | for d in doctor, w in ward: longest_run(rotates(d, m, w) for m in month) <= 2
    no early intensive care | for rotates(d, m, "icu") if d.year = 1: m > 4
    """
    wards = [
        {"ward": w, "least": r.randint(1, 2)} for w in ("icu", "surgery", "children", "clinic", "emergency")
    ]
    return {
        "doctor": things("doctor", r.randint(11, 13), year=lambda: r.randint(1, 3)),
        "month": numbered("month", 10),
        "ward": wards,
    }


@kind("hangs(painting, wall)", each="painting", rows=0.85)
def gallery(r: Random) -> Tables:
    """
    once | for p in painting: count(hangs(p, _)) <= 1
    width | for w in wall: sum(p.cm + 20 for hangs(p, w)) <= w.cm
    one period | for hangs(a, w), hangs(b, w): a.year - b.year <= 100
    light | for hangs(p, w) if p.medium = "paper": not w.sunny
    loans | for p in painting if p.loan: hangs(p, _)
    """
    paintings = things(
        "painting",
        r.randint(28, 32),
        cm=lambda: r.randrange(40, 160, 10),
        year=lambda: r.randint(1650, 1950),
        medium=lambda: r.choice(("oil", "oil", "paper")),
        loan=lambda: r.random() < 0.3,
    )
    return {
        "painting": paintings,
        "wall": things("wall", 7, cm=lambda: r.randrange(350, 600, 50), sunny=lambda: r.random() < 0.4),
    }


@kind("golfs(player, week, flight)", each="player week", examples=6)
def golfers(r: Random) -> Tables:
    """
    one flight | for p in player, w in week: count(golfs(p, w, _)) = 1
    threesomes | for w in week, f in flight: count(golfs(_, w, f)) = 3
    new faces | for a in player, b in player if a < b: count(golfs(a, w, f) if golfs(b, w, f)) <= 1
    beginners | for w in week, f in flight: count(golfs(p, w, f) if p.beginner) <= 1
    """
    players = things("player", 18)
    beginners = r.sample(range(18), 4)
    players = [p | {"beginner": k in beginners} for k, p in enumerate(players)]
    return {"player": players, "week": numbered("week", 3), "flight": things("flight", 6)}


@kind("opens(site)", each="site", rows=0.35, examples=25)
def stations(r: Random) -> Tables:
    """
    covered | for z in reaches.zone: count(opens(s) if reaches(s, z)) >= 1
    rent | sum(s.rent for opens(s)) <= 400
    apart | for a in site, b in site if a < b and distance(a.x, a.y, b.x, b.y) < 15:
      not (opens(a) and opens(b))
    one helipad | count(opens(s) if s.helipad) >= 2
    """
    sites = things(
        "site",
        28,
        x=lambda: r.randrange(100),
        y=lambda: r.randrange(100),
        rent=lambda: r.randint(20, 70),
        helipad=lambda: r.random() < 0.2,
    )
    reaches = [{"site": s["site"], "zone": f"z{z}"} for z in range(8) for s in r.sample(sites, 4)]
    return {"site": sites, "reaches": reaches}


@kind("takes(task, sprint, developer)", each="task")
def sprints(r: Random) -> Tables:
    """
    once | for t in task: count(takes(t, _, _)) = 1
    velocity | for s in sprint, d in developer: sum(t.points for takes(t, s, d)) <= d.velocity
    blocked | for blocks(a, b), takes(a, s, _), takes(b, u, _): s < u
    stack | for takes(t, _, d): knows(d, t.stack)
    urgent | for takes(t, s, _) if t.urgent: s <= 2
    """
    stacks = ("web", "data", "mobile")
    tasks = things(
        "task",
        r.randint(26, 30),
        points=lambda: r.choice((1, 2, 3, 5, 8)),
        stack=lambda: r.choice(stacks),
        urgent=lambda: r.random() < 0.2,
    )
    people = things("developer", 4, velocity=lambda: r.choice((8, 10, 13)))
    knows = [
        {"developer": p["developer"], "stack": s}
        for k, p in enumerate(people)
        for s in stacks
        if s != stacks[k % 3]
    ]
    return {
        "task": tasks,
        "sprint": numbered("sprint", 4),
        "developer": people,
        "blocks": pairs(r, tasks, 5),
        "knows": knows,
    }


@kind("grazes(herd, week, paddock)", each="herd week", examples=8)
def grazing(r: Random) -> Tables:
    """
    one paddock | for h in herd, w in week: count(grazes(h, w, _)) = 1
    one herd | for w in week, p in paddock: count(grazes(_, w, p)) <= 1
    regrowth | for p in paddock, w in week: count(grazes(_, w..w + 2, p)) <= 1
    grass | for grazes(h, _, p): h.head <= 10 * p.hectares
    bulls off the path | for grazes(h, _, p) if h.bull: not p.footpath
    """
    herds = things("herd", 3, head=lambda: r.randrange(20, 65, 5), bull=lambda: r.random() < 0.5)
    paddocks = things("paddock", 14, hectares=lambda: r.randint(3, 9), footpath=lambda: r.random() < 0.3)
    return {"herd": herds, "week": numbered("week", 12), "paddock": paddocks}


@kind("sits(passenger, seat)", each="passenger")
def cabin(r: Random) -> Tables:
    """
    one seat | for p in passenger: count(sits(p, _)) = 1
    own seat | for s in seat: count(sits(_, s)) <= 1
    class | for sits(p, s): p.class = s.class
    exits | for sits(p, s) if s.exit: p.age >= 16
    parties | for g in passenger.party: distinct(s.row for sits(p, s) if p.party = g) <= 1
    """
    seats = [
        {
            "seat": f"{row}{letter}",
            "row": row,
            "class": "first" if row <= 2 else "economy",
            "exit": row in (4, 7),
        }
        for row in range(1, 10)
        for letter in "ABCD"
    ]
    people = []
    for party in range(12):
        cabin_class = "first" if party < 3 else "economy"
        for _ in range(r.randint(1, 3)):
            people.append(
                {
                    "passenger": f"p{len(people)}",
                    "party": f"g{party}",
                    "class": cabin_class,
                    "age": r.randint(4, 60),
                }
            )
    return {"passenger": people, "seat": seats}


@kind("promotes(product, week)", each="product week", rows=0.25)
def promotions(r: Random) -> Tables:
    """
    leaflet | for w in week: 3 <= count(promotes(_, w)) <= 4
    pause | for p in product, w in week: count(promotes(p, w..w + 2)) <= 1
    one brand | for w in week, c in product.aisle: count(promotes(p, w) if p.aisle = c) <= 1
    funded | for p in product: count(promotes(p, _)) >= p.promised
    in season | for promotes(p, w) if p.summer: w.warm
    """
    products = things(
        "product",
        r.randint(15, 17),
        aisle=lambda: r.choice("ABCDEF"),
        promised=lambda: r.randint(0, 2),
        summer=lambda: r.random() < 0.2,
    )
    return {"product": products, "week": [{"week": w, "warm": w > 6} for w in range(1, 14)]}


@kind("books(meeting, room)", each="meeting")
def meeting_rooms(r: Random) -> Tables:
    """
    one room | for m in meeting: count(books(m, _)) = 1
    free | for r in room, m in meeting:
      count(books(n, r) if n.day = m.day and n.start <= m.start < n.start + n.minutes / 60) <= 1
    fits | for books(m, r): m.people <= r.chairs
    not wasted | for books(m, r): r.chairs - m.people <= 12
    screen | for books(m, r) if m.video: r.screen
    """
    first = date(2025, 9, 1) + timedelta(7 * r.randrange(20))
    meetings = things(
        "meeting",
        r.randint(30, 36),
        day=lambda: first + timedelta(r.randrange(3)),
        start=lambda: clock(r.randrange(540, 1000, 30)),
        minutes=lambda: r.choice((30, 60, 90)),
        people=lambda: r.randint(2, 18),
        video=lambda: r.random() < 0.3,
    )
    rooms = [
        {"room": f"room{k}", "chairs": chairs, "screen": k % 2 == 0}
        for k, chairs in enumerate((6, 8, 12, 14, 20, 24, 18))
    ]
    return {"meeting": meetings, "room": rooms}


@kind("runs(athlete, event)", each="athlete", rows=2)
def athletics(r: Random) -> Tables:
    """
    places | for e in event: count(runs(_, e)) <= e.places
    at most three | for a in athlete: count(runs(a, _)) <= 3
    everyone runs | for a in athlete: count(runs(a, _)) >= 1
    one long race | for a in athlete: count(runs(a, e) if e.metres >= 800) <= 1
    age group | for runs(a, e): a.age <= e.oldest
    """
    events = things(
        "event",
        14,
        places=lambda: r.randint(2, 4),
        metres=lambda: r.choice((100, 200, 400, 800, 1500)),
        oldest=lambda: r.choice((13, 15, 17)),
    )
    return {"athlete": things("athlete", r.randint(17, 20), age=lambda: r.randint(11, 17)), "event": events}


@kind("cooks(mate, day, chore)", each="day chore", examples=8)
def house_share(r: Random) -> Tables:
    """
    done | for d in day, c in chore: count(cooks(_, d, c)) = 1
    cook never washes | for m in mate, d in day: cooks(m, d, "dinner") -> not cooks(m, d, "dishes")
    effort | for m in mate, d in day: sum(c.minutes for cooks(m, d, c)) <= 70
    out | for out(m, d): not cooks(m, d, _)
    not twice running | for m in mate, d in day, c in chore: cooks(m, d, c) -> not cooks(m, d + 1, c)
    """
    mates, days = things("mate", r.randint(4, 6)), listed("day", "Mon Tue Wed Thu Fri Sat Sun")
    chores = [
        {"chore": c, "minutes": m}
        for c, m in (("dinner", 45), ("dishes", 20), ("shopping", 40), ("floors", 35))
    ]
    return {"mate": mates, "day": days, "chore": chores, "out": links(r, mates, days, 0.12)}


KINDS = [
    *(marina, residents, gallery, golfers, stations, sprints),
    *(grazing, cabin, promotions, meeting_rooms, athletics, house_share),
]
