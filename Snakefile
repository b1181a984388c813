# The study. `snakemake` makes all of it, `snakemake <stage>` one stage, and `snakemake <path>` one file.
# Results go to results/ and paper/ under the config's `output`. docs/results.md describes them.

from snakemake.utils import min_version

min_version("9.27")


report: "workflow/report/study.rst"


include: "workflow/rules/config.smk"
include: "workflow/rules/common.smk"
include: "workflow/rules/jobs.smk"
include: "workflow/rules/localize.smk"
include: "workflow/rules/simulate.smk"
include: "workflow/rules/aggregate.smk"
include: "workflow/rules/regress.smk"
include: "workflow/rules/select.smk"
include: "workflow/rules/figures.smk"
include: "workflow/rules/paper.smk"
include: "workflow/rules/notebook.smk"


rule all:
    default_target: True
    input:
        rules.localize.input,
        rules.simulate.input,
        rules.aggregate.input,
        rules.regress.input,
        rules.select.input,
        rules.figures.input,
        rules.paper.input,
        rules.notebook.input if CONFIG.writes_our_paper else [],
