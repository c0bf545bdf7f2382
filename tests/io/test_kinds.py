from datetime import date, datetime, time

import pytest

from unwritten.errors import InputError
from unwritten.io.options import DataOptions
from unwritten.io.read import read_examples


def attribute(cells, **options):
    items = [{"item": f"i{at}", "x": cell} for at, cell in enumerate(cells)]
    examples = read_examples({"solutions": [{"item": "i0"}], "item": items}, DataOptions(**options))
    return list(examples.items[0].instance.sets["item"].attributes["x"].values)


@pytest.mark.parametrize(
    ("cells", "values"),
    [
        (["TRUE", "no", "Ja", ""], [True, False, True, None]),
        (["x", ""], [True, False]),
        (["7,5", "1.234,5", "1,250"], [7.5, 1234.5, 1.25]),
        (["1,234.5", "1,250"], [1234.5, 1250]),
        (["1 234", "−3", "(4)", "5-", "１２", "1e3", "n/a"], [1234, -3, -4, -5, 12, 1000, None]),
        (["8 h", "7.5 h"], [8, 7.5]),
        (["$5", "$1,200.50"], [5, 1200.5]),
        (["8 kg", "30 g"], ["8 kg", "30 g"]),
        (["13/02/2025", "01/03/2025"], [date(2025, 2, 13), date(2025, 3, 1)]),
        (["2/13/25", "3/1/25"], [date(2025, 2, 13), date(2025, 3, 1)]),
        (
            ["Fri Aug 19 1994", "1 March 2025", "2025年3月2日"],
            [date(1994, 8, 19), date(2025, 3, 1), date(2025, 3, 2)],
        ),
        (["2025-03-01T07:30", "2025-03-02"], [datetime(2025, 3, 1, 7, 30), datetime(2025, 3, 2)]),
        (["7:30", "2:15 PM"], [time(7, 30), time(14, 15)]),
        (["March 2025", "May"], ["March 2025", "May"]),
        (["senior", "Senior", "senior"], ["senior"] * 3),
        (["F", "f", "F", "f"], ["F", "f", "F", "f"]),
        (["Zoe\u0308", "Zoë\u00a0", "'=1+1"], ["Zoë", "Zoë", "=1+1"]),
    ],
)
def test_cells_are_read_as_people_mean_them(cells, values):
    assert attribute(cells) == values


@pytest.mark.parametrize(
    ("cells", "options", "values"),
    [
        (["1,250"], {"decimal": "comma"}, [1.25]),
        (["01/02/2025"], {"date_order": "mdy"}, [date(2025, 1, 2)]),
        (["1", "2", "3", "3a"], {"text": ("x",)}, ["1", "2", "3", "3a"]),
    ],
)
def test_an_ambiguity_names_the_option_that_settles_it(cells, options, values):
    with pytest.raises(InputError, match="--" + next(iter(options)).replace("_", "-")):
        attribute(cells)
    assert attribute(cells, **options) == values


@pytest.mark.parametrize(
    ("title", "value"), [("due", date(2025, 3, 1)), ("date_hired", date(2025, 3, 1)), ("pay_per_day", 45717)]
)
def test_a_spreadsheets_number_is_a_date_only_under_a_dates_title(title, value):
    examples = read_examples({"solutions": [{"item": "a"}], "item": [{"item": "a", title: "45717"}]})
    assert list(examples.items[0].instance.sets["item"].attributes[title].values) == [value]
