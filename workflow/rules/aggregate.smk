# aggregate: the tables that are made from those records. Each module of experiments/ declares its own.


rule aggregate:
    input:
        PLAN.targets("aggregate"),
