"""`unwritten app`."""

import os
import signal
import sys
import time
import webbrowser
from contextlib import suppress
from pathlib import Path
from threading import Thread


def app(folder: Path = Path("plans"), /, *, port: int = 0, no_browser: bool = False) -> int:
    """Do the whole job in a browser: bring the data, see the rules, plan, and take it away.

    Args:
        folder: Where all the work is kept. It is made if it is not there.
        port: The page's port. By default, any that is free.
        no_browser: Only print the address.
    """
    from unwritten.app.server import running

    signal.signal(signal.SIGTERM, signal.default_int_handler)  # so that the last edit is still saved
    with running(folder, port) as address, suppress(KeyboardInterrupt):
        print(
            f"The app is at {address}\nIts work is kept in {folder.resolve()}. Stop it with Ctrl-C.",
            flush=True,
        )
        # Without a screen, Python would start a text browser in this very terminal.
        if not no_browser and (
            sys.platform != "linux" or {"DISPLAY", "WAYLAND_DISPLAY", "BROWSER"} & os.environ.keys()
        ):
            Thread(target=webbrowser.open, args=(address,), daemon=True).start()
        while True:
            time.sleep(3600)
    return 0
