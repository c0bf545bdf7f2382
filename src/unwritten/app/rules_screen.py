"""Finding the rules, changing them, adding one, and settling the hunches."""

from dataclasses import replace

from flask import Blueprint, Response, request
from werkzeug.wrappers import Response as Reply

from unwritten.api.data import example_names
from unwritten.api.effort import Progress
from unwritten.api.learning import learn
from unwritten.api.rules import Rules
from unwritten.app.jobs import Finish
from unwritten.app.sentences import sentences
from unwritten.app.site import dated, go, picked, render, show, site
from unwritten.app.workspace import Workspace
from unwritten.data.instance import Instance
from unwritten.errors import InputError
from unwritten.ground.typecheck import typecheck
from unwritten.io.backups import record_writing
from unwritten.reporting.changing import changed
from unwritten.reporting.entries import Entry, Exceptions, entries
from unwritten.rules.english import english
from unwritten.rules.printer import rule_id, support_of
from unwritten.rules.syntax import Force, Model, Rule, Status

screen = Blueprint("rules", __name__, url_prefix="/rules")


def _entries(work: Workspace, rules: tuple[Rule, ...], *, brief: bool = False) -> list[Entry]:
    examples = work.examples
    known: dict[Rule, Entry] = work.remembered(f"entries {brief}", examples, dict)
    instances = list(dict.fromkeys(example.instance for example in examples))
    for rule in (rule for rule in rules if rule not in known):
        try:
            typecheck([rule], instances, None)
        except InputError as error:  # its card says so, and lets it be switched off
            said = english(rule, examples.decisions)
            known[rule] = Entry(rule, said, unchecked=f"Does not fit these data: {error.cause}")
    if new := [rule for rule in rules if rule not in known]:
        known.update(
            zip(new, entries(new, examples, example_names(examples.items), brief=brief), strict=True)
        )
    return [replace(known[rule], rule=rule, exceptions=_dated(known[rule])) for rule in rules]


def _dated(entry: Entry) -> list[Exceptions]:
    return [replace(some, messages=[*map(dated, some.messages)]) for some in entry.exceptions]


@screen.get("/")
def page() -> Reply:
    work = site().work
    if not work.rules_file.exists():
        return show("rules.html", entries=None, examples=work.found)
    model, examples = work.model, work.examples
    return show(
        "rules.html",
        entries=list(enumerate(_entries(work, model.rules, brief=True), 1)),
        brief=True,  # a card's exceptions and pictures are fetched when they are opened
        examples=examples,
        decisions=model.decisions,
        sentences=sentences(_latest(work)),
    )


def _latest(work: Workspace) -> Instance:
    """The people that a new rule may name."""
    return (site().draft.example if "plan" in work.settings else work.examples.items[-1]).instance


@screen.post("/learn")
def find() -> Reply:
    here, given = site(), None
    data, reading = here.work.past
    if "keep" in request.form and here.work.rules_file.exists():
        model = here.work.model
        own = tuple(rule for rule in model.rules if rule.status is Status.OFF or not support_of(rule))
        given = Rules(Model(model.decisions, own)) if own else None

    def work(progress: Progress) -> Finish:
        rules = learn(data, given=given, progress=progress, **reading)

        def finish() -> None:
            record_writing(here.work.rules_file, b"")  # so that the rules so far are kept as a backup
            rules.save(here.work.rules_file)
            news = [note for note in rules.notes if note.startswith("a rule changed")]
            here.notices += [("good", here.plainly(dated(note))) for note in news]

        return finish

    return here.begin("Finding the rules", work, "rules.page")


def _worded(rule: Rule, old: Rule | None, model: Model) -> Rule:
    """As a person's own rule: under its sentence, unless someone wrote other words there."""
    is_theirs = old and old.comment not in ("", english(old, model.decisions))
    return replace(
        rule, comment=old.comment if old and is_theirs else english(rule, model.decisions), support=None
    )


@screen.route("/<int:number>/<name>", methods=["GET", "POST"])
def change(number: int, name: str) -> Reply:
    """Gives the rule's whole card."""
    work = site().work
    model, rules = work.model, list(work.model.rules)
    if not 0 < number <= len(rules) or rule_id(old := rules[number - 1]) != name:
        raise InputError("the rules have changed since this page was shown. Load it again")
    if is_change := request.method == "POST":
        rules[number - 1] = _worded(changed(old, request.form), old, model)
    [entry] = _entries(work, (rules[number - 1],))
    if is_change:
        work.save(replace(model, rules=tuple(rules)))
    if request.headers.get("X-Part"):
        return Response(
            render("rule.html", entry=entry, number=number, decisions=model.decisions, brief=False)
        )
    return go(".page", _anchor=f"rule-{number}")


@screen.post("/add")
def add() -> Reply:
    work = site().work
    model, instance = work.model, _latest(work)
    rule = picked(sentences(instance), "sentence").rule(request.form, model.decisions)
    rule = replace(rule, force=Force.PREFER, weight=3) if "prefer" in request.form else rule
    typecheck([rule], [instance], None)
    if rule not in model.rules:
        work.save(replace(model, rules=(*model.rules, _worded(rule, None, model))))
    site().notices.append(("good", f"Added: {english(rule, model.decisions)}"))
    return go(".page")


@screen.route("/questions", methods=["GET", "POST"])
def questions() -> Reply:
    """The hunches, one at a time. `passed` counts those that were left open."""
    work, passed = site().work, max(request.values.get("passed", 0, int), 0)
    model = work.model
    hunches = [rule for rule in model.rules if rule.status is Status.HUNCH][passed:]
    if not hunches:
        site().notices.append(("good", "There are no more questions."))
        return go(".page")
    if request.method == "GET":
        [entry] = _entries(work, (hunches[0],))
        return show("questions.html", entry=entry, passed=passed, left=len(hunches))
    if request.form.get("rule") != rule_id(hunches[0]):
        raise InputError("the rules have changed since that question was shown, so nothing was recorded")
    if (standing := request.form.get("standing")) not in ("must", "prefer", "off"):
        return go(".questions", passed=passed + 1)
    settled = _worded(changed(hunches[0], {"standing": standing}), hunches[0], model)
    work.save(replace(model, rules=tuple(settled if rule is hunches[0] else rule for rule in model.rules)))
    return go(".questions", passed=passed)
