# notebook: the tutorial, executed. It calls the library and reads no result.


rule notebook:
    input:
        PLAN.targets("notebook"),
