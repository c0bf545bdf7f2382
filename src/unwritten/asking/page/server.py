"""The question page's one address."""

from collections.abc import Callable
from threading import TIMEOUT_MAX, Event

from flask import Response, g, redirect, request, url_for
from werkzeug.wrappers import Response as Reply

from unwritten.asking.page.desk import Desk
from unwritten.asking.page.hosting import guarded, hosted
from unwritten.asking.session import Session
from unwritten.reporting.templating import environment

_MOST_BYTES = 2_000_000  # of a form: enough to list every decision of the largest instance


def serve(session: Session, announce: Callable[[str], None], port: int = 0) -> None:
    """Tell `announce` the page's address, and return when the person stops or the time is up."""
    desk, left, app = Desk(session), Event(), guarded("unwritten ask", _MOST_BYTES)

    @app.route("/", methods=["GET", "POST"])
    def page() -> Reply:
        with desk.lock:
            notice = desk.take(request.form) if request.method == "POST" else None
            if request.method == "POST" and notice is None and not desk.stopped:
                return redirect(url_for("page"), 303)
            template = environment("unwritten.asking.page").get_template("ask.html")
            response = Response(template.render(view=desk.view(notice), nonce=g.nonce))
        if desk.stopped:
            response.call_on_close(left.set)
        return response

    with hosted(app, port) as address:
        try:
            announce(address)
            left.wait(min(session.effort.seconds_left, TIMEOUT_MAX))
        finally:
            desk.close()
