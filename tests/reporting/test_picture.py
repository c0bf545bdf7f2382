from itertools import product

import numpy as np
import pytest

from unwritten.reporting.abbreviations import abbreviated
from unwritten.reporting.layout import MAX_CELLS, layout_of
from unwritten.reporting.picture import excerpt, picture_of, whole
from unwritten.reporting.templating import piece


def drawn(picture):
    return piece("picture.html", "draw", picture, "")


def texts(picture):
    return [
        [",".join("@" * code.mirrored + code.text for code in cell.codes) for cell in row]
        for row in picture.cells
    ]


@pytest.mark.parametrize("order", ["abc", "bac", "cba", "acb"])
def test_a_roster_has_people_down_and_days_across_in_any_order_of_columns(example_of, order):
    shifts = [("Ann", 1, "E"), ("Ann", 2, "E"), ("Bo", 1, "E"), ("Cy", 3, "N")]
    true = [tuple(row["abc".index(name)] for name in order) for row in shifts]
    example = example_of(f"x({', '.join(order)})", true, a=["Ann", "Bo", "Cy"], b=[1, 2, 3], c="EN")
    assert texts(picture_of([example])) == [["E", "E", ""], ["E", "", ""], ["", "", "N"]]


def test_the_codes_are_the_dimension_of_which_a_cell_has_one_though_it_is_not_the_smallest(example_of):
    true = [("Ann", 1, "p"), ("Ann", 2, "p"), ("Bo", 1, "p"), ("Bo", 2, "r")]
    example = example_of("x(a, b, c)", true, a=["Ann", "Bo"], b=[1, 2], c="pqr")
    assert texts(picture_of([example])) == [["p", "p"], ["p", "r"]]


def test_a_league_shows_each_meeting_in_the_rows_of_both_teams(example_of):
    example = example_of("x(h: t, r, a: t)", [("A", 1, "B"), ("C", 2, "A")], t="ABC", r=[1, 2])
    assert texts(picture_of([example])) == [["B", "@C"], ["@A", ""], ["", "A"]]


def test_objects_with_two_coordinates_make_a_board_with_its_blocks(example_of):
    squares = list(product(range(4), range(4)))[::-1]
    facts = {
        "k": [r // 2 * 2 + c // 2 for r, c in squares],
        "p": [c for _, c in squares],
        "q": [r for r, _ in squares],
    }
    true = [(i, (3 * r + c) % 4 + 1) for i, (r, c) in enumerate(squares)]
    picture = picture_of([example_of("x(s, v)", true, {"s": facts}, s=range(16), v=[1, 2, 3, 4])])
    assert ["".join(row) for row in texts(picture)] == ["1234", "4123", "3412", "2341"]
    assert picture.layout.down.ruled == picture.layout.across.ruled == {1}


def test_two_dimensions_are_a_matrix(example_of):
    example = example_of("x(a, b)", [("p", "u"), ("q", "v")], a="pq", b="uvw")
    assert texts(picture_of([example])) == [["●", "", ""], ["", "●", ""]]


def test_four_dimensions_are_folded_under_two_header_rows(example_of):
    example = example_of("x(c, d, p, r)", [("b", 2, 1, "S")], c="abc", d=[1, 2], p=[1, 2], r="RS")
    picture = picture_of([example])
    assert texts(picture)[1] == ["", "", "S", ""]
    assert picture.headings(range(4)) == [("d", [("1", 2), ("2", 2)]), ("p", [("1", 1), ("2", 1)] * 2)]


def test_a_choice_among_few_is_a_row_and_among_many_a_list(example_of):
    assert texts(picture_of([example_of("x(a)", [(3,)], a=range(5))])) == [["", "", "", "●", ""]]
    assert texts(picture_of([example_of("x(a)", [(3,), (99,)], a=range(100))])) == [["3,99"]]


def test_many_objects_with_one_place_each_are_listed_by_place(example_of):
    guests = [f"g{i}" for i in range(150)]
    example = example_of("x(g, t)", [(g, i % 3) for i, g in enumerate(guests)], g=guests, t=range(3))
    assert texts(picture_of([example])) == [[",".join(guests[k::3])] for k in range(3)]


@pytest.mark.parametrize("line", ["x(a)", "x(a, b)", "x(b, a)", "x(a, b, c)", "x(b, h: a, g: a)"])
def test_an_example_without_objects_is_an_empty_picture(example_of, read_html, line):
    picture = picture_of([example_of(line, a=[], b=[1, 2], c="EN")])
    assert "table" in read_html(drawn(picture)).tags
    assert not any(text for row in texts(picture) for text in row)


def test_a_partial_example_tells_true_false_and_open_apart(example_of, read_html):
    instance = example_of("x(a, b, c)", a=["Ann", "Bo"], b=[1, 2], c="EN").instance
    values = np.array([1, np.nan, 0, 0, 0, np.nan, np.nan, np.nan])
    picture = whole(layout_of(instance), values)
    assert [[cell.open for cell in row] for row in picture.cells] == [[False, False], [True, True]]
    assert "AnnE Bonot E?" in read_html(drawn(picture)).text


def test_an_excerpt_of_a_long_column_keeps_the_rows_with_something_in_them(example_of):
    people = [f"p{i}" for i in range(120)]
    example = example_of("x(a, b, c)", [("p70", 90, "E"), ("p119", 90, "E")], a=people, b=range(99), c="EN")
    column = np.arange(example.instance.width).reshape(120, 99, 2)[:, 90, 0]
    picture = excerpt(layout_of(example.instance), example.values, column)
    counted = [
        row for row, cells in zip(picture.rows, picture.cells, strict=True) for c in cells if c.counted
    ]
    assert counted == [70, 119]
    assert len(picture.rows) <= 20
    assert len(picture.columns) < 40


def test_a_huge_example_is_cut_and_says_so(example_of, read_html):
    picture = picture_of([example_of("x(a, b)", a=range(1000), b=range(100))])
    page = read_html(drawn(picture))
    assert page.tags.count("td") == MAX_CELLS
    assert "200 of 1,000 rows" in page.text


def test_abbreviations_are_telling_and_distinct():
    names = ["Borussia Dortmund", "Borussia Neunkirchen", "nurse03", "Room 12", "Neu", "Neustadt", "!!!!"]
    assert abbreviated(names) == ["Dor", "B Neu", "n03", "R12", "Neu", "Neus", "!!!!"]
    assert abbreviated(["Early", "Late", "Night"]) == ["E", "L", "N"]
    assert abbreviated(["Noon", "Night"]) == ["No", "Ni"]
    clubs = ["Sheffield United", "Sheffield City", "Leeds United", "Stoke City"]
    assert abbreviated(clubs) == ["She U", "She C", "Lee", "Sto"]


@pytest.mark.parametrize("seed", range(30))
def test_no_two_names_have_one_abbreviation(seed):
    random = np.random.default_rng(seed)
    parts = ["Ann", "Anna", "ann", "Annabel", " ", "-", "1", "01", "Bo", "é"]
    names = list({"".join(random.choice(parts, random.integers(1, 5))) for _ in range(25)})
    assert len(set(abbreviated(names))) == len(names)
