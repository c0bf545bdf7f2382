"""A web server for the person at this computer: on loopback, behind a token, closed to other sites."""

import os
import secrets
from collections.abc import Iterator
from contextlib import contextmanager
from socket import create_server as listening
from threading import Thread
from typing import Any
from urllib.parse import urlsplit

from flask import Flask, Response, g, request
from waitress import wasyncore
from waitress.server import create_server

from unwritten.errors import InputError

_ADDRESS = "127.0.0.1"
_HEADERS = {
    "Cache-Control": "no-store",
    # "no-referrer" would blank the Origin of the page's own forms.
    "Referrer-Policy": "same-origin",
    "X-Content-Type-Options": "nosniff",
}
_POLICY = (
    "default-src 'none'; script-src 'nonce-{}'; style-src 'unsafe-inline'; img-src data:; "
    "connect-src 'self'; form-action 'self'; frame-ancestors 'none'; base-uri 'none'"
)


def guarded(command: str, most_bytes: int) -> Flask:
    """An application whose routes all lie under a secret path, which is `request.script_root`.

    Only scripts that carry `g.nonce` run. `most_bytes` limits a request.
    """
    app = Flask(__name__, static_folder=None)
    root = f"/{secrets.token_urlsafe(24)}"
    app.config.update(APPLICATION_ROOT=root, MAX_CONTENT_LENGTH=most_bytes, MAX_FORM_MEMORY_SIZE=most_bytes)
    inner = app.wsgi_app

    def rooted(environ: dict[str, Any], start: Any) -> Any:
        first, _, rest = environ.get("PATH_INFO", "").removeprefix("/").partition("/")
        return inner({**environ, "SCRIPT_NAME": f"/{first}", "PATH_INFO": f"/{rest}"}, start)

    app.wsgi_app = rooted  # type: ignore[method-assign, assignment]

    @app.before_request
    def admit() -> Response | None:
        g.nonce = secrets.token_urlsafe(16)
        # Another site can point its own name at this address, so the name is checked too.
        if urlsplit(f"//{request.host}").hostname not in (_ADDRESS, "localhost"):
            return _refusal(f"This page is served only as {_ADDRESS} or localhost.")
        if request.origin not in (None, f"http://{request.host}"):
            return _refusal("Requests from other sites are refused.")
        if not secrets.compare_digest(request.script_root.encode(), root.encode()):
            return _refusal(f"Open the whole address that `{command}` printed. It is new at each start.")
        return None

    @app.after_request
    def guard(response: Response) -> Response:
        response.headers.update({**_HEADERS, "Content-Security-Policy": _POLICY.format(g.nonce)})
        return response

    return app


@contextmanager
def hosted(app: Flask, port: int = 0) -> Iterator[str]:
    """Serve a `guarded` application while the block runs. Gives its whole address."""
    if not 0 <= port <= 65535:
        raise InputError(f"--port is from 0 to 65535, not {port}")
    try:
        listener = listening((_ADDRESS, port))
    except OSError as error:
        cause = os.strerror(error.errno or 0).lower()
        raise InputError(f"cannot listen on port {port}: {cause}. Choose another --port") from None
    channels: dict[int, Any] = {}
    server: Any = create_server(app, channels, sockets=[listener], threads=8)
    thread = Thread(target=server.run, daemon=True)
    thread.start()
    try:
        yield f"http://{_ADDRESS}:{listener.getsockname()[1]}{app.config['APPLICATION_ROOT']}/"
    finally:
        server.task_dispatcher.shutdown()
        server.trigger.pull_trigger(
            lambda: wasyncore.close_all(channels)
        )  # its loop ends with the last of them
        thread.join()


def _refusal(text: str) -> Response:
    return Response(text, 403, mimetype="text/plain")
