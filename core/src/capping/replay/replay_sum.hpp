// The sums over users from which the results of one or more caps are estimated.
#pragma once

#include <vector>

#include "capping/replay/pair_replay.hpp"

namespace adsegment::capping {

struct CapSum {
  Totals totals;
  double reached_user_count = 0;
  // Sums of squares of each user's profit, and of that profit minus the logged profit.
  double profit_squares = 0;
  double gain_squares = 0;

  CapSum& operator+=(const CapSum& other);
};

// The sums that carry the error of the response models into an interval, by the delta method.
struct ModelErrorSum {
  Sensitivities sensitivities;
  // The sum over users of profit times the user's influence on the click model.
  Sensitivity profit_influence{};

  ModelErrorSum& operator+=(const ModelErrorSum& other);
};

// Element i of each vector is the sum for the i-th cap minus the sum for the previous cap. Trailing
// zeros may be absent.
struct ReplaySum {
  std::vector<CapSum> increments;
  std::vector<ModelErrorSum> model_increments;
  LoggedTotals logged;
  // The sum over users of logged profit times the user's influence on the click model.
  Sensitivity logged_influence{};
  Index user_count = 0;

  ReplaySum& operator+=(const ReplaySum& other);

  template <class Self, class Visit>
  static void visit_fields(Self& self, Visit& visit) {
    visit("increments", self.increments);
    visit("model_increments", self.model_increments);
    visit("logged", self.logged);
    visit("logged_influence", self.logged_influence);
    visit("user_count", self.user_count);
  }
};

// Collects the increments of one user's pairs, and then adds the user to a ReplaySum.
class UserSum {
 public:
  // Adds the logged totals and the influence of the pair that `pair_replay` has loaded.
  void add_logged_pair(const PairReplay& pair_replay) {
    logged_ += pair_replay.get_logged();
    if (pair_replay.has_click() && pair_replay.add_influence(influence_)) has_model_error_ = true;
  }

  // Each of these returns storage for at least `count` increments, valid until the next call.
  Totals* reserve_totals(Index count) {
    if (count > std::ssize(totals_)) totals_.resize(count);
    return totals_.data();
  }
  Sensitivities* reserve_sensitivities(Index count) {
    if (count > std::ssize(sensitivities_)) sensitivities_.resize(count);
    has_model_error_ = true;
    return sensitivities_.data();
  }
  // Records that the first `count` increments may be nonzero.
  void mark_used(Index count) { used_count_ = std::max(used_count_, count); }

  // Adds the user to `sum`, and resets this object for the next user.
  void flush_user(ReplaySum& sum);

 private:
  void flush_model_error(ReplaySum& sum);

  std::vector<Totals> totals_;
  std::vector<Sensitivities> sensitivities_;
  Index used_count_ = 0;
  LoggedTotals logged_;
  Sensitivity influence_{};
  bool has_model_error_ = false;
};

}  // namespace adsegment::capping
