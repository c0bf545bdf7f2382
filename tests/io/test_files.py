import zipfile

import pytest

from unwritten.errors import InputError
from unwritten.io import cells
from unwritten.io.cells import read_sheets
from unwritten.io.files import ensure_writable, read_text, write_atomically
from unwritten.io.options import DataOptions


def test_writing_keeps_permissions_and_links_and_leaves_no_draft(write, tmp_path):
    path = write("rules", "old")
    path.chmod(0o640)
    (tmp_path / "link").symlink_to(path)
    write_atomically(tmp_path / "link", "né")
    assert (read_text(path), path.stat().st_mode & 0o777) == ("né", 0o640)
    assert sorted(file.name for file in tmp_path.iterdir()) == ["link", "rules", "rules.bak"]


def test_a_failed_write_leaves_the_old_file(write, tmp_path, monkeypatch):
    def fail(_):
        raise OSError(28, "No space left on device")

    path = write("rules", "old")
    monkeypatch.setattr("os.fsync", fail)
    with pytest.raises(InputError, match="No space"):
        write_atomically(path, "new")
    assert [file.read_text() for file in tmp_path.iterdir()] == ["old"]


def test_an_output_that_cannot_or_must_not_be_written_is_refused(write, tmp_path):
    path = write("data/solutions.csv", "a")
    for output, inputs, cause in [
        (tmp_path, [], "is a folder"),
        (tmp_path / "no/out.csv", [], "does not exist"),
        (path, [tmp_path / "data/../data/solutions.csv"], "also an input"),
        (path, [path.parent], "also an input"),
    ]:
        with pytest.raises(InputError, match=cause):
            ensure_writable(output, inputs, is_table=True)
    ensure_writable(write("data/my.rules", ""), [path.parent])


def test_only_a_file_that_is_foreign_or_edited_is_backed_up(write, caplog):
    path = write("home/ward.rules", "by hand")
    for text in ("first", "second"):
        write_atomically(path, text)
    path.write_text("second, edited")
    write_atomically(path, "chosen on a page", by_hand=True)
    write_atomically(path, "third")
    assert {file.name: file.read_text() for file in path.parent.iterdir()} == {
        "ward.rules": "third",
        "ward.rules.bak": "by hand",
        "ward.rules.2.bak": "second, edited",
        "ward.rules.3.bak": "chosen on a page",
    }
    assert caplog.messages[0] == "The earlier ward.rules is kept as ward.rules.bak."


def test_a_file_stays_as_it_is_if_its_backup_fails(write, monkeypatch):
    def fail(*_):
        raise OSError(28, "No space left on device")

    path = write("home/ward.rules", "by hand")
    monkeypatch.setattr("shutil.copy2", fail)
    with pytest.raises(InputError, match="No space"):
        write_atomically(path, "new")
    assert [file.read_text() for file in path.parent.iterdir()] == ["by hand"]


def test_rules_do_not_take_the_name_of_a_table(write):
    with pytest.raises(InputError, match="name of a table"):
        ensure_writable(write("m1.csv", "a"))
    with pytest.raises(InputError, match="name of a workbook"):
        write_atomically(write("year.xlsx", "a"), "unwritten 1")


def test_text_must_be_utf8(write, tmp_path):
    assert read_text(write("a", "\ufeffé\r\n")) == "é\n"
    with pytest.raises(InputError, match="line 2: this is not UTF-8"):
        read_text(write("ward.rules", "a\né", "cp1252"))
    with pytest.raises(InputError, match=r'Did you mean "ward\.rules"'):
        read_text(tmp_path / "wrd.rules")
    with pytest.raises(InputError, match="cannot be read"):
        read_text(tmp_path)


def test_cells_keep_their_place_and_their_line(write, workbook):
    [text] = read_sheets(write("a.csv", 'a;"b\nc"\n\n1\n'))
    assert text.cells() == ([1, 3, 4], [["a", "b c"], ["", ""], ["1", ""]])
    [sheet] = read_sheets(workbook({"s": [[], [None, 2.0, True]]}))
    assert sheet.cells() == ([1, 2], [["", "", ""], ["", 2, True]])


def test_a_damaged_workbook_is_refused(write, tmp_path):
    with zipfile.ZipFile(tmp_path / "empty.xlsx", "w") as archive:
        archive.writestr("a", "b")
    for path in (write("text.xlsx", "a,b"), tmp_path / "empty.xlsx"):
        with pytest.raises(InputError, match="cannot be opened as a workbook"):
            read_sheets(path)


def test_a_workbook_beyond_the_limits_is_refused(workbook, monkeypatch):
    with pytest.raises(InputError, match="stray cells"):
        read_sheets(workbook({"s": [["a"], *[[]] * 3000, {"XFD": 1}]}))
    monkeypatch.setattr(cells, "MAX_UNPACKED_BYTES", 1000)
    with pytest.raises(InputError, match="unpacked"):
        read_sheets(workbook({"s": [["a"]]}))


@pytest.mark.parametrize("options", [{"layout": "matrix"}, {"encoding": "rot13"}, {"date_order": "dm"}])
def test_an_unknown_option_value_is_refused(options):
    with pytest.raises(InputError, match="--"):
        DataOptions(**options)
