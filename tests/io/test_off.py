import pytest

import unwritten
from unwritten.errors import InputError
from unwritten.io.options import DataOptions
from unwritten.io.read import read_examples
from unwritten.rules.parser import parse_model
from unwritten.rules.printer import model_text

HEAD = "unwritten 1\ndecide works(nurse, day, shift)\n"
GRID = "nurse,1,2,3,4,5,6,7\nAnn,E,E,Off,L,L,AL,AL\nBo,L,off,E,E,Off,E,L\nCy,Off,L,L,Off,E,L,E\n"


def shifts(examples):
    return examples.items[0].instance.sets["shift"].labels


def test_learned_rules_remember_the_codes_that_mean_off(write):
    grid = write("may.csv", GRID)
    text = str(unwritten.learn(grid, layout="grid", columns="nurse,day,shift", off="Off,AL"))
    assert {'ignore: "Off"', 'away: "AL"'} <= set(text.splitlines())
    assert shifts(read_examples(grid, model=parse_model(text))) == ("E", "L")
    again = unwritten.learn(grid, given=unwritten.Rules.parse(text), off="off,Sick")
    assert 'away: "AL", "Sick"' in str(again).splitlines()


def test_an_ignore_line_is_printed_as_it_is_read_and_leaves_the_word_free():
    model = parse_model(f'{HEAD}ignore: "-", 0\nignore : "a \\"b\\""\nfor ignore in day: ignore >= 1')
    assert model.ignored == ("-", "0", 'a "b"')
    assert parse_model(model_text(model)) == model


def test_a_remembered_code_that_a_month_lacks_earns_no_note(write):
    model = parse_model(f'{HEAD}ignore: "Off", "AL", "Sick"')
    notes = read_examples(write("may.csv", GRID), DataOptions(off=("Study",)), model).notes
    assert [note for note in notes if "--off" in note] == ['--off "Study" is in no cell.']


@pytest.mark.parametrize("listed", [{}, {"shift": "shift E"}, {"shift": "shift E OFF"}])
def test_rows_with_an_off_code_are_no_decisions_but_their_people_exist(folder, listed):
    tables = {"solutions": "nurse,day,shift Ann,1,E Ann,2,OFF Bo,1,OFF", "wish": "nurse,day,shift Bo,2,OFF"}
    examples = read_examples(folder(**tables, **listed), DataOptions(off=("Off",)))
    assert examples.items[0].true(examples.decisions[0]) == [("Ann", 1, "E")]
    assert examples.items[0].values.size == 4
    assert shifts(examples) == ("E",)


@pytest.mark.parametrize(
    ("lines", "message"),
    [
        ('objects shift: "E", "L", "AL"', 'give them the line: ignore: "X"'),
        ('objects shift: "E", "L", "AL"\nignore: "Off", "al"', '"AL" cannot both mean off and be a shift'),
    ],
)
def test_a_code_that_the_rules_leave_in_doubt_is_refused(write, lines, message):
    with pytest.raises(InputError, match=message):
        read_examples(write("may.csv", GRID.replace("Off", "X")), model=parse_model(HEAD + lines))


def test_an_absence_in_a_list_gives_the_relation_away(folder):
    examples = read_examples(folder(solutions="nurse,day,shift Ann,1,E Bo,2,AL"), DataOptions(away="AL"))
    assert examples.items[0].instance.relations["away"].rows == ((1, 1),)
