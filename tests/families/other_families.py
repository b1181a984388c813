"""Families that are not built in, written as their authors would."""

from itertools import product

import numpy as np

import tailsets as ts
from tailsets.families.boxes import Boxes
from tailsets.families.extents import FROM_ZERO, WHOLE, Extent


class CentredSquares(ts.BasicFamily):
    dimension = 2
    parameters = ("side",)

    def mass(self, sets):
        return sets[:, 0] ** 2

    def contains(self, sets, points):
        return side_through(points) <= sets

    def net(self, steps):
        return np.sqrt(np.linspace(0, 1, steps + 1))[:, None]

    def with_mass(self, mass, count):
        return np.sqrt([[mass]])

    def witnesses(self, points):
        return np.append(side_through(points), 0)[:, None]

    def worst(self, points, sign, beyond):
        sides = np.append(side_through(points), np.sqrt(self.max_mass))
        return best_of(self, np.concatenate([[0], sides, np.nextafter(sides, 0)])[:, None], points, sign)


class Slabs(Boxes):
    """[0, right] × [0, 1] × [floor, 1] in the cube: three axes, each with another extent."""

    extents = (FROM_ZERO, WHOLE, Extent(start_moves=True, end_moves=False))
    dimension = 3
    parameters = ("right", "floor")

    def worst(self, points, sign, beyond):
        short = 0 if sign > 0 else 1e-13
        rights, floors = np.append(points[:, 0] - short, [0, 1]), np.append(points[:, 2] + short, [0, 1])
        sets = np.array(list(product(rights.clip(0), floors.clip(max=1))))
        shrunk = np.column_stack([self.max_mass / (1 - floors).clip(self.max_mass), floors])
        return best_of(self, np.vstack([sets, shrunk]), points, sign)


def side_through(points):
    return 2 * abs(points - 0.5).max(axis=1)


def best_of(family, sets, points, sign):
    sets = sets[family.mass(sets) <= family.max_mass + 1e-12]
    deviations = sign * (family.contains(sets, points).mean(axis=1) - family.mass(sets))
    return deviations.max(), sets[deviations.argmax()]
