# A rule for each kind of job in the plan. All run one script, on an order that names the function to call.

for kind in map(Kind, PLAN.rules.values()):

    rule:
        name:
            kind.name
        input:
            kind.each(inputs),
        output:
            kind.output,
        log:
            kind.log,
        wildcard_constraints:
            name=kind.names,
        conda:
            CONDA
        resources:
            runtime=kind.each(lambda step: step.minutes),
            mem_mb=kind.each(lambda step: step.job.megabytes),
        params:
            order=kind.each(PLAN.order),
            caption=kind.each(lambda step: None if step.job.is_record else step.caption),
            command=lambda wildcards: COMMAND,
        shell:
            "printf %s {params.order:q} | {params.command:q}"
