"""The changes from one example to another, as a person would say them."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from unwritten.data.examples import Example
from unwritten.data.instance import Value
from unwritten.io.write import cells
from unwritten.rules.english.clauses import Frame, Phrase
from unwritten.rules.english.words import is_time, joined, spelt
from unwritten.solving.explanation import decision_at, phrase, value_english, value_name

Objects = tuple[Value, ...]  # of one decision


@dataclass(frozen=True)
class _Move:
    """A true decision that has another object in one dimension."""

    dimension: int
    before: Objects
    after: Objects

    @property
    def ends(self) -> tuple[int, Value, Value]:
        return self.dimension, self.before[self.dimension], self.after[self.dimension]


def changes_english(before: Example, after: Example) -> list[str]:
    """Swaps, then moves, what is dropped, what is added, and last values. Each is without a full stop."""
    decision = before.instance.decisions[0]
    if not decision.dimensions:
        return _changed_cells(before, after)
    frame = Frame(decision)
    values = list(_changed_values(before, after))
    dropped, added = (
        dict.fromkeys(Example("", one.instance, one.values > other.values).true(decision))
        for one, other in ((before, after), (after, before))
    )
    told = _reversals(frame, dropped, added)
    moves = _moves(frame, dropped, added)
    while moves:
        move = moves.pop(0)
        dimension, source, target = move.ends
        if back := next((other for other in moves if other.ends == (dimension, target, source)), None):
            moves.remove(back)
        told.append(_swap(frame, move, back) if back else _move(frame, move))
    told += [_with_adverb(frame, objects, "no longer") for objects in dropped]
    return told + [_with_adverb(frame, objects, "now") for objects in added] + values


def _changed_values(before: Example, after: Example) -> Iterator[str]:
    """A value whose row is gone needs no word of its own."""
    instance = before.instance
    for line in instance.decided:
        span = instance.spans[line.name]
        for place in np.flatnonzero(before.values[span] != after.values[span]):
            was, now = (one.values[span][place] for one in (before, after))
            if not np.isnan(now):
                name, new = (
                    value_name(*decision_at(instance, span.start + int(place))),
                    value_english(line, now),
                )
                yield (
                    f"{name} is {new}"
                    if np.isnan(was)
                    else f"{name} changes from {value_english(line, was)} to {new}"
                )


def _changed_cells(before: Example, after: Example) -> list[str]:
    old, new = cells(before), cells(after)
    return [
        f"{name} changes from {spelt(was)} to {spelt(now)}"
        if was is not None
        else f"{name} is set to {spelt(now)}"
        for name, was in old.items()
        if (now := new[name]) is not None and now != was
    ]


def _reversals(frame: Frame, dropped: dict[Objects, None], added: dict[Objects, None]) -> list[str]:
    """Two objects that exchange their roles, such as home and away. They leave `dropped` and `added`."""
    if len(frame.roles) != 2:
        return []
    told, (first, second) = [], frame.roles
    for objects in list(dropped):
        mirrored = list(objects)
        mirrored[first], mirrored[second] = objects[second], objects[first]
        if tuple(mirrored) in added:
            del dropped[objects], added[tuple(mirrored)]
            fillers = _fillers(frame, objects)
            roles = f"change places as {frame.title(first)} and {frame.title(second)}"
            who = f"{fillers[first].text} and {fillers[second].text}"
            told.append(joined(who, roles, frame.adjuncts(fillers, first, second)))
    return told


def _moves(frame: Frame, dropped: dict[Objects, None], added: dict[Objects, None]) -> list[_Move]:
    """Pairs that differ in one dimension, which leave `dropped` and `added`.

    A change of shift or value is looked for first, then a change of person, and last a change of day. But
    a pair, such as two teams that meet, keeps together if it can.
    """
    moves = []
    order = range(len(frame.decision.dimensions))
    for i in sorted(order, key=lambda i: (i in frame.roles, is_time(frame.noun(i)), i == frame.subject, -i)):
        waiting: dict[Objects, list[Objects]] = {}
        for objects in added:
            waiting.setdefault(objects[:i] + objects[i + 1 :], []).append(objects)
        for objects in list(dropped):
            if partners := waiting.get(objects[:i] + objects[i + 1 :]):
                moves.append(_Move(i, objects, partners.pop(0)))
                del dropped[objects], added[moves[-1].after]
    return moves


def _fillers(frame: Frame, objects: Objects) -> dict[int, Phrase]:
    return {i: phrase(frame, i, [label]) for i, label in enumerate(objects)}


def _task(frame: Frame, objects: Objects, *without: int) -> str:
    """What a subject has: `shift E on day 12`."""
    fillers, thing = _fillers(frame, objects), frame.object
    head = "" if thing is None or thing in without else fillers[thing].text
    return joined(head, frame.adjuncts(fillers, thing, *without))


def _move(frame: Frame, move: _Move) -> str:
    i, subject = move.dimension, frame.subject
    old, new = _fillers(frame, move.before), _fillers(frame, move.after)
    if i in frame.roles:
        return joined(
            new[i].text, "takes over from", old[i].text, "as", frame.title(i), frame.adjuncts(old, i)
        )
    if i == subject:
        task = _task(frame, move.before, i)
        if frame.object is None:
            return joined(new[i].text, "takes over from", old[i].text, task)
        return joined(new[i].text, "takes over", task, "from", old[i].text)
    way = f"from {old[i].text} to {new[i].text}"
    if frame.roles:
        pair = " with ".join(old[role].text for role in frame.roles)
        return joined(pair, "moves", way, frame.adjuncts(old, i, *frame.roles))
    if i == frame.object:
        return joined(old[subject].text, "changes", way, frame.adjuncts(old, subject, i))
    task = _task(frame, move.before, subject, i)
    return joined(old[subject].text, "moves", *((way, task) if frame.object is None else (task, way)))


def _swap(frame: Frame, move: _Move, back: _Move) -> str:
    i, subject = move.dimension, frame.subject
    one, other = _fillers(frame, move.before), _fillers(frame, back.before)
    differing = [k for k in one if k != i and one[k] != other[k]]
    who = f"{one[subject].text} and {other[subject].text} swap"
    if i == subject and frame.object is not None:
        tasks = [_task(frame, objects, i) for objects in (back.before, move.before)]
        return f"{who}: {one[i].text} takes {tasks[0]}, and {other[i].text} takes {tasks[1]}"
    if i == frame.object and differing == [subject]:
        now = f"{one[subject].text} takes {other[i].text}, and {other[subject].text} takes {one[i].text}"
        return f"{joined(who, frame.adjuncts(one, subject, i))}: {now}"
    return f"{_move(frame, move)}, and {_move(frame, back)}"


def _with_adverb(frame: Frame, objects: Objects, adverb: str) -> str:
    parts = frame.parts(_fillers(frame, objects))
    verb = ("is", adverb) if parts.verb == "is" else (adverb, parts.verb)
    return joined(parts.subject, *verb, parts.rest)
