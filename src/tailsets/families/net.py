"""A net of a family, and what it sees of samples that crowd one of its sets.

A set's *excess* is its count less n times its mass. Nets name a set by a row: the index of its
piece, then its parameters.
"""

from abc import ABC, abstractmethod
from collections.abc import Callable
from dataclasses import dataclass
from typing import ClassVar, NamedTuple

import numpy as np

from tailsets.families import ties
from tailsets.families.base import Family, Member, Piece
from tailsets.families.spaces import Array
from tailsets.families.ties import tie_margin


@dataclass(frozen=True)
class Question:
    """Does some set of `family` hold more than its mass plus `eps` of a sample of size `n`?"""

    family: Family
    n: int
    eps: float
    # If given, the worst set must also pass this test.
    condition: Callable[[Member], bool] | None = None

    @property
    def target(self) -> float:
        """The excess to beat."""
        return self.n * self.eps + tie_margin(self.n)


class TooFineError(ValueError):
    def __init__(self, question: Question) -> None:
        super().__init__(
            f"max_mass must be larger, or eps further from 1: the sets of {question.family} that matter "
            f"at n = {question.n:,} and eps = {question.eps:g} are too small to simulate"
        )


class Design(NamedTuple):
    """What is asked of a net."""

    steps: int  # neighbours differ by a mass of about 1/steps
    masses: tuple[float, float] = (0.0, 1.0)  # only members with these masses need to be covered
    crowding: float = 1.0  # the density of points inside a set that exceeds


class Classes(NamedTuple):
    """Net sets, in classes of about equal mass."""

    mass: Array
    multiplicity: Array  # the number of sets
    floor: Array  # in a sample that exceeds, some net set has an excess above its floor
    discount: Array  # −ln of how much a set should count: less if it breaks a bound, or has near twins


class Survey(NamedTuple):
    """For each sample, whether it exceeds and, if so, its net sets above their floor.

    Those of sample i are the entries from `starts[i]` up to `starts[i + 1]`.
    """

    exceeds: Array
    starts: Array
    excess: Array
    discount: Array


class Net(ABC):
    """Sets that come close to every member of the family."""

    classes: Classes
    steps: int  # may be fewer than were asked for
    batch: int  # a good number of samples for one survey
    most_points: ClassVar[int] = 10**9

    def __init__(self, question: Question, design: Design) -> None:
        self.question = question
        self.pieces = question.family.pieces
        self.row_length = 1 + question.family.freedom
        self._build(design)

    @abstractmethod
    def _build(self, design: Design) -> None: ...

    @abstractmethod
    def pick(self, classes: Array, rng: np.random.Generator) -> tuple[Array, Classes]:
        """A set drawn from each class, and its own facts; its multiplicity is 1 over its chance."""

    @abstractmethod
    def survey(self, sets: Array, counts: Array, rng: np.random.Generator, listing: bool) -> Survey:
        """Draw a sample for each set, with that count inside it. Net sets are listed only if `listing`."""

    @staticmethod
    def edge(member: Member) -> float:
        """The mass that one step moves at the edge of such a set, in units of 1/steps."""
        return 1.0

    def rows(self, index: int, sets: Array) -> Array:
        """Sets of the piece `index`, as rows of the net."""
        rows = np.zeros((len(sets), self.row_length))
        rows[:, 0], rows[:, 1 : 1 + sets.shape[1]] = index, sets
        return rows

    def row(self, member: Member) -> Array:
        return self.rows(self.pieces.index(member.piece), np.array([member.row]))[0]


class ListedNet(Net):
    """A net that stores each of its sets, as a class of its own."""

    def _list(self, sets: list[Array]) -> None:
        self.sets = np.concatenate([self.rows(index, rows) for index, rows in enumerate(sets)])
        masses = [piece.flip(piece.family.mass(rows)) for piece, rows in zip(self.pieces, sets, strict=True)]
        mass = np.concatenate(masses)
        self.classes = Classes(mass, *(np.full_like(mass, value) for value in (1, -np.inf, 0)))

    def pick(self, classes: Array, rng: np.random.Generator) -> tuple[Array, Classes]:
        return self.sets[classes], Classes(*(column[classes] for column in self.classes))

    def _report(self, exceeds: Array, counts: Array) -> Survey:
        """The survey, from the counts of every net set in each sample that exceeds."""
        excess = counts.reshape(-1, len(self.sets)) - self.question.n * self.classes.mass
        above = excess > self.classes.floor
        lengths = np.zeros(len(exceeds) + 1, dtype=np.int64)
        lengths[1 + np.flatnonzero(exceeds)[: len(above)]] = above.sum(axis=1)
        return Survey(exceeds, lengths.cumsum(), excess[above], self.classes.discount[above.nonzero()[1]])


class PointNet(ListedNet):
    """The net of any family: it draws all n points and asks for their worst set."""

    most_points = 10**6
    most_sets = 200_000

    def _build(self, design: Design) -> None:
        self.steps = min(8, design.steps)
        # Growing the net in stages never builds one far too large to keep.
        while True:
            everything = [piece.family.net(self.steps) for piece in self.pieces]
            sets = [self._wanted(*pair, design.masses) for pair in zip(self.pieces, everything, strict=True)]
            size = max(sum(map(len, sets)), sum(map(len, everything)) / 20)
            steps = min(
                design.steps,
                ties.floor(self.steps * (self.most_sets / size) ** (1 / self.question.family.freedom)),
            )
            if steps <= self.steps:
                return self.keep(sets)
            self.steps = steps

    def _wanted(self, piece: Piece, sets: Array, masses: tuple[float, float]) -> Array:
        mass = piece.family.mass(sets)
        wanted = ties.at_most(masses[0] - 2 / self.steps, piece.flip(mass))
        wanted &= ties.at_most(piece.flip(mass), masses[1] + 2 / self.steps)
        wanted &= ties.at_most(mass, piece.family.max_mass)
        return sets[wanted] if wanted.any() else sets[[ties.first_greatest(-mass)]]

    def keep(self, sets: list[Array]) -> None:
        """Make these sets, an array for each piece, the whole net."""
        self.by_piece = sets
        self._list(sets)
        self.batch = int(np.clip(2_000_000 // len(self.sets), 4, 32))
        self._counters = [
            (piece, piece.family.counter(rows))
            for piece, rows in zip(self.pieces, sets, strict=True)
            if len(rows)
        ]

    def survey(self, sets: Array, counts: Array, rng: np.random.Generator, listing: bool) -> Survey:
        question, exceeds, seen = self.question, np.zeros(len(sets), dtype=bool), [np.zeros(0)]
        for index, (row, inside) in enumerate(zip(sets, counts.tolist(), strict=True)):
            points = self.pieces[int(row[0])].member(row[1:]).draw(inside, question.n - inside, rng)
            deviation, worst = question.family.worst_set(points, beyond=question.eps)
            exceeds[index] = question.n * deviation > question.target and (
                question.condition is None or question.condition(worst)
            )
            if exceeds[index] and listing:
                seen += [piece.flip(count(points), question.n) for piece, count in self._counters]
        return self._report(exceeds, np.concatenate(seen))


def net_type(question: Question) -> type[Net]:
    """The fastest kind of net that can answer the question."""
    pieces = question.family.pieces
    return (question.condition is None and pieces[0].family.counting_net(pieces)) or PointNet
