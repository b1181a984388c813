# regress: V and K for each series of cells and each window (tails/dimensions.py).


rule regress:
    input:
        PLAN.targets("regress"),
