#include "audience/partitioned_audience.hpp"

#include <algorithm>

#include "adsegment/common/error.hpp"
#include "adsegment/common/interrupt.hpp"

namespace adsegment::audience {
namespace {

// Holds the token dictionary because distinct-token counts are not additive across partitions.
struct SummaryAccumulator {
  AudienceSummary summary;
  Dictionary tokens;

  SummaryAccumulator& operator+=(const SummaryAccumulator& other) {
    tokens = merge_dictionaries(tokens, other.tokens);
    summary.events += other.summary.events;
    summary.overlap_user_count += other.summary.overlap_user_count;
    summary.behaviour_overlap_count += other.summary.behaviour_overlap_count;
    summary.attribute_overlap_count += other.summary.attribute_overlap_count;
    summary.history = {summary.history.impressions + other.summary.history.impressions,
                       summary.history.clicks + other.summary.history.clicks,
                       merge_dictionaries(summary.history.ads, other.summary.history.ads)};
    if (summary.example_event_user.empty())
      summary.example_event_user = other.summary.example_event_user;
    if (summary.example_behaviour_user.empty())
      summary.example_behaviour_user = other.summary.example_behaviour_user;
    for (const Removal& removal : other.summary.removals) record_removal(summary.removals, removal);
    return *this;
  }

  template <class Self, class Visit>
  static void visit_fields(Self& self, Visit& visit) {
    visit("facts", self.summary);
    visit("tokens", self.tokens);
  }
};

SummaryAccumulator summarize_partition(const Audience& audience, const Context& context) {
  AudienceSummary summary;
  summary.events = summarize_events(audience.events, context);
  summary.sources = audience.corpus.vocabulary.sources;
  summary.behaviour_times = audience.behaviour_times;
  summary.attributes = audience.attributes.schema;
  summary.history.ads = audience.history.exposures.ids;
  for (const PastExposure& exposure : audience.history.exposures.by_user.items) {
    summary.history.impressions += exposure.impressions;
    summary.history.clicks += exposure.clicks;
  }
  for (const Index user : make_interruptible_range(audience.get_users().size())) {
    const bool has_events = !audience.events.by_user[user].empty();
    const bool has_tokens = !audience.corpus.documents[user].empty();
    const bool has_behaviour = has_tokens && (!summary.sources.has_history ||
                                              audience.activity[user].behaviour_row_count > 0);
    summary.overlap_user_count += has_events && has_tokens ? 1 : 0;
    summary.behaviour_overlap_count += has_events && has_behaviour ? 1 : 0;
    summary.attribute_overlap_count +=
        has_events && !audience.attributes.values[user].empty() ? 1 : 0;
    if (summary.example_event_user.empty() && has_events)
      summary.example_event_user = audience.get_users().format_id(user);
    if (summary.example_behaviour_user.empty() && has_behaviour)
      summary.example_behaviour_user = audience.get_users().format_id(user);
  }
  summary.query_unit = audience.query_unit;
  summary.split = audience.split;
  summary.removals = audience.removals;
  return {summary, audience.corpus.vocabulary.tokens};
}

std::string format_example_id(const std::string& user) {
  return user.empty() ? "no users" : "ids such as " + quote_text(user);
}

Events get_audience_events(const Audience& audience, const Context& /*context*/) {
  return audience.events;
}

// Returns the statements on which period the tokens and the evaluated events come from.
Statements make_period_statements(const AudienceSummary& summary) {
  const TokenSources& sources = summary.sources;
  Statements statements;
  if (sources.has_behaviour && summary.split.empty()) {
    statements.push_back({Subject::kBias,
                          "Behaviour and clicks come from the same period, so words that a click "
                          "caused can inflate lift. Give both tables times to rule that out."});
  } else if (sources.has_behaviour && summary.behaviour_times == BehaviourTimes::kNone) {
    statements.push_back({Subject::kBias,
                          "Behaviour has no times. If any is from after the split, words that a "
                          "click caused can inflate lift. Give it times to rule that out."});
  } else if (sources.has_behaviour) {
    statements.push_back(
        {Subject::kDetail,
         "Behaviour is from before " + summary.split + ", and events from then on." +
             (summary.behaviour_times == BehaviourTimes::kDates
                  ? " Behaviour has only dates, so a day counts only if it ends by then."
                  : "")});
  }
  if (sources.has_history) {
    statements.push_back(
        {Subject::kDetail, "The " + format_count(summary.history.impressions, "impression") +
                               " and " + format_count(summary.history.clicks, "click") +
                               " before " + summary.split +
                               " are the users' history. Lift is measured on the rest."});
  }
  if (!summary.attributes.empty()) {
    statements.push_back({Subject::kDetail,
                          "Attributes are taken as known in advance. One that a click changed "
                          "inflates lift."});
  }
  return statements;
}

}  // namespace

EventSummary& EventSummary::operator+=(const EventSummary& other) {
  user_count += other.user_count;
  exposed_user_count += other.exposed_user_count;
  impressions += other.impressions;
  clicks += other.clicks;
  ads = merge_dictionaries(ads, other.ads);
  strata = merge_dictionaries(strata, other.strata);
  has_spend = has_spend || other.has_spend;
  return *this;
}

void EventSummary::validate_has_rows(const Removals& removals) const {
  if (impressions > 0) return;
  if (std::none_of(removals.begin(), removals.end(),
                   [](const Removal& removal) { return removal.event_row_count > 0; })) {
    throw InputError("events has no rows. Give a log of ads shown to users.");
  }
  throw InputError(
      "events has no row left with a known user and an impression. Check the columns \"user\" "
      "and \"impressions\", and `unknown_users`.");
}

EventSummary summarize_events(const Events& events, const Context& context) {
  EventSummary summary =
      sum_blocks(context, events.by_user.make_blocks(), [&](Block users, int /*worker*/) {
        EventSummary block_summary;
        for (Index user = users.begin; user < users.end; ++user) {
          block_summary.exposed_user_count += events.by_user[user].empty() ? 0 : 1;
          for (const Exposure& exposure : events.by_user[user]) {
            block_summary.impressions += exposure.impressions;
            block_summary.clicks += exposure.clicks;
          }
        }
        return block_summary;
      });
  summary.user_count = events.users.size();
  summary.ads = events.ads;
  summary.schema = events.schema;
  summary.strata = events.details.ids;
  summary.has_spend = std::ranges::any_of(
      events.details.by_user.items, [](const ExposureDetail& detail) { return detail.cost > 0; });
  return summary;
}

void AudienceSummary::validate_overlap() const {
  if (!attributes.empty() && attribute_overlap_count == 0) {
    throw InputError("No user is in both tables: events has " +
                     format_example_id(example_event_user) +
                     ", and attributes has a value for none of them. Give both the same ids in the "
                     "column \"user\".");
  }
  if ((sources.has_behaviour ? behaviour_overlap_count : overlap_user_count) > 0) return;
  if (!sources.has_behaviour) {
    throw InputError("No user has events both before the split, " + split +
                     ", and from then on, so history predicts nothing. Check that the column "
                     "\"user\" identifies users over time, or choose another `split`.");
  }
  throw InputError("No user is in both tables: events has " +
                   format_example_id(example_event_user) + " and behaviour has " +
                   format_example_id(example_behaviour_user) +
                   ". Give both the same ids in the column \"user\".");
}

PartitionedAudience make_partitioned_audience(partition::Partitioned<Audience> partitions,
                                              const Context& context) {
  SummaryAccumulator accumulator =
      partition::reduce_partitions<"audience.summarize_partition", summarize_partition>(
          context.make_subcontext(0), partitions);
  accumulator.summary.token_count = accumulator.tokens.size();
  return {std::move(partitions), std::move(accumulator.summary)};
}

PartitionedAudience make_validated_audience(partition::Partitioned<Audience> partitions,
                                            const Context& context) {
  PartitionedAudience audience = make_partitioned_audience(std::move(partitions), context);
  audience.summary.events.validate_has_rows(audience.summary.removals);
  audience.summary.validate_overlap();
  return audience;
}

partition::Partitioned<Events> extract_events(const partition::Partitioned<Audience>& partitions,
                                              const Context& context) {
  return partition::map_partitions<"audience.get_audience_events", get_audience_events>(context,
                                                                                        partitions);
}

Statements make_warning_statements(const AudienceSummary& summary) {
  Statements statements;
  const Index exposed_user_count = summary.events.exposed_user_count;
  if (summary.overlap_user_count < exposed_user_count) {
    statements.push_back(
        {Subject::kDetail, "Users with events but no tokens, who form segment 0: " +
                               format_integer(exposed_user_count - summary.overlap_user_count) +
                               " of " + format_integer(exposed_user_count) + "."});
  }
  std::ranges::copy(make_period_statements(summary), std::back_inserter(statements));
  if (summary.events.schema.has_strata) {
    statements.push_back(
        {Subject::kDetail, "Held-out lift compares users within each stratum, of which there are " +
                               format_integer(summary.events.strata.size()) + "."});
  }
  if (summary.selected_on_clicks) {
    statements.push_back(
        {Subject::kBias,
         "Cleaning kept light users only if they clicked. That inflates lift, held-out lift too."});
  }
  for (const Removal& removal : summary.removals) {
    if (removal.rule != "outlying_clicker" || removal.user_count == 0) continue;
    statements.push_back(
        {Subject::kBias,
         "Cleaning dropped " + format_count(removal.user_count, "outlying clicker") +
             ". If they are not bots, lift is understated: keep them with `outlier_p_value` = 0."});
  }
  for (const std::string& line : describe_removals(summary.removals))
    statements.push_back({Subject::kRemoval, line});
  return statements;
}

Statements make_statements(const AudienceSummary& summary) {
  const EventSummary& events = summary.events;
  Statements statements = make_warning_statements(summary);
  statements.insert(
      statements.begin(),
      {Subject::kOverview, "An audience of " + format_count(events.user_count, "user") + ": " +
                               format_count(summary.token_count, "distinct token") + ", " +
                               format_count(events.ads.size(), "ad") + ", " +
                               format_count(events.impressions, "impression") + " and " +
                               format_count(events.clicks, "click") + "."});
  return statements;
}

}  // namespace adsegment::audience
