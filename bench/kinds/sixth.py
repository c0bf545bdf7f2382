"""The sixth batch."""

from datetime import date, timedelta
from itertools import pairwise
from random import Random

from bench.kinds.kind import Tables, clock, kind, links, listed, numbered, pairs, things


@kind("works(train, trip)", each="trip", examples=14)
def rolling_stock(r: Random) -> Tables:
    """
    one train | for t in trip: count(works(_, t)) = 1
    turn round | for works(u, a), works(u, b) if a != b and a.leaves <= b.leaves:
      b.leaves - a.arrives >= 0.5
    wires | for works(u, t) if u.power = "electric": t.wired
    service | for u in train: sum(t.km for works(u, t)) <= u.km_left
    room | for works(u, t): t.riders <= 60 * u.coaches
    """
    trips = things(
        "trip", r.randint(22, 26), km=lambda: r.randrange(40, 200, 5), wired=lambda: r.random() < 0.6
    )
    for trip in trips:
        start = r.randrange(360, 1200, 5)
        trip |= {"leaves": clock(start), "arrives": clock(start + trip["km"]), "riders": r.randint(50, 330)}
    trains = things(
        "train",
        10,
        power=lambda: r.choice(("electric", "diesel")),
        km_left=lambda: r.randrange(300, 600, 25),
        coaches=lambda: r.choice((3, 4, 6, 6)),
    )
    return {"train": trains, "trip": trips}


@kind("keeps(child, room, carer)", each="child", examples=14)
def nursery(r: Random) -> Tables:
    """
    one place | for c in child: count(keeps(c, _, _)) = 1
    one room | for k in carer: distinct(m for keeps(_, m, k)) <= 1
    ratio | for k in carer: count(keeps(_, _, k)) <= 4
    babies | for k in carer: any(keeps(c, _, k) if c.months < 12) -> count(keeps(_, _, k)) <= 3
    floor | for m in room: 3 * count(keeps(_, m, _)) <= m.area
    """
    return {
        "child": things("child", r.randint(21, 25), months=lambda: r.randint(4, 48)),
        "room": things("room", 3, area=lambda: r.randint(26, 36)),
        "carer": things("carer", 8),
    }


@kind("picks(song, disc)", each="song", rows=0.8, examples=20)
def albums(r: Random) -> Tables:
    """
    once | for s in song: count(picks(s, _)) <= 1
    length | for d in disc: 35 <= sum(s.minutes for picks(s, d)) <= 45
    a hit | for d in disc: any(picks(s, d) if s.chart <= 10)
    variety | for d in disc: distinct(s.style for picks(s, d)) >= 4
    one version | for covers(a, b): not (picks(a, _) and picks(b, _))
    """
    songs = things(
        "song",
        r.randint(34, 40),
        minutes=lambda: round(r.uniform(2.5, 9), 1),
        chart=lambda: r.randint(1, 50),
        style=lambda: r.choice(("rock", "soul", "folk", "jazz", "punk", "disco")),
    )
    return {"song": songs, "disc": things("disc", 4), "covers": pairs(r, songs, 6)}


@kind("runs(runner, leg)", each="leg", examples=24)
def relay(r: Random) -> Tables:
    """
    one runner | for l in leg: count(runs(_, l)) = 1
    two or three legs | for p in runner: 2 <= count(runs(p, _)) <= 3
    recovery | for p in runner, l in leg: count(runs(p, l..l + 3)) <= 1
    distance | for p in runner: sum(l.km for runs(p, l)) <= p.most_km
    dark | for runs(p, l) if l.dark: p.age >= 21
    """
    legs = [leg | {"km": r.randint(4, 14), "dark": 9 <= leg["leg"] <= 14} for leg in numbered("leg", 22)]
    runners = things("runner", 9, most_km=lambda: r.randint(20, 34), age=lambda: r.randint(16, 40))
    return {"runner": runners, "leg": legs}


@kind("holds(fund, stock)", each="fund", rows=6, examples=14)
def funds(r: Random) -> Tables:
    """
    six | for f in fund: count(holds(f, _)) = 6
    risk | for f in fund: sum(s.risk for holds(f, s)) <= 6 * f.risk
    sectors | for f in fund, k in stock.sector: count(holds(f, s) if s.sector = k) <= 2
    ethical | for holds(f, s) if f.green: s.sector != "oil" and s.sector != "arms"
    overlap | for a in fund, b in fund if a < b: count(holds(a, s) if holds(b, s)) <= 2
    """
    stocks = things(
        "stock",
        22,
        risk=lambda: r.randint(1, 9),
        sector=lambda: r.choice(("oil", "arms", "food", "tech", "bank", "care")),
    )
    return {
        "fund": things("fund", 6, risk=lambda: r.randint(4, 6), green=lambda: r.random() < 0.4),
        "stock": stocks,
    }


@kind("sows(bed, plant)", each="bed", examples=16)
def garden(r: Random) -> Tables:
    """
    one plant | for b in bed: count(sows(b, _)) = 1
    enough | for p in plant: count(sows(_, p)) >= p.beds
    light | for sows(b, p): b.sun >= p.sun
    relatives apart | for touches(a, b), sows(a, p), sows(b, q): p.family != q.family
    not again | for sows(b, p): p.family != b.last_year
    """
    families = ("bean", "cabbage", "onion", "gourd")
    beds = things("bed", r.randint(20, 24), sun=lambda: r.randint(4, 9), last_year=lambda: r.choice(families))
    plants = things("plant", 10, beds=lambda: r.choice((1, 1, 2)), sun=lambda: r.randint(3, 7))
    touches = [{"bed1": a["bed"], "bed2": b["bed"]} for a, b in pairwise(beds)]
    return {
        "bed": beds,
        "plant": [p | {"family": families[k % 4]} for k, p in enumerate(plants)],
        "touches": touches,
    }


@kind("meets(candidate, slot, panel)", each="candidate", rows=2, examples=12)
def interviews(r: Random) -> Tables:
    """
    twice | for c in candidate: count(meets(c, _, _)) = 2
    one at a time | for s in slot, p in panel: count(meets(_, s, p)) <= 1
    both sorts | for c in candidate, k in panel.sort: count(meets(c, _, p) if p.sort = k) = 1
    a break | for c in candidate, s in slot: count(meets(c, s..s + 1, _)) <= 1
    no long wait | for meets(c, s, _), meets(c, t, _): t - s <= 4
    """
    panels = [p | {"sort": ("technical", "people")[k % 2]} for k, p in enumerate(things("panel", 4))]
    return {
        "candidate": things("candidate", r.randint(13, 16)),
        "slot": numbered("slot", 10),
        "panel": panels,
    }


@kind("collects(street, day)", each="street", rows=1.5, examples=14)
def bins(r: Random) -> Tables:
    """
    how often | for s in street: count(collects(s, _)) = s.visits
    spaced | for s in street, d in day: count(collects(s, d..d + 2)) <= 1
    tonnes | for d in day: sum(s.tonnes for collects(s, d)) <= 30
    districts | for d in day: distinct(s.district for collects(s, d)) <= 3
    market day | for market(s, d): not collects(s, d)
    """
    streets = things(
        "street",
        r.randint(24, 28),
        visits=lambda: r.choice((1, 1, 2)),
        tonnes=lambda: round(r.uniform(1.5, 7), 1),
        district=lambda: r.choice(("A", "B", "C", "D", "E")),
    )
    first = date(2024, 1, 1) + timedelta(7 * r.randrange(90))
    days = [{"day": first + timedelta(k)} for k in range(6)]
    return {"street": streets, "day": days, "market": links(r, streets, days, 0.08)}


@kind("fields(player, quarter, position)", each="quarter position", examples=16)
def netball(r: Random) -> Tables:
    """
    filled | for q in quarter, s in position: count(fields(_, q, s)) = 1
    one place | for p in player, q in quarter: count(fields(p, q, _)) <= 1
    everyone plays | for p in player: count(fields(p, _, _)) >= 2
    not benched twice | for p in player, q in quarter: fields(p, q, _) or fields(p, q + 1, _)
    tall keeper | for fields(p, _, "GK"): p.cm >= 165
    two positions | for p in player: distinct(s for fields(p, _, s)) <= 2
    """
    return {
        "player": things("player", r.randint(10, 11), cm=lambda: r.randint(150, 180)),
        "quarter": numbered("quarter", 4),
        "position": listed("position", "GK GD WD C WA GA GS"),
    }


@kind("buys(part, supplier)", each="part", rows=1.3, examples=16)
def sourcing(r: Random) -> Tables:
    """
    sources | for p in part: count(buys(p, _)) = 1 + p.critical
    quoted | for buys(p, s): quote(p, s)
    in time | for buys(p, s): quote(p, s).days <= p.days
    no giant | for s in supplier: sum(quote(p, s).price for buys(p, s)) <= 250
    two lands | for p in part, k in supplier.land: count(buys(p, s) if s.land = k) <= 1
    """
    parts = things(
        "part", r.randint(18, 22), critical=lambda: r.random() < 0.35, days=lambda: r.choice((20, 25, 30))
    )
    firms = things("supplier", 8, land=lambda: r.choice(("DE", "CN", "US", "PL")))
    quotes = [
        q | {"price": r.randint(20, 110), "days": r.randint(5, 28)} for q in links(r, parts, firms, 0.8)
    ]
    return {"part": parts, "supplier": firms, "quote": quotes}


@kind("stays(dog, kennel)", each="dog", examples=14)
def kennels(r: Random) -> Tables:
    """
    one kennel | for d in dog: count(stays(d, _)) = 1
    places | for k in kennel, t in 0..25:
      count(stays(d, k) if d.arrives <= t < d.arrives + d.nights) <= k.places
    size | for stays(d, k) if d.kg > 30: k.size = "large"
    owners | for stays(a, k), b in dog if b.owner = a.owner: stays(b, k)
    """
    dogs = things(
        "dog",
        r.randint(26, 30),
        arrives=lambda: r.randrange(18),
        nights=lambda: r.randint(2, 7),
        kg=lambda: r.randint(4, 42),
        owner=lambda: f"o{r.randrange(45)}",
    )
    kennels = things(
        "kennel", 7, places=lambda: r.choice((1, 2, 2, 3)), size=lambda: r.choice(("large", "small"))
    )
    return {"dog": dogs, "kennel": kennels}


@kind("prints(story, page)", each="story", rows=0.85, examples=16)
def newspaper(r: Random) -> Tables:
    """
    once | for s in story: count(prints(s, _)) <= 1
    fits | for p in page: sum(s.inches for prints(s, p)) <= 80 - p.adverts
    a picture | for p in page: 1 <= count(prints(s, p) if s.picture) <= 2
    sport last | for prints(a, p), prints(b, q) if a.desk = "sport" and b.desk != "sport": p >= q
    leads | for s in story if s.rank = 1: prints(s, 1..3)
    """
    stories = things(
        "story",
        r.randint(30, 34),
        inches=lambda: r.randint(6, 26),
        picture=lambda: r.random() < 0.4,
        desk=lambda: r.choice(("home", "home", "world", "arts", "sport")),
    )
    stories = [s | {"rank": 3 if s["desk"] == "sport" else r.randint(1, 4)} for s in stories]
    return {
        "story": stories,
        "page": [p | {"adverts": r.choice((0, 10, 20, 30))} for p in numbered("page", 8)],
    }


@kind("on(unit, hour)", each="unit hour", rows=0.55, examples=12)
def boilers(r: Random) -> Tables:
    """
    demand | for h in hour: sum(u.mw for on(u, h)) >= h.demand
    warm up | for u in unit: shortest_run(on(u, h) for h in hour) >= u.min_on
    quiet | for h in hour if h.night: count(on(u, h) if u.noisy) <= 1
    hours | for u in unit: count(on(u, _)) <= u.max_hours
    """
    units = things(
        "unit",
        8,
        mw=lambda: r.randrange(20, 80, 5),
        min_on=lambda: r.randint(2, 4),
        noisy=lambda: r.random() < 0.4,
        max_hours=lambda: r.randint(13, 19),
    )
    hours = [
        h | {"demand": r.randrange(130, 220, 5), "night": not 6 < h["hour"] < 22}
        for h in numbered("hour", 24)
    ]
    return {"unit": units, "hour": hours}


@kind("joins(hiker, tent)", each="hiker", examples=20)
def expedition(r: Random) -> Tables:
    """
    one tent | for h in hiker: count(joins(h, _)) = 1
    none or two | for t in tent: count(joins(_, t)) != 1
    sleeps | for t in tent: count(joins(_, t)) <= t.sleeps
    a wish | for h in hiker if any(wishes(h, _)): any(wishes(h, f), joins(h, t), joins(f, t))
    like pace | for joins(a, t), joins(b, t): a.pace - b.pace <= 2
    """
    hikers = things("hiker", r.randint(20, 24), pace=lambda: r.randint(1, 5))
    wishes = [
        {"hiker1": h["hiker"], "hiker2": f["hiker"]}
        for h in r.sample(hikers, 9)
        for f in r.sample([other for other in hikers if other is not h], 3)
    ]
    return {
        "hiker": hikers,
        "tent": things("tent", 9, sleeps=lambda: r.choice((2, 3, 4, 4))),
        "wishes": wishes,
    }


KINDS = [
    *(rolling_stock, nursery, albums, relay, funds, garden, interviews),
    *(bins, netball, sourcing, kennels, newspaper, boilers, expedition),
]
