# regress: V and K for each series of cells and each window (tails/dimensions.py).


rule regress:
    input:
        rules.aggregate_tails.output,
        rules.aggregate_critical.output,
        PLAN.targets("regress"),
