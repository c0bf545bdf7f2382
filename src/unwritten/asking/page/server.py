"""The web server: on the loopback address only, behind a token, and closed to other sites."""

import os
import secrets
from collections.abc import Callable
from socket import create_server
from threading import TIMEOUT_MAX, Thread
from urllib.parse import urlsplit

from flask import Flask, Response, redirect, request
from werkzeug.serving import WSGIRequestHandler, make_server
from werkzeug.wrappers import Response as Reply

from unwritten.asking.page.desk import Desk
from unwritten.asking.session import Session
from unwritten.errors import InputError

_ADDRESS = "127.0.0.1"
_MOST_BYTES = 2_000_000  # of a form: enough to list every decision of the largest instance
_HEADERS = {
    "Cache-Control": "no-store",
    # "no-referrer" would blank the Origin of the page's own forms.
    "Referrer-Policy": "same-origin",
    "X-Content-Type-Options": "nosniff",
}
_POLICY = (
    "default-src 'none'; script-src 'nonce-{}'; style-src 'unsafe-inline'; img-src data:; "
    "form-action 'self'; frame-ancestors 'none'; base-uri 'none'"
)


class _Unlogged(WSGIRequestHandler):
    """A log line would have the token in it."""

    def log(self, type: str, message: str, *args: object) -> None:
        pass


def serve(session: Session, announce: Callable[[str], None], port: int = 0) -> None:
    """Tell `announce` the page's address, and return when the person stops or the time is up."""
    if not 0 <= port <= 65535:
        raise InputError(f"--port is from 0 to 65535, not {port}")
    desk, token = Desk(session), secrets.token_urlsafe(24)
    try:
        listener = create_server((_ADDRESS, port))  # werkzeug would print its own message, and exit
    except OSError as error:
        cause = os.strerror(error.errno or 0).lower()
        raise InputError(f"cannot listen on port {port}: {cause}. Choose another --port") from None
    with listener:
        app = application(desk, token)
        server = make_server(_ADDRESS, port, app, True, request_handler=_Unlogged, fd=listener.fileno())
        Thread(target=server.serve_forever, args=(0.05,), daemon=True).start()
        try:
            announce(f"http://{_ADDRESS}:{listener.getsockname()[1]}/{token}/")
            desk.left.wait(min(session.effort.seconds_left, TIMEOUT_MAX))
        finally:
            server.shutdown()
            desk.close()


def application(desk: Desk, token: str) -> Flask:
    app = Flask(__name__, static_folder=None)
    app.config.update(MAX_CONTENT_LENGTH=_MOST_BYTES, MAX_FORM_MEMORY_SIZE=_MOST_BYTES)
    home = f"/{token}/"

    @app.before_request
    def admit() -> Response | None:
        # Another site can point its own name at this address, so the name is checked too.
        if urlsplit(f"//{request.host}").hostname not in (_ADDRESS, "localhost"):
            return _refusal(f"This page is served only as {_ADDRESS} or localhost.")
        if request.origin not in (None, f"http://{request.host}"):
            return _refusal("Requests from other sites are refused.")
        if not secrets.compare_digest(request.path.strip("/").encode(), token.encode()):
            return _refusal("Open the whole address that `unwritten ask` printed. It is new at each start.")
        return None

    @app.route("/<_>/", methods=["GET", "POST"])
    def page(_: str) -> Reply:
        nonce = secrets.token_urlsafe(16)
        with desk.lock:
            notice = desk.take(request.form) if request.method == "POST" else None
            if request.method == "POST" and notice is None and not desk.stopped:
                return redirect(home, 303)
            response = Response(desk.html(nonce, notice))
        response.headers["Content-Security-Policy"] = _POLICY.format(nonce)
        if desk.stopped:
            response.call_on_close(desk.left.set)
        return response

    @app.after_request
    def guard(response: Response) -> Response:
        response.headers.update(_HEADERS)
        return response

    return app


def _refusal(text: str) -> Response:
    return Response(text, 403, mimetype="text/plain")
