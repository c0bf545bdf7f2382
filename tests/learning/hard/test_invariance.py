"""The same rules, whatever the order or the names of columns, rows and objects."""

from random import Random

import pytest

import unwritten
from bench.problems.folders import read_rows, write_rows

RESERVED = ("example", "examples", "solutions", "valid", "true", "false")


def disguised(source, folder, seed):
    """Names are spelt backwards, and columns and rows move. Days, and a pair's ends, keep their order."""

    def name(word):
        return word if word in RESERVED or not word[0].isalpha() else f"x{word[::-1]}"

    def title(word):
        return name(word.rstrip("12")) + word[len(word.rstrip("12")) :]

    folder.mkdir()
    for path in source.glob("*.csv"):
        rng, rows = Random(f"{seed} {path.stem}"), read_rows(path)
        columns = list(rows[0]) if "guest1" in rows[0] else rng.sample(list(rows[0]), len(rows[0]))
        rows = rows if path.stem in ("day", "examples") else rng.sample(rows, len(rows))
        write_rows(
            folder / f"{title(path.stem)}.csv", [{title(c): name(row[c]) for c in columns} for row in rows]
        )
    return folder


def verdicts(rules, data):
    return {checked.example: len(checked.violations) for checked in unwritten.check(rules, data)}


@pytest.mark.parametrize("kind", ["wedding", "containers", "oncall", "fantasy"])
def test_renaming_and_reordering_change_no_rule_and_no_evidence(tmp_path, kinds, kind):
    plain = unwritten.learn(kinds / kind / "train")
    assert len(plain) >= 4
    for seed in (1, 2):
        other = unwritten.learn(disguised(kinds / kind / "train", tmp_path / f"train{seed}", seed))
        test = disguised(kinds / kind / "test", tmp_path / f"test{seed}", seed)
        assert verdicts(other, test) == verdicts(plain, kinds / kind / "test")
        assert sorted(r.bits for r in other) == pytest.approx(sorted(r.bits for r in plain), rel=0.25)


def test_the_ward_has_the_same_rules_in_any_order_of_columns(ward):
    one, other = (unwritten.learn(ward / "year", columns=c) for c in (None, ["shift", "day", "nurse"]))
    assert sorted(rule.bits for rule in one) == sorted(rule.bits for rule in other)
    assert verdicts(one, ward / "test") == verdicts(other, ward / "test")
