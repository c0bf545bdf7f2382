"""Taking the work away."""

from dataclasses import replace
from io import BytesIO
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import get_args

from flask import Blueprint, send_file
from werkzeug.wrappers import Response as Reply

from unwritten.api.exporting import Format, export
from unwritten.api.reporting import report
from unwritten.app.site import picked, show, site
from unwritten.io.write import write_examples

screen = Blueprint("take", __name__, url_prefix="/take")

_SUFFIXES = {"minizinc": "mzn", "cpmpy": "py", "dimacs": "cnf"}


def _download(name: str, content: str | bytes) -> Reply:
    data = content.encode() if isinstance(content, str) else content
    return send_file(BytesIO(data), "application/octet-stream", as_attachment=True, download_name=name)


@screen.get("/")
def page() -> Reply:
    here = site()
    here.work.model  # noqa: B018  # without rules there is nothing to take
    return show(
        "take.html", draft=here.draft if "plan" in here.work.settings else None, formats=get_args(Format)
    )


@screen.get("/plan.<any(xlsx, csv):suffix>")
def plan(suffix: str) -> Reply:
    draft = site().draft
    if draft.example.origin and suffix == "xlsx":
        return _download(draft.files[0].name, draft.files[0].read_bytes())
    with TemporaryDirectory() as folder:
        file = Path(folder) / f"plan.{suffix}"
        write_examples(file, replace(draft.examples, solved=True, items=(draft.current,)))
        return _download(file.name, file.read_bytes())


@screen.get("/rules")
def rules() -> Reply:
    work = site().work
    work.model  # noqa: B018  # says so if there is none
    return _download(work.rules_file.name, work.rules_file.read_bytes())


@screen.get("/report")
def page_for_reading() -> Reply:
    work = site().work
    data, reading = work.past
    return _download("report.html", report(work.rules_file, data, **reading).html)


@screen.get("/model")
def model() -> Reply:
    draft, to = site().reread(), picked(get_args(Format), "to")
    made = export(draft.rules, draft.data, to=to, afresh=True, warm_start=False, **draft.options)
    return _download(f"model.{_SUFFIXES.get(to, to)}", made.text)
