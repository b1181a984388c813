"""Arguments that several subcommands share."""

import sys
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from tailsets.cli.console import say
from tailsets.io.suffixes import is_table

if TYPE_CHECKING:
    from tailsets.families import Family
    from tailsets.io.table import Table


def count(text: str) -> float:
    """A count as people type it, such as 1e6. The library refuses one that is not whole."""
    try:
        value = float(text)
    except ValueError:
        raise click.BadParameter(f"{text!r} is not a number such as 2000 or 1e6") from None
    return int(value) if value.is_integer() and abs(value) < 1e18 else value


class FamilyCommand(click.Command):
    """A command whose help names the built-in families. Only that help has to load them."""

    def format_epilog(self, ctx: click.Context, formatter: click.HelpFormatter) -> None:
        from tailsets.families import BUILT_IN

        self.epilog = (
            f"FAMILY is one of {', '.join(BUILT_IN)}; module:Class for your own; "
            "or, for tail and plan, the table of a finite family."
        )
        super().format_epilog(ctx, formatter)


PATH = click.Path(path_type=Path, readable=False)

family = click.argument("family")
max_mass = click.option("--max-mass", default=1.0, help="Keep only the sets of at most this mass.")
rel_error = click.option("--rel-error", default=0.05, help="The 95% half-width, as a share of the estimate.")
seed = click.option("--seed", default=0, type=click.IntRange(0), help="The same seed gives the same result.")
workers = click.option("--workers", default=1, help="Cores to use. The result does not depend on it.")
as_json = click.option("--json", "as_json", is_flag=True, help="Print the result as one JSON object.")
plot = click.option("--plot", type=PATH, metavar="FILE", help="Draw the result as .png, .pdf or .svg.")
skip_missing = click.option(
    "--skip-missing", is_flag=True, help="Leave out rows with a missing value, and say how many."
)


def side(default: str) -> Callable[[Any], Any]:
    text = "Count too many points in a set, too few, or either."
    return click.option("--side", default=default, metavar="upper|lower|both", help=text)


def family_named(name: str, max_mass: float) -> "Family":
    from tailsets import families

    if is_table(name) or name == "-":
        from tailsets.io.membership import load_truth_table, membership_in

        if max_mass != 1:
            raise ValueError(
                "--max-mass does not apply to a finite family: remove the larger sets from its file"
            )
        table = load_truth_table(name)
        finite = families.FiniteFamily(*membership_in(table))
        for note in table.notes:
            say(note)
        return finite
    if ":" in name:
        sys.path.append(str(Path.cwd()))
    return families.by_name(name, max_mass)


def names_in(table: "Table", words: Sequence[str]) -> list[str]:
    """Names typed one by one or with commas between. A name of the table that holds a comma stays whole."""
    whole = {name.casefold() for name in table.names}
    return [
        name for word in words for name in ([word] if word.casefold() in whole else word.split(",")) if name
    ]
