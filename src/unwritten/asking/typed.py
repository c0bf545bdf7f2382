"""Answers that a person types or clicks. What is wrong with one is an InputError, and can be put right."""

from unwritten.asking.forms import read_answer
from unwritten.asking.session import Session
from unwritten.data.instance import Value
from unwritten.errors import InputError
from unwritten.io.kinds import truth
from unwritten.io.numbers import readings
from unwritten.rules.syntax import Decision, Sort


def submit(session: Session, given: object) -> None:
    """Answer with the JSON form. An answer that the learner cannot use is taken back."""
    assert session.question is not None
    before = len(session.exchanges)
    try:
        session.answer(read_answer(session.question, given))
        session.question  # noqa: B018  # a rule that is too large to ground fails only now
    except InputError:
        if len(session.exchanges) > before:
            session.undo()
        raise


def typed_number(text: str) -> float:
    match readings(text.strip()):
        case None, None:
            raise InputError(f'"{text}" is not a number' if text.strip() else "a number is needed")
        case point, comma if point is not None and comma is not None and point != comma and "," in text:
            raise InputError(f'"{text}" could be {point} or {comma}. Write it without a comma')
        case point, comma:
            return (comma if point is None else point) or 0


def typed_cell(column: Decision, text: str) -> Value:
    """A value for a table's column. `forms.read_answer` checks that it is one of the column's."""
    match column.sort:
        case Sort.CATEGORY:
            return text
        case Sort.BOOLEAN:
            return text if (value := truth(text)) is None else value
    return typed_number(text)
