# simulate: a job for each grid cell (experiments/tails.py), and one for each family's traces.


rule simulate:
    input:
        PLAN.targets("simulate"),
