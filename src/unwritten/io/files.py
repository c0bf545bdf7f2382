"""Whole files: read as text, and written so that a failure leaves the old one as it was."""

import os
import shutil
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path

from unwritten.errors import InputError, did_you_mean
from unwritten.io.backups import keep_backup, record_writing

TEXT_SUFFIXES = (".csv", ".tsv", ".tab")
WORKBOOK_SUFFIXES = (".xlsx", ".xlsm", ".xlsb", ".xls", ".ods")

PathLike = str | os.PathLike[str]


@contextmanager
def reading(path: PathLike) -> Iterator[None]:
    """Turn the system's refusal to read `path` into an InputError."""
    try:
        yield
    except FileNotFoundError:
        missing = Path(path)
        siblings = os.listdir(missing.parent) if os.access(missing.parent, os.R_OK) else []
        raise InputError(
            f"there is no such file or folder.{did_you_mean(missing.name, siblings)}", path
        ) from None
    except OSError as error:
        raise InputError(f"cannot be read: {error.strerror or error}", path) from None


def table_files(folder: Path) -> list[Path]:
    """The folder's tables, without hidden files and the lock files of office programs."""
    with reading(folder):
        return sorted(
            file
            for file in folder.iterdir()
            if file.suffix.lower() in TEXT_SUFFIXES + WORKBOOK_SUFFIXES
            and not file.name.startswith((".", "~$"))
            and not file.is_dir()
        )


def read_text(path: PathLike) -> str:
    """The file's UTF-8 text, without a byte order mark and with "\\n" for every line end."""
    try:
        with reading(path):
            return Path(path).read_text(encoding="utf-8-sig")
    except UnicodeDecodeError as error:
        line = error.object.count(b"\n", 0, error.start) + 1
        raise InputError("this is not UTF-8 text. Save the file as UTF-8", path, line) from None


def ensure_writable(path: PathLike, inputs: Iterable[PathLike] = (), *, is_table: bool = False) -> None:
    """Refuse, before any work is done, an output that cannot be written or would replace an input.

    Only a table may take a table's name: `-o m*.csv` would otherwise put rules in place of the first month.
    """
    if not is_table and Path(path).suffix.lower() in TEXT_SUFFIXES:
        raise InputError("is the name of a table, and this output is not one. Choose another name", path)
    target = Path(os.path.realpath(path))
    try:
        if target.is_dir():
            raise InputError("is a folder. Name a file to write", path)
        if not target.parent.is_dir():
            raise InputError(f'the folder "{Path(path).parent}" does not exist. Create it first', path)
        if target.is_file() and any(_is_part_of(target, Path(source)) for source in inputs):
            raise InputError("is also an input, and would be overwritten. Choose another name", path)
    except OSError as error:
        raise InputError(f"cannot be written: {error.strerror}", path) from None
    if _is_stream(Path(path)):
        return
    if not os.access(target.parent, os.W_OK) or (target.exists() and not os.access(target, os.W_OK)):
        raise InputError("cannot be written: permission denied", path)


def write_atomically(path: PathLike, content: str | bytes, *, by_hand: bool = False) -> None:
    """Write beside the file and then take its place, keeping its permissions and any link to it.

    A file that came from elsewhere, or has been edited, is backed up first. So will this one be when its
    turn comes, if it holds what a person made `by_hand`.
    """
    if isinstance(content, str) and Path(path).suffix.lower() in WORKBOOK_SUFFIXES:
        raise InputError("is the name of a workbook, and this output is text. Choose another name", path)
    data = content.encode() if isinstance(content, str) else content
    target = Path(os.path.realpath(path))
    draft = target.parent / f".unwritten-{os.urandom(8).hex()}.tmp"
    try:
        if _is_stream(Path(path)):
            Path(path).write_bytes(data)
            return
        file = draft.open("xb")
        try:
            with file:
                if target.exists():
                    shutil.copymode(target, draft)
                file.write(data)
                file.flush()
                os.fsync(file.fileno())
            keep_backup(target, data)
            draft.replace(target)
            record_writing(target, b"" if by_hand else data)
        finally:
            draft.unlink(missing_ok=True)
    except OSError as error:
        raise InputError(f"cannot be written: {error.strerror}", path) from None


def _is_stream(path: Path) -> bool:
    """A pipe or a device, such as /dev/stdout, must be written to and not replaced."""
    return path.is_fifo() or path.is_char_device()


def _is_part_of(target: Path, source: Path) -> bool:
    files = table_files(source) if source.is_dir() else [source]
    return any(file.exists() and target.samefile(file) for file in files)
