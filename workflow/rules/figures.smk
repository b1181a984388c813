# figures: which figures and tables the paper gets follows from what the result tables hold.

FIGURES = origin(
    [
        "study/figures",
        "plot",
        "io",
        "study/registry.py",
        "study/views.py",
        "printing.py",
        SCRIPTS / "figures_draw.py",
    ],
    after=TABLES.values(),
)


rule figures_draw:
    input:
        table_files(*TABLES),
    output:
        folder=report(
            directory(f"{PAPER}/figures"),
            patterns=["{name}.svg", "{name}.csv"],
            caption=str(SOURCE / "workflow/report/exhibit.rst"),
            category="Figures and tables of the paper",
        ),
        stamp=stamp("figures", FIGURES),
    log:
        LOGS / "figures.log",
    conda:
        CONDA
    resources:
        runtime=20,
        mem_mb=2000,
    params:
        origin=FIGURES.record,
    script:
        "../scripts/figures_draw.py"


rule figures:
    input:
        rules.figures_draw.output,
