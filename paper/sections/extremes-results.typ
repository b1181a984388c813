#import "../study.typ": *

#if not (has("deviation-cells") or has("rule-cells") or has("volumes") or has("roc") or has("data-sets")) [
  This run held no experiment on extreme directions.
]

#given("deviation-cells")[
  == How far Proposition 1 is from the truth #novel

  #see("deviations") sets $psi_k$ beside the simulated quantile that it bounds.
  #claim("psi-is-valid")[The bound holds at every $d$, $k$ and $J$ that we tried.][The simulation does not confirm the bound in every case.]
  With known margins it is #value("psi-over-quantile") times the quantile.
  The theory leaves out the estimation of the margins. With ranks in their place, the quantile is #value("ranks-over-known")
  times that for known margins.
  #claim("ranks-deviate-no-more")[So ranks cost nothing here. They fix the number of extremes in each column, which removes one source of noise.]
  The calibrated penalty is #value("calibrated-over-quantile") times the true quantile in shares.

  #for name in exhibits-from("deviations") { exhibit(name) }
]

#given("rule-cells")[
  == The rules for $J$ #novel

  #let described(model) = [“#model.name” ($beta$ = #model.beta#if model.modes > 1 [, up to #model.modes modes])]
  We ran each rule at $alpha$ = #value("alpha") and $d$ = #value("rule-dimensions"), on
  #facts.at("rule-models", default: ()).map(described).join(", ", last: " and ").
  #see("penalised-volume") shows the sum that rule (5) minimises.
  #claim("rule-5-is-too-coarse")[Its penalty outgrows the gain in volume early: its median $J$ is #value("median-J-of-penalty"), where hindsight takes #value("median-J-of-hindsight").]
  It was vacuous in #value("rule-5-vacuous-share") of the fits.

  #see("rule-risks") and #see("rule-choices") compare the rules. Over all #value("rule-cells") combinations of model, $d$ and $k$,
  the mean risk is #value("risk-of-auto") for the default, #value("risk-of-cv") for cross-validation, #value("risk-of-calibrated") for the calibrated rule, #value("risk-of-penalty") for rule (5) and
  #value("risk-of-srm") for rule (6), against #value("risk-of-hindsight") for the best occupied cells in hindsight.
  The default took the smooth model's set in #value("default-by-model") of the fits.
  #claim("cross-validation-has-least-risk")[Of the rules that take occupied cells alone, cross-validation is the best.]
  The mean risk of cross-validation over that of rule (5) is #value("cv-over-rule-5").
  #claim("cross-validation-halves-the-risk")[From $k$ = 5,000 on, it at least halves the risk.]
  Rule (5) has the lower risk in #value("cv-lost-cells") of the combinations.

  At $k$ = #value("least-k"), the default sets hold on average #value("least-k-training_mass") of their own sample,
  state #value("least-k-stated_mass"), and truly hold #value("least-k-mass").
  #claim("default-sets-hold-their-mass")[At every $k$ the mean true mass is at least $alpha - 0.015$.][At some $k$ the mean true mass is below $alpha - 0.015$.]
  The lowest mean in any one combination is #value("default-lowest-mass").
  #given("spheres")[#see("spheres") shows such sets.]
  #given("mass-volume")[#see("mass-volume") gives the volume that other levels of mass take.]

  #exhibit("penalised-volume")
  #exhibit("rule-risks")
  #exhibit("rule-choices")
  #exhibit("spheres")
  #exhibit("mass-volume")

  == Rule (6) and the bias of the grid #novel

  Rule (6) may fall short of $alpha$ by its tolerance. Its sets hold a mean mass of #value("rule-6-mass"), and in #value("rule-6-empty-cells") of the
  #value("rule-cells") combinations it returns the empty set every time.
  #claim("rule-6-obeys-the-oracle-inequality")[
    The oracle inequality is not breached: the mean risk is at most #value("rule-6-over-oracle") of the main term (#see("oracle")),
    and the inequality's constant is above one.
    #claim("rule-6-has-the-greatest-risk")[That is no recommendation, since the rule has the greatest risk of all.]
  ][Its mean risk reaches #value("rule-6-over-oracle") times the main term of the oracle inequality (#see("oracle")).]
  #given("bias-times-J")[
    The supplement bounds the grid's bias by $c_1 slash J$. On our grids with $J > 1$, $J$ times the bias in shares is at most #value("bias-times-J").
  ]

  #exhibit("oracle")
]

#given("volumes")[
  == Volume beyond a few columns #novel

  With many columns every good set is a tiny share of the sphere, so the risk no longer tells them apart. #see("volumes") follows
  the volumes themselves, at $k$ = #value("volume-k"). At $d$ = #value("most-columns"), the default's mean volume is #value("default-over-least") times the least
  possible, and that of cross-validation is #value("cv-over-default") times the default's.
  #claim("occupied-cells-are-not-enough")[So occupied cells are not enough there.]
  Over all models and $d$, the default's mean true mass is #value("default-masses").

  #exhibit("volumes")
]

#given("roc")[
  == Anomalies among the extremes of Shuttle #novel

  The Statlog (Shuttle) data of the UCI repository have nine sensors and a label for anomalies. We train on a random part
  of the normal rows, at most half. Of the other rows we keep those that are extreme, with $k = floor(sqrt(n))$, since it is easier to tell
  anomalies from ordinary rows. The mean area under the ROC curve (#see("roc")), with its range over the splits, is #value("auc-of-ExtremeDetector") for our detector,
  #value("auc-of-Thomas et al.") for the score of Thomas et al. at $J = 3$, #value("auc-of-Isolation Forest") for Isolation Forest and
  #value("auc-of-one-class SVM") for a one-class support vector machine on standardised columns, trained on at most 5,000 rows.
  #claim("detector-leads-on-shuttle")[Our mean area is above those of both standard detectors.][Our mean area is not above those of both standard detectors.]
  #given("overlapping-detectors")[The ranges of #value("overlapping-detectors") overlap ours, so these splits do not settle the order.]

  An area says little of the first few alarms. With #value("low-false-alarm-rates") of the normal extremes flagged, our detector finds
  #value("found-by-ExtremeDetector") of the anomalies, and Isolation Forest #value("found-by-Isolation Forest"). At the lower rate, the few most deviant normal rows decide the threshold. Some rows
  that are labelled normal hold one wild reading, far beyond any anomaly's, so a score that keeps growing with distance ranks them first.
  Isolation Forest does not see how far past the training range a value lies, and our score grows only slowly there.

  #exhibit("roc")
]

#include "data-sets.typ"
