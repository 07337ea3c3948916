#include "targeting/plan_tables.hpp"

#include <algorithm>

#include "adsegment/common/interrupt.hpp"
#include "evaluation/study_tables.hpp"
#include "lda/segment_names.hpp"
#include "targeting/recommendation.hpp"

namespace adsegment::targeting {
namespace {

// The columns that the tables of segments and of lists share.
struct SelectionColumns {
  std::vector<Code> ads;
  std::vector<std::int32_t> ranks;
  std::vector<double> reaches;
  std::vector<double> fractions;

  template <class Row>
  SelectionColumns(const RaggedArray<Row>& selections, double reach) {
    for (Code ad = 0; ad < selections.size(); ++ad) {
      check_interrupt();
      double cumulative_share = 0;
      std::int32_t rank = 0;
      for (const Row& row : selections[ad]) {
        ads.push_back(ad);
        ranks.push_back(++rank);
        fractions.push_back(reach < 1 ? std::clamp((reach - cumulative_share) / row.share, 0.0, 1.0)
                                      : 1);
        reaches.push_back(std::min(cumulative_share += row.share, reach));
      }
    }
  }

  // Appends the columns from reach to words to `table`, and inserts the segments' names.
  template <class Row>
  Table finish_table(Table table, const Array<Row>& rows, const Plan& plan) {
    Column words(plan.distinctive_tokens);
    words.codes = std::get<Array<std::int32_t>>(table["segment"].values);
    table.add_column("reach", std::move(reaches))
        .add_column("share", rows, &Row::share)
        .add_column("fraction", std::move(fractions))
        .add_column("impressions", rows, [](const Row& row) { return row.counts.impressions; })
        .add_column("clicks", rows, [](const Row& row) { return row.counts.clicks; })
        .add_column("words", std::move(words));
    return lda::add_segment_names(std::move(table), plan.model);
  }
};

}  // namespace

Table build_segments_table(const Plan& plan) {
  using Row = SelectedSegment;
  SelectionColumns columns(plan.selection.segments, plan.reach);
  const Array<Row>& rows = plan.selection.segments.items;
  Table table;
  table.add_column("ad", plan.ad_ids.to_column(std::move(columns.ads)))
      .add_column("segment", rows,
                  [](const Row& row) { return static_cast<std::int32_t>(row.segment); })
      .add_column("rank", std::move(columns.ranks))
      .add_column("ctr", rows, [](const Row& row) { return row.ctr.value; })
      .add_column("lower", rows, [](const Row& row) { return row.ctr.lower; })
      .add_column("upper", rows, [](const Row& row) { return row.ctr.upper; });
  if (plan.objective == Objective::kCpc) {
    table.add_column("cpc_change", plan.selection.ratios,
                     [](double ratio) { return 1 / ratio - 1; });
  }
  return columns.finish_table(std::move(table), rows, plan);
}

Table build_tiered_segments_table(const Plan& plan) {
  using Row = SelectedList;
  SelectionColumns columns(plan.selected_lists, plan.reach);
  const Array<Row>& rows = plan.selected_lists.items;
  const bool is_cpc = plan.objective == Objective::kCpc;
  Table table;
  table.add_column("ad", plan.ad_ids.to_column(std::move(columns.ads)))
      .add_column("segment", rows,
                  [](const Row& row) { return static_cast<std::int32_t>(row.list / kTierCount); })
      .add_column(
          "tier", rows,
          [](const Row& row) { return static_cast<std::int32_t>(row.list % kTierCount + 1); })
      .add_column("rank", std::move(columns.ranks))
      .add_column(is_cpc ? "cpc_change" : "lift", rows,
                  [&](const Row& row) { return (is_cpc ? 1 / row.ratio : row.ratio) - 1; });
  return columns.finish_table(std::move(table), rows, plan);
}

Table build_gains_table(const Plan& plan) {
  std::vector<Method> order = rank_methods(plan);
  // A plan of format version 1 keeps the row order that it had.
  if (!plan.has_tiers()) std::ranges::sort(order);
  Strings methods;
  std::vector<evaluation::GainRow> rows;
  for (const Method method : order) {
    const auto& [gains, details, advantages] = plan.gains[method];
    for (int i = 0; i < evaluation::kReachCount; ++i) {
      methods.push_back(get_method_names()[method]);
      rows.push_back({static_cast<std::int32_t>(plan.feature_layout.k), evaluation::kReachLevels[i],
                      gains[i].reach_observed, gains[i].lift, gains[i].recall,
                      details.empty() ? evaluation::DetailGains() : details[i]});
    }
  }
  return evaluation::add_gain_columns(Table().add_column("method", methods), rows, plan.schema);
}

Table build_ads_table(const Plan& plan) {
  Table table;
  table.add_column("ad", plan.ad_ids.to_column())
      .add_column("impressions", plan.ads, [](const Plan::Ad& ad) { return ad.counts.impressions; })
      .add_column("clicks", plan.ads, [](const Plan::Ad& ad) { return ad.counts.clicks; })
      .add_column("ctr", plan.ads, [](const Plan::Ad& ad) { return ad.counts.compute_ctr(); });
  if (plan.schema.has_cost) {
    std::vector<double> cpcs(plan.ads.size(), kMissing);
    for (Index ad = 0; ad < plan.ads.size(); ++ad) {
      const auto clicks = static_cast<double>(plan.ads[ad].counts.clicks);
      if (clicks > 0) cpcs[ad] = plan.ad_details[ad].cost / clicks;
    }
    table.add_column("cost", plan.ad_details, &Plan::AdDetails::cost)
        .add_column("cpc", std::move(cpcs));
  }
  table.add_column("min_score", plan.ads, &Plan::Ad::min_score);
  if (plan.has_tiers())
    table.add_column("tie_fraction", plan.ad_details, &Plan::AdDetails::tie_fraction);
  return table;
}

}  // namespace adsegment::targeting
