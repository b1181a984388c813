"""`tailsets detect`: score a table's rows and flag the anomalous ones."""

import re
import sys
from pathlib import Path
from typing import TYPE_CHECKING, TextIO

import click
import numpy as np

import tailsets as ts
from tailsets import checks
from tailsets.cli import files, options
from tailsets.cli.console import json_text, progress, say
from tailsets.cli.verdicts import Verdicts

if TYPE_CHECKING:
    from tailsets.io.table import Table

_ROWS_AT_ONCE = 10_000
ADDED = ("score", "anomaly", "blame")
NEEDS_QUOTES = re.compile(r'[",\n]')


@click.command()
@click.argument("train", type=options.PATH)
@click.argument("new", type=options.PATH, required=False)
@click.option("--columns", multiple=True, metavar="NAME...", help="Score these, not all columns of numbers.")
@click.option("--exclude", multiple=True, metavar="NAME...", help="Do not score these.")
@click.option("--false-alarm-rate", default=0.01, help="The chance that a normal row is flagged.")
@options.skip_missing
@click.option("--output", "-o", type=options.PATH, metavar="FILE", help="Write the rows to this file.")
@options.plot
@options.as_json
def detect(
    train: Path,
    new: Path | None,
    columns: tuple[str, ...],
    exclude: tuple[str, ...],
    false_alarm_rate: float,
    skip_missing: bool,
    output: Path | None,
    plot: Path | None,
    as_json: bool,
) -> None:
    """Flag the rows of a table that are extreme in an unusual way.

    Learns from TRAIN, whose rows should be mostly normal. Writes the rows of NEW as CSV with three more
    columns: score (low is anomalous), anomaly (1 or 0) and blame (the columns that make it so). Text and
    dates are carried along. Without NEW, each row of TRAIN is judged against the others, and about the
    false-alarm rate's share of them is flagged even in clean data.

    \b
    Examples:
      tailsets detect readings.csv --exclude id > scores.csv
      tailsets detect train.csv new.csv --false-alarm-rate 0.001 --output scores.csv
      tailsets detect train.csv new.csv --columns flow pressure --plot scores.png
    """
    if new == train:  # Standard input can be read only once.
        new = None
    checks.fraction("--false-alarm-rate", false_alarm_rate)
    files.check_outputs([train, new or train], output, plot)
    with progress("Reading and scoring"):
        training = files.load(train)
        chosen = training.numeric_columns(
            options.names_in(training, columns), options.names_in(training, exclude)
        )
        verdicts = _judge(
            training, files.load(new) if new else training, chosen, false_alarm_rate, skip_missing
        )
    _report(verdicts, false_alarm_rate, chosen_by_user=bool(columns))
    if plot:
        from tailsets.cli import plots

        plots.save(plot, plots.detection, verdicts)
    if output:
        with files.writing(output) as draft, draft.open("w", encoding="utf-8", newline="") as stream:
            _write_rows(verdicts, stream)
    if as_json:
        _print_record(verdicts, false_alarm_rate)
    elif not output:
        _write_rows(verdicts, sys.stdout)


def _judge(training: "Table", table: "Table", chosen: list[str], rate: float, skip_missing: bool) -> Verdicts:
    columns = [table.find(name) for name in chosen]
    known = values = training.numbers(chosen, allow_missing=True)
    usable = complete = files.complete_rows(training, chosen, known, skip_missing)
    if table is not training:
        values = table.numbers(columns, allow_missing=True)
        complete = files.complete_rows(table, columns, values, skip_missing)
    if len(usable) < 2:
        raise training.error("the detector needs at least 2 rows to learn from")
    known, X = known[usable], values[complete]
    detector = ts.ExtremeDetector(false_alarm_rate=rate).fit(known)
    scores = np.full(len(table), np.nan)
    if np.array_equal(known, X):  # Also a copy of the training table, whose rows would vouch for themselves.
        scores[complete] = detector.training_scores_
        flagged = np.flatnonzero(detector.training_anomalies_)
        threshold = detector.training_scores_[~detector.training_anomalies_].min()
        culprits = detector.explain(X, training=True, rows=flagged)
    else:
        scores[complete] = detector.score_samples(X)
        threshold = detector.offset_
        flagged = np.flatnonzero(scores[complete] < threshold)
        culprits = detector.explain(X[flagged])
    blame = {int(row): [columns[j] for j in js] for row, js in zip(complete[flagged], culprits, strict=True)}
    return Verdicts(table, columns, values, scores, threshold, blame)


def _report(verdicts: Verdicts, rate: float, chosen_by_user: bool) -> None:
    from tailsets.io.cells import listing

    table, used = verdicts.table, set(verdicts.columns)
    say(f"scored the columns {listing(verdicts.columns, 40)}")
    if others := [name or "(unnamed)" for name in table.names if name not in used]:
        say(f"carried along, not scored: {listing(others, 40)}")
    for name, column in zip(verdicts.columns, verdicts.values.T, strict=True):
        if not chosen_by_user and len(column) > 9 and (np.diff(column) == 1).all():
            say(f"warning: column {name!r} only counts the rows; leave it out with --exclude")
    scored = np.count_nonzero(~np.isnan(verdicts.scores))
    say(f"flagged {len(verdicts.blame):,} of {scored:,} rows, at a false-alarm rate of {rate:g}")


def _write_rows(verdicts: Verdicts, stream: TextIO) -> None:
    """Cells are joined directly: csv.writer would inspect every digit, which doubles the time of writing."""
    table, added = verdicts.table, list(ADDED)
    while {name.casefold() for name in table.names} & set(added):
        added = [f"tailsets_{name}" for name in added]
    if tuple(added) != ADDED:
        say(f"the table has one of the names {', '.join(ADDED)}, so the new columns are {', '.join(added)}")
    print(*_escaped(table.names + added), sep=",", file=stream)
    scored = set(verdicts.columns)
    anomaly, blame = np.where(np.isnan(verdicts.scores), "", "0"), [""] * len(table)
    for row, names in verdicts.blame.items():
        anomaly[row], blame[row] = "1", _escaped(["; ".join(names)])[0]
    rows = slice(0, 0)
    with progress("Writing", shown=not stream.isatty()) as advance:
        for block in table.blocks(with_points=scored):
            rows = slice(rows.stop, rows.stop + len(block[0]))
            named = zip(table.names, block, strict=True)
            cells = [column if name in scored else _escaped(column) for name, column in named]
            scores = [f"{score:.10f}" if score == score else "" for score in verdicts.scores[rows].tolist()]
            records = zip(*cells, scores, anomaly[rows].tolist(), blame[rows], strict=True)
            stream.write("\n".join([*map(",".join, records), ""]))
            advance(rows.stop, len(table))
    stream.flush()


def _escaped(cells: list[str]) -> list[str]:
    """Cells as CSV fields that a spreadsheet takes for text."""
    from tailsets.io.spreadsheets import as_text

    fields = list(map(as_text, cells))
    if not NEEDS_QUOTES.search("".join(fields)):
        return fields
    return ['"' + field.replace('"', '""') + '"' if NEEDS_QUOTES.search(field) else field for field in fields]


def _print_record(verdicts: Verdicts, rate: float) -> None:
    """One JSON object, whose rows are printed a block at a time: as a whole they could take gigabytes."""
    blame, size = verdicts.blame, len(verdicts.scores)
    head = {"columns": verdicts.columns, "threshold": verdicts.threshold, "anomalies": len(blame)}
    print(json_text(head).removesuffix("}"), end=', "rows": [')
    with progress("Writing", shown=not sys.stdout.isatty()) as advance:
        for start in range(0, size, _ROWS_AT_ONCE):
            block = slice(start, start + _ROWS_AT_ONCE)
            scores = zip(verdicts.table.lines[block].tolist(), verdicts.scores[block].tolist(), strict=True)
            rows = [
                {
                    "line": line,
                    "score": score,
                    "anomaly": row in blame if score == score else None,
                    "blame": blame.get(row, []),
                }
                for row, (line, score) in enumerate(scores, start)
            ]
            print(", " if start else "", json_text(rows)[1:-1], sep="", end="")
            advance(start + len(rows), size)
    print("],", json_text({"false_alarm_rate": rate}).removeprefix("{"))
