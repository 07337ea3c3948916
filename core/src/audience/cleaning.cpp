#include "audience/cleaning.hpp"

#include <algorithm>

#include "adsegment/common/error.hpp"
#include "adsegment/common/interrupt.hpp"
#include "adsegment/common/limits.hpp"
#include "audience/exposure_details.hpp"
#include "audience/outliers.hpp"

namespace adsegment::audience {
namespace {

struct ExposureTotals {
  Index impressions = 0;
  Index clicks = 0;
  Index row_count = 0;
  Index user_count = 0;
  Index clicker_count = 0;

  void add(const Exposure& exposure) {
    impressions += exposure.impressions;
    clicks += exposure.clicks;
    row_count += exposure.row_count;
    ++user_count;
    clicker_count += exposure.clicks > 0 ? 1 : 0;
  }
  ExposureTotals& operator+=(const ExposureTotals& other) {
    return *this = {impressions + other.impressions, clicks + other.clicks,
                    row_count + other.row_count, user_count + other.user_count,
                    clicker_count + other.clicker_count};
  }
  double compute_ctr() const {
    return static_cast<double>(clicks) / static_cast<double>(impressions);
  }
};

// Adds `user`, with the rows of the user's history and behaviour, to `removal`.
void count_dropped_user(const Audience& audience, Index user, Removal& removal) {
  ++removal.user_count;
  removal.behaviour_row_count += audience.activity[user].behaviour_row_count;
  for (const PastExposure& exposure : audience.history.exposures[user]) {
    removal.event_row_count += exposure.row_count;
  }
}

template <class IsDropped>
void drop_users(Audience& audience, const std::string& rule, const IsDropped& is_dropped,
                const Context& context) {
  Removal removal{rule};
  Mask keep_mask(audience.get_users().size(), 1);
  for (const Index user : make_interruptible_range(std::ssize(keep_mask))) {
    ExposureTotals totals;
    for (const Exposure& exposure : audience.events.by_user[user]) totals.add(exposure);
    if (!is_dropped(user, totals)) continue;
    keep_mask[user] = 0;
    count_dropped_user(audience, user, removal);
    removal.event_row_count += totals.row_count;
  }
  if (removal.user_count > 0) filter_users(audience, keep_mask, context);
  audience.removals = {removal};
}

bool is_robot(const ExposureTotals& totals, const CleaningOptions& options) {
  if (options.rules != CleaningRules::kKdd2012Code || options.robot_clicks || options.robot_ctr) {
    return totals.clicks > options.robot_clicks.value_or(CleaningOptions::kDefaultRobotClicks) &&
           totals.compute_ctr() > options.robot_ctr.value_or(CleaningOptions::kDefaultRobotCtr);
  }
  return (totals.clicks > 30 && totals.clicks == totals.impressions) ||
         (totals.clicks > 50 && totals.compute_ctr() >= 0.95) ||
         (totals.clicks > 100 && totals.compute_ctr() >= 0.9);
}

Audience drop_robots(Audience audience, const CleaningOptions& options, const Context& context) {
  drop_users(
      audience, "robot",
      [&](Index /*user*/, const ExposureTotals& totals) { return is_robot(totals, options); },
      context);
  return audience;
}

Audience drop_outliers(Audience audience, const OutlierModel& model, const Context& context) {
  const Mask is_outlier = find_outliers(audience, model, context);
  drop_users(
      audience, "outlying_clicker",
      [&](Index user, const ExposureTotals& /*totals*/) { return is_outlier[user] != 0; }, context);
  return audience;
}

Audience drop_non_clickers(Audience audience, Index min_queries, Index max_queries,
                           const Context& context) {
  const auto is_dropped = [&](Index user, const ExposureTotals& totals) {
    const Index query_count = audience.activity[user].query_count;
    return totals.clicks == 0 && (query_count < min_queries || query_count > max_queries);
  };
  drop_users(audience, "no_click", is_dropped, context);
  return audience;
}

partition::ElementwiseSum<ExposureTotals> sum_exposures_by_ad(const Audience& audience,
                                                              const Dictionary& ads,
                                                              const Context& /*context*/) {
  const std::vector<Code> codes = ads.find_codes(audience.events.ads);
  Validator("audience")
      .check_condition("facts.events.ads", std::count(codes.begin(), codes.end(), kNoCode) == 0,
                       "lacks an ad that has exposures");
  partition::ElementwiseSum<ExposureTotals> totals{std::vector<ExposureTotals>(ads.size())};
  for (const Exposure& exposure : make_interruptible_range(audience.events.by_user.items))
    totals.elements[codes[exposure.ad]].add(exposure);
  return totals;
}

// Drops the exposures to `rare_ads`, and the users who were exposed to no other ad.
Audience drop_rare_ads(Audience audience, const Dictionary& rare_ads, const Context& context) {
  Events& events = audience.events;
  const std::vector<Code> rare_ad_codes = rare_ads.find_codes(events.ads);
  Removal removal{"rare_ad"};
  for (const Exposure& exposure : make_interruptible_range(events.by_user.items)) {
    if (rare_ad_codes[exposure.ad] >= 0) removal.event_row_count += exposure.row_count;
  }
  RaggedArray<Exposure> original_exposures = events.by_user;
  Mask is_rare(rare_ad_codes.size());
  std::ranges::transform(rare_ad_codes, is_rare.begin(),
                         [](Code code) { return code >= 0 ? 1 : 0; });
  drop_exposures(events, is_rare, context);
  Mask keep_mask(original_exposures.size(), 1);
  for (Index user = 0; user < original_exposures.size(); ++user) {
    if (original_exposures[user].empty() || !events.by_user[user].empty()) continue;
    keep_mask[user] = 0;
    count_dropped_user(audience, user, removal);
  }
  original_exposures = {};
  filter_users(audience, keep_mask, context);
  audience.removals = {removal};
  return audience;
}

// Replaces the partitions of `audience` with `filtered`, the output of one rule, and adds that
// rule's removal counts to those of the earlier rules.
void apply_rule_result(PartitionedAudience& audience, partition::Partitioned<Audience> filtered,
                       const Context& context) {
  const AudienceSummary previous_summary = audience.summary;
  audience = make_partitioned_audience(std::move(filtered), context);
  AudienceSummary& summary = audience.summary;
  Removal removal = summary.removals.front();
  removal.ad_count = previous_summary.events.ads.size() - summary.events.ads.size();
  summary.removals = previous_summary.removals;
  record_removal(summary.removals, removal);
  summary.selected_on_clicks =
      previous_summary.selected_on_clicks || (removal.rule == "no_click" && removal.user_count > 0);
}

}  // namespace

PartitionedAudience clean_audience(PartitionedAudience audience, const CleaningOptions& options,
                                   const Context& context) {
  const bool uses_kdd2012_rules = options.rules != CleaningRules::kSafe;
  const bool uses_kdd2012_code = options.rules == CleaningRules::kKdd2012Code;
  const AudienceSummary& summary = audience.summary;
  apply_rule_result(audience,
                    partition::map_partitions<"audience.drop_robots", drop_robots>(
                        context, audience.partitions, options),
                    context);

  const double max_p_value = options.outlier_p_value.value_or(
      uses_kdd2012_rules ? 0 : CleaningOptions::kDefaultOutlierPValue);
  if (max_p_value > 0 && summary.events.impressions > 0) {
    const OutlierModel model = fit_outlier_model(audience, max_p_value, context.make_subcontext(0));
    if (model.outlier_count > 0) {
      const Index previous_clicks = summary.events.clicks + summary.history.clicks;
      apply_rule_result(audience,
                        partition::map_partitions<"audience.drop_outliers", drop_outliers>(
                            context, audience.partitions, model),
                        context);
      const Index dropped_clicks = previous_clicks - summary.events.clicks - summary.history.clicks;
      context.show_message(
          "The rule outlying_clicker dropped " + format_count(model.outlier_count, "user") +
          " with " +
          format_percent(static_cast<double>(dropped_clicks) /
                         static_cast<double>(previous_clicks)) +
          " of the clicks (" + format_integer(dropped_clicks) + " of " +
          format_integer(previous_clicks) +
          "). If they are not bots, lift is understated: keep them with `outlier_p_value` = 0.");
    }
  }
  if (uses_kdd2012_rules || options.min_queries) {
    const Index max_queries = uses_kdd2012_code ? 100 : kMaxCount;
    apply_rule_result(
        audience,
        partition::map_partitions<"audience.drop_non_clickers", drop_non_clickers>(
            context, audience.partitions, options.min_queries.value_or(4), max_queries),
        context);
    if (summary.query_unit == "tokens") {
      context.show_message(
          "behaviour has no column \"query\" or \"text\", so distinct tokens were counted as "
          "queries.");
    }
  }
  if (uses_kdd2012_rules || options.min_clickers) {
    Mask is_rare;
    for (const ExposureTotals& ad_totals :
         partition::reduce_partitions<"audience.sum_exposures_by_ad", sum_exposures_by_ad>(
             context, audience.partitions, summary.events.ads)
             .elements) {
      const Index clicker_count = uses_kdd2012_code
                                      ? std::min(ad_totals.clicks, ad_totals.user_count)
                                      : ad_totals.clicker_count;
      is_rare.push_back(clicker_count < options.min_clickers.value_or(3) ? 1 : 0);
    }
    apply_rule_result(
        audience,
        partition::map_partitions<"audience.drop_rare_ads", drop_rare_ads>(
            context, audience.partitions, filter_dictionary(summary.events.ads, is_rare)),
        context);
  }

  if (summary.events.impressions == 0) {
    throw InputError("Cleaning leaves no events. " + describe_removals(summary.removals).front() +
                     " Use rules = \"safe\", or lower thresholds.");
  }
  summary.validate_overlap();
  return audience;
}

}  // namespace adsegment::audience
