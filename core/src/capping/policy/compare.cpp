#include "capping/policy/compare.hpp"

#include <algorithm>

#include "capping/log/split.hpp"
#include "capping/replay/result_table.hpp"

namespace adsegment::capping {
namespace {

void add_score_columns(Table& table, const std::vector<Scores>& scores_by_method) {
  const auto is_empty = [](const Scores& scores) { return scores.empty(); };
  if (std::all_of(scores_by_method.begin(), scores_by_method.end(), is_empty)) return;
  for (const std::string& metric : get_metric_names()) {
    table.add_column(metric, scores_by_method, [&](const Scores& scores) {
      const auto found = std::find_if(scores.begin(), scores.end(),
                                      [&](const Score& score) { return score.metric == metric; });
      return found == scores.end() ? kMissing : found->value;
    });
  }
}

}  // namespace

Table compare_caps(const PartitionedLog& log, double split, const MethodSpecs& specs,
                   const FitSettings& settings, const Context& context) {
  const ReplayOptions options = make_replay_options(
      log, settings.counting, resolve_campaign_prices(log.summary, settings.prices, context),
      settings.campaign_starts, split, context);
  show_notes(options, context);
  const PartitionedLog training_log = truncate_log(log, split, context);
  PolicyFitter fitter(training_log, settings);
  const Context method_step = context.make_subcontext(1 / static_cast<double>(specs.size()));
  std::vector<ReplayResult> rows;
  std::vector<Scores> scores;
  for (const auto& [label, spec] : specs) {
    const Policy policy = fitter.fit_policy(spec, false, method_step.make_subcontext(0.7));
    const auto sums =
        replay_policy(log, policy, options, {}, method_step.make_subcontext(0.3)).sums;
    rows.push_back(finalize_replay(sums, options, {})[0]);
    scores.push_back(policy.validation_scores);
  }
  Table table;
  table.add_column("method", specs, &MethodSpecs::value_type::first);
  add_total_columns(table, rows, options.is_reweighted());
  add_gain_column(table, rows);
  add_interval_columns(table, rows, &ReplayResult::gain, "");
  add_score_columns(table, scores);
  add_reach_and_note_columns(table, rows, options.notes);
  return table;
}

}  // namespace adsegment::capping
