"""Each family's VC entropy and empirical VC dimension on small samples."""

from collections.abc import Iterator
from dataclasses import asdict
from typing import TYPE_CHECKING

from tailsets.study.jobs import Inputs, Job, Settings
from tailsets.study.records import Record
from tailsets.study.sources import family_seed, label, load_family, reading, record_path
from tailsets.study.tables import ResultTable
from tailsets.tails.traces import vc_entropy

if TYPE_CHECKING:
    from workflow.config import Config


def jobs(config: "Config") -> Iterator[Job]:
    effort = {"sizes": config.traces.n, "samples": config.traces.samples, "seed": config.seed}
    families = []
    for source in config.traces.families:
        settings = {"source": source, **effort}
        path = record_path("traces", settings)
        families.append(Job("simulate_traces", path, f"{__name__}:measure", settings, **reading(source)))
    yield TRACES.job(
        "aggregate_traces", {"families": families}, {"families": config.traces.families, **effort}
    )


def measure(settings: Settings, inputs: Inputs) -> Record:
    """A row for each sample size, with a random stream that the other sizes do not affect."""
    family, samples = load_family(settings["source"]), settings["samples"]
    about = {"family": label(settings["source"]), "samples": samples, "vc_dimension": family.vc_dimension}
    entropies = (
        vc_entropy(family, n, samples, rng=family_seed({**settings, "sizes": n}))
        for n in sorted(set(settings["sizes"]))
    )
    return {"rows": [{**about, **asdict(entropy)} for entropy in entropies]}


TRACES = ResultTable(
    "traces",
    "The VC entropy in bits and the mean empirical VC dimension of each family on small samples.",
    lambda settings, sources: (row for family in sources["families"] for row in family["rows"]),
    columns="family n samples bits half_width empirical_dimension vc_dimension",
    keys="family n",
    formats={".3f": "bits half_width empirical_dimension"},
    errors={"bits": lambda table: table.half_width},
    noisy="half_width empirical_dimension",
)
