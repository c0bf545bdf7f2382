"""The questions as a dialogue in text. Whoever calls it does the printing and the reading."""

import shlex
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass

import numpy as np

from unwritten.asking import questions as q
from unwritten.asking.display import Display, Panel, conflicting, display, recommendation, rules_so_far
from unwritten.asking.picks import is_table, picks_of, read_picks, values_of
from unwritten.asking.session import Session
from unwritten.asking.typed import submit, typed_cell, typed_number
from unwritten.data.instance import Instance
from unwritten.errors import InputError
from unwritten.io.kinds import truth
from unwritten.reporting.layout import Code
from unwritten.reporting.picture import Cell, Picture, whole
from unwritten.rules.names import normal

_ALWAYS = "? don't know, u undo, r rules so far, q stop"


@dataclass(frozen=True)
class Console:
    show: Callable[[str], None]
    read: Callable[[str], str]  # takes the prompt, and raises EOFError at the end of input
    aligned: Callable[[Sequence[Sequence[str]]], Iterable[str]]  # a table's lines


class _Undo(Exception):
    pass


class _Unknown(Exception):
    pass


def converse(session: Session, console: Console) -> None:
    """Until the person stops, or the input ends."""
    with suppress(EOFError):
        while not session.effort.expired:
            try:
                _Turn(session, console).take()
            except _Undo:
                console.show("Taken back." if session.undo() else "There is no answer to take back.")
            except _Unknown:
                submit(session, None)
    if best := recommendation(session):
        _Turn(session, console).draw(best)


class _Turn:
    """One question, put until it has an answer that can be used."""

    def __init__(self, session: Session, console: Console) -> None:
        self._session, self._console, self._show = session, console, console.show

    def take(self) -> None:
        session = self._session
        if session.file_error:
            self._show(f"\n{session.file_error}")
        if clashing := conflicting(session):
            self._show("\nNo solution keeps all of these rules:")
            self._show("\n".join(f"  - {rule.english}" for rule in clashing))
        if (question := session.question) is None:
            self._show(f"\n{session.ending and session.ending.value}")
            with suppress(_Unknown):
                self._read("Enter to finish, u to undo, r for the rules")
            raise EOFError
        shown = display(question, session)
        self._show(f"\nQuestion {len(session.exchanges) + 1}, with about {session.unsettled:.0%} still open")
        self._present(question, shown)
        while True:
            try:
                return submit(session, self._answer(question, shown))
            except InputError as error:
                self._show(f"Not recorded: {error}")

    def _present(self, question: q.Question, shown: Display) -> None:
        advice = shown.advice.replace("marked cells", "cells in [ ]")
        about = f"The objects and facts are those of example {question.example}." if question.example else ""
        self._show(" ".join(filter(None, (shown.title, advice, about))))
        for panel in shown.panels:
            self.draw(panel)
        self._show("")
        for remark in shown.remarks:
            self._show(f"  - {remark}")
        for number, statement in enumerate(shown.statements, 1):
            self._show(f"  {'' if isinstance(question, q.IsRule) else f'{number}. '}{statement.english}")
        self._show(f"({_ALWAYS})")

    def draw(self, panel: Panel) -> None:
        totals = ", ".join(f"{name} {amount}" for name, amount in panel.totals)
        self._show("")
        if heading := ". ".join(filter(None, (panel.label, totals and f"In all: {totals}"))):
            self._show(heading)
        picture = panel.picture
        for line in self._console.aligned(list(_rows(picture))):
            self._show(line)
        if picture.key:
            self._show("; ".join(f"{text} = {name}" for text, name in picture.key.items()))
        if any(code.mirrored for code in picture.layout.codes):
            self._show(picture.layout.legend.replace("Upright", "Plain").replace("Italic", "With @"))

    def _answer(self, question: q.Question, shown: Display) -> object:
        match question:
            case q.Valid() | q.IsRule():
                return self._yes("y or n")
            case q.Equivalent():
                if self._yes("y or n"):
                    return True
                true = self._edited(shown.panels[0], question.instance, "go on")
                return {"true": true, "valid": self._yes("Is this one allowed? y or n")}
            case q.Score():
                return typed_number(self._read("Score"))
            case q.Compare(options):
                numbers = [str(i + 1) for i in range(len(options))]
                wanted = f"{' or '.join(numbers)}, or = for about equal"
                if (text := self._read(wanted)) not in (*numbers, "="):
                    raise InputError(f"type {wanted}")
                return q.EQUAL if text == "=" else numbers.index(text)
            case q.Improve():
                return self._edited(
                    shown.panels[0], question.instance, "send it (unchanged, if it is the best)"
                )
            case q.Critique():
                offered = {str(number): one.text for number, one in enumerate(shown.statements, 1)}
                text = self._read("Its number, or a rule" if offered else "A rule")
                if not text or (text.isdecimal() and text not in offered):
                    raise InputError("give a number from the list, or a rule such as prefer 1: ...")
                return offered.get(text, text)

    def _edited(self, panel: Panel, instance: Instance, then: str) -> q.Picks:
        true = picks_of(instance, panel.values)
        form = " ".join(dimension.name.upper() for dimension in instance.decisions[0].dimensions)
        values = "".join(f" {line.name.upper()}" for line in instance.decided)
        how = f"+ {form}{values} adds {'or changes ' * bool(values)}a decision, and - {form} removes one"
        how = how if form else "COLUMN = VALUE changes a cell"
        self._show(f"{how}. Type s to {then}.")
        while (text := self._read("Change")).casefold() != "s":
            try:
                true = _changed(true, text, instance)
            except InputError as error:
                self._show(f"Not changed: {error}")
                continue
            now = values_of(instance, true).astype(float)
            changed = np.flatnonzero(~np.isclose(now, panel.values, equal_nan=True))
            self.draw(Panel("", now, whole(panel.picture.layout, now, changed)))
        return true

    def _yes(self, prompt: str) -> bool:
        while (answer := truth(self._read(prompt))) is None:
            self._show(f"Type y or n ({_ALWAYS}).")
        return answer

    def _read(self, prompt: str) -> str:
        """A line that is not one of the commands."""
        while True:
            match (text := self._console.read(f"{prompt}: ").strip()).casefold():
                case "?":
                    raise _Unknown
                case "u" | "undo":
                    raise _Undo
                case "q" | "quit" | "stop":
                    raise EOFError
                case "r" | "rules":
                    rules, _ = rules_so_far(self._session)
                    self._show(
                        "\n".join(f"  {i}. {r.english}" for i, r in enumerate(rules, 1)) or "None yet."
                    )
                case _:
                    return text


def _changed(true: q.Picks, text: str, instance: Instance) -> q.Picks:
    if is_table(instance):
        name, equals, value = (part.strip() for part in text.partition("="))
        if not equals:
            raise InputError("write COLUMN = VALUE, or s to send")
        column = next((one for one in instance.decisions if normal(one.name) == normal(name)), None)
        (cell,) = read_picks(instance, [[name, typed_cell(column, value) if column else value]])
        return tuple({pick[0]: pick for pick in (*true, cell)}.values())
    if not text.startswith(("+", "-")):
        raise InputError("start with + or -, or type s to send")
    words = shlex.shlex(text[1:], posix=True)
    words.whitespace, words.quotes, words.commenters, words.escape, words.whitespace_split = (
        " \t,",
        '"',
        "",
        "",
        True,
    )
    try:
        labels = list(words)
    except ValueError:
        raise InputError("a quote is not closed") from None
    is_added, objects = text[0] == "+", len(instance.decisions[0].dimensions)
    wanted = [dimension.name for dimension in instance.decisions[0].dimensions]
    wanted += [line.name for line in instance.decided if is_added]
    if len(labels) != len(wanted):
        raise InputError(f'give {", ".join(wanted)}. A name with a space goes in quotes, as in "Mary Ann"')
    (pick,) = read_picks(instance, [labels], is_false=not is_added)
    others = tuple(other for other in true if other[:objects] != pick[:objects])
    if pick in true if is_added else len(others) == len(true):
        raise InputError(f"that decision is {'already' if is_added else 'not'} there")
    return (*others, pick) if is_added else others


def _rows(picture: Picture) -> Iterator[list[str]]:
    down, across = picture.layout.down, picture.layout.across
    for level, title in enumerate(across.titles):
        corner = " \\ ".join(filter(None, (", ".join(filter(None, down.titles)), title)))
        yield [corner, *(across.labels[column][level] for column in picture.columns)]
    for row, cells in zip(picture.rows, picture.cells, strict=True):
        yield [", ".join(down.labels[row]), *map(_cell_text, cells)]


def _cell_text(cell: Cell) -> str:
    def listed(codes: Sequence[Code]) -> str:
        return ",".join("@" * code.mirrored + code.text.replace(Code().text, "x") for code in codes)

    text = listed(cell.codes) or (f"not {listed(cell.denied)}" if cell.denied else "?" if cell.open else ".")
    return f"[{text}]" if cell.marked else text
