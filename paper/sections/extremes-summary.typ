#import "../study.typ": *

#let abstract = [
  #claim("psi-is-valid")[The published bound on it is valid, and #value("psi-over-quantile") times the simulated quantile.]
  #claim("default-has-least-risk")[A leave-one-out rule has a mean risk of #value("risk-of-auto"), against
    #value("risk-of-penalty") for the published penalty.]
]

#let reproduced = [
  #claim("psi-is-valid")[- Proposition 1 of @thomas2017 holds in every case that we simulate.]
  #claim("rule-6-obeys-the-oracle-inequality")[- Its rule (6) stays below the main term of its oracle inequality.]
]

#let corrected = [
  #claim("rule-5-is-too-coarse")[- As a penalty, the bound of @thomas2017 chooses too coarse a grid.]
]

#let new = [
  #claim("default-sets-hold-their-mass")[- A rule for the grid whose sets hold the mass asked for on new extremes.]
  #claim("occupied-cells-are-not-enough")[- A smooth ranking of the cells, which keeps sets small up to #value("most-columns") columns.]
  #given("roc")[- A detector on the same margins, beside two standard ones on real data.]
]
