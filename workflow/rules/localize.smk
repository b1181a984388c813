# localize: the critical sets of each family at each ε (experiments/tails.py).


rule localize:
    input:
        PLAN.targets("localize"),
