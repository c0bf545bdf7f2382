"""Work that takes too long for one request."""

import logging
from collections.abc import Callable
from contextlib import AbstractContextManager
from threading import Thread

from unwritten.api.effort import OutOfTime, Progress
from unwritten.errors import InputError

Finish = Callable[[], object]  # records what the work found
_PARTING_SECONDS = 3  # searches report their progress several times a second


class _Cancelled(BaseException):
    """Unwinds the work past any `except Exception`."""


class Job:
    """The work itself changes no file, so a cancelled job leaves everything as it was."""

    def __init__(
        self, title: str, work: Callable[[Progress], Finish], lock: AbstractContextManager[object]
    ) -> None:
        self.title, self.stage, self.share = title, "Starting", 0.0
        self.error: Exception | None = None
        self.is_over = False
        self._lock = lock
        self._thread = Thread(target=self._run, args=(work,), daemon=True)
        self._thread.start()

    def cancel(self) -> None:
        self.is_over = True

    def stop(self) -> None:
        """Cancel, and give the work a moment to notice, so that it does not outlive the interpreter."""
        self.cancel()
        self._thread.join(_PARTING_SECONDS)

    def _tell(self, stage: str, share: float) -> None:
        if self.is_over:
            raise _Cancelled
        self.stage, self.share = stage, share

    def _run(self, work: Callable[[Progress], Finish]) -> None:
        try:
            finish = work(self._tell)
            with self._lock:
                if not self.is_over:
                    finish()
        except _Cancelled:
            pass
        except (InputError, OutOfTime) as error:
            self.error = error
        except Exception as error:
            logging.getLogger("unwritten").exception("%s failed: %r", self.title, error)
            self.error = InputError(f"something went wrong inside the program: {error!r}")
        self.is_over = True
