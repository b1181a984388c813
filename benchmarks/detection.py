"""ROC AUC among extremes, for each detector on each labelled data set.

    python -m benchmarks.detection FOLDER    the .npz files in FOLDER, each with X and y (1 is an anomaly)
    python -m benchmarks.detection           sets that ship with scikit-learn and river

The protocol is that of `workflow.extremes.detection`, over three splits.
"""

import argparse
import warnings
from collections.abc import Iterator
from pathlib import Path

import numpy as np
import pandas as pd
from rich.console import Console
from rich.progress import track
from river import datasets as river_data
from sklearn import datasets as sklearn_data
from sklearn.metrics import roc_auc_score
from sklearn.neighbors import NearestNeighbors
from sklearn.preprocessing import StandardScaler

from tailsets.angular import SmallSampleWarning
from workflow.extremes.detection import DETECTORS, split

SPLITS = 3
Problem = tuple[str, np.ndarray, np.ndarray]


class FiveNeighbours:
    """The best ready-made peer: the mean distance to the five nearest rows, on standardised columns."""

    def __init__(self, X: np.ndarray) -> None:
        self._scaler = StandardScaler().fit(X)
        self._index = NearestNeighbors(n_neighbors=5).fit(self._scaler.transform(X))

    def score_samples(self, X: np.ndarray) -> np.ndarray:
        return -self._index.kneighbors(self._scaler.transform(X))[0].mean(axis=1)


def stored(folder: Path) -> Iterator[Problem]:
    for path in sorted(folder.glob("*.npz")):
        with np.load(path) as data:
            yield path.stem, data["X"].astype(float), data["y"].ravel() == 1


def bundled() -> Iterator[Problem]:
    """Each class of each set plays the anomalies in turn."""
    tables = {
        name: getattr(sklearn_data, f"load_{name}")(return_X_y=True)
        for name in ("breast_cancer", "digits", "iris", "wine")
    }
    streams = {
        "bananas": river_data.Bananas(),
        "segments": river_data.ImageSegments(),
        "waveform": river_data.synth.Waveform(seed=0).take(3000),
    }
    for name, stream in streams.items():
        rows, labels = zip(*stream, strict=True)
        tables[name] = pd.DataFrame(rows).to_numpy(float), np.array(labels)
    for name, (X, y) in tables.items():
        for label in np.unique(y):
            yield name, X, y == label


def areas(name: str, X: np.ndarray, anomalous: np.ndarray) -> Iterator[dict[str, object]]:
    detectors = {**DETECTORS, "5 neighbours": FiveNeighbours}
    for seed in range(SPLITS):
        train, test, labels = split(X, anomalous, np.random.default_rng(seed))
        if 0 < labels.sum() < len(labels):
            scores = {detector: fit(train).score_samples(test) for detector, fit in detectors.items()}
            yield {"data": name} | {detector: roc_auc_score(labels, -s) for detector, s in scores.items()}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("folder", nargs="?", type=Path)
    folder = parser.parse_args().folder
    if not (problems := list(stored(folder) if folder else bundled())):
        parser.error(f"there is no .npz file in {folder}")
    warnings.simplefilter("ignore", SmallSampleWarning)  # The area does not depend on the threshold.
    progress = track(problems, "Data sets", console=Console(stderr=True), transient=True)
    table = pd.DataFrame([row for problem in progress for row in areas(*problem)]).groupby("data").mean()
    table.loc["mean"] = table.mean()
    print(table.to_string(float_format="{:.3f}".format))


if __name__ == "__main__":
    main()
