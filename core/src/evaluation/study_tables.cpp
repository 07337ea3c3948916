#include "evaluation/study_tables.hpp"

#include <algorithm>

#include "evaluation/gain_statements.hpp"

namespace adsegment::evaluation {
namespace {

struct SummaryRow {
  std::int32_t k;
  std::string estimate;
  std::string select_by;
  std::string constraint;
  std::string metric;
  stats::Estimate value;
  Index ad_count;
  Index undefined_count;
};

struct FitRow {
  std::int32_t k;
  std::int32_t fold;
  FoldFit fit;
  std::int32_t used_segment_count;
};

// If `pooled_lift` is not null, it replaces the mean lift and the entropy rows are omitted.
void add_summary_rows(std::vector<SummaryRow>& rows, std::int32_t k, const std::string& estimate,
                      const MetricMeans& means,
                      const std::array<stats::Estimate, kRuleCount>* pooled_lift = nullptr) {
  const auto add_row = [&](const std::string& select_by, const std::string& constraint,
                           const std::string& metric, const stats::RunningMean& mean) {
    rows.push_back({k, estimate, select_by, constraint, metric, mean.compute_estimate(),
                    mean.get_count(), mean.get_missing_count()});
  };
  const Strings select_by_names = get_select_by_names();
  const Strings constraints = get_constraint_names();
  for (int rule = 0; rule < kRuleCount; ++rule) {
    for (int metric = 0; metric < kMetricCount; ++metric) {
      add_row(select_by_names[rule / kConstraintCount], constraints[rule % kConstraintCount],
              kMetrics[metric].name, means.by_rule[rule][metric]);
      if (metric == kLift && pooled_lift != nullptr) rows.back().value = (*pooled_lift)[rule];
    }
  }
  if (pooled_lift != nullptr) return;
  add_row("", "", "click_entropy", means.click_entropy);
  add_row("", "", "click_entropy_per_impression", means.click_entropy_per_impression);
}

template <class Row>
Table& add_estimate_columns(Table& table, const std::string& name, const std::vector<Row>& rows,
                            stats::Estimate Row::* estimate) {
  return table.add_column(name, rows, [=](const Row& row) { return (row.*estimate).value; })
      .add_column("lower", rows, [=](const Row& row) { return (row.*estimate).lower; })
      .add_column("upper", rows, [=](const Row& row) { return (row.*estimate).upper; });
}

Strings format_primary_lift(const Evaluation& best, const audience::EventSchema& schema) {
  const stats::Estimate lift = best.get_primary_lift();
  const GainRow& row = best.gains[kPrimaryReachIndex];
  const std::string qualifier =
      " at " + format_percent(row.reach) + " reach, with " + format_count(best.k, "segment");
  if (is_missing(lift.value)) {
    return {"Held-out lift" + qualifier +
            ": unknown. Too few held-out users saw and clicked the same ads."};
  }
  Strings lines = {"Held-out lift" + qualifier + ": " + stats::format_estimate(lift) + "."};
  if (lift.lower <= 0 && lift.upper >= 0) {
    lines.emplace_back("The interval includes zero: these segments may do no better than chance.");
  }
  lines.push_back("Buying each ad's best segments took " + format_percent(row.reach_observed) +
                  " of new users' impressions, and got " + format_percent(row.recall) +
                  " of their clicks.");
  for (const Statements& statements :
       {make_cost_statements(row.details), make_period_statements(row.details, schema)}) {
    std::ranges::copy(to_lines(statements), std::back_inserter(lines));
  }
  return lines;
}

}  // namespace

Table build_gains_table(const CrossValidationResult& result) {
  std::vector<GainRow> rows;
  for (const Evaluation& k_result : result.evaluations)
    rows.insert(rows.end(), k_result.gains.begin(), k_result.gains.end());
  return add_gain_columns(Table(), rows, result.events.schema);
}

Table add_gain_columns(Table table, const std::vector<GainRow>& rows,
                       const audience::EventSchema& schema) {
  table.add_column("k", rows, &GainRow::k)
      .add_column("reach", rows, &GainRow::reach)
      .add_column("reach_observed", rows, &GainRow::reach_observed);
  add_estimate_columns(table, "lift", rows, &GainRow::lift)
      .add_column("recall", rows, &GainRow::recall);
  const auto add_detail_columns = [&](const std::string& prefix, const std::string& suffix,
                                      stats::Estimate DetailGains::* estimate) {
    table
        .add_column(prefix + suffix, rows,
                    [=](const GainRow& row) { return (row.details.*estimate).value; })
        .add_column(prefix + "lower", rows,
                    [=](const GainRow& row) { return (row.details.*estimate).lower; })
        .add_column(prefix + "upper", rows,
                    [=](const GainRow& row) { return (row.details.*estimate).upper; });
  };
  if (schema.has_cost) {
    add_detail_columns("cpm_", "change", &DetailGains::cpm_change);
    add_detail_columns("cpc_", "change", &DetailGains::cpc_change);
  }
  if (schema.has_halves()) {
    add_detail_columns("first_half_", "lift", &DetailGains::first_half_lift);
    add_detail_columns("second_half_", "lift", &DetailGains::second_half_lift);
  }
  return table;
}

Table build_summary_table(const CrossValidationResult& result) {
  std::vector<SummaryRow> rows;
  for (const Evaluation& k_result : result.evaluations) {
    add_summary_rows(rows, k_result.k, "held_out", k_result.ads.held_out, &k_result.held_out_lift);
    add_summary_rows(rows, k_result.k, "in_sample", k_result.ads.in_sample);
    stats::RunningMean entropy;
    for (const FoldFit& fit : k_result.fits) entropy.add(fit.token_entropy);
    if (entropy.get_count() > 0)
      rows.push_back(
          {k_result.k, "in_sample", "", "", "token_entropy", entropy.compute_estimate(), 0, 0});
    add_summary_rows(rows, k_result.k, "shuffled", k_result.ads.shuffled);
    add_summary_rows(rows, k_result.k, "unsegmented", k_result.ads.unsegmented);
  }
  Table table;
  table.add_column("k", rows, &SummaryRow::k)
      .add_column("estimate", rows, &SummaryRow::estimate)
      .add_column("select_by", rows, &SummaryRow::select_by)
      .add_column("constraint", rows, &SummaryRow::constraint)
      .add_column("metric", rows, &SummaryRow::metric);
  return add_estimate_columns(table, "value", rows, &SummaryRow::value)
      .add_column("n_ads", rows, &SummaryRow::ad_count)
      .add_column("n_undefined", rows, &SummaryRow::undefined_count);
}

Table build_fits_table(const CrossValidationResult& result) {
  std::vector<FitRow> rows;
  for (const Evaluation& k_result : result.evaluations) {
    for (std::int32_t fold = 0; fold < k_result.fits.size(); ++fold) {
      rows.push_back(
          {k_result.k, fold + 1, k_result.fits[fold], k_result.used_segment_counts[fold]});
    }
  }
  return Table()
      .add_column("k", rows, &FitRow::k)
      .add_column("fold", rows, &FitRow::fold)
      .add_column("perplexity", rows, [](const FitRow& row) { return row.fit.perplexity; })
      .add_column("token_entropy", rows, [](const FitRow& row) { return row.fit.token_entropy; })
      .add_column("segments_used", rows, &FitRow::used_segment_count)
      .add_column("stability", rows, [](const FitRow& row) { return row.fit.stability; });
}

Strings format_summary(const CrossValidationResult& result) {
  const Study& study = result.study;
  Strings lines;
  Strings lifts;
  for (const Evaluation& k_result : result.evaluations) {
    if (k_result.k == study.best_k) lines = format_primary_lift(k_result, result.events.schema);
    lifts.push_back(format_signed_percent(k_result.get_primary_lift().value) + " at " +
                    std::to_string(k_result.k));
  }
  if (lifts.size() > 1) {
    lines.push_back("Lift by k: " + format_list(lifts) +
                    ". best_k is the smallest within one standard error of the highest.");
  }
  lines.push_back("From " + format_count(result.events.user_count, "user") + " and " +
                  format_count(result.events.ads.size(), "ad") + ", in " +
                  format_count(study.fold_options.fold_count, "fold") +
                  ". Lift says who clicks, not what the ad caused.");
  lines.insert(lines.end(), result.caveats.begin(), result.caveats.end());
  return lines;
}

}  // namespace adsegment::evaluation
