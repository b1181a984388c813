"""Which questions have an exact answer."""

from tailsets.families import Arcs, HalfLines, Intervals, Rectangles
from tailsets.families.net import Question
from tailsets.tails.exact import arc_log_tail, half_line_log_tail


def exact_log_tail(question: Question) -> float | None:
    """ln ρ where a law is known."""
    pieces, n, eps = question.family.pieces, question.n, question.eps
    # These shrink onto a single point, whose excess is 1.
    if question.target < 1 and any(
        type(piece.family) in (Intervals, Arcs, Rectangles) and not piece.complement for piece in pieces
    ):
        return 0.0
    family, sides = pieces[0].family, {piece.complement for piece in pieces}
    if any(piece.family != family for piece in pieces):
        return None
    if type(family) is HalfLines:
        side = "both" if len(sides) == 2 else "lower" if True in sides else "upper"
        return half_line_log_tail(n, eps, family.max_mass, side)
    # The complement of an interval is an arc, so both sides of the intervals are the arcs.
    if family == Arcs() or (family == Intervals() and len(sides) == 2):
        return arc_log_tail(n, eps)
    return None
