"""What a suite is made of."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from pathlib import Path

from bench import BUILD, SHARED
from bench.problems.dataset import Dataset
from bench.product import Learned, Product


class Skipped(Exception):
    """Something that a case needs is absent."""


@dataclass(frozen=True)
class Bench:
    """The settings of one run of the benchmark."""

    product: Product
    build: Path = BUILD
    public: Path = SHARED
    seed: int = 0
    peer_cap: float | None = None
    """Seconds that a peer is given, or None to leave peers out."""
    _learned: dict[str, Learned] = field(default_factory=dict)

    def folder(self, name: str) -> Path:
        (self.build / name).mkdir(parents=True, exist_ok=True)
        return self.build / name

    def shared(self, path: str) -> Path:
        if not (self.public / path).exists():
            raise Skipped(f"../shared/data/{path} is absent")
        return self.public / path

    def make(self, dataset: Dataset) -> Path:
        return dataset.make(self.folder(dataset.name), self.seed)

    def learn(self, name: str, *arguments: object) -> Learned:
        """Learn into NAME/learned.rules, once a run however many cases ask for that name."""
        if name not in self._learned:
            self._learned[name] = self.product.learn(self.folder(name) / "learned.rules", *arguments)
        return self._learned[name]

    def learn_dataset(self, dataset: Dataset) -> Learned:
        return self.learn(dataset.name, self.make(dataset) / "train")


@dataclass(frozen=True)
class Result:
    cells: dict[str, str]
    """The measurements, by column heading."""
    shortfalls: Sequence[str] = ()
    """The parts of the target that were missed."""
    unmeasured: str = ""
    """A part of the target that this run could not judge."""


@dataclass(frozen=True)
class Case:
    name: str
    target: str
    run: Callable[[Bench], Result]
    paper: str = ""
    """The published figure, where there is one."""
