"""What all the screens share: the work in hand, one lock on it, and a way to show a page."""

import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from datetime import date
from pathlib import Path
from threading import RLock, Timer
from typing import Any, cast

from flask import Response, current_app, g, redirect, request, url_for
from werkzeug.wrappers import Response as Reply

from unwritten.api.effort import Progress
from unwritten.api.solutions import Solved
from unwritten.app.draft import Draft, key_of
from unwritten.app.jobs import Finish, Job
from unwritten.app.workspace import Workspace
from unwritten.errors import InputError
from unwritten.reporting.axes import readable
from unwritten.reporting.templating import environment

_QUIET_SECONDS = 0.7  # after the last edit, before the plan's file is written


@dataclass(frozen=True)
class Outcome:
    """What the last search did to the plan. A repair has `changes` in words, and the `changed` cells."""

    found: Solved
    has_plan: bool
    changes: Sequence[str] | None = None
    changed: Sequence[int] = ()
    overruled: bool = False  # no plan could keep what had been changed by hand


@dataclass
class Site:
    work: Workspace
    lock: RLock = field(default_factory=RLock)
    job: Job | None = None
    afterwards: str = "data.page"  # the screen that the job leads to
    notices: list[tuple[str, str]] = field(default_factory=list)  # for the next page: a tone and a text
    outcome: Outcome | None = None
    undo: list[dict[Path, bytes | None]] = field(default_factory=list)
    turn: int = 0  # counts the plans that were shown, so that an edit to an old one can be refused
    by_hand: set[int] = field(default_factory=set)  # the cells that were edited since the last search
    _draft: Draft | None = None
    _timer: Timer | None = None

    @property
    def draft(self) -> Draft:
        if "plan" not in self.work.settings:
            raise InputError("there is no plan yet. Start one under Plan")
        if self._draft is None or self._draft.key != key_of(self.work):
            self._draft, self.turn = Draft(self.work), self.turn + 1
        return self._draft

    def reread(self) -> Draft:
        """The draft as its files now say it, which is what `solve` and `repair` are given."""
        self.flush()
        self._draft = None
        return self.draft

    def save_soon(self) -> None:
        if self._timer:
            self._timer.cancel()
        self._timer = Timer(_QUIET_SECONDS, self.flush)
        self._timer.start()

    def flush(self) -> None:
        with self.lock:
            if self._draft and not self._draft.is_saved:
                try:
                    self._draft.save()
                except InputError as error:
                    self.complain(error, "Your last changes are not saved yet. ")

    def complain(self, error: Exception, opening: str = "") -> None:
        self.notices.append(("bad", opening + self.plainly(str(error))))

    def plainly(self, text: str) -> str:
        """A message of the library, without folders and without its advice on command-line options."""
        text = re.sub(rf"({re.escape(str(self.work.folder))}|\S*unwritten-\w+)[/\\]", "", text)
        kept = [sentence for sentence in re.split(r"(?<=[.?]) (?=[A-Z-])", text) if "--" not in sentence]
        text = " ".join(kept) or text
        text = text[0].upper() + text[1:] if re.match("[a-z]+ ", text) else text
        return text if text.endswith((".", "?", '."')) else f"{text}."

    def begin(self, title: str, work: Callable[[Progress], Finish], afterwards: str) -> Reply:
        self.job, self.afterwards = Job(title, work, self.lock), afterwards
        return go("working")


def site() -> Site:
    return cast(Site, current_app.extensions["site"])


def dated(text: str) -> str:
    """With `Sun 5 Jan` for each date. A plan's year is in its title."""

    def day(found: re.Match[str]) -> str:
        try:
            return readable(date.fromisoformat(found[0])).rpartition(" ")[0]
        except ValueError:
            return found[0]

    return re.sub(r"\b\d{4}-\d\d-\d\d\b", day, text)


def go(screen: str, **values: Any) -> Reply:
    return redirect(url_for(screen, **values), 303)


def render(template: str, **values: Any) -> str:
    found = environment("unwritten.app").get_template(template)
    return found.render(url_for=url_for, nonce=g.nonce, screen=request.blueprint, dated=dated, **values)


def show(template: str, **values: Any) -> Response:
    here = site()
    notices, here.notices = list(dict.fromkeys(here.notices)), []
    return Response(render(template, notices=notices, folder=here.work.folder, **values))


def picked(options: Sequence[Any], name: str) -> Any:
    """The option whose position the request gives."""
    given = request.values.get(name, "")
    if not re.fullmatch("[0-9]{1,9}", given) or int(given) >= len(options):
        raise InputError("that page was out of date, so nothing was changed")
    return options[int(given)]
