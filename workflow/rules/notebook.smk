# notebook: the tutorial, executed. It calls the library and reads no result.
# It borrows the figures' style, but is not executed again for a change of looks alone.

NOTEBOOK = origin(
    [
        "__init__.py",
        "families",
        "tails",
        "angular",
        "io",
        SOURCE / "paper/notebook.py",
        SCRIPTS / "notebook_execute.py",
    ]
)


rule notebook_execute:
    output:
        notebook=f"{PAPER}/notebook.ipynb",
        stamp=stamp("notebook", NOTEBOOK),
    log:
        f"{LOGS}/notebook.log",
    conda:
        CONDA
    resources:
        runtime=10,
        mem_mb=2000,
    params:
        origin=NOTEBOOK.record,
    script:
        "../scripts/notebook_execute.py"


rule notebook:
    input:
        rules.notebook_execute.output,
