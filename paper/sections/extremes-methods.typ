#import "../study.typ": *

== Choosing the grid

We build rules (5) and (6) as printed, rule (5) with no tolerance in the mass, as in the authors' experiments. We call a
rule _vacuous_ if its bound on the error in mass exceeds the mass asked for, or if its penalty rules out every $J > 1$ whatever
the directions. Two more rules compete with them. All four try $J$ from 1 until most extremes have a cell of their own, or until $J$ is about 200.

The _calibrated_ rule is rule (5) with $psi_k$ replaced by what it bounds: the $1 - delta$ quantile of the worst deviation in shares,
for cells of equal mass. We simulate it up to 500 cells. Beyond that we add McDiarmid's term to its exact mean.

_Cross-validation_ starts from the fact that cells chosen and weighed on the same rows hold less of new extremes than of
the sample. If the least count that enters the set is $c$, then a row in a cell of count $c$ is in the set by its own vote
alone. Subtracting those rows gives the leave-one-out mass, which at $c = 1$ is the Good–Turing estimate. Few cells have exactly
the count $c$, so we average the loss over counts within about $sqrt(c) slash 2$. With ranks each column has exactly $k$ extremes, and
the loss shrinks with the count's variance, by $1 - c slash k$. On each grid we take cells until this mass, less one standard
error, reaches $alpha$, and we keep the grid whose set is smallest. The standard error pays for choosing among many grids.

== Cells that no extreme occupies

Beyond a few columns each extreme has a cell of its own on all but the coarsest grids. So the library's _default_ also ranks every cell of
the grid $J = 1000$ by a smooth model. On a face, each $ln theta_j$ is a ridge regression on the earlier columns and on their mean, least
and greatest, with a second regression for its scale. The shape of the noise is learnt from all faces, for each of nine ranges of the prediction.
To follow ties, a share of each column's law is its histogram; we try three shares. Each of the $N$ extremes gets the probability that its cell would have without it,
by leverages for the regressions and by five folds for the shape. The set is the cells at or above the $ceil(alpha (N + 1))$-th largest of these.
Its volume comes from importance sampling under the model, to a standard error of about 3%. The default takes this set if it is smaller
than that of cross-validation even when it holds 1.5 standard errors more mass, and that of cross-validation otherwise.

#given("rule-models")[
  We measure risks on the logistic model with dependence $beta$, and on maxima of its rescaled copies, which have several
  modes. Directions are drawn exactly from the limiting angular measure. This is the setting of the theory, with known margins and
  without the bias of a finite threshold, and the least volume follows from a density in closed form.
]

== Scoring a row

The score of Thomas et al. is the histogram's value at $theta$, over $r^2$. It sees upper tails alone, and with many columns
every extreme has a cell of its own. Our detector replaces the histogram, and scores every row on the values that it has.
A value's coordinate is its logit mid-rank plus $12 "arsinh"(z \/ 3)$, where $z$ is its distance from the median in standard deviations.
A row's main measure is its mean distance to five near neighbours among at most 8,192 random training rows, over the root of those neighbours' own such distance.
Three more catch what neighbours miss: a broken linear relation, one value far past its column's tail, and a rare category.
Each becomes a surprise $s$, with a chance of about $e^(-s)$, and the score is a soft maximum of these, negated.
A row's p-value is its rank among the training rows' scores, each computed without that row and its copies.
