"""A wrong config is refused, by its key, before any job starts."""

import pytest
import yaml
from harness import REPOSITORY

from tailsets.study.config import Figures
from tailsets.study.experiments import Experiment, Span, Traces
from workflow.config import Config


def study(**changes):
    return {
        "experiments": [{"name": "mine", "families": "half-lines", "eps": 0.1, "n": [10, 20, 30], **changes}]
    }


def test_numbers_that_yaml_reads_as_text_are_numbers():
    typed = yaml.safe_load(
        "{eps: 1e-3, n: [1e6, 2_000], rel_error: 1e-2, n_eps2: {start: 1e0, stop: 3, points: 3}}"
    )
    assert typed["eps"] == "1e-3"
    (experiment,) = Config.checked(study(**typed)).experiments
    assert (experiment.eps, experiment.rel_error) == ([0.001], 0.01)
    assert experiment.sizes(0.001) == [2000, 10**6, 2 * 10**6, 3 * 10**6]


def test_names_have_one_spelling_however_they_are_typed():
    (experiment,) = Config.checked(study(families=["HalfLines", "half_planes"], methods="Tilt")).experiments
    assert (experiment.families, experiment.methods) == (["half-lines", "half-planes"], ["tilt"])


@pytest.mark.parametrize(
    ("settings", "message"),
    [
        ({"sead": 1}, "sead: there is no such key"),
        ({"seed": -1}, "seed: should be greater than or equal to 0, not -1"),
        ({"format": 2}, "format: this version of tailsets reads up to format 1"),
        ({"figures": {"format": "gif"}}, "figures.format: should be 'svg', 'pdf' or 'png'"),
        ({"figures": {"style": "absent"}}, "figures.style: 'absent' is neither a file nor a style"),
        ({"figures": {"style": {"font.sise": 9}}}, "figures.style: .*font.sise"),
        ({"figures": {"style": {"font.size": "tall"}}}, "figures.style: .*font.size"),
        ({"traces": 3}, "traces: should hold keys"),
        ({"experiments": [{"name": "mine"}]}, r"experiments\[mine\].eps: is missing"),
        ({"experiments": study()["experiments"] * 2}, "experiments: the name 'mine' is given twice"),
        (study(rel_eror=0.1), r"experiments\[mine\].rel_eror: there is no such key"),
        (study(eps=1.5), r"experiments\[mine\].eps: should be less than 1, not 1.5"),
        (study(eps=[0.1, "0,2"]), r"eps\[1\]: should be a valid number.*'0,2'"),
        (study(eps=float("nan")), "eps: should be a finite number"),
        (study(max_mass=True), "max_mass: must be a number"),
        (study(n=[10.5]), r"n\[0\]: should be a valid integer"),
        (study(n=[]), "give the sample sizes"),
        (study(n=1e12), "n: should be less than or equal to 1000000000"),
        (study(n_eps2=1e-4), "needs an n outside"),
        (study(n_eps2={"start": 1, "stop": 2, "pts": 3}), "n_eps2.pts: there is no such key"),
        (study(methods="tilted"), "methods: should be 'exact', 'mixture', 'tilt' or 'naive'"),
        (study(families="ovals"), "families: .*ovals"),
        (study(families="absent.csv"), "families: .*absent.csv"),
        (study(families="absent:Sets"), "families: .*absent"),
        (study(families=["arcs", "Arcs"]), "the family 'arcs' is given twice"),
        (study(families="quadrants", methods="exact"), "no law is known for quadrants"),
        (study(families="half-planes", n=1e8), "the limit for half-planes"),
        (study(residue=True), "residue needs a radius"),
        (study(windows=[[5, 9]]), r"windows: \[5, 9\] holds fewer than 3"),
        (study(n=list(range(1, 60_000)), eps=[0.1, 0.2]), "the limit is 100,000"),
    ],
)
def test_a_fault_is_named_by_its_key(settings, message):
    with pytest.raises(ValueError, match=message):
        Config.checked(settings)


def test_two_families_cannot_share_a_name_in_the_tables(tmp_path):
    (tmp_path / "half-lines.csv").write_text("1,0\n0,1\n")
    other = study(name="other", families=str(tmp_path / "half-lines.csv"))
    with pytest.raises(ValueError, match="the family name 'half-lines' is given twice"):
        Config.checked({"experiments": study()["experiments"] + other["experiments"]})


def test_snakemake_prints_the_key_and_no_traceback(fresh):
    with fresh.config() as config:
        config["experiments"][0]["epsilon"] = 0.1
    printed = fresh.run(fails=True)
    assert "experiments[table1].epsilon: there is no such key" in printed
    assert "Traceback" not in printed
    assert not fresh.output.exists()


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("experiments:\n  - name: a\n    n: 1\n    n: 2\n", "line 4: the key 'n' is given twice"),
        ("experiments:\n  - name: a\n   side: both\n", "line 3: "),
        ("# nothing\n", "should hold keys"),
    ],
)
def test_a_slip_in_the_yaml_is_named_by_its_line(fresh, text, message):
    (fresh.folder / "config.yaml").write_text(text)
    printed = fresh.run(fails=True)
    assert message in printed
    assert "Snakefile" not in printed


def test_the_large_config_is_valid_and_keeps_out_of_the_tracked_results(monkeypatch):
    monkeypatch.chdir(REPOSITORY)
    default, large = (
        yaml.safe_load((REPOSITORY / name).read_text()) for name in ("config.yaml", "large.yaml")
    )
    assert Config.checked(default | large).output != Config.checked(default).output


@pytest.mark.parametrize("model", [Config, Figures, Experiment, Span, Traces])
def test_every_key_is_documented(model):
    page = (REPOSITORY / "docs/config.md").read_text()
    assert [key for key in model.model_fields if f"`{key}`" not in page] == []
