"""The examples of docs/contributing.md, each one new file."""

import re

from harness import REPOSITORY


def test_an_experiment_and_a_figure_are_one_file_each(finished):
    page = (REPOSITORY / "docs/contributing.md").read_text()
    examples = re.findall(r"```py\n# (workflow/\S+)\n(.*?)```", page, re.S)
    assert len(examples) == 2
    for name, code in examples:
        (finished.folder / name).write_text(code)
    finished.run()
    assert finished.ran() == {
        "simulate_worst": 1,
        "aggregate_worst": 1,
        "figures_draw": 1,
        "paper_findings": 1,
        "paper_compile": 1,
    }
    worst = finished.table("worst")
    # The worst half-line's deviation has a mean of about √(π/8n).
    assert ((worst.deviation * worst.n**0.5 - 0.6).abs() < 0.15).all()
    assert (finished.output / "paper/figures/worst.svg").stat().st_size > 5000
