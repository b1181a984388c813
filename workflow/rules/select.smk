# select: the choice of J, and the other experiments on extreme directions (experiments/extremes.py).


rule select:
    input:
        PLAN.targets("select"),
