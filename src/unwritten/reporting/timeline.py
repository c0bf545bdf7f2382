"""Intervals as bars along a line of time. What starts when, and how long it lasts, is read off the rules."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import accumulate, compress
from typing import Any

import numpy as np

from unwritten.data.examples import Example
from unwritten.data.instance import number_of
from unwritten.ground.probe import Probe
from unwritten.ground.rows import TOLERANCE, Ints
from unwritten.reporting.axes import readable
from unwritten.reporting.reach import looked_at
from unwritten.reporting.values import marked_rows, value_text
from unwritten.rules import syntax as s
from unwritten.rules.build import each
from unwritten.rules.walk import descendants, names

_MOST_BARS, _MARKED_LANES = 2000, 12
_LINES = (38, 85)  # the characters that fit along a lane, on a phone and on paper
_TICKS = 5
_STEPS = {s.Sort.TIME: (0.25, 0.5, 1, 2, 3, 6, 12, 24), s.Sort.DATE: (1, 2, 7, 14, 28, 91, 364)}


@dataclass(frozen=True)
class Bar:
    """Positions are from 0 to 100."""

    name: str
    hint: str
    left: float
    width: float
    level: int  # bars that overlap lie under one another
    marked: bool
    labels: tuple[int, ...]  # for each of _LINES: the line under the bars that has its name; -1 for inside


@dataclass(frozen=True)
class Timeline:
    title: str
    lanes: list[tuple[str, list[Bar]]]
    ticks: list[tuple[float, str]]
    left_out: int  # lanes
    overlapping: Ints | None = None  # where overlaps break the rule: their decisions


def timeline(
    rules: Sequence[s.Rule], example: Example, marked: Ints, broken: bool = False
) -> Timeline | None:
    """By the first of the rules that has intervals. With marks, only the lanes that have some.

    If the first rule is `broken`, and forbids overlaps, only the bars that overlap stay marked.
    """
    instance = example.instance
    source = next(_sources(rules, instance.decisions[0], instance.decided), None)
    if source is None:
        return None
    outer, inner, (start, length, *amount), value = source
    both = s.Scope((*outer.binders, *inner.binders))
    probe = Probe(example, outer if outer.binders else None)
    owners = probe.cases(outer, {}) if outer.binders else [{}]
    members = probe.cases_of_each(inner, owners) if owners else []
    wheres = [{**owner, **own} for owner, some in zip(owners, members, strict=True) for own in some]
    if not 0 < len(wheres) <= _MOST_BARS:
        return None
    probe = Probe(example, both)
    starts, lengths, *amounts = (
        np.array([number_of(x) for x in probe.values(t, wheres)]) for t in (start, length, *amount)
    )
    ends, lane = starts + lengths, np.repeat(np.arange(len(owners)), list(map(len, members)))
    own, bars = marked_rows(instance, example.values, marked), looked_at(s.Rule(both, start), example, wheres)
    is_marked = np.array([np.isin(marked_rows(instance, example.values, some), own).any() for some in bars])
    overlapping = None
    if broken and isinstance(body := rules[0].body, s.Aggregate) and body.fold is s.Fold.NO_OVERLAP:
        meets = (starts[:, None] < ends - TOLERANCE) & (lane[:, None] == lane)
        is_marked &= (meets & meets.T & ~np.eye(len(lane), dtype=bool)).any(axis=1)
        overlapping = np.concatenate([marked[:0], *compress(bars, is_marked)])
    known = ~np.isnan(ends)
    lanes = np.unique(lane[known & is_marked])[:_MARKED_LANES] if len(marked) else np.unique(lane[known])
    if not (shown := known & np.isin(lane, lanes)).any():
        return None
    first, span = starts[shown].min(), max(np.ptp([starts[shown].min(), ends[shown].max()]), TOLERANCE)

    def drawn(some: Ints) -> list[Bar]:
        some = some[np.argsort(starts[some], kind="stable")]
        left, width = 100 * (starts[some] - first) / span, 100 * lengths[some] / span
        texts = [
            " ".join(readable(label) for v, label in wheres[k].items() if v in names(start))
            + "".join(f" ({readable(column[k])})" for column in amounts)
            for k in some
        ]
        labels = zip(*(_label_lines(left, width, texts, line) for line in _LINES), strict=True)
        hints = (f"{value_text(value, starts[k])} to {value_text(value, ends[k])}" for k in some)
        return list(map(Bar, texts, hints, left, width, _packed(left, left + width), is_marked[some], labels))

    return Timeline(
        value.name,
        [
            (" ".join(map(readable, owners[k].values())), drawn(np.flatnonzero(shown & (lane == k))))
            for k in lanes
        ],
        [(100 * (t - first) / span, value_text(value, t)) for t in _ticks(first, span, value.sort)],
        len(np.unique(lane[known])) - len(lanes),
        overlapping,
    )


def _sources(
    rules: Sequence[s.Rule], rows: s.Decision, values: Sequence[s.Decision]
) -> Iterator[tuple[s.Scope, s.Scope, tuple[s.Expression, ...], s.Decision]]:
    """The scopes of the lanes and of their bars, the interval's arguments, and the value it starts at."""
    by_name = {value.name: value for value in values}
    for rule in rules:
        for node in (rule.body, *(rule.body.operands if isinstance(rule.body, s.Compare) else ())):
            if (
                isinstance(node, s.Aggregate)
                and isinstance(node.term, s.Call)
                and node.term.name == "interval"
            ):
                calls = (part.name for part in descendants(node.term) if isinstance(part, s.Call))
                for name in filter(by_name.__contains__, calls):
                    yield rule.scope, node.scope, node.term.arguments, by_name[name]
    # "After it ends" gives a length too. The lanes are then the rows' other objects.
    for term in (term for rule in rules for term in descendants(rule)):
        match term:
            case s.Arithmetic("+", s.Call(name, (s.Name(v),)) as start, length) if name in by_name and names(
                length
            ) == {v}:
                keys = {
                    d: v if d in by_name[name].dimensions else f"{v}_{k}"
                    for k, d in enumerate(rows.dimensions)
                }
                lanes = s.Scope(tuple(each(key, d.set) for d, key in keys.items() if key != v))
                bars = s.Scope((s.Call(rows.name, tuple(map(s.Name, keys.values()))),))
                yield lanes, bars, (start, length), by_name[name]


def _packed(lefts: Any, rights: Any) -> list[int]:
    """For each stretch, from left to right, the first line on which it has room."""
    ends: list[float] = []
    lines = []
    for left, right in zip(lefts, rights, strict=True):
        lines.append(next((k for k, end in enumerate(ends) if end <= left + 1e-6), len(ends)))
        ends[lines[-1] : lines[-1] + 1] = [right]
    return lines


def _label_lines(left: Any, width: Any, texts: list[str], line: int) -> list[int]:
    needs = np.array([100 * (len(text) + 1) / line for text in texts])
    outside = needs > width
    starts = np.minimum(left, 100 - needs)[outside]
    lines = [-1, *_packed(starts, starts + needs[outside])]
    return [lines[k] if out else -1 for k, out in zip(accumulate(outside.tolist()), outside, strict=True)]


def _ticks(first: float, span: float, sort: s.Sort) -> list[float]:
    steps = [*_STEPS.get(sort, ()), *(m * 10.0**e for e in range(-3, 12) for m in (1, 2, 5))]
    most = _TICKS if sort in (s.Sort.INTEGER, s.Sort.REAL, s.Sort.TIME) else _TICKS // 2  # dates are long
    step = next((step for step in steps if span / step <= most), span)
    return [float(t) for t in np.arange(np.ceil(first / step), np.floor((first + span) / step) + 1) * step]
