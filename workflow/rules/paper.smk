# paper: numbers and claims are worked out from the tables (findings/), and then the text is compiled.


rule paper:
    input:
        PLAN.targets("paper"),
        rules.figures.input,
