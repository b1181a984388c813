"""The net of a finite family: all its sets. A sample is a count for each atom, so no point is drawn.

With f = 1 for the sets that exceed, this is the classical sampler of a union, and Z is ΣP over their
number. It fails where sets have near twins. A crowd of them takes every draw, so that a lone set goes
unseen: hence a set's weight is shared among its twins. And one twin may exceed alone while the rest just
fail, which would make a rare, huge Z: hence a set with twins counts a little below its threshold too.
In a rare set those counts are too common for that, and the error allows for such a draw instead.
"""

from typing import cast

import numpy as np

from tailsets.families import ties
from tailsets.families.arrays import Array, chunks, distinct_rows
from tailsets.families.base import Family, Piece
from tailsets.families.spaces import Atoms
from tailsets.families.structures import ListedSets
from tailsets.tails.sampling.net import Design, ListedNet, Survey

# Twins are counted among so many evenly spaced sets, which costs as much as a quarter of a batch.
_MOST_COMPARED = 256
# Sets this many steps apart count as 1/e of a twin. benchmarks/tuning.py tries others.
TWIN_STEPS = 4.0
# Sets so many times further apart are no twins at all.
_FAR = 32.0
# Counts below the threshold may be e² times more common than the number of twins warrants.
_SPARE_DEPTH = 2.0
_NEGLIGIBLE_SHARE = 1e-4  # of the tail: as little as the pruning of boxes may lose


class AtomNet(ListedNet):
    smooth = False

    @staticmethod
    def suits(family: Family, finds_worst: bool) -> bool:
        listed = all(isinstance(piece.family.structure(), ListedSets) for piece in family.pieces)
        return listed and isinstance(family.space, Atoms) and not finds_worst

    def _build(self, design: Design) -> None:
        self.steps = design.steps
        memberships = [_membership(piece) for piece in self.pieces]
        self._first = np.cumsum([0, *map(len, memberships)])
        weights = cast(Atoms, self.question.family.space).weights
        # Atoms that no set tells apart are one atom, and sets that no atom tells apart are one set.
        columns, atom_of = distinct_rows([np.concatenate(memberships).T[weights > 0]], self._first[-1])
        self._weights = ties.without_last_bits(np.bincount(atom_of, weights[weights > 0]))
        kept, self._place_of = _first_of_equals(columns.T)
        by_piece = np.split(kept, kept.searchsorted(self._first[1:-1]))
        self._list([(rows - first)[:, None] for rows, first in zip(by_piece, self._first[:-1], strict=True)])
        # Single precision is twice as fast, and counts exactly up to 2²⁴.
        self._membership = columns.T[kept].astype("f4" if self.question.n <= 2**24 else "f8")
        self.batch = self._batch_of(max(self._membership.shape), 16, 1024)
        self._twins, self._needed = self._count_twins(), np.floor(self._threshold()) + 1
        self.classes = self.classes._replace(floor=self._floors(), discount=np.log(self._twins))

    def _threshold(self) -> Array:
        """The count that each set has to beat."""
        return self.question.n * self.classes.mass + self.question.target

    def _count_twins(self) -> Array:
        """About how many sets lie within a few steps of each, itself included."""
        stride = 1 + len(self.sets) // _MOST_COMPARED
        # Whole numbers add up exactly in any order, so every machine gets the same distances.
        lengths = (self._weights * (self.steps / TWIN_STEPS)).clip(max=_FAR)
        unit = 2.0 ** (np.frexp(lengths.sum())[1] - 40)
        lengths = np.round(lengths / unit)
        others = self._membership[::stride] * lengths
        compared, own_of_others, twins = np.arange(0, len(self.sets), stride), others.sum(axis=1), []
        for part in chunks(np.arange(len(self.sets)), max(others.shape)):
            rows = self._membership[part]
            shared = rows @ others.T
            distances = (rows @ lengths)[:, None] + own_of_others - 2 * shared
            # Rare sets are all close to one another, but are twins only as far as they overlap.
            nearness = np.exp(-unit * distances) * shared / (shared + distances).clip(1)
            nearness[part[:, None] == compared] = 0
            twins.append(1 + stride * nearness.sum(axis=1))
        return np.concatenate(twins)

    def _steepness(self) -> Array:
        """θ, where one point less than a set needs is e^θ times more common. In a rare set it is huge."""
        n, mass = self.question.n, self.classes.mass
        with np.errstate(divide="ignore", invalid="ignore"):
            return np.log(self._needed * (1 - mass) / ((n - self._needed + 1) * mass))

    def _floors(self) -> Array:
        """The threshold, less some counts for a set with twins; ∞ for a set that cannot exceed.

        Going down to counts that are so many times more common costs that factor in missed draws, and can
        save at most the number of twins in Z.
        """
        theta, floors = self._steepness(), self._threshold() - self.question.n * self.classes.mass
        crowded = (ties.floors(self._twins) >= 2) & (theta > 0)
        floors[crowded] -= ties.floors((_SPARE_DEPTH + np.log(self._twins[crowded])) / theta[crowded])
        return np.where((self._needed <= self.question.n) & (self.classes.mass > 0), floors, np.inf)

    def leverage(self, chances: Array) -> float:
        """A set that exceeds alone has Σ f = 1/twins, plus about e^(−2θ) from the twins that just fail."""
        # Even if each of its sets always exceeded alone, a crowd would hold only this share of the tail.
        matters = chances * self._twins**2 > _NEGLIGIBLE_SHARE
        lone = np.minimum(np.log(self._twins[matters]), 2 * self._steepness()[matters])
        return float(np.exp(lone.max(initial=0)))

    def survey(self, sets: Array, counts: Array, rng: np.random.Generator, listing: bool) -> Survey:
        n = self.question.n
        pieces, indices = sets.astype(int).T
        chosen = self._membership[self._place_of[self._first[pieces] + indices]]
        atoms = self._spread(counts, chosen, rng) + self._spread(n - counts, 1 - chosen, rng)
        seen = atoms.astype(self._membership.dtype) @ self._membership.T
        exceeds = np.logical_or.reduce(seen >= self._needed, axis=1)
        return self._report(exceeds, seen[exceeds & listing])

    def _spread(self, counts: Array, allowed: Array, rng: np.random.Generator) -> Array:
        """For each sample, the counts of the atoms when so many points fall on the allowed ones."""
        chances = allowed * self._weights
        return rng.multinomial(counts, chances / chances.sum(axis=1, keepdims=True).clip(1e-300))


def _first_of_equals(rows: Array) -> tuple[Array, Array]:
    """The indices of the rows that repeat no earlier one, and for each row the place of its like in them."""
    _, first, like = np.unique(
        distinct_rows([rows], rows.shape[1])[1], return_index=True, return_inverse=True
    )
    kept = np.sort(first)
    return kept, kept.searchsorted(first[like])


def _membership(piece: Piece) -> Array:
    return cast(ListedSets, piece.family.structure()).membership != piece.complement
