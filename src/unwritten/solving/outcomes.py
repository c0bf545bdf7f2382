"""What a search can end in. No answer in time is not the same as no solution."""

from dataclasses import dataclass

from unwritten.ground.rows import Floats


@dataclass(frozen=True, eq=False)
class Found:
    """`values` are laid out as an example's. `proven` says, for each cost in turn, that none is lower.

    If `cornered`, that is proven only for the ranges and steps where the solver can look.
    """

    values: Floats
    proven: tuple[bool, ...] = ()
    cornered: bool = False

    @property
    def optimal(self) -> bool:
        return all(self.proven)


@dataclass(frozen=True)
class Impossible:
    """It is proven that there are no such values. `core` has assumed literals that suffice for the proof."""

    core: tuple[int, ...] = ()


@dataclass(frozen=True)
class Unknown:
    """The work or the time ran out first. If `cornered`, there is none where the solver can look."""

    cornered: bool = False


Outcome = Found | Impossible | Unknown
