"""The time limit also stops work that never looks at the clock."""

import json
import threading
from concurrent.futures import ThreadPoolExecutor

import pytest

from unwritten.api import effort
from unwritten.api.effort import OutOfTime, bounded, effort_of, time_limited
from unwritten.cli import run


@pytest.fixture(autouse=True)
def _no_grace(monkeypatch):
    monkeypatch.setattr(effort, "GRACE", 0.02)


def endless(*arguments, **keywords):
    while True:
        try:  # noqa: SIM105
            sum(range(1000))
        except Exception:
            pass


@pytest.mark.parametrize("command", ["solve RULES", "repair RULES", "learn"])
def test_a_command_that_is_still_reading_ends_with_status_3(command, tmp_path, monkeypatch, capsys, ward):
    import unwritten.api.learning
    import unwritten.api.repairing
    import unwritten.api.solving  # noqa: F401

    monkeypatch.setattr("unwritten.api.data.read_examples", endless)
    monkeypatch.chdir(tmp_path)
    (tmp_path / "RULES").write_text("unwritten 1\ndecide works(nurse, day, shift)\n")
    output = "out.rules" if command == "learn" else "out.csv"
    status = run([*command.split(), str(ward / "year"), "-o", output, "--time-limit", "0.2", "--json"])
    answer = json.loads(capsys.readouterr().out)
    assert (status, answer["complete"]) == (3, False)
    assert answer["rules"] == [] if "seconds" in answer else answer["status"] == "unknown"
    assert not (tmp_path / output).exists()


def test_a_function_is_stopped_in_any_thread():
    with ThreadPoolExecutor(1) as pool, pytest.raises(OutOfTime):
        pool.submit(time_limited(endless), time_limit=0).result()


def test_a_step_that_python_cannot_interrupt_is_reported():
    stuck = threading.Event()
    with pytest.raises(OutOfTime), bounded(0, stuck.set):
        stuck.wait()


def test_the_clock_runs_from_the_start_of_the_command():
    with bounded(50):
        assert effort_of(time_limit=50).deadline == effort_of(time_limit=50).deadline
    assert effort_of().seconds_left > 50
