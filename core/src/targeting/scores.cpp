#include "targeting/scores.hpp"

#include <algorithm>

#include "adsegment/common/error.hpp"
#include "adsegment/common/limits.hpp"
#include "common/memory.hpp"
#include "lda/tables.hpp"
#include "targeting/regression.hpp"

namespace adsegment::targeting {
namespace {

constexpr Index kMaxScores = kMaxDenseCells / 4;
// Includes the host's copy.
constexpr Index kBytesPerScore = 32;
constexpr Index kScoresPerPartition = 2'000'000;
constexpr Index kUsersPerTask = 4'096;

// Returns the weights of `ads` (at most kLanes), indexed by feature * kLanes + lane.
std::vector<float> interleave_ad_weights(const Plan& plan, std::span<const Code> ads) {
  std::vector<float> weights;
  for (const float shared_weight : plan.shared_weights)
    weights.insert(weights.end(), kLaneCount, shared_weight);
  for (Index lane = 0; lane < std::ssize(ads); ++lane) {
    for (const auto [feature, coefficient] : plan.ad_coefficients[ads[lane]]) {
      weights[Index{feature} * kLaneCount + lane] += coefficient;
    }
  }
  return weights;
}

// Shows a message if `history` covers a longer period than the plan's. The mean age of the
// exposures stands for the period, which a plan does not store.
void report_long_history(const Plan& plan, const audience::History& history,
                         const Context& context) {
  constexpr Index kMinExposureCount = 200;
  constexpr double kMaxAgeRatio = 1.25;
  const HistoryBaselines& training = plan.feature_layout.history;
  if (!training.is_present() || history.exposures.by_user.items.size() < kMinExposureCount) return;
  if (fit_history_baselines(history).age_unit <= kMaxAgeRatio * training.age_unit) return;
  context.show_message(
      "`events` covers a longer or older period than the plan's history, so `min_score` and the "
      "tiers will miss the reach. Give only the latest events, over as long a period as preceded "
      "the plan's split.");
}

UserFeatures compute_plan_features(const Plan& plan, audience::Audience users,
                                   const Context& context) {
  report_long_history(plan, users.history, context);
  // History tokens would count as activity, which a plan without history has not seen.
  if (users.corpus.vocabulary.sources.has_history && !plan.model.vocabulary.sources.has_history) {
    users.corpus = audience::drop_history_tokens(users.corpus, context);
  }
  return compute_user_features(plan.feature_layout, plan.model.topics, users,
                               lda::match_tokens(plan.model, users.corpus), plan.ad_ids, context);
}

Array<double> compute_scores(const Plan& plan, const UserFeatures& features,
                             const std::vector<Code>& ads, const Context& context) {
  const RaggedArray<Term>& users = features.terms;
  const Index first_pair_weight = plan.feature_layout.get_first_pair_index() * kLaneCount;
  const Blocks user_blocks = make_even_blocks(users.size(), kUsersPerTask);
  const Blocks ad_blocks = make_even_blocks(std::ssize(ads), kLaneCount);
  const Index task_count = std::ssize(user_blocks) * std::ssize(ad_blocks);
  Buffer<double> scores(users.size() * std::ssize(ads));
  run_tasks(context, task_count, [&](Index task, int /*worker*/) {
    const Block user_block = user_blocks[task / std::ssize(ad_blocks)];
    const Block ad_block = ad_blocks[task % std::ssize(ad_blocks)];
    const Index lane_count = ad_block.end - ad_block.begin;
    const std::vector<float> weights =
        interleave_ad_weights(plan, std::span(ads).subspan(ad_block.begin, lane_count));
    for (Index user = user_block.begin; user < user_block.end; ++user) {
      using Lanes = SimdVector<kMinRegisterWidth>;
      Lanes log_odds = Lanes::broadcast(0);
      for (const auto [feature, value] : users[user]) {
        log_odds = log_odds + Lanes::load(&weights[Index{feature} * kLaneCount]) * value;
      }
      float by_ad[kLaneCount];
      log_odds.store(by_ad);
      double* out = &scores[user * std::ssize(ads) + ad_block.begin];
      for (Index lane = 0; lane < lane_count; ++lane) {
        if (const PairFeatures* pair = features.find_pair(user, ads[ad_block.begin + lane])) {
          by_ad[lane] += pair->compute_score(&weights[first_pair_weight + lane], kLaneCount);
        }
        out[lane] = apply_inverse_link(plan.objective, by_ad[lane]);
      }
    }
    context.advance_progress(1 / static_cast<double>(task_count));
  });
  return scores;
}

Index count_users(const audience::Audience& users, const Context& /*context*/) {
  return users.get_users().size();
}

partition::ShuffleOutput<audience::Audience> split_partition(const audience::Audience& users,
                                                             Index partition_index,
                                                             Index slice_count,
                                                             const Context& context) {
  partition::ShuffleOutput<audience::Audience> output;
  const Index user_count = users.get_users().size();
  for (Index slice = 0; slice < slice_count; ++slice) {
    Mask keep(user_count);
    std::fill(keep.begin() + user_count * slice / slice_count,
              keep.begin() + user_count * (slice + 1) / slice_count, 1);
    audience::Audience& sliced =
        output.emplace_back(partition_index * slice_count + slice, users).second;
    sliced.events = {};
    audience::filter_users(sliced, keep, context);
  }
  return output;
}

Table score_slice(const std::vector<audience::Audience>& slice, const Plan& plan,
                  const std::vector<Code>& ads, const Context& context) {
  return score_users(plan, slice.at(0), ads, context);
}

}  // namespace

std::vector<Code> find_ads(const Plan& plan, const Field& ads, const Context& context) {
  const Ids ids = read_complete_ids(ads, context);
  std::vector<Code> codes = plan.ad_ids.find_codes(ids.dictionary);
  validate_rows(
      ads, context, [&](Index row) { return codes[ids.codes[row]] < 0; },
      [&](Index row) {
        return "the plan has no ad " + quote_text(ids.dictionary.format_id(ids.codes[row])) +
               ". Name ads from its table `ads`.";
      });
  return codes;
}

audience::ModelInputs get_model_inputs(const Plan& plan) {
  const HistoryBaselines& history = plan.feature_layout.history;
  return {
      plan.model.vocabulary.pattern,
      plan.model.vocabulary.sources,
      plan.feature_layout.attributes.schema,
      {std::vector(history.is_present() ? 1 : 0, history.end_time), history.times_are_timestamps},
      history.has_cost()};
}

Table assign_tiered_segments(const audience::Audience& users, const Plan& plan,
                             const Context& context) {
  Table table = lda::make_membership_table(plan.model, users.corpus, 1, context);
  if (!plan.has_tiers()) return table;
  const UserFeatures features = compute_plan_features(plan, users, context.make_subcontext(0));
  Buffer<std::int32_t> tiers(features.labels.size());
  for_each_index(context, features.terms.make_blocks(), [&](Index user) {
    tiers[user] = static_cast<std::int32_t>(
        1 + plan.tiers.find_tier(features.labels[user],
                                 plan.tiers.compute_score(features.terms[user])));
  });
  return table.add_column("tier", std::move(tiers));
}

Table score_users(const Plan& plan, const audience::Audience& users, const std::vector<Code>& ads,
                  const Context& context) {
  const audience::Corpus& corpus = users.corpus;
  const Index row_count = corpus.users.size() * std::ssize(ads);
  const std::string remedy = "Name some `ads`, or give fewer users at a time.";
  if (row_count > kMaxScores) {
    throw InputError(format_count(corpus.users.size(), "user") + " and " +
                     format_count(std::ssize(ads), "ad") + " make " +
                     format_count(row_count, "score") + ", above the limit of " +
                     format_integer(kMaxScores) + ". " + remedy);
  }
  require_memory(row_count, kBytesPerScore, format_count(row_count, "score"), remedy);
  const UserFeatures features = compute_plan_features(plan, users, context.make_subcontext(0.5));
  const Index unknown_user_count = std::count(features.labels.begin(), features.labels.end(), 0);
  if (unknown_user_count > 0) {
    context.show_message("The plan knows no token of " + format_integer(unknown_user_count) +
                         " of " + format_count(corpus.users.size(), "user") +
                         ", who are scored as segment 0.");
  }
  Buffer<Code> user_codes(row_count);
  Buffer<Code> ad_codes(row_count);
  for_each_index(context, make_even_blocks(corpus.users.size(), kUsersPerTask), [&](Index user) {
    std::fill_n(user_codes.begin() + user * std::ssize(ads), ads.size(), static_cast<Code>(user));
    std::copy(ads.begin(), ads.end(), ad_codes.begin() + user * std::ssize(ads));
  });
  return Table()
      .add_column("user", corpus.users.to_column(std::move(user_codes)))
      .add_column("ad", plan.ad_ids.to_column(std::move(ad_codes)))
      .add_column("score", compute_scores(plan, features, ads, context.make_subcontext(0.5)));
}

partition::UserTable score_users(const Plan& plan,
                                 const partition::Partitioned<audience::Audience>& users,
                                 const std::vector<Code>& ads, const Context& context) {
  if (users.partitioning.is_in_memory()) return score_users(plan, users.local_value, ads, context);
  const Index partition_count = users.partitioning.partition_count;
  const Index scores_per_partition =
      partition::reduce_partitions<"targeting.count_users", count_users>(context.make_subcontext(0),
                                                                         users) /
      partition_count * std::ssize(ads);
  const Index slice_count = std::min(scores_per_partition / kScoresPerPartition + 1,
                                     Partitioning::kMaxPartitions / partition_count);
  return partition::make_user_table<"targeting.score_slice", score_slice>(
      context,
      partition::shuffle_partitions<"targeting.split_partition", split_partition>(
          context, partition_count * slice_count, users, partition::PartitionIndex(), slice_count),
      plan, ads);
}

}  // namespace adsegment::targeting
