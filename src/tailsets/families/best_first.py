"""The order in which a branch-and-bound search takes its open branches, within a limit on memory.

Taking the highest bound first visits the fewest branches. But where many sets are nearly as bad as the
worst, as among evenly spread points, they pile up without end. So once the heap is crowded, the latest
branches come first, and the search finishes one subtree at a time while the heap stays as it is.

A heap's entries start with (tier, −bound). Those of the tier `BY_BOUND` come last.
"""

from tailsets.jit import inlined

BY_BOUND = 0
# So few points are searched in a moment, wherever they lie.
FEW_POINTS = 100


@inlined
def next_tier(tier: int, crowded: bool) -> int:
    """The tier of the branches that come from one of this tier."""
    return tier - 1 if crowded else BY_BOUND
