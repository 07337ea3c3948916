// Bounds of two-sided 95% intervals for sums over Poisson events.
#pragma once

namespace adsegment::stats {

// Returns the upper bound for the mean of a weighted Poisson sum (Fay and Feuer 1997). `sum` and
// `squares` are the sums of the observed weights and of their squares, and `tail_weight` > 0 is the
// weight of one more event. If all weights are equal, this is the exact Poisson bound.
double compute_poisson_upper_bound(double sum, double squares, double tail_weight);

// Returns the exact lower bound for the mean of a Poisson variable observed as `count` >= 1.
double compute_poisson_lower_bound(double count);

}  // namespace adsegment::stats
