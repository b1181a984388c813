# paper: the numbers and claims are worked out from the tables, then the text is compiled.

from tailsets.study.manuscript import sources

FINDINGS = origin(
    [
        "study/findings",
        "study/registry.py",
        "study/views.py",
        "printing.py",
        SCRIPTS / "paper_findings.py",
    ],
    after=TABLES.values(),
)
MANUSCRIPT = origin(
    ["study/manuscript.py", SCRIPTS / "paper_compile.py", *sources(SOURCE / "paper")],
    after=[FIGURES, FINDINGS],
)


rule paper_findings:
    input:
        table_files(*TABLES),
    output:
        findings=f"{PAPER}/findings.json",
        stamp=stamp("findings", FINDINGS),
    log:
        LOGS / "findings.log",
    conda:
        CONDA
    resources:
        runtime=10,
        mem_mb=1000,
    params:
        origin=FINDINGS.record,
    script:
        "../scripts/paper_findings.py"


rule paper_compile:
    input:
        rules.figures_draw.output.stamp,
        rules.paper_findings.output.stamp,
        figures=rules.figures_draw.output.folder,
        findings=rules.paper_findings.output.findings,
    output:
        pdf=report(
            f"{PAPER}/paper.pdf",
            caption=str(SOURCE / "workflow/report/paper.rst"),
            category="Paper",
        ),
        stamp=stamp("paper", MANUSCRIPT),
    log:
        LOGS / "paper.log",
    conda:
        CONDA
    resources:
        runtime=10,
        mem_mb=1000,
    params:
        origin=MANUSCRIPT.record,
    script:
        "../scripts/paper_compile.py"


rule paper:
    input:
        rules.paper_compile.output,
