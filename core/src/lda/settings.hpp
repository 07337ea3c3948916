#pragma once

#include <string>

#include "lda/topics.hpp"

namespace adsegment::lda {

// The step schedule of the mini-batch methods. Batch t, from 0, has step size (tau0 + t)^-kappa.
struct MinibatchSchedule {
  Index batch_size = 0;
  Index inner_steps = 0;
  double kappa = 0;
  double tau0 = 0;
  Index completed_batch_count = 0;

  template <class Self, class Visit>
  static void visit_fields(Self& self, Visit& visit) {
    visit("batch_size", self.batch_size);
    visit("inner_steps", self.inner_steps);
    visit("kappa", self.kappa);
    visit("tau0", self.tau0);
    visit("batches_done", self.completed_batch_count);
  }

  // Not named validate_fields(), because a Gibbs model stores a schedule of zeros.
  void validate_bounds(const Validator& validator) const {
    validator.check_range("batch_size", batch_size, 1, kMaxRows);
    validator.check_range("inner_steps", inner_steps, 1, kMaxInnerSteps);
    validator.check_range("kappa", kappa, 0, 1);
    validator.check_range("tau0", tau0, 1, kMaxCount);
    validator.check_count("batches_done", completed_batch_count);
  }
};

struct LdaSettings : LdaOptions {
  Index k = 0;

  // These fields form a checkpoint's key, which therefore depends on every option.
  template <class Self, class Visit>
  static void visit_fields(Self& self, Visit& visit) {
    Index position = 0;
    auto visit_field = [&](const char* /*name*/, auto& member, const auto&... /*domain*/) {
      visit(std::to_string(position++), member);
    };
    visit_field("k", self.k);
    visit_options(self, visit_field);
  }
};

struct FitResult {
  Topics topics;
  Index iterations = 0;
  // The number of training users: all users with a token, or a sample of them.
  Index user_count = 0;
  MinibatchSchedule schedule;
};

}  // namespace adsegment::lda
