"""Users' text stays text in a spreadsheet, which takes a cell for a formula by its first character."""

import re

from tailsets.io.cells import PLAIN


def as_text(cell: str) -> str:
    """A cell for CSV output, with an apostrophe before what a spreadsheet would run as a formula."""
    is_formula = cell.startswith(("=", "+", "-", "@", "\t", "\r")) and not re.fullmatch(f"{PLAIN}|-", cell)
    return "'" + cell if is_formula else cell
