"""A session that puts fixed questions, for testing the ways to answer them."""

from unwritten.api.data import read
from unwritten.asking import questions as q
from unwritten.asking.learner import Learner
from unwritten.asking.picks import picks_of
from unwritten.asking.session import Session
from unwritten.findings import Finding, Findings
from unwritten.rules.parser import parse_model, parse_rule

ONE_SHIFT = parse_rule("for n in nurse, d in day: count(works(n, d, _)) <= 1")
FEW_NIGHTS = parse_rule('minimise 1: count(works(_, _, "N"))')


class Script(Learner):
    def __init__(self, questions):
        self.questions = questions

    def hear(self, exchanges):
        self.heard = exchanges

    def question(self):
        return next(iter(self.questions[len(self.heard) :]), None)

    def findings(self):
        agreed = [e.question.rule for e in self.heard if e.question.kind == "rule" and e.answer]
        return Findings(tuple(Finding(rule, 1) for rule in agreed))

    def unsettled(self):
        return 1 - len(self.heard) / len(self.questions)

    def suggestions(self, question):
        return (FEW_NIGHTS,)


def session_of(examples, questions, output=None):
    return Session(lambda given: Script(questions), examples, output=output)


def answers(session):
    return [exchange.answer for exchange in session.exchanges]


def ward_questions(ward):
    """The examples, and a question of each kind."""
    examples = read(ward / "year", {}, parse_model("unwritten 1\ndecide works(nurse, day, shift)"))
    about = {"instance": examples.items[0].instance}
    month = picks_of(about["instance"], examples.items[0].values)
    nurse, day, shift = month[0]
    other = ((nurse, day, "N" if shift != "N" else "L"), *month[1:])
    questions = [
        q.Valid((month[0], other[0]), ((nurse, day + 1, "E"),), **about),
        q.IsRule(ONE_SHIFT, **about),
        q.Equivalent((ONE_SHIFT,), **about),
        q.Score(month, **about),
        q.Compare((month, other), **about),
        q.Improve(month, **about),
        q.Critique(other, month, **about),
    ]
    return examples, {question.kind: question for question in questions}


def computers(folder):
    """A table, and a question that asks to improve its first row."""
    path = folder / "computers.csv"
    path.write_text("cpu,cores,price,quiet\nAMD,8,499.5,true\nIntel,4,300,false\nAMD,16,900,false\n")
    examples = read(path, {"layout": "table"})
    first = examples.items[0]
    return examples, q.Improve(picks_of(first.instance, first.values), instance=first.instance)
