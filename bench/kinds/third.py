"""The third batch."""

from datetime import date, timedelta
from random import Random

from bench.kinds.kind import Tables, clock, kind, links, listed, numbered, pairs, things


@kind("builds(position, car)", each="position")
def paint_line(r: Random) -> Tables:
    """
    one car | for p in position: count(builds(p, _)) = 1
    each car | for c in car: count(builds(_, c)) = 1
    sunroofs | for p in position: count(builds(p..p + 2, c) if c.sunroof) <= 1
    no white after black | for p in position:
      any(builds(p, c) if c.colour = "black") -> not any(builds(p + 1, c) if c.colour = "white")
    due | for builds(p, c): p <= c.due
    """
    cars = things(
        "car",
        20,
        sunroof=lambda: r.random() < 0.25,
        colour=lambda: r.choice(("black", "white", "red")),
        due=lambda: r.choice((8, 12, 16, 20, 20)),
    )
    return {"position": numbered("position", 20), "car": cars}


@kind("keeps(animal, pen)", each="animal")
def zoo(r: Random) -> Tables:
    """
    one pen | for a in animal: count(keeps(a, _)) = 1
    space | for p in pen: sum(a.area for keeps(a, p)) <= p.area
    climate | for keeps(a, p): a.climate = p.climate
    prey | for eats(a, b), p in pen: keeps(a, p) -> not keeps(b, p)
    company | for p in pen: keeps(_, p) -> count(keeps(_, p)) >= 2
    """
    climates = ("dry", "wet")
    animals = things(
        "animal", r.randint(20, 24), area=lambda: r.randint(5, 30), climate=lambda: r.choice(climates)
    )
    pens = things("pen", 8, area=lambda: r.randrange(50, 100, 10))
    pens = [pen | {"climate": climates[k % 2]} for k, pen in enumerate(pens)]
    return {"animal": animals, "pen": pens, "eats": pairs(r, animals, 9) + pairs(r, animals, 9)}


@kind("crews(sailor, voyage)", each="voyage", rows=4)
def crews(r: Random) -> Tables:
    """
    hands | for v in voyage: count(crews(_, v)) >= v.hands
    one captain | for v in voyage: count(crews(s, v) if s.rank = "captain") = 1
    not two at once | for s in sailor, v in voyage: count(crews(s, w) if w.sails <= v.sails <= w.returns) <= 1
    visa | for crews(s, v) if v.abroad: s.passport
    wages | for v in voyage: sum(s.wage for crews(s, v)) <= 600
    """
    sailors = things("sailor", 18, passport=lambda: r.random() < 0.75, wage=lambda: r.randrange(80, 200, 10))
    sailors = [
        s | {"rank": "captain" if k < 5 else r.choice(("mate", "hand"))} for k, s in enumerate(sailors)
    ]
    voyages = things("voyage", 9, hands=lambda: r.randint(3, 4), abroad=lambda: r.random() < 0.4)
    for k, voyage in enumerate(voyages):
        first = date(2025, 5, 1) + timedelta(3 * k + r.randrange(3))
        voyage |= {"sails": first, "returns": first + timedelta(r.randint(2, 5))}
    return {"sailor": sailors, "voyage": voyages}


@kind("watches(teacher, sitting)", each="sitting", rows=2)
def invigilation(r: Random) -> Tables:
    """
    enough | for s in sitting: 30 * count(watches(_, s)) >= s.candidates
    not own subject | for watches(t, s): t.subject != s.subject
    once a day | for t in teacher, d in sitting.day: count(watches(t, s) if s.day = d) <= 1
    even | for a in teacher, b in teacher: count(watches(a, _)) - count(watches(b, _)) <= 2
    busy | for busy(t, s): not watches(t, s)
    """
    subjects = ("maths", "french", "history", "music")
    teachers = things("teacher", r.randint(11, 13), subject=lambda: r.choice(subjects))
    sittings = things(
        "sitting", 18, subject=lambda: r.choice(subjects), candidates=lambda: r.randint(15, 100)
    )
    sittings = [s | {"day": 1 + k // 2} for k, s in enumerate(sittings)]
    return {"teacher": teachers, "sitting": sittings, "busy": links(r, teachers, sittings, 0.1)}


@kind("waters(bed, day)", each="bed day", rows=0.35)
def irrigation(r: Random) -> Tables:
    """
    not too dry | for b in bed: longest_run(not waters(b, d) for d in day) <= b.patience
    not too wet | for b in bed, d in day: waters(b, d) -> not waters(b, d + 1)
    pump | for d in day: sum(b.litres for waters(b, d)) <= 220
    neighbours | for shares_pipe(a, b), d in day: not (waters(a, d) and waters(b, d))
    """
    beds = things(
        "bed", r.randint(9, 11), patience=lambda: r.randint(2, 5), litres=lambda: r.randrange(20, 75, 5)
    )
    return {"bed": beds, "day": numbered("day", 18), "shares_pipe": pairs(r, beds, 3)}


@kind("shows(film, screen, slot)", each="screen slot")
def cinema(r: Random) -> Tables:
    """
    one film | for c in screen, s in slot: count(shows(_, c, s)) = 1
    one copy | for f in film, s in slot: count(shows(f, _, s)) <= 1
    contract | for f in film: count(shows(f, _, _)) >= f.least
    equipment | for shows(f, c, _) if f.imax: c.imax
    certificate | for shows(f, _, s) if f.age >= 18: s.starts >= "18:00"
    """
    films = things(
        "film",
        r.randint(9, 11),
        least=lambda: r.randint(1, 3),
        imax=lambda: r.random() < 0.25,
        age=lambda: r.choice((0, 12, 15, 18)),
    )
    screens = [{"screen": f"screen{k}", "imax": k < 3} for k in range(1, 6)]
    return {
        "film": films,
        "screen": screens,
        "slot": [{"slot": f"show{k}", "starts": clock(660 + 150 * k)} for k in range(5)],
    }


@kind("in_class(pupil, form)", each="pupil")
def classes(r: Random) -> Tables:
    """
    one form | for p in pupil: count(in_class(p, _)) = 1
    size | for f in form: count(in_class(_, f)) <= 10
    balance | for f in form:
      abs(count(in_class(p, f) if p.sex = "F") - count(in_class(p, f) if p.sex = "M")) <= 2
    support | for f in form: count(in_class(p, f) if p.support) <= 2
    friends | for friend(a, b), f in form: in_class(a, f) <-> in_class(b, f)
    """
    pupils = things(
        "pupil", r.randint(44, 48), support=lambda: r.random() < 0.15, mark=lambda: r.randint(30, 99)
    )
    pupils = [p | {"sex": "FM"[k % 2]} for k, p in enumerate(pupils)]
    return {"pupil": pupils, "form": things("form", 5), "friend": pairs(r, pupils, 5)}


@kind("packs(item)", each="item", rows=0.5, examples=25)
def rucksack(r: Random) -> Tables:
    """
    weight | sum(i.grams for packs(i)) <= 7000
    energy | sum(i.kcal for packs(i)) >= 4000
    essentials | for i in item if i.essential: packs(i)
    one of a sort | for k in item.sort: count(packs(i) if i.sort = k) <= 2
    needs | for needs(a, b): packs(a) -> packs(b)
    """
    items = things(
        "item",
        r.randint(28, 32),
        grams=lambda: r.randrange(100, 1000, 10),
        kcal=lambda: r.randrange(0, 650, 10),
        essential=lambda: r.random() < 0.12,
        sort=lambda: r.choice("ABCDEFGH"),
    )
    return {"item": items, "needs": pairs(r, items, 4)}


@kind("visits(carer, client, day)", each="client day", rows=0.6, examples=8)
def home_care(r: Random) -> Tables:
    """
    one visit a day | for c in client, d in day: count(visits(_, c, d)) <= 1
    visits owed | for c in client: count(visits(_, c, _)) = c.visits
    minutes | for k in carer, d in day: sum(c.minutes for visits(k, c, d)) <= 150
    familiar faces | for c in client: distinct(position(k) for visits(k, c, _)) <= 2
    language | for visits(k, c, _): speaks(k, c.language)
    """
    clients = things(
        "client",
        r.randint(12, 14),
        visits=lambda: r.randint(2, 4),
        minutes=lambda: r.choice((30, 45, 60, 90)),
        language=lambda: r.choice(("English", "Welsh", "Polish")),
    )
    carers = things("carer", 5)
    tongues = [
        (c, t)
        for k, c in enumerate(carers)
        for j, t in enumerate(("English", "Welsh", "Polish"))
        if (k + j) % 3 != 2
    ]
    speaks = [{**carer, "language": tongue} for carer, tongue in tongues]
    return {"carer": carers, "client": clients, "day": listed("day", "Mon Tue Wed Thu Fri"), "speaks": speaks}


@kind("stands(stall, pitch)", each="stall")
def market(r: Random) -> Tables:
    """
    one pitch | for s in stall: count(stands(s, _)) = 1
    not shared | for p in pitch: count(stands(_, p)) <= 1
    rivals apart | for beside(p, q), t in stall.trade:
      not (any(stands(s, p) if s.trade = t) and any(stands(s, q) if s.trade = t))
    power | for g in pitch.row: sum(s.kw for stands(s, p) if p.row = g) <= 12
    frontage | for stands(s, p): s.metres <= p.metres
    """
    stalls = things(
        "stall",
        r.randint(18, 21),
        trade=lambda: r.choice(("fruit", "bread", "fish", "cloth")),
        kw=lambda: r.choice((0, 0, 1, 2, 3, 5)),
        metres=lambda: r.choice((2, 3, 3, 4)),
    )
    pitches = [
        {"pitch": f"{g}{k}", "row": g, "metres": r.choice((3, 4, 5))} for g in "ABCD" for k in range(6)
    ]
    beside = [{"pitch1": f"{g}{k}", "pitch2": f"{g}{k + 1}"} for g in "ABCD" for k in range(5)]
    return {"stall": stalls, "pitch": pitches, "beside": beside}


@kind("pays(invoice, week)", each="invoice")
def payments(r: Random) -> Tables:
    """
    once | for i in invoice: count(pays(i, _)) = 1
    window | for pays(i, w): i.received <= w <= i.due
    cash | for w in week:
      sum(i.amount for v in week, pays(i, v) if v <= w) <= sum(v.income for v in week if v <= w)
    one a supplier | for w in week, s in invoice.supplier: count(pays(i, w) if i.supplier = s) <= 1
    """
    invoices = things("invoice", 24, amount=lambda: r.randint(10, 60), supplier=lambda: r.choice("ABCDEFGH"))
    for invoice in invoices:
        first = r.randint(1, 6)
        invoice |= {"received": first, "due": min(first + r.randint(3, 6), 10)}
    return {
        "invoice": invoices,
        "week": [{"week": w, "income": r.randrange(70, 125, 5)} for w in range(1, 11)],
    }


@kind("rides(rider, lesson, horse)", each="rider lesson", rows=0.5, examples=8)
def riding_school(r: Random) -> Tables:
    """
    one horse | for r in rider, l in lesson: count(rides(r, l, _)) <= 1
    one rider | for l in lesson, h in horse: count(rides(_, l, h)) <= 1
    weight | for rides(r, _, h): r.kg <= h.carries
    novices | for rides(r, _, h) if r.level = "novice": h.temper = "calm"
    horses rest | for h in horse: longest_run(rides(_, l, h) for l in lesson) <= 2
    """
    riders = things(
        "rider", 10, kg=lambda: r.randint(35, 90), level=lambda: r.choice(("novice", "able", "expert"))
    )
    horses = things(
        "horse", 8, carries=lambda: r.randrange(55, 105, 5), temper=lambda: r.choice(("calm", "lively"))
    )
    return {"rider": riders, "lesson": numbered("lesson", 8), "horse": horses}


KINDS = [
    *(paint_line, zoo, crews, invigilation, irrigation, cinema),
    *(classes, rucksack, home_care, market, payments, riding_school),
]
