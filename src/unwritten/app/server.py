"""The application: its screens, and what happens around every request."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from flask import Flask, Response, g, jsonify, request
from werkzeug.exceptions import InternalServerError, RequestEntityTooLarge
from werkzeug.wrappers import Response as Reply

from unwritten.api.effort import OutOfTime
from unwritten.app import data_screen, plan_screen, rules_screen, take_screen
from unwritten.app.site import Site, go, show
from unwritten.app.workspace import Workspace
from unwritten.asking.page.hosting import guarded, hosted
from unwritten.errors import InputError

_MOST_MEGABYTES = 50  # in one request


def application(folder: Path) -> Flask:
    app = guarded("unwritten app", _MOST_MEGABYTES * 10**6)
    app.extensions["site"] = here = Site(Workspace(folder))
    for module in data_screen, rules_screen, plan_screen, take_screen:
        app.register_blueprint(module.screen)

    @app.before_request
    def enter() -> Reply | None:
        g.is_inside = here.lock.acquire()
        if request.endpoint in ("working", "progress"):
            return None
        if here.job and not here.job.is_over:
            return go("working")
        if here.job and here.job.error:
            here.complain(here.job.error)
        here.job = None
        if request.endpoint != "plan.edit":
            here.flush()
        return None

    @app.teardown_request
    def leave(_: BaseException | None) -> None:
        if g.pop("is_inside", False):
            here.lock.release()

    @app.get("/")
    def home() -> Reply:
        if "plan" in here.work.settings:
            return go("plan.page")
        return go("rules.page" if here.work.rules_file.exists() and here.work.files() else "data.page")

    @app.route("/working", methods=["GET", "POST"])
    def working() -> Reply:
        if here.job and request.method == "POST" and not here.job.is_over:
            here.job.cancel()
            here.notices.append(("good", "Cancelled. Nothing was changed."))
        return (
            show("working.html", job=here.job) if here.job and not here.job.is_over else go(here.afterwards)
        )

    @app.get("/progress")
    def progress() -> Response:
        job = here.job
        return jsonify(over=not job or job.is_over, stage=job and job.stage, share=job and job.share)

    @app.errorhandler(InputError)
    @app.errorhandler(OutOfTime)
    @app.errorhandler(RequestEntityTooLarge)
    @app.errorhandler(InternalServerError)
    def refused(error: Exception) -> Reply:
        if isinstance(error, RequestEntityTooLarge):
            error = InputError(f"those files are over the limit of {_MOST_MEGABYTES} MB at a time")
        if isinstance(error, InternalServerError):  # Flask has logged it
            error = InputError(f"something went wrong inside the program: {error.original_exception!r}")
        if request.headers.get("X-Part"):  # a script asked, and shows the text itself
            return Response(here.plainly(str(error)), 400, mimetype="text/plain")
        here.complain(error)
        is_page = not request.blueprint or request.endpoint == f"{request.blueprint}.page"
        return show("stuck.html") if is_page else go(f"{request.blueprint}.page")

    return app


@contextmanager
def running(folder: Path, port: int = 0) -> Iterator[str]:
    """Serve the app while the block runs. Gives its address."""
    app = application(folder)
    try:
        with hosted(app, port) as address:
            yield address
    finally:
        here = app.extensions["site"]
        if here.job:
            here.job.stop()
        here.flush()
