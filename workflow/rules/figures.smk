# figures: a job for each figure and table of the paper (figures/), from the result tables alone.


rule figures:
    input:
        PLAN.targets("figures"),
