"""A question as a person sees it, on the page or in the terminal: words, and the tables that they know."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace

import numpy as np

from unwritten.asking import questions as q
from unwritten.asking.picks import is_table, picks_of, places_of, values_of
from unwritten.asking.session import Session
from unwritten.data.examples import Example, Examples
from unwritten.data.instance import Instance, Kind
from unwritten.ground.rows import Floats
from unwritten.reporting.axes import readable
from unwritten.reporting.drawings import Drawings, drawings
from unwritten.reporting.layout import Layout, layout_of
from unwritten.reporting.picture import Picture, excerpt, whole
from unwritten.reporting.wording import figure
from unwritten.rules.english import english
from unwritten.rules.english.clauses import Frame
from unwritten.rules.english.words import spelt
from unwritten.rules.printer import rule_text
from unwritten.rules.syntax import Rule, Status
from unwritten.solving.explanation import phrase
from unwritten.solving.moves import changes_english

_SAID = 8  # more decisions or changes than this are easier seen than read
_GLANCE = 150  # in a picture with more cells than this, a few that differ are hard to find


@dataclass(frozen=True, eq=False)
class Panel:
    """A solution, or part of one."""

    label: str
    values: Floats
    picture: Picture
    totals: Sequence[tuple[str, str]] = ()
    drawings: Drawings = field(default_factory=Drawings)
    rest: Picture | None = None  # all of it, where the picture has only a part


@dataclass(frozen=True)
class Statement:
    english: str
    text: str


@dataclass(frozen=True, eq=False)
class Display:
    """`remarks` say in words what the panels show. `statements` are the rules that the question is about."""

    title: str
    advice: str = ""
    panels: Sequence[Panel] = ()
    remarks: Sequence[str] = ()
    statements: Sequence[Statement] = ()


def display(question: q.Question, session: Session) -> Display:
    shown = _worded(question, session)
    return replace(shown, panels=[_with_drawings(panel, session) for panel in shown.panels])


def _with_drawings(panel: Panel, session: Session) -> Panel:
    example = Example("", panel.picture.layout.instance, panel.values)
    return replace(panel, drawings=drawings(session.rules.rules, example))


def _worded(question: q.Question, session: Session) -> Display:
    instance = question.instance
    layout = _layout(instance, session.examples)
    match question:
        case q.Valid():
            return _valid(question, layout)
        case q.IsRule(rule):
            advice = "Say yes only if no solution may break it."
            return Display("Is this a rule?", advice, statements=statements([rule], instance))
        case q.Equivalent(rules):
            return Display(
                "Are these all the rules?" if rules else "Is everything allowed?",
                "If not, show it with this solution: change it as needed, and say whether it is allowed.",
                _panels([""], [_draft(question, session.examples)], layout, instance),
                statements=statements(rules, instance),
            )
        case q.Score(true):
            advice = "Give a number: higher is better. Any scale will do, if you keep to it."
            return Display("How good is this?", advice, _panels([""], [true], layout, instance))
        case q.Improve(true):
            advice = "Any change for the better helps; it need not be the best."
            return Display("Can you make this better?", advice, _panels([""], [true], layout, instance))
        case q.Compare(options):
            panels = _panels([f"Option {i + 1}" for i in range(len(options))], options, layout, instance)
            return Display("Which is better?", "They differ in the marked cells.", panels)
        case q.Critique(worse, better):
            panels = _panels(["Worse", "Better"], [worse, better], layout, instance)
            changes = changes_english(*(Example("", instance, panel.values) for panel in panels))
            return Display(
                "Why is the second one better?",
                "The preferences so far do not explain it. Choose the missing one, or write it as a rule.",
                panels,
                changes if len(changes) <= _SAID else (),
                statements(session.learner.suggestions(question), instance),
            )


def statements(rules: Sequence[Rule], instance: Instance) -> list[Statement]:
    return [Statement(english(rule, instance.decisions), rule_text(rule)) for rule in rules]


def rules_so_far(session: Session) -> tuple[list[Statement], int]:
    """Those that are switched on, and the number of hunches."""
    model = session.rules
    said = [Statement(english(rule, model.decisions), rule_text(rule)) for rule in model.active]
    return said, sum(rule.status is Status.HUNCH for rule in model.rules)


def recommendation(session: Session) -> Panel | None:
    """The best solution by the preferences so far."""
    if (best := session.best) is None:
        return None
    layout, picks = _layout(best.instance, session.examples), picks_of(best.instance, best.values)
    return _panels(["The best option so far"], [picks], layout, best.instance)[0]


def conflicting(session: Session) -> list[Statement]:
    return statements(session.conflict, session.examples.items[0].instance)


def _layout(instance: Instance, examples: Examples) -> Layout:
    """The same for every question, so that the eye need not search."""
    typical = next((e.values for e in examples if e.instance is instance and examples.solved), None)
    return layout_of(instance, typical, examples.titles)


def _valid(question: q.Valid, layout: Layout) -> Display:
    instance = question.instance
    if is_table(instance):
        values = values_of(instance, question.true)
        remarks = [f"{name} is not {spelt(value)}" for name, value in question.false]
    elif instance.decided:  # such a plan is only ever shown whole
        values = values_of(instance, question.true)
        return Display("Is this allowed?", "", [Panel("", values, whole(layout, values))])
    else:
        values = np.full(instance.width, np.nan) if instance.past is None else instance.past.copy()
        values[places_of(instance, question.false)] = 0
        values[places_of(instance, question.true)] = 1
        remarks = _said(question)
    if not np.isnan(values).any():
        return Display("Is this allowed?", "", [Panel("", values, whole(layout, values))], remarks)
    is_past = False if instance.past is None else ~np.isnan(instance.past)
    known = np.flatnonzero(~(np.isnan(values) | is_past))
    picture = excerpt(layout, values, known)
    if sum(cell.marked for cell in picture.every_cell) < len(layout.cells_of(known)):
        picture = whole(layout, values, known)
    advice = "Cells with ? are still open. Say no only if what is filled in already breaks a rule."
    return Display("Is this allowed so far?", advice, [Panel("", values, picture)], remarks)


def _said(question: q.Valid) -> list[str]:
    """The true decisions, with the facts about their objects, if they are few."""
    if len(question.true) > _SAID:
        return []
    instance = question.instance
    frame = Frame(decision := instance.decisions[0])
    said = []
    for pick in question.true:
        facts = [
            f"{name} {readable(value)}".replace("_", " ") if value is not True else name
            for dimension, label in zip(decision.dimensions, pick, strict=True)
            for objects in [instance.sets[dimension.set]]
            for name, column in objects.attributes.items()
            if (value := column.values[objects.labels.index(label)]) is not None and value is not False
        ]
        clause = frame.clause({i: phrase(frame, i, [label]) for i, label in enumerate(pick)})
        said.append(f"{clause} ({', '.join(facts)})" if facts else clause)
    return said


def _panels(
    labels: Sequence[str], solutions: Sequence[q.Picks], layout: Layout, instance: Instance
) -> list[Panel]:
    values = np.array([values_of(instance, picks) for picks in solutions], float)
    differing = np.flatnonzero((values != values[0]).any(0) & ~np.isnan(values).all(0))
    panels = []
    for label, one, totals in zip(labels, values, _totals(values, layout), strict=True):
        all_of_it, part = whole(layout, one, differing), excerpt(layout, one, differing)
        is_cut = len(all_of_it.every_cell) > max(_GLANCE, 2 * len(part.every_cell))
        is_cut &= sum(cell.marked for cell in part.every_cell) == len(layout.cells_of(differing))
        panels.append(
            Panel(label, one, part, totals, rest=all_of_it)
            if is_cut
            else Panel(label, one, all_of_it, totals)
        )
    return panels


def _totals(solutions: Floats, layout: Layout) -> list[list[tuple[str, str]]]:
    """Where a solution selects some objects, each at most once, the sums of their numbers."""
    totals: list[list[tuple[str, str]]] = [[] for _ in solutions]
    instance, decision = layout.instance, layout.instance.decisions[0]
    for axis, dimension in enumerate(() if instance.decided else decision.dimensions):
        objects = instance.sets[dimension.set]
        tensor = np.moveaxis(solutions.reshape(len(solutions), *instance.shape(decision)), axis + 1, 1)
        uses = tensor.reshape(len(solutions), len(objects), -1).sum(2)
        if uses.max() != 1 or uses.all() or len(objects) < max(instance.shape(decision)):
            continue
        for name, column in objects.attributes.items():
            if column.kind is Kind.NUMBER and name not in layout.coordinates:
                sums = uses @ np.nan_to_num(np.array(column.values, float))
                for own, amount in zip(totals, sums.tolist(), strict=True):
                    own.append((name, figure(amount)))
    return totals


def _draft(question: q.Equivalent, examples: Examples) -> q.Picks:
    """The learner tells what was edited from its own draft. Where it found none, an example has to do."""
    own = (picks_of(e.instance, e.values) for e in examples if e.instance is question.instance)
    return question.draft or next(own, ())
