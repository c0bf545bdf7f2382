"""Making the next plan, editing it, and mending it."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any, cast

import numpy as np
from flask import Blueprint, jsonify, request
from werkzeug.wrappers import Response as Reply

from unwritten.api.effort import Progress
from unwritten.api.repairing import Repair, repair
from unwritten.api.solutions import Solved
from unwritten.api.solving import solve
from unwritten.app import draft as drafts
from unwritten.app.draft import Draft
from unwritten.app.jobs import Finish
from unwritten.app.sentences import constant
from unwritten.app.site import Outcome, dated, go, picked, show, site
from unwritten.asking.page.editing import edited, fields, rows
from unwritten.asking.picks import is_table, read_picks, values_of
from unwritten.checking.implied import absence_rules
from unwritten.checking.verdict import amounts
from unwritten.data.examples import Example
from unwritten.data.instance import Objects
from unwritten.errors import InputError
from unwritten.io.files import write_atomically
from unwritten.io.write_grid import axes_of
from unwritten.reporting.axes import readable
from unwritten.reporting.drawings import drawings
from unwritten.reporting.facts import facts_in
from unwritten.reporting.grid import Grid, breaches_of, numbers_in
from unwritten.reporting.picture import Picture, whole
from unwritten.reporting.templating import piece
from unwritten.rules import syntax as s
from unwritten.rules.english import english
from unwritten.rules.english.words import is_time, spelt

screen = Blueprint("plan", __name__, url_prefix="/plan")

_HISTORY = 3  # days shown before the plan: with them, a month still fits across a laptop's screen
_WISH = 10  # a wish counts for this many of the weightiest preference
_UNDOS = 20


def _starts() -> Sequence[tuple[str, Example | None, bool]]:
    """What a plan can start from, likeliest first: a title, an example, and whether to follow it."""
    work = site().work
    found = work.found if work.layout == "grid" else work.examples
    if work.layout == "table":
        return [("Start from the last row", found.items[-1], False)]
    if not found.items[0].origin:
        own = [("The tables marked as the next plan's", None, False)] if work.files("next") else []
        return own or [
            (f"Another plan like {'plan ' * one.id.isdecimal()}{one.id}", one, True)
            for one in found.items[:-4:-1]
        ]
    every = [*found.items, *found.unplanned]
    ends = [next(reversed(one.origin.days)) for one in every]
    last = max(zip(map(str, ends), range(len(every)), strict=True))[1] if hasattr(ends[0], "year") else -1
    return [
        *((f"Plan {one.id}", one, False) for one in found.unplanned),
        (f"Plan the period after {every[last].id}", every[last], True),
        *((f"Change {one.id}", one, False) for one in found.items[:-3:-1]),
    ]


def _axes(draft: Draft) -> list[Objects] | None:
    """The people, the days and the shifts of a roster."""
    dimensions = draft.examples.decisions[0].dimensions
    if draft.is_typed or len({dimension.set for dimension in dimensions}) != 3 or len(dimensions) != 3:
        return None
    order = list(axes_of(draft.example))[
        :: -1 if draft.example.origin and draft.example.origin.has_people_inside else 1
    ]
    sets = [draft.example.instance.sets[dimensions[i].set] for i in order]
    return sets if draft.example.origin or is_time(dimensions[order[1]].name) else None


def _codes(draft: Draft) -> list[str]:
    """What a sheet can say for an absence."""
    return (
        list(dict.fromkeys(draft.work.model.away or draft.examples.away or ["AL", "S"]))
        if draft.takes_codes
        else []
    )


def _breaches(draft: Draft) -> list[dict[str, object]]:
    """A plan that is not made yet breaks nearly everything, and that is no news."""
    rules = (*draft.work.model.active, *absence_rules(draft.examples))
    found = (
        []
        if draft.is_blank
        else breaches_of(list(dict.fromkeys(rules)), draft.current, draft.layout, draft.worded)
    )
    width = len(draft.layout.across)
    found.sort(key=lambda breach: max((cell % width for cell in cast(list[int], breach["cells"])), default=0))
    return [{**breach, "message": dated(str(breach["message"]))} for breach in found]


def _picture(draft: Draft) -> Picture:
    """With the facts that the rules name, the last days of history, and each absence in its own code."""
    layout, facts = draft.layout, {fact for rule in draft.work.model.active for fact in facts_in(rule)}
    facts -= {"week", "month", "year"}  # the dates say as much
    picture = whole(layout, draft.values, facts=facts, first=max(layout.across.history - _HISTORY, 0))
    codes = draft.absences
    cells = (
        tuple(replace(cell, note=codes.get(cell.number, cell.note)) for cell in row) for row in picture.cells
    )
    return replace(picture, cells=tuple(cells))


def _typed(draft: Draft) -> dict[str, object]:
    """The fields of a plan that has values to type."""
    instance, is_row = draft.example.instance, is_table(draft.example.instance)
    return {
        "fields": fields(whole(draft.layout, draft.values), {}) if is_row else (),
        "rows": () if is_row or draft.is_blank else rows(instance, draft.values, {}),
        "drawn": _drawn(draft),
    }


def _drawn(draft: Draft) -> str:
    """The timeline or the map of a plan with decided values."""
    if draft.is_blank or not draft.example.instance.decided:
        return ""
    return piece("drawings.html", "above", drawings(draft.work.model.rules, draft.current))


@screen.get("/")
def page() -> Reply:
    here = site()
    here.work.model  # noqa: B018  # without rules there is nothing to plan with
    if "plan" not in here.work.settings:
        return show("start.html", starts=_starts(), has_plan=False)
    draft, wishes, outcome = here.draft, here.draft.wishes, here.outcome
    here.outcome, here.turn, axes = None, here.turn + 1, _axes(draft)
    missed: list[float] = amounts(wishes, [draft.current])[:, 0].tolist() if wishes else []
    breaches, mended = _breaches(draft), outcome.changed if outcome else ()
    return show(
        "plan.html",
        draft=draft,
        typed=_typed(draft) if draft.is_typed else None,
        grid=None
        if draft.is_typed
        else Grid(_picture(draft), draft.values, sorted(draft.locked), breaches, mended),
        breaches=breaches,
        turn=here.turn,
        outcome=outcome,
        can_undo=bool(here.undo),
        axes=axes and [[(i, readable(x)) for i, x in enumerate(one.labels)][one.history :] for one in axes],
        codes=_codes(draft),
        person=request.args.get("person", None, int),
        wishes=[(wish.comment, not amount) for wish, amount in zip(wishes, missed, strict=True)],
    )


@screen.route("/start", methods=["GET", "POST"])
def start() -> Reply:
    here = site()
    if request.method == "GET":
        return show("start.html", starts=_starts(), has_plan="plan" in here.work.settings)
    _, example, after = picked(_starts(), "start")
    drafts.start(here.work, example, after=after)
    here.undo.clear()
    here.by_hand.clear()
    return go(".page")


def _take_edits() -> Draft:
    here, form = site(), request.form
    draft = here.draft
    if form.get("turn") != str(here.turn):
        raise InputError(
            "the plan has changed since this page was shown, so that was not recorded. Load it again"
        )
    if draft.is_typed and {"row0-0", "column0"} & form.keys():
        instance = draft.example.instance
        draft.values, draft.is_saved = (
            values_of(instance, read_picks(instance, edited(instance, form))),
            False,
        )
    elif "true" in form:
        cells = len(draft.layout.down) * len(draft.layout.across)
        before, true = draft.chosen, numbers_in(form["true"], draft.layout.size)
        draft.edit(true, numbers_in(form.get("locked"), cells).tolist())
        here.by_hand.update(draft.layout.cells_of(np.setxor1d(before, draft.chosen)).tolist())
    return draft


@screen.post("/edit")
def edit() -> Reply:
    here, draft = site(), _take_edits()
    here.save_soon()
    notices, here.notices = here.notices, []
    return jsonify(
        breaches=_breaches(draft),
        blank=draft.is_blank,
        drawn=_drawn(draft),
        notice=" ".join(text for _, text in notices),
    )


def _remember() -> None:
    here = site()
    here.flush()
    files = drafts.plan_files(here.work)
    here.undo[:] = [
        *here.undo[-_UNDOS:],
        {file: file.read_bytes() if file.exists() else None for file in files},
    ]


@screen.post("/undo")
def undo() -> Reply:
    site().by_hand.clear()
    for file, content in (site().undo.pop() if site().undo else {}).items():
        file.unlink(missing_ok=True) if content is None else write_atomically(file, content)
    return go(".page")


def _search(title: str, search: Callable[..., Solved], **options: Any) -> Reply:
    here = site()
    draft = here.reread()
    rules, before, options = draft.rules, draft.values.copy(), {**options, **draft.options}
    by_hand = here.by_hand - set(draft.locked) if search is repair else set()

    def work(progress: Progress) -> Finish:
        found = None
        if by_hand:  # the fewest changes would simply undo them
            with TemporaryDirectory() as folder:
                locks = draft.write_locks(
                    {*draft.locked, *by_hand}, Path(folder, "pin.csv"), Path(folder, "forbid.csv")
                )
                found = search(rules, draft.data, progress=progress, **(options | locks))
        overruled = found is not None and not found.solutions
        if found is None or overruled:
            found = search(rules, draft.data, progress=progress, **options)
        plans = [*found.solutions, *found.closest]
        values = found._examples.items[0].values if found._examples else None

        def finish() -> None:
            here.outcome = Outcome(found, values is not None)
            if values is not None:
                if isinstance(plans[0], Repair):
                    changed = draft.layout.cells_of(np.flatnonzero((before != values)[: draft.layout.size]))
                    here.outcome = Outcome(found, True, plans[0].changes, changed.tolist(), overruled)
                draft.values = values.copy()
                draft.save()
                here.by_hand.clear()

        return finish

    return here.begin(title, work, "plan.page")


@screen.post("/make")
def make() -> Reply:
    draft = _take_edits()
    _remember()
    if draft.is_blank and not draft.is_typed:  # what is filled in before there is a plan is meant to stay
        draft.edit(draft.chosen, {*draft.locked, *draft.layout.locate(draft.chosen)[0].flat})
    site().turn += 1
    return _search(
        "Making the plan", solve, afresh=True, seed=len(site().undo) - 1 if not draft.is_blank else 0
    )


@screen.post("/mend")
def mend() -> Reply:
    _take_edits()
    _remember()
    return _search("Mending the plan", repair)


def _asked(draft: Draft) -> tuple[Sequence[Objects], int, list[int]]:
    """The person and the days that the form, or a cell's menu, names."""
    if not (axes := _axes(draft)):
        raise InputError("leave and wishes need a plan with people and days")
    people, days, _ = axes
    if request.form.get("cell"):
        cell = picked(range(len(draft.layout.down) * len(draft.layout.across)), "cell")
        at = {id(draft.example.instance.sets[name]): label for name, label in draft.layout.objects_at(cell)}
        person, first = people.labels.index(at[id(people)]), days.labels.index(at[id(days)])
        return axes, person, [first]
    first, last = (picked(range(len(days)), name) for name in ("first", "last"))
    if not days.history <= first <= last:
        raise InputError("the last day comes before the first")
    return axes, picked(range(len(people)), "person"), list(range(first, last + 1))


@screen.post("/enter")
def enter() -> Reply:
    """An absence, a wish, or a sick call, which is an absence that the plan is mended for at once."""
    here, draft = site(), _take_edits()
    (people, days, shifts), person, span = _asked(draft)
    kind, _, detail = request.form.get("kind", "").partition(" ")
    who, when = people.labels[person], [days.labels[day] for day in span]
    said = f"{spelt(who)}, {' to '.join(dict.fromkeys(map(readable, (when[0], when[-1]))))}"
    _remember()
    back = go(
        ".page", person=None if request.form.get("cell") else person
    )  # the form stays open for the next
    if kind == "wish":
        shift = picked([*shifts.labels, None], "shift") if detail else None
        draft.wish([*draft.wishes, *(_wish(draft, (people, days, shifts), who, day, shift) for day in when)])
        here.notices.append(
            ("good", f"The wish is noted: {said}. It counts when you next make or mend the plan.")
        )
        return back
    codes = _codes(draft)
    if codes and kind != "present" and not here.work.model.away:
        here.work.save(replace(here.work.model, away=tuple(codes)))
    if codes:
        draft.write_code(
            person, span, None if kind == "present" else detail if detail in codes else codes[-1]
        )
    else:
        _keep_free(draft, (people, days), who, when, kind != "present")
    if kind == "sick" and not draft.is_blank:
        return _search("Mending the plan", repair, from_=when[0])
    here.notices.append(("good", f"{'No longer away' if kind == 'present' else 'Away'}: {said}."))
    here.reread()
    return back


def _keep_free(draft: Draft, axes: Sequence[Objects], who: Any, when: Sequence[Any], is_away: bool) -> None:
    """Where no cell can hold a code for it, an absence is a person's empty cells, locked."""
    dimensions, sets = draft.examples.decisions[0].dimensions, draft.example.instance.sets
    wanted = {id(axes[0]): [who], id(axes[1]): when}
    places = [
        [sets[d.set].labels.index(x) for x in wanted.get(id(sets[d.set]), sets[d.set].labels)]
        for d in dimensions
    ]
    own = np.arange(draft.layout.size).reshape(draft.layout.shape)[np.ix_(*places)].ravel()
    cells = set(draft.layout.cells_of(own).tolist())
    draft.edit(
        np.setdiff1d(draft.chosen, own), {*draft.locked, *cells} if is_away else set(draft.locked) - cells
    )


def _wish(draft: Draft, axes: Sequence[Objects], who: Any, day: Any, shift: Any) -> s.Rule:
    model, (people, days, _) = draft.work.model, axes
    sets, decision = draft.example.instance.sets, model.decisions[0]
    own = {id(people): constant(who), id(days): constant(day)}
    other = s.Wildcard() if shift is None else constant(shift)
    call = s.Call(decision.name, tuple(own.get(id(sets[d.set]), other) for d in decision.dimensions))
    weight = _WISH * max([1, *(abs(rule.weight) for rule in model.active)])
    rule = s.Rule(s.Scope(), s.Not(call) if shift is None else call)
    return replace(rule, force=s.Force.PREFER, weight=weight, comment=english(rule, model.decisions))


@screen.post("/unwish")
def unwish() -> Reply:
    draft = site().draft
    wish = picked(draft.wishes, "wish")
    _remember()
    draft.wish([other for other in draft.wishes if other != wish])
    return go(".page")
