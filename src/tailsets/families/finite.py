"""A user's own sets, over finitely many atoms."""

from __future__ import annotations

from collections.abc import Callable

import numpy as np
from numpy.typing import ArrayLike

from tailsets import checks
from tailsets.families import ties
from tailsets.families.base import MASS_TOLERANCE, BasicFamily, Piece
from tailsets.families.net import Design, ListedNet, Net, Survey
from tailsets.families.spaces import Array, Atoms

MOST_ENTRIES = 200_000_000
MOST_SETS = 100_000
_MOST_COMPARED = 256


class FiniteFamily(BasicFamily):
    """The rows of a boolean (sets × atoms) array. `weights` are the atoms' probabilities, equal by default.

    A sample is a list of atom indices.
    """

    dimension = 1
    parameters = ("index",)

    def __init__(self, membership: ArrayLike, weights: ArrayLike | None = None) -> None:
        self.membership = _checked_membership(membership)
        self._atoms = Atoms(tuple(_checked_weights(weights, self.membership.shape[1]).tolist()))
        weights = self._atoms.weights
        self._mass = np.array([weights[row].sum() if weights[~row].any() else 1.0 for row in self.membership])
        object.__setattr__(self, "max_mass", float(self._mass.max()))

    __eq__ = object.__eq__
    __hash__ = object.__hash__

    def __repr__(self) -> str:
        return "FiniteFamily({} sets on {} atoms)".format(*self.membership.shape)

    @property
    def space(self) -> Atoms:
        return self._atoms

    @property
    def size(self) -> float:
        return len(self.membership)

    def mass(self, sets: Array) -> Array:
        return self._mass[sets[:, 0].astype(int)]

    def contains(self, sets: Array, points: Array) -> Array:
        return self.membership[np.ix_(sets[:, 0].astype(int), points[:, 0])]

    def net(self, steps: int) -> Array:
        return np.arange(self.size, dtype=float)[:, None]

    def witnesses(self, points: Array) -> Array:
        return self.net(1)

    def mass_ranges(self) -> Array:
        return np.unique(self._mass)[:, None].repeat(2, axis=1)

    def with_mass(self, mass: float, count: int) -> Array:
        return self.net(1)[abs(self._mass - mass) <= MASS_TOLERANCE]

    def counter(self, sets: Array) -> Callable[[Array], Array]:
        rows = self.membership[sets[:, 0].astype(int)]
        return lambda points: np.einsum("ij,j->i", rows, np.bincount(points[:, 0], minlength=rows.shape[1]))

    def worst(self, points: Array, sign: int, beyond: float) -> tuple[float, ArrayLike]:
        deviation = sign * (self.counter(self.net(1))(points) / len(points) - self._mass)
        return deviation.max(), [ties.first_greatest(deviation)]

    def counting_net(self, pieces: tuple[Piece, ...]) -> type[Net]:
        return AtomNet


class AtomNet(ListedNet):
    """The whole family is its own net, and a sample is a count for each atom."""

    def _build(self, design: Design) -> None:
        families = [piece.family for piece in self.pieces if isinstance(piece.family, FiniteFamily)]
        self._list([family.net(1) for family in families])
        self.steps = design.steps
        self._first = np.cumsum([0, *(len(family.membership) for family in families)])
        membership = np.concatenate(
            [f.membership != piece.complement for f, piece in zip(families, self.pieces, strict=True)]
        )
        # Atoms that no set tells apart are one atom.
        packed = np.ascontiguousarray(np.packbits(membership, axis=0).T)
        columns = packed.view(f"V{packed.shape[1]}")[:, 0]
        _, distinct, merged = np.unique(columns, return_index=True, return_inverse=True)
        self._weights = ties.without_last_bits(np.bincount(merged, families[0].space.weights))
        # Single precision is twice as fast, and counts exactly up to 2²⁴.
        self._membership = membership[:, distinct].astype("f4" if self.question.n <= 2**24 else "f8")
        self.batch = int(np.clip(2_000_000 // max(self._membership.shape), 16, 1024))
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
        nearness = np.exp(-distance.clip(0) * self.steps / 4)
        nearness[np.arange(0, len(mass), stride), np.arange(len(others))] = 0
        return 1 + stride * nearness.sum(axis=1)

    def survey(self, sets: Array, counts: Array, rng: np.random.Generator, listing: bool) -> Survey:
        n = self.question.n
        chosen = self._membership[self._first[sets[:, 0].astype(int)] + sets[:, 1].astype(int)]
        atoms = self._spread(counts, chosen, rng) + self._spread(n - counts, 1 - chosen, rng)
        seen = atoms.astype(self._membership.dtype) @ self._membership.T
        exceeds = (seen - n * self.classes.mass > self.question.target).any(axis=1)
        return self._report(exceeds, seen[exceeds & listing])

    def _spread(self, counts: Array, allowed: Array, rng: np.random.Generator) -> Array:
        chances = allowed * self._weights
        return rng.multinomial(counts, chances / chances.sum(axis=1, keepdims=True).clip(1e-300))


def _checked_membership(membership: ArrayLike) -> Array:
    array = np.asarray(membership)
    if array.ndim != 2 or not 0 < array.size <= MOST_ENTRIES:
        raise ValueError(
            f"membership must be a (sets × atoms) array of 1 to {MOST_ENTRIES:,} entries, not {array.shape}"
        )
    checks.whole("the number of sets in membership", len(array), 1, MOST_SETS)
    if array.dtype != bool and not ((array == 0) | (array == 1)).all():
        raise ValueError("membership must hold only True and False, or 1 and 0")
    return np.array(array, dtype=bool, order="C")


def _checked_weights(weights: ArrayLike | None, atoms: int) -> Array:
    array = np.full(atoms, 1 / atoms) if weights is None else np.asarray(weights, dtype=float)
    if array.shape != (atoms,) or not (array >= 0).all() or not abs(array.sum() - 1) < 1e-6:
        raise ValueError(f"weights must be {atoms} probabilities, one for each atom, that add up to 1")
    return array / array.sum()
