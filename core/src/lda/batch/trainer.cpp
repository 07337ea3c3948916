#include "lda/batch/trainer.hpp"

#include <algorithm>
#include <cmath>

#include "adsegment/common/error.hpp"
#include "adsegment/common/limits.hpp"
#include "common/simd_vector.hpp"
#include "stats/special.hpp"

namespace adsegment::lda::batch {
namespace {

enum Stage : std::uint8_t { kTransform, kFitUsers, kAddStatistics, kRescale, kFinish, kStageCount };

// The unscaled counts grow as the scale decreases. These bounds keep them well within float range.
constexpr double kMinDecay = 1e-12;
constexpr double kMinScale = 1e-12;

}  // namespace

Trainer::Trainer(const Topics& initial_topics, LdaMethod method, const MinibatchSchedule& schedule,
                 Index population_size, const Context& context, SimdLevel level)
    : counts_(to_dense(initial_topics, context)),
      is_variational_(method == LdaMethod::kVariational),
      schedule_(schedule),
      population_size_(static_cast<double>(population_size)),
      eta_(initial_topics.eta),
      eta_sum_(initial_topics.eta * static_cast<double>(initial_topics.known_token_count)),
      alpha_(initial_topics.alpha.begin(), initial_topics.alpha.end()),
      scales_(counts_.width),
      kernels_(context, [width = counts_.width, level] { return Kernel(width, level); }) {
  alpha_.resize(counts_.width, 1);
  update_scales();
}

void Trainer::update_scales() {
  for (Index topic = 0; topic < counts_.topic_count; ++topic) {
    const double total = counts_.totals[topic] + eta_sum_;
    scales_[topic] = static_cast<float>(
        is_variational_ ? std::exp(-stats::digamma(std::max(total, 0.1))) : 1 / total);
  }
}

WordWeights Trainer::get_count_weights(const Batch& batch) const {
  return {counts_.unscaled_counts.data(), batch.token_by_word.data(),        counts_.width,
          static_cast<float>(eta_),       static_cast<float>(counts_.scale), scales_.data()};
}

WordWeights Trainer::get_word_weights(const Batch& batch) const {
  if (!is_variational_) return get_count_weights(batch);
  return {transformed_rows_.data(), nullptr, counts_.width, 0, 1, scales_.data()};
}

// Returns one step per element of `batches`, advances `schedule_`, and sizes the buffers for the
// largest batch.
std::vector<Trainer::BatchStep> Trainer::plan_steps(const std::vector<Batch>& batches) {
  const auto reserve_buffer = [](Buffer<float>& buffer, Index size) {
    if (size > kMaxDenseCells) {
      throw InputError("A batch would need " + format_integer(size) +
                       " values, above the limit of " + format_integer(kMaxDenseCells) +
                       ". Lower `batch_size`.");
    }
    if (size > std::ssize(buffer)) buffer = Buffer<float>(size);
  };
  std::vector<BatchStep> steps;
  double scale = counts_.scale;
  for (const Batch& batch : batches) {
    const double rho = std::pow(
        schedule_.tau0 + static_cast<double>(schedule_.completed_batch_count++), -schedule_.kappa);
    const double decay = std::max(1 - rho, kMinDecay);
    scale *= decay;
    steps.push_back({&batch, decay,
                     rho * population_size_ / static_cast<double>(batch.by_user.size()), scale,
                     scale <= kMinScale});
    if (steps.back().needs_rescale) scale = 1;
    reserve_buffer(fits_.topic_factors, batch.by_user.size() * counts_.width);
    reserve_buffer(fits_.quotients, batch.by_user.items.size());
    reserve_buffer(task_totals_, std::ssize(batch.word_tasks) * counts_.width);
    if (is_variational_) reserve_buffer(transformed_rows_, batch.by_word.size() * counts_.width);
  }
  return steps;
}

void Trainer::finish_step(const BatchStep& step) {
  for (double& total : counts_.totals) total *= step.decay;
  for (Index task = 0; task < std::ssize(step.batch->word_tasks); ++task) {
    for (Index topic = 0; topic < counts_.topic_count; ++topic) {
      counts_.totals[topic] += step.batch_weight * task_totals_[task * counts_.width + topic];
    }
  }
  counts_.scale = step.needs_rescale ? 1 : step.scale;
  update_scales();
}

void Trainer::run_pass(const std::vector<Batch>& batches, const Context& context) {
  const std::vector<BatchStep> steps = plan_steps(batches);
  const Blocks token_blocks = make_even_blocks(counts_.get_token_count(), 1'024);
  std::vector<Index> stage_task_counts;
  for (const BatchStep& step : steps) {
    const Index word_task_count = std::ssize(step.batch->word_tasks);
    stage_task_counts.insert(
        stage_task_counts.end(),
        {is_variational_ ? word_task_count : 0, std::ssize(step.batch->user_tasks), word_task_count,
         step.needs_rescale ? std::ssize(token_blocks) : 0, 1});
  }
  run_stages(context, stage_task_counts, [&](Index stage, Index task, int worker) {
    const BatchStep& step = steps[stage / kStageCount];
    const Batch& batch = *step.batch;
    switch (stage % kStageCount) {
      case kTransform:
        kernels_[worker].transform_rows(get_count_weights(batch), batch.word_tasks[task],
                                        transformed_rows_.data());
        break;
      case kFitUsers:
        kernels_[worker].fit_users(batch, batch.user_tasks[task], get_word_weights(batch),
                                   alpha_.data(), schedule_.inner_steps, fits_);
        break;
      case kAddStatistics:
        kernels_[worker].add_statistics(batch, batch.word_tasks[task], get_word_weights(batch),
                                        fits_, static_cast<float>(step.batch_weight / step.scale),
                                        counts_.unscaled_counts.data(),
                                        &task_totals_[task * counts_.width]);
        break;
      case kRescale:
        counts_.rescale(token_blocks[task], static_cast<float>(step.scale));
        break;
      default:
        finish_step(step);
        context.advance_progress(1 / static_cast<double>(steps.size()));
    }
  });
}

}  // namespace adsegment::lda::batch
