"""A clause that says how many true decisions of a pattern there are."""

from unwritten.rules.english.amounts import Amount
from unwritten.rules.english.clauses import PLAIN, REGION, Fillers, Frame, Kind, Phrase, Tone, is_plain
from unwritten.rules.english.words import is_coordinate, is_time, joined, listing


def tally(
    frame: Frame, fillers: Fillers, amount: Amount, tone: Tone = PLAIN, holder: int | None = None
) -> str:
    """Where subjects are what is counted, the `holder` is said to have them: `day 12 has 2 nurses`.

    Objects are counted only where each stands for one decision. Otherwise it is the times that are counted.
    """
    kinds = {i: filler for i, filler in fillers.items() if isinstance(filler, Kind)}
    leader = frame.leader(fillers)
    value = None if frame.value is None else fillers[frame.value]
    if isinstance(value, Phrase) and leader in kinds and not any(kind.narrowed for kind in kinds.values()):
        where = joined(
            *(kind.within for kind in kinds.values()), frame.adjuncts(fillers, frame.value, *kinds)
        )
        text = joined(value.text, tone.verb("occur"), amount.times, where)
    elif leader not in kinds:
        text = _of_one(frame, fillers, kinds, amount, tone)
    elif len(kinds) > 1:
        text = _of_many(frame, fillers, kinds, amount, tone)
    elif holder is not None and isinstance(owner := fillers[holder], Phrase):
        verb = "needs" if tone.must and not tone.limiting else tone.verb("have")
        text = joined(
            owner.text, verb, kinds[leader].counted(amount).text, frame.adjuncts(fillers, leader, holder)
        )
    else:
        text = frame.clause({**fillers, leader: kinds[leader].counted(amount)}, tone)
    return text + amount.tail


def _of_one(frame: Frame, fillers: Fillers, kinds: dict[int, Kind], amount: Amount, tone: Tone) -> str:
    """One subject's decisions."""
    if len(kinds) == 1 and not kinds.keys() & frame.roles:
        return frame.clause({**fillers, **{i: kind.counted(amount) for i, kind in kinds.items()}}, tone)
    target, others = frame.object, [kind for i, kind in kinds.items() if i != frame.object]
    if target in kinds and not kinds[target].labels and len(others) == 1 and is_time(others[0].noun):
        # `On a weekend day` would seem to set a limit for each.
        times = {i: Phrase(k.many) for i, k in kinds.items() if i != target and k.narrowed and not k.labels}
        text = frame.clause({**fillers, **times, target: kinds[target].counted(amount)}, tone)
        return f"{text} in all" if not (others[0].within or amount.tail) else text
    return frame.clause(fillers, tone, amount.times)


def _of_many(frame: Frame, fillers: Fillers, kinds: dict[int, Kind], amount: Amount, tone: Tone) -> str:
    """Several subjects' decisions, of which each subject may have several."""
    leader, target = frame.leader(fillers), frame.object
    subjects = kinds[leader]
    if all(kind.plain for kind in kinds.values()) and (REGION in fillers or leader in frame.roles):
        titles = [frame.title(i) for i in kinds]
        sort = Kind("pairing" if list(kinds) == frame.roles else "combination", after=f"of {listing(titles)}")
        which = (Kind("cell") if len(titles) == 2 and all(map(is_coordinate, titles)) else sort).counted(
            amount
        )
        return joined(which.text, tone.verb("be", which.many), "assigned", frame.adjuncts(fillers))
    if (
        subjects.plain
        and target in kinds
        and len(kinds) == 2
        and kinds[target].within
        and not kinds[target].narrowed
    ):
        which = Kind("assignment", after=f"of {subjects.some()} to {kinds[target].some()}").counted(amount)
        return joined(
            "there", tone.verb("be", which.many), which.text, frame.adjuncts(fillers, leader, target)
        )
    if subjects.plain and target is not None and not is_plain(head := fillers[target]):
        shared = "between them" if isinstance(head, Kind) else ""
        head = head.together() if isinstance(head, Kind) else head
        rest = joined("assigned", amount.times, shared, frame.adjuncts(fillers, target))
        return joined(head.text, tone.verb("be", head.many), rest)
    together = {**fillers, leader: subjects.together()}
    if target in kinds and kinds[target].plain and len(kinds) == 2 and not (subjects.within or amount.single):
        return frame.clause({**together, target: kinds[target].counted(amount)}, tone, "between them")
    return frame.clause(together, tone, f"{amount.times} between them")
