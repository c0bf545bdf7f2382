"""Where one example ends as another begins, its last days are put before the other's, as history."""

from collections import Counter, defaultdict
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import replace
from datetime import date
from itertools import chain, islice, pairwise
from typing import Any
from weakref import WeakValueDictionary

import numpy as np
from numpy.typing import NDArray

from unwritten.data.examples import Example
from unwritten.data.instance import Column, Instance, Kind, Objects, Relation, Value
from unwritten.rules.syntax import Aggregate, Arithmetic, Compare, Fold, Model, Number
from unwritten.rules.walk import descendants

HISTORY_DAYS = 14  # enough for any run, calendar week or pair of weekends
_MOST_DAYS = 366
_RIVALS = 100  # examples with one last day that are remembered: wards, or drafts of one month
_FEWEST_PAIRS = 10  # with fewer, two promotions would look like other people
_RUNS = (Fold.LONGEST_RUN, Fold.SHORTEST_RUN)


def with_history(
    examples: Callable[[], Iterator[Example]], model: Model | None, notes: list[str]
) -> Iterator[Example]:
    """Dated `examples` are gone through twice, since a month may come before the one that it follows."""
    stream = examples()
    start = list(islice(stream, 2))
    stream = chain(start, stream)
    if not any(example.origin or _timeline(example)[1] for example in start):
        yield from stream
        return
    ends: dict[int, list[Example]] = defaultdict(list)
    for example in stream:
        if (days := _timeline(example)[1]) and example.valid is not False and _is_worked(example):
            rivals = ends[days[-1]]
            rivals += [example] * (len(rivals) < _RIVALS)
    _drop_samples(ends, notes)
    reach, is_said = _reach(model), False
    shared: WeakValueDictionary[object, Instance] = WeakValueDictionary()
    for example in examples() if len(start) > 1 else start:
        if example.origin and example.origin.is_history:
            continue
        own, example = example.instance, _with_carried_days(example)
        link: Example | None = example
        sources = [own]
        name, days = _timeline(example)
        while days and example.instance.sets[name].history < reach:
            if not (link := link and _predecessor(link, ends, notes)):
                break
            example = _joined(link, example, reach)
            sources.append(link.instance)
            if not is_said:
                notes.append(f'The last days of "{link.id}" are the history of "{example.id}", and so on.')
                is_said = True
        if example.instance is not own:
            past = _past(example)
            instance = shared.setdefault((*sources, past.tobytes()), replace(example.instance, past=past))
            example = replace(example, instance=instance)
        yield example


def _drop_samples(ends: dict[int, list[Example]], notes: list[str]) -> None:
    """Examples that were made one by one, and not month after month, meet only by chance."""
    series: dict[str, list[Example]] = defaultdict(list)
    for example in (example for end in sorted(ends) for example in ends[end] if not example.origin):
        series[example.source].append(example)
    signs = {source: sign for source, examples in series.items() if (sign := _sign_of_samples(examples))}
    notes += (f"{source}: {sign}, so none is another's history." for source, sign in sorted(signs.items()))
    for rivals in ends.values():
        rivals[:] = [example for example in rivals if example.source not in signs]


def _sign_of_samples(examples: Sequence[Example]) -> str | None:
    """Of examples in the order of their last days."""
    meetings = 0
    for before, example in pairwise(examples):
        (_, earlier), (_, days) = _timeline(before), _timeline(example)
        if earlier[0] < days[0] < earlier[-1] < days[-1] and _likeness(example, before) > 0.5:
            return "its examples overlap in time"
        meetings += 0 < days[0] - earlier[-1] <= 3  # a weekend may lie between
    first = examples[0].instance
    for name in sorted({x.set for x in first.decisions[0].dimensions} - {_timeline(examples[0])[0]}):
        columns = first.sets[name].attributes
        kept = {title: x for title in columns if (x := _constancy(examples, name, title)) is not None}
        # Numbers alone prove little among examples that follow one another: hours may be set month by month.
        is_telling = 2 * meetings < len(examples) - 1 or any(columns[x].kind is not Kind.NUMBER for x in kept)
        if meetings and is_telling and max(kept.values(), default=1) < 0.5:
            return f"each {name} has other facts in each example"
    return None


def _constancy(examples: Sequence[Example], name: str, title: str) -> float | None:
    """Cohen's kappa: 1 if objects keep the attribute from one example to the next, and 0 if by chance."""
    sets = (example.instance.sets[name] for example in examples)
    facts = [dict(zip(x.labels, x.attributes[title].values, strict=True)) for x in sets]
    pairs = [(old[label], new[label]) for old, new in pairwise(facts) for label in old if label in new]
    uses = Counter(chain(*pairs))
    if len(pairs) < _FEWEST_PAIRS or len(uses) < 2:
        return None
    chance = sum((times / uses.total()) ** 2 for times in uses.values())
    return (sum(old == new for old, new in pairs) / len(pairs) - chance) / (1 - chance)


def _likeness(one: Example, other: Example) -> float:
    """The share of their objects that they have in common, in the dimension where it is least."""
    name, _ = _timeline(one)
    sets = {dimension.set for dimension in one.instance.decisions[0].dimensions} - {name}
    pairs = [({*one.instance.sets[x].labels}, {*other.instance.sets[x].labels}) for x in sets]
    return min((2 * len(a & b) / (len(a) + len(b)) for a, b in pairs), default=1)


def _past(example: Example) -> NDArray[np.float64]:
    instance = example.instance
    past = replace(example, values=np.full(instance.width, np.nan))
    for decision in instance.decisions:
        ends = [instance.sets[dimension.set].history or None for dimension in decision.dimensions]
        if any(ends):
            past.tensor(decision)[*map(slice, ends)] = example.tensor(decision)[*map(slice, ends)]
    return past.values


def without_history(example: Example) -> Example:
    """The plan alone."""
    instance = example.instance
    for name, days in instance.sets.items():
        if days.history:
            kept = {at: at - days.history for at in range(days.history, len(days))}
            return _gathered(
                example, name, replace(days, labels=days.labels[days.history :], history=0), [(example, kept)]
            )
    return example


def renewed(example: Example, old: Example, new: Example) -> Example:
    """The example with the days of `new` in its history, if those of `old` were there."""
    (name, days), (_, earlier) = _timeline(example), _timeline(old)
    if not (days and earlier) or example.instance.past is None:
        return example
    history = days[: example.instance.sets[name].history]
    start = old.instance.sets[name].history
    taken = {at: history.index(day) for at, day in enumerate(earlier) if at >= start and day in history}
    move = {**_places(old.instance, example.instance), name: taken}
    was, now = (
        replace(example, values=example.values.astype(np.result_type(example.values, x.values)))
        for x in (old, new)
    )
    _copy(old, was, name, move)
    _copy(new, now, name, move)
    if not np.array_equal(was.values, example.values, equal_nan=True) or np.array_equal(
        was.values, now.values, equal_nan=True
    ):
        return example
    return replace(now, instance=replace(example.instance, past=_past(now)))


def _timeline(example: Example) -> tuple[str, Sequence[int]]:
    """The set of its days, and their ordinals. There are none if it is not dated."""
    sets = [dimension.set for dimension in example.instance.decisions[0].dimensions]
    if example.origin and example.origin.ordinals:
        name = sets[example.origin.axes.across]
        labels: Any = example.instance.sets[name].labels
        return name, [example.origin.ordinals[-1] - labels[-1] + label for label in labels]
    dated = [name for name in sets if example.instance.sets[name].kind is Kind.DATE]
    days: Any = example.instance.sets[dated[0]].labels if len(dated) == 1 else ()
    return (
        (dated[0], [day.toordinal() for day in days]) if days and {*map(type, days)} == {date} else ("", ())
    )


def _is_worked(example: Example) -> bool:
    """A month that is yet to be planned says nothing about who worked on its last days."""
    is_open = example.origin and example.origin.is_unplanned
    return not is_open and bool(example.tensor(example.instance.decisions[0]).any())


def _reach(model: Model | None) -> int:
    """How many days the rules can look back, as `d - 27` or a run of at most 20 does."""
    spans: list[object] = []
    for node in (node for rule in (model.active if model else ()) for node in descendants(rule)):
        match node:
            case Arithmetic("+" | "-", _, right):
                spans.append(right)
            case Compare(operands) if any(isinstance(x, Aggregate) and x.fold in _RUNS for x in operands):
                spans += operands
    return min(max([HISTORY_DAYS, *(int(x.value) + 1 for x in spans if isinstance(x, Number))]), _MOST_DAYS)


def _with_carried_days(example: Example) -> Example:
    if not (example.origin and example.origin.history):
        return example
    instance = example.instance
    name = instance.decisions[0].dimensions[example.origin.axes.across].set
    days = replace(instance.sets[name], history=example.origin.history)
    return replace(example, instance=replace(instance, sets={**instance.sets, name: days}))


def _predecessor(example: Example, ends: Mapping[int, list[Example]], notes: list[str]) -> Example | None:
    """The one with most of the same objects that ends the day before, or before a weekend that both lack."""
    _, days = _timeline(example)
    first = days[example.origin.history if example.origin else 0]
    open_days = {day % 7 for day in days}
    last = next(day for day in range(first - 1, first - 8, -1) if day % 7 in open_days or len(days) < 5)
    rivals = (other for day in range(last, first) for other in ends.get(day, ()))
    merits = {other: (_likeness(example, other), other.source == example.source) for other in rivals}
    most = max(merits.values(), default=None)
    best = [other for other, merit in merits.items() if merit == most and merit[0] > 0.5]
    if any(not np.array_equal(other.values, best[0].values, equal_nan=True) for other in best[1:]):
        notes.append(
            f'Both "{best[0].id}" and "{best[1].id}" end as another begins, so neither is its history.'
        )
        return None
    return best[0] if best else None


def _joined(before: Example, example: Example, reach: int) -> Example:
    """With those days of `before` that it lacks, as far back as `reach`."""
    (name, own), (_, earlier) = _timeline(example), _timeline(before)
    days = example.instance.sets[name]
    taken = [at for at, day in enumerate(earlier) if day < own[0]][days.history - reach :]
    first: Any = days.labels[0]
    labels = [
        date.fromordinal(earlier[at]) if days.kind is Kind.DATE else first + earlier[at] - own[0]
        for at in taken
    ]
    longer = replace(days, labels=(*labels, *days.labels), history=days.history + len(taken))
    places = {at: at + len(taken) for at in range(len(days))}
    joined = _gathered(
        example, name, longer, [(before, {at: i for i, at in enumerate(taken)}), (example, places)]
    )
    attributes = joined.instance.sets[name].attributes
    if taken and "week" in attributes and all(type(week) is int for week in attributes["week"].values):
        weeks: Any = attributes["week"].values
        weekday = attributes["weekday"].values[len(taken)] if "weekday" in attributes else "Mon"
        step = (
            weeks[len(taken)] - (weekday == "Mon" or own[0] - earlier[taken[-1]] > 1) - weeks[len(taken) - 1]
        )
        counted = (*(week + step for week in weeks[: len(taken)]), *weeks[len(taken) :])
        attributes["week"] = Column(Kind.NUMBER, counted)  # type: ignore[index]
    return joined


_Part = tuple[Example, Mapping[int, int]]  # and the new place of each day that is taken from it


def _gathered(example: Example, name: str, days: Objects, parts: Sequence[_Part]) -> Example:
    """The example over other days, whose facts and decisions come from the parts, in order."""
    old = example.instance
    attributes = {
        title: Column(
            column.kind,
            tuple(
                part.instance.sets[name].attributes[title].values[at]
                for part, places in parts
                for at in places
            ),
        )
        for title, column in days.attributes.items()
    }
    sets = {**old.sets, name: replace(days, attributes=attributes)}
    moves = [{**_places(part.instance, old), name: places} for part, places in parts]
    relations = {
        title: _relation(
            [(part.instance.relations[title], move) for (part, _), move in zip(parts, moves, strict=True)]
        )
        if any(key.set == name for key in relation.keys)
        else relation
        for title, relation in old.relations.items()
    }
    instance = Instance(old.decisions, sets, relations)
    made = replace(example, instance=instance, values=np.zeros(instance.width, example.values.dtype))
    for decision in old.decisions[1:]:
        is_daily = any(dimension.set == name for dimension in decision.dimensions)
        made.tensor(decision)[...] = np.nan if is_daily else example.tensor(decision)
    for (part, _), move in zip(parts, moves, strict=True):
        _copy(part, made, name, move)
    return made


def _copy(source: Example, target: Example, name: str, move: Mapping[str, Mapping[int, int]]) -> None:
    """The decisions that are about days of the set `name`."""
    for decision in target.instance.decisions:
        if name in (sets := [dimension.set for dimension in decision.dimensions]):
            old = np.ix_(*(np.array(list(move[x]), int) for x in sets))
            new = np.ix_(*(np.array(list(move[x].values()), int) for x in sets))
            target.tensor(decision)[new] = source.tensor(decision)[old]


def _places(source: Instance, target: Instance) -> dict[str, Mapping[int, int]]:
    """By set, the place in the target of each of the source's objects that it has."""
    moves: dict[str, Mapping[int, int]] = {}
    for name, objects in target.sets.items():
        places = {label: at for at, label in enumerate(objects.labels)}
        moves[name] = {at: places[x] for at, x in enumerate(source.sets[name].labels) if x in places}
    return moves


def _relation(parts: Sequence[tuple[Relation, Mapping[str, Mapping[int, int]]]]) -> Relation:
    entries: list[tuple[tuple[int, ...], list[Value | None]]] = []
    for relation, move in parts:
        for at, row in enumerate(relation.rows):
            pairs = list(zip(relation.keys, row, strict=True))
            if all(place in move[key.set] for key, place in pairs):
                moved = tuple(move[key.set][place] for key, place in pairs)
                entries.append((moved, [column.values[at] for column in relation.values.values()]))
    entries.sort(key=lambda entry: entry[0])
    values = {
        title: Column(column.kind, tuple(cells[i] for _, cells in entries))
        for i, (title, column) in enumerate(relation.values.items())
    }
    return Relation(relation.keys, tuple(row for row, _ in entries), values)
