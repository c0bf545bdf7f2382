"""What the page shows, and what a submitted form does to the session."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from functools import cached_property
from hashlib import sha256
from threading import Lock

from markupsafe import Markup

from unwritten.asking import questions as q
from unwritten.asking.display import Display, conflicting, display, recommendation, rules_so_far
from unwritten.asking.page.editing import edited, fields, rows
from unwritten.asking.page.facts import fact_tables
from unwritten.asking.picks import is_table
from unwritten.asking.session import Session
from unwritten.asking.typed import submit, typed_number
from unwritten.errors import InputError
from unwritten.reporting.grid import Grid
from unwritten.reporting.templating import environment

Form = Mapping[str, str]


@dataclass(frozen=True)
class Notice:
    """Why a form was not taken. `form` is what was entered, so that it is not lost."""

    text: str
    form: Form = field(default_factory=dict)


class Desk:
    """Each form names the `turn` that it was drawn for, and one from an earlier turn does nothing."""

    def __init__(self, session: Session) -> None:
        self.session = session
        self.turn = 0
        self.stopped = False
        self.lock = Lock()
        self._shown  # noqa: B018  # an error in choosing the first question belongs in the terminal

    def take(self, form: Form) -> Notice | None:
        action = form.get("action", "")
        if action == "stop" or self.stopped:
            self.stopped = True
            return None
        if form.get("turn") != str(self.turn):
            return Notice("That page was out of date, so nothing was recorded. This is the current question.")
        try:
            if action == "undo":
                self.session.undo()
            elif (question := self.session.question) is not None:
                submit(self.session, _answer(question, action, form))
        except InputError as error:
            return Notice(f"Not recorded: {error}", form)
        self.turn += 1
        del self._shown
        return None

    def close(self) -> None:
        """Wait for an answer that is being saved, and take no more."""
        with self.lock:
            self.stopped = True

    def view(self, notice: Notice | None = None) -> Markup:
        """The question, or why there is none, with its forms. It needs ask.css and ask.js."""
        session = self.session
        question, shown = (None, None) if self.stopped else (session.question, self._shown)
        form = notice.form if notice else {}
        rules, hunches = rules_so_far(session)
        draft = shown.panels[0] if shown and isinstance(question, q.Improve | q.Equivalent) else None
        is_row = question is not None and is_table(question.instance)
        has_values = question is not None and bool(question.instance.decided)
        template = environment("unwritten.asking.page").get_template("view.html")
        return Markup(
            template.render(
                question=question,
                digest=sha256(repr(question).encode()).hexdigest()[:16],
                shown=shown,
                grid=Grid(draft.picture, draft.values) if draft and not (is_row or has_values) else None,
                rows=rows(draft.picture.layout.instance, draft.values, form) if draft and has_values else (),
                fields=fields(draft.picture, form) if draft and is_row else (),
                facts=fact_tables(question.instance) if question else (),
                rules=rules,
                hunches=hunches,
                conflict=conflicting(session),
                best=None if question else recommendation(session),
                session=session,
                turn=self.turn,
                stopped=self.stopped,
                notice=notice,
                form=form,
            )
        )

    @cached_property
    def _shown(self) -> Display | None:
        question = self.session.question
        return None if question is None else display(question, self.session)


def _answer(question: q.Question, action: str, form: Form) -> object:
    """In the JSON form that an oracle would give."""
    match question, action:
        case _, "unknown":
            return None
        case (q.Valid() | q.IsRule(), "yes" | "no") | (q.Equivalent(), "yes"):
            return action == "yes"
        case q.Equivalent(), "allowed" | "forbidden":
            return {"true": edited(question.instance, form), "valid": action == "allowed"}
        case q.Score(), "score":
            return typed_number(form.get("score", ""))
        case q.Compare(), "equal":
            return q.EQUAL
        case q.Compare(), _ if action.isdecimal() and len(action) < 3:
            return int(action)
        case q.Improve(), "better":
            return edited(question.instance, form)
        case q.Improve(true), "best":
            return true
        case q.Critique(), "rule" if form.get("rule", "").strip():
            return form["rule"].strip()
        case q.Critique(), "rule":
            raise InputError("choose a preference, or write one")
    raise InputError("that is not an answer to this question")
