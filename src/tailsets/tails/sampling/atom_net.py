"""The net of a finite family: all its sets. A sample is a count for each atom, so no point is drawn."""

from typing import cast

import numpy as np

from tailsets.families import ties
from tailsets.families.arrays import Array, distinct_rows
from tailsets.families.base import Family, Piece
from tailsets.families.spaces import Atoms
from tailsets.families.structures import ListedSets
from tailsets.tails.sampling.net import Design, ListedNet, Survey

_MOST_COMPARED = 256
# Sets this many steps apart count as 1/e of a twin. benchmarks/tuning.py tries others.
TWIN_STEPS = 4.0


class AtomNet(ListedNet):
    @staticmethod
    def suits(family: Family, finds_worst: bool) -> bool:
        listed = all(isinstance(piece.family.structure(), ListedSets) for piece in family.pieces)
        return listed and isinstance(family.space, Atoms) and not finds_worst

    def _build(self, design: Design) -> None:
        memberships = [_membership(piece) for piece in self.pieces]
        self._list([np.arange(len(rows), dtype=float)[:, None] for rows in memberships])
        self.steps = design.steps
        self._first = np.cumsum([0, *map(len, memberships)])
        # Atoms that no set tells apart are one atom.
        columns, merged = distinct_rows([np.concatenate(memberships).T], len(self.sets))
        weights = cast(Atoms, self.question.family.space).weights
        self._weights = ties.without_last_bits(np.bincount(merged, weights))
        # Single precision is twice as fast, and counts exactly up to 2²⁴.
        self._membership = columns.T.astype("f4" if self.question.n <= 2**24 else "f8")
        self.batch = self._batch_of(max(self._membership.shape), 16, 1024)
        # Among twins, one may exceed alone while the rest just fail, so those below ε must count too.
        twins = self._twins()
        floor = np.where(ties.floors(twins) < 2, self.question.target, -np.inf)
        self.classes = self.classes._replace(floor=floor, discount=np.log(twins))

    def _twins(self) -> Array:
        """About how many sets lie within a few steps of each, itself included.

        Without this discount a crowd of near copies takes every draw, and a lone set goes unseen.
        """
        mass, stride = self.classes.mass, 1 + len(self.sets) // _MOST_COMPARED
        # Whole numbers add up exactly in any order, so every machine gets the same discounts.
        others = self._membership[::stride] * np.round(self._weights * 2**22).astype(self._membership.dtype)
        distance = mass[:, None] + mass[::stride] - 2 * (self._membership @ others.T) / 2**22
        nearness = np.exp(-distance.clip(0) * self.steps / TWIN_STEPS)
        nearness[np.arange(0, len(mass), stride), np.arange(len(others))] = 0
        return 1 + stride * nearness.sum(axis=1)

    def survey(self, sets: Array, counts: Array, rng: np.random.Generator, listing: bool) -> Survey:
        n = self.question.n
        chosen = self._membership[self._first[sets[:, 0].astype(int)] + sets[:, 1].astype(int)]
        atoms = self._spread(counts, chosen, rng) + self._spread(n - counts, 1 - chosen, rng)
        seen = atoms.astype(self._membership.dtype) @ self._membership.T
        exceeds = np.logical_or.reduce(self._exceeding(seen), axis=1)
        return self._report(exceeds, seen[exceeds & listing])

    def _spread(self, counts: Array, allowed: Array, rng: np.random.Generator) -> Array:
        """For each sample, the counts of the atoms when so many points fall on the allowed ones."""
        chances = allowed * self._weights
        return rng.multinomial(counts, chances / chances.sum(axis=1, keepdims=True).clip(1e-300))

    def _exceeding(self, counts: Array) -> Array:
        """Which of these (samples × sets) counts are beyond their set's threshold."""
        return counts - self.question.n * self.classes.mass > self.question.target


def _membership(piece: Piece) -> Array:
    return cast(ListedSets, piece.family.structure()).membership != piece.complement
