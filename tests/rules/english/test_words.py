import pytest

from unwritten.rules.english.words import indefinite, named, plural, sentence


@pytest.mark.parametrize(
    ("noun", "many"),
    [
        ("nurse", "nurses"),
        ("class", "classes"),
        ("duty", "duties"),
        ("Matchday", "Matchdays"),
        ("sales person", "sales people"),
        ("hours", "hours"),
        ("Team 1", "Team 1"),
        ("смена", "смена"),
    ],
)
def test_only_english_words_take_english_plurals(noun, many):
    assert plural(noun) == many


def test_the_article_follows_the_sound_and_the_script():
    nouns = ("employee", "unit", "hour", "勤務")
    assert [indefinite(noun, noun) for noun in nouns] == ["an employee", "a unit", "an hour", "some 勤務"]


def test_a_name_that_speaks_for_itself_needs_no_noun():
    assert named("nurse", ["nurse03"]) == "nurse03"
    assert named("nurse", ["Ann"], subject=True) == "Ann"
    assert named("nurse", ["A"], subject=True) == "nurse A"


def test_a_sentence_keeps_the_case_of_the_users_names():
    assert sentence("each nurse rests") == "Each nurse rests."
    assert sentence("cpu is AMD") == "cpu is AMD."
    assert sentence("a is true") == "a is true."
