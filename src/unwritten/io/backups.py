"""Keep a copy of a file that is about to be replaced, unless it is as this program last wrote it."""

import filecmp
import hashlib
import logging
import os
import shutil
from contextlib import suppress
from itertools import count
from pathlib import Path

from platformdirs import user_cache_path


def keep_backup(target: Path, content: bytes) -> None:
    """As NAME.bak, NAME.2.bak and so on, which no command takes for data. None is ever replaced."""
    if not target.is_file() or (old := target.read_bytes()) in (b"", content):
        return
    with suppress(OSError):  # without a record, the file counts as the user's
        if _record(target).read_bytes() == _digest(target, old):
            return
    names = (target.with_name(f"{target.name}{f'.{n}' * (n > 1)}.bak") for n in count(1))
    backup = next(x for x in names if not os.path.lexists(x) or filecmp.cmp(x, target, shallow=False))
    if not backup.exists():
        try:
            shutil.copy2(target, backup)
        except OSError:
            backup.unlink(missing_ok=True)
            raise
    logging.getLogger("unwritten").warning(f"The earlier {target.name} is kept as {backup.name}.")


def record_writing(target: Path, content: bytes) -> None:
    with suppress(OSError):
        _record(target).parent.mkdir(parents=True, exist_ok=True)
        _record(target).write_bytes(_digest(target, content))


def _digest(target: Path, content: bytes) -> bytes:
    return hashlib.sha256(bytes(target) + b"\0" + content).digest()


def _record(target: Path) -> Path:
    """One of 4,096, so that the cache stays small. Two paths that share one only cost a needless backup."""
    return user_cache_path("unwritten") / "written" / _digest(target, b"").hex()[:3]
