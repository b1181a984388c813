"""Groups of the columns that identify a row in the tables on tails."""

PROBLEM = ["family", "max_mass", "side", "eps"]
# One problem of an experiment, by one method.
APPROACH = ["experiment", *PROBLEM, "method"]
# The cells that one line is fitted to: they differ in n alone.
SERIES = [*APPROACH, "part", "radius"]
# One sample size of a problem, with all its methods and parts.
POINT = ["experiment", *PROBLEM, "n"]
