"""The directions in which extreme values fall, and the rows that fall elsewhere.

For `mvset`, `margins` puts the columns on one scale, `grid` cuts the sphere of directions into cells, and
`resolution` chooses how finely, with the bounds in `penalties`.

For `detector`, `columns` reads a table, with the help of `identifiers` and `repeats`. `score` joins the
measures of `coordinates`, `neighbours` and `relations`, which `gaps` makes comparable. `calibration` gives
the p-values.
"""

from tailsets.angular.detector import ExtremeDetector, SmallSampleWarning
from tailsets.angular.mvset import AngularMVSet, VacuousRuleWarning
from tailsets.angular.penalties import angular_penalty

__all__ = ["AngularMVSet", "ExtremeDetector", "SmallSampleWarning", "VacuousRuleWarning", "angular_penalty"]
