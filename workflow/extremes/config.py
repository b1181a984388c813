"""The `extremes` section of the config."""

from pathlib import Path
from typing import Annotated, Any, Literal, Self

from pydantic import AfterValidator, Field, model_validator

from tailsets.study.settings import Count, ExistingFile, Fraction, Name, Section, Several, Whole, distinct

BUNDLED = ("shuttle", "sp500")
MAX_SAMPLE = 10**7


def _distinct_and_sorted(values: list[int]) -> list[int]:
    if not values:
        raise ValueError("must hold at least one value")
    distinct(values)
    return sorted(values)


Dimensions = Annotated[Several[Annotated[Whole, Field(ge=2, le=10)]], AfterValidator(_distinct_and_sorted)]
ManyDimensions = Annotated[
    Several[Annotated[Whole, Field(ge=2, le=30)]], AfterValidator(_distinct_and_sorted)
]
Dependence = Annotated[Fraction, Field(ge=0.05, le=0.95)]
Modes = Annotated[Whole, Field(ge=1, le=5)]
Reference = Annotated[Whole, Field(ge=1000, le=MAX_SAMPLE)]
Runs = Annotated[Whole, Field(ge=2, le=10**4)]
TailSize = Annotated[Whole, Field(ge=10, le=10**6)]
TailSizes = Annotated[Several[TailSize], AfterValidator(_distinct_and_sorted)]
Grids = Annotated[Several[Annotated[Whole, Field(ge=1, le=200)]], AfterValidator(_distinct_and_sorted)]


class Law(Section):
    """A logistic model, or a mixture of them, to be drawn at each d and k."""

    name: Name
    dependence: Dependence = 0.3
    modes: Modes = 1
    d: Dimensions = [2]
    k: TailSizes = [1000]
    reference: Reference = 200_000


class Model(Law):
    runs: Runs = 20


class Volumes(Section):
    """A logistic model, or a mixture of them, at one k and many d."""

    name: Name
    dependence: Dependence = 0.3
    modes: Modes = 1
    d: ManyDimensions = [2, 4, 8, 16]
    k: TailSize = 300
    runs: Runs = 5
    reference: Reference = 20_000


class Deviation(Law):
    J: Grids = [2, 5]
    runs: Annotated[Whole, Field(ge=20, le=10**5)] = 200
    n_over_k: Annotated[Whole, Field(ge=2, le=1000)] = 20

    @model_validator(mode="after")
    def _within_limits(self) -> Self:
        if self.k[-1] * self.n_over_k > MAX_SAMPLE:
            raise ValueError(f"k times n_over_k must be at most {MAX_SAMPLE:,}")
        return self


class DataSet(Section):
    """A user's CSV file, or without `file` one of the bundled data sets."""

    name: Name
    file: ExistingFile | None = None
    columns: Several[str] | None = None
    exclude: Several[str] = []
    skip_missing: bool = False
    tail: Literal["upper", "lower"] = "upper"
    k: Count | None = None

    @model_validator(mode="before")
    @classmethod
    def _shorthand(cls, entry: Any) -> Any:
        """A bare word is a bundled name or a file, and a file is named after its stem."""
        if isinstance(entry, str):
            entry = {"name": entry} if entry in BUNDLED else {"file": entry}
        if isinstance(entry, dict) and isinstance(entry.get("file"), str):
            return {"name": Path(entry["file"]).stem[:100], **entry}
        return entry

    @model_validator(mode="after")
    def _has_a_source(self) -> Self:
        if self.file is None and self.name not in BUNDLED:
            raise ValueError(f"needs a `file`, unless its name is {' or '.join(BUNDLED)}")
        return self


class Detection(Section):
    """The comparison of detectors on Shuttle."""

    splits: Annotated[Whole, Field(ge=0, le=100)] = 0
    train_rows: Annotated[Whole, Field(ge=100)] = 50_000


class Extremes(Section):
    alpha: Fraction = 0.8
    delta: Fraction = 0.05
    models: Several[Model] = []
    volumes: Several[Volumes] = []
    deviations: Several[Deviation] = []
    data: Several[DataSet] = []
    detection: Detection = Detection()

    @model_validator(mode="after")
    def _distinct_names(self) -> Self:
        distinct([entry.name for entry in self.models] + [entry.name for entry in self.data], "name")
        distinct((entry.name for entry in self.volumes), "name")
        distinct((entry.name for entry in self.deviations), "name")
        return self
