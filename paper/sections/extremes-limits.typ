#import "../study.typ": *

Of the work of Thomas et al. we have read the supplement alone. The estimator and the score follow it and the MLExtreme
package. We quote no result of the main paper, and we do not know the constant of its oracle inequality.
#given("rule-cells")[
  Our risks are for one family of smooth models, with known margins and no bias from the threshold. True masses come from a
  large reference sample, so the smallest risks are at the edge of what we resolve. The smooth model was designed with such laws in view, and
  its mass rests on leaving rows out, not on a proof.
]

#given("data-sets")[
  On real data the risk is unknown, and our intervals take the rows as independent, which days of a market or readings of
  a sensor are not. Where values are tied, a fine grid wraps the tied directions, and its tiny volume says little.
]
The detector's score was chosen on public benchmarks that include Shuttle, and its false-alarm rate rests on leave-one-out scores, not on a proof.
