import itertools
import json
import subprocess
import sys
from pathlib import Path
from pkgutil import resolve_name

import numpy as np
import pandas as pd
import pytest
import yaml
from scipy import stats

import tailsets as ts
from tailsets.angular.grid import Histogram, cell_keys
from tailsets.study.tables import read_table
from workflow.config import Config
from workflow.experiments import extremes
from workflow.extremes.deviations import worst_deviations
from workflow.extremes.logistic import Logistic
from workflow.extremes.truth import Truth

REPOSITORY = Path(__file__).parents[2]
MODELS = [(2, 0.3, 1), (3, 0.6, 1), (3, 0.2, 3)]


def tables_of(**settings):
    """A function that gives each table of a study with this `extremes` section."""
    jobs = {job.settings["table"]: job for job in extremes.jobs(Config.checked({"extremes": settings}))}
    sources = {source for job in jobs.values() for source in job.inputs["jobs"]}
    records = {source: resolve_name(source.function)(source.settings, {}) for source in sources}

    def table(name):
        job = jobs[name]
        return resolve_name(job.function).frame(job.settings, {"jobs": map(records.get, job.inputs["jobs"])})

    return table


@pytest.mark.parametrize("law", MODELS)
def test_the_model_has_pareto_margins_and_its_extremes_tend_to_its_directions(law):
    model, rng = Logistic(*law), np.random.default_rng(0)
    V = model.sample(600_000, rng)
    assert all(stats.kstest(column[:20_000], stats.pareto(1).cdf).pvalue > 0.001 for column in V.T)
    extremes = V[V.max(axis=1) > 200]
    assert len(extremes) == pytest.approx(3000 * model.total_mass, rel=0.06)
    seen, limit = extremes / extremes.max(axis=1, keepdims=True), model.directions(20_000, rng)
    np.testing.assert_allclose(seen.mean(axis=0), limit.mean(axis=0), atol=0.02)
    assert stats.ks_2samp(seen.sum(axis=1), limit.sum(axis=1)).statistic < 0.04


@pytest.mark.parametrize("law", [(2, 0.3, 1), (3, 0.3, 1), (3, 0.2, 3)])
def test_the_least_volume_agrees_with_quadrature(law):
    model, d = Logistic(*law), law[0]
    face = np.array(list(itertools.product((np.arange(300) + 0.5) / 300, repeat=d - 1)))
    density = np.sort(model.density(np.vstack([np.insert(face, j, 1, axis=1) for j in range(d)])))[::-1]
    assert density.mean() == pytest.approx(1, abs=0.002)
    by_quadrature = np.mean(np.cumsum(density) / len(density) < 0.8)
    assert Truth(model, 100_000, np.random.default_rng(0)).least_volume(0.8) == pytest.approx(
        by_quadrature, rel=0.02
    )


@pytest.mark.parametrize("k", [8, 20])
def test_the_worst_deviation_is_the_greatest_over_all_unions_of_cells(k):
    rng = np.random.default_rng(0)
    sample, reference, total_mass = rng.random((15, 2)), rng.random((500, 2)), 1.4
    keys, true_keys = cell_keys(sample, 4), cell_keys(reference, 4)
    unions = [list(cells) for size in range(9) for cells in itertools.combinations(set(true_keys), size)]
    seen, true = (np.array([np.isin(among, union).mean() for union in unions]) for among in (keys, true_keys))
    assert worst_deviations(Histogram(sample, 4), k, Histogram(reference, 4), total_mass) == pytest.approx(
        (np.abs(seen * 15 / k - true * total_mass).max(), np.abs(seen - true).max())
    )


def test_the_default_rule_halves_the_risk_of_rule_5():
    models = [
        {"name": str(beta), "dependence": beta, "d": 3, "k": [1000, 5000], "runs": 8, "reference": 100_000}
        for beta in (0.3, 0.8)
    ]
    means = tables_of(models=models)("selection").groupby(["rule", "k"])[["risk", "mass"]].mean()
    assert means.risk["cv", 5000] <= means.risk["penalty", 5000] / 2
    assert means.risk["hindsight", 1000] <= means.risk["cv", 1000] < means.risk["penalty", 1000]
    assert (means.mass[["auto", "cv"]] >= 0.8 - 0.015).all()
    assert means.risk["auto"].mean() <= means.risk["cv"].mean()


def test_the_default_stays_near_the_least_volume_as_the_columns_grow():
    rows = tables_of(volumes={"name": "m", "d": [3, 10], "runs": 3})("volumes").set_index(["rule", "d"])
    default = rows.loc["auto"]
    assert (default.volume / default.least_volume).between(0.8, 3).all()
    assert (default.mass - 0.8).abs().max() < 0.04
    assert rows.volume["cv", 10] > 10 * default.volume[10]


def test_one_more_k_leaves_the_other_rows_alone():
    model = {"name": "m", "d": 2, "runs": 3, "reference": 2000}
    one, two = (tables_of(models={**model, "k": k})("selection") for k in ([100], [50, 100]))
    pd.testing.assert_frame_equal(one.reset_index(drop=True), two[two.k == 100].reset_index(drop=True))


@pytest.mark.filterwarnings("ignore::tailsets.angular.VacuousRuleWarning")
def test_a_users_file_gets_the_librarys_sets_and_its_planted_pair(tmp_path):
    X = np.random.default_rng(0).normal(size=(4000, 4))
    X[:, 3] = X[:, 1] + 0.1 * X[:, 3]
    pd.DataFrame(X, columns=list("abcd")).assign(note="text").to_csv(tmp_path / "own.csv")
    table = tables_of(data=[{"file": str(tmp_path / "own.csv"), "tail": "lower"}])
    for fit in table("selection").itertuples():
        region = ts.AngularMVSet(0.8, J=fit.rule).fit(-X)
        assert (fit.data, fit.d, fit.k, fit.J) == ("own", 4, 63, region.J_)
        assert (fit.volume, fit.mass) == pytest.approx((region.volume_, region.mass_), rel=1e-3)
    pairs = table("together").query("kind == 'pair' and rank == 1")
    assert set(pairs["columns"]) == {"b + d"}
    assert (pairs.low > pairs.shuffled_share).all()


def test_rows_with_gaps_are_an_error_or_are_left_out(tmp_path):
    frame = pd.DataFrame(np.random.default_rng(0).normal(size=(300, 2)), columns=["a", "b"])
    frame.loc[7, "b"] = np.nan
    frame.to_csv(tmp_path / "own.csv", index=False)
    with pytest.raises(ValueError, match=r"line 9.*skip_missing: true"):
        tables_of(data=str(tmp_path / "own.csv"))
    assert set(tables_of(data={"file": str(tmp_path / "own.csv"), "skip_missing": True})("selection").n) == {
        299
    }


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("x\n1\n2\n", "2 rows, and the study needs 20"),
        ("x,y\n" + "1,2\n" * 30, "upper tails: no row .* tied"),
    ],
)
def test_a_file_with_nothing_to_study_is_named(tmp_path, text, message):
    (tmp_path / "own.csv").write_text(text)
    with pytest.raises(ValueError, match=f"own.csv, .*{message}"):
        tables_of(data=str(tmp_path / "own.csv"))


@pytest.mark.parametrize(
    ("settings", "message"),
    [
        ({"data": ["absent.csv"]}, "there is no file 'absent.csv'"),
        ({"data": [{"name": "mine"}]}, "needs a `file`"),
        ({"data": ["sp500"], "models": [{"name": "sp500"}]}, "'sp500' is given twice"),
        ({"models": [{"name": "m", "d": []}]}, r"models\[m\].d: must hold at least one"),
        ({"deviations": [{"name": "m", "k": 10**6}]}, "k times n_over_k"),
    ],
)
def test_a_bad_entry_is_refused_before_any_job(settings, message):
    with pytest.raises(ValueError, match=message):
        Config.checked({"extremes": settings})


def test_a_users_file_gets_a_section_and_is_redone_when_it_changes(tmp_path):
    name, columns = '=my "data" $1 #x {y}', ["$a_1$", "#panic()", "=b*"]
    frame = pd.DataFrame(Logistic(3, 0.3).sample(900, np.random.default_rng(0)), columns=columns)
    frame.to_csv(tmp_path / "own $x.csv", sep=";", decimal=",", index=False)
    settings = {"traces": {"families": []}, "extremes": {"data": [{"name": name, "file": "own $x.csv"}]}}
    (tmp_path / "config.yaml").write_text(yaml.safe_dump(settings))

    def snakemake(*arguments):
        command = [
            sys.executable,
            "-m",
            "snakemake",
            "paper",
            "-c1",
            "-s",
            REPOSITORY / "Snakefile",
            *arguments,
        ]
        done = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True)
        assert done.returncode == 0, done.stderr
        return done.stdout + done.stderr

    snakemake()
    assert set(read_table(tmp_path / "results/tables/selection.csv").data) == {name}
    assert "\n=" not in (tmp_path / "results/tables/selection.csv").read_text()
    findings = json.loads((tmp_path / "paper/findings.json").read_text())["findings"]
    assert [(told["name"], told["columns"]) for told in findings["data-sets"]] == [(name, ", ".join(columns))]
    assert not {"rule-cells", "psi-is-valid", "auc-of-ExtremeDetector"} & set(findings)
    (figure,) = (tmp_path / "paper/figures").glob("data-*.svg")
    assert "$a_1$" in figure.read_text()
    assert (tmp_path / "paper/paper.pdf").stat().st_size > 20_000

    assert "Nothing to be done" in snakemake("--dry-run")
    frame[:800].to_csv(tmp_path / "own $x.csv", index=False)
    planned = snakemake("--dry-run")
    assert "select_resolution" in planned
    assert "paper_compile" in planned
