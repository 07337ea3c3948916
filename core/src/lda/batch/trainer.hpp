#pragma once

#include <vector>

#include "lda/batch/dense_counts.hpp"
#include "lda/batch/kernel.hpp"
#include "lda/settings.hpp"

namespace adsegment::lda::batch {

// Stochastic updates of the token-topic counts. With step size rho and a batch's expected counts s:
//   counts = (1 - rho) * counts + rho * (population_size / batch user count) * s.
// The E-step is parallel over users and the update is parallel over words, so no sum depends on the
// thread count.
class Trainer {
 public:
  // `initial_topics` supplies the initial counts, the priors and the known token count.
  Trainer(const Topics& initial_topics, LdaMethod method, const MinibatchSchedule& schedule,
          Index population_size, const Context& context, SimdLevel level = get_simd_level());

  void run_pass(const std::vector<Batch>& batches, const Context& context);

  const DenseCounts& get_counts() const { return counts_; }
  const MinibatchSchedule& get_schedule() const { return schedule_; }

 private:
  struct BatchStep {
    const Batch* batch;
    double decay;
    double batch_weight;
    // `DenseCounts::scale` after the step, and whether it is then small enough that it must be
    // multiplied into the counts.
    double scale;
    bool needs_rescale;
  };

  std::vector<BatchStep> plan_steps(const std::vector<Batch>& batches);
  WordWeights get_count_weights(const Batch& batch) const;
  WordWeights get_word_weights(const Batch& batch) const;
  void finish_step(const BatchStep& step);
  void update_scales();

  DenseCounts counts_;
  bool is_variational_;
  MinibatchSchedule schedule_;
  double population_size_;
  double eta_;
  double eta_sum_;
  std::vector<float> alpha_;
  std::vector<float> scales_;
  Buffer<float> transformed_rows_;
  UserFits fits_;
  Buffer<float> task_totals_;
  PerWorker<Kernel> kernels_;
};

}  // namespace adsegment::lda::batch
