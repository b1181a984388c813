from tailsets.families.boxes import PlaneBoxes
from tailsets.families.extents import FROM_ZERO


class Quadrants(PlaneBoxes):
    """The sets [0, right] × [0, top] of the unit square."""

    extents = (FROM_ZERO, FROM_ZERO)
    dimension = 2
    vc_dimension = 2
    parameters = ("right", "top")
    axes = (0, 1)
