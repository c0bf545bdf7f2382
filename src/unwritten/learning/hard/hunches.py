"""Candidates that fall a little short, and that a reasonable person might confirm."""

import heapq

from unwritten.evidence.candidate import Candidate
from unwritten.evidence.weighing import Evidence, weigh
from unwritten.learning.hard.selection import MARGIN, Selection

MOST_HUNCHES = 10
# A hunch's evidence exceeds its price by this many bits, so that chance alone seldom gives one.
_MARGIN = 0.0
# Most plans limit their plain counts, so a few such limits are offered on less evidence.
_PLAIN_SHORTFALL, _PLAIN_BITS, _MOST_PLAIN = 5.0, 0.4, 2


def hunches(selection: Selection) -> dict[Candidate, Evidence]:
    """Best first, each judged given those before it.

    A plain count is judged given the plain counts alone: a more elaborate guess must not hide it.
    """

    def lead(candidate: Candidate, evidence: Evidence) -> float:
        return selection.gain(candidate, evidence) + MARGIN - _MARGIN

    def is_hopeful(candidate: Candidate, evidence: Evidence) -> bool:
        shortfall = _PLAIN_SHORTFALL * candidate.nature.is_plain
        return evidence.bits >= _PLAIN_BITS and lead(candidate, evidence) >= -shortfall

    heap = [
        (-lead(c, e), i, -1, c)
        for i, (c, e) in enumerate(selection.last_seen.items())
        if c not in selection.accepted and not c.exceptions and not c.era and is_hopeful(c, e)
    ]
    heapq.heapify(heap)
    found: dict[Candidate, Evidence] = {}
    latest: dict[Candidate, Evidence] = {}
    weak = 0
    while heap and len(found) < MOST_HUNCHES and weak < _MOST_PLAIN and not selection.effort.expired:
        behind, i, weighed_at, candidate = heapq.heappop(heap)
        if weighed_at == len(found):
            found[candidate] = latest[candidate]
            weak += behind > 0
            continue
        given = [c for c in found if c.nature.is_plain or not candidate.nature.is_plain]
        latest[candidate] = evidence = weigh(candidate, selection.alternatives(also=given))
        if is_hopeful(candidate, evidence):
            heapq.heappush(heap, (-lead(candidate, evidence), i, len(found), candidate))
    return found
