#include "capping/model/profile_sums.hpp"

#include <algorithm>
#include <cmath>

#include "capping/model/bins.hpp"
#include "capping/replay/replay_context.hpp"
#include "capping/window/cap_server.hpp"
#include "common/hash.hpp"

namespace adsegment::capping {
namespace {

class ProfileAccumulator {
 public:
  ProfileAccumulator(const ReplayContext& replay, const std::vector<double>& activity_rates)
      : replay_(&replay), activity_rates_(&activity_rates), server_(replay.counter) {}

  void add_pair(ProfileSums& sums, Index pair) {
    ++sums.pair_count;
    add_values(sums.values, pair);
    const Imputations imputations = replay_->impute_views(pair);
    if (replay_->options->counting.serves_prefix()) {
      add_lifetime_rows(sums.bins.elements, pair, imputations);
      return;
    }
    const PairStart start =
        replay_->make_pair_start(0, imputations.view_counts[imputations.count / 2]);
    const Index length_bin = get_bin_index(std::ssize(replay_->get_log().outcomes[pair]));
    const double activity_rate = activity_rates_->empty() ? 1 : (*activity_rates_)[length_bin];
    add_modelled_rows(sums.bins.elements, pair, start, activity_rate);
    add_cap_increments(sums.bins.elements, pair, start, activity_rate);
  }

 private:
  static BinSums& get_bin(std::vector<BinSums>& bins, Index count) {
    const Index bin = get_bin_index(count);
    if (bin >= std::ssize(bins)) bins.resize(bin + 1);
    return bins[bin];
  }

  void add_values(ProfileSums::Values& values, Index pair) const {
    const ImpressionLog& log = replay_->get_log();
    const Block rows = log.get_row_range(pair);
    const auto add_value = [&](Index row, Index count) {
      const double value = replay_->prices.get_value(row, log.pairs.items[pair]);
      const auto weight = static_cast<double>(count);
      values = {values.count + weight, values.sum + weight * value,
                values.squares + weight * value * value};
    };
    if (log.values.empty()) {
      add_value(rows.begin, rows.end - rows.begin);
      return;
    }
    for (Index row = rows.begin; row < rows.end; ++row) {
      if (log.outcomes.items[row] == kClicked) add_value(row, 1);
    }
  }

  void add_logged_row(BinSums& bin, Index pair, const ImpressionState& state, double click_offset,
                      double cost_offset) const {
    const double cost = replay_->prices.get_cost(state.row, replay_->get_log().pairs.items[pair]);
    bin.impressions += 1;
    bin.click_offset += click_offset;
    bin.clicks += state.outcome == kClicked ? 1 : 0;
    bin.cost_offset += cost_offset;
    bin.cost += cost;
    bin.cost_squares += cost * cost;
  }

  // With earlier views, a count is replaced by its geometric mean over the imputations. A single
  // random imputation would attenuate the slope in log count.
  void add_lifetime_rows(std::vector<BinSums>& bins, Index pair,
                         const Imputations& imputations) const {
    const bool is_imputed = imputations.view_counts[imputations.count - 1] > 0;
    replay_->counter.for_each_impression(pair, {}, [&](const ImpressionState& state) {
      Index count = state.min_serving_cap;
      if (is_imputed) {
        double log_sum = 0;
        for (const Index view_count : imputations.get_view_counts()) {
          log_sum +=
              get_log_exposure(count + replay_->make_pair_start(0, view_count).earlier_count);
        }
        count = std::llround(std::exp(log_sum / static_cast<double>(imputations.count)));
      }
      BinSums& bin = get_bin(bins, count);
      add_logged_row(bin, pair, state, 1, 1);
      bin.added_click_offset += 1;
      bin.added_cost_offset += 1;
    });
  }

  void add_modelled_rows(std::vector<BinSums>& bins, Index pair, const PairStart& start,
                         double activity_rate) const {
    const Code campaign = replay_->get_campaign(pair);
    double last_view_time = -kNoCap;
    replay_->counter.for_each_impression(pair, start, [&](const ImpressionState& state) {
      const double time = replay_->get_log().times[state.row];
      const int gap_level = get_gap_level(time - last_view_time);
      add_logged_row(
          get_bin(bins, state.running_count), pair, state,
          activity_rate * replay_->click_rates.get_rate(campaign, state.exposure, gap_level),
          replay_->cost_rates.get_rate(campaign, state.exposure, gap_level));
      last_view_time = state.outcome >= kViewed ? time : last_view_time;
    });
  }

  void add_cap_increments(std::vector<BinSums>& bins, Index pair, const PairStart& start,
                          double activity_rate) {
    struct ServedOffsets {
      double click = 0;
      double cost = 0;
      Index peak_count = 0;
    };
    const Code campaign = replay_->get_campaign(pair);
    const auto serve_cap = [&](double cap) {
      ServedOffsets served;
      served.peak_count = server_.serve_pair(pair, cap, start, [&](const ServedImpression& row) {
        const int gap_level = get_gap_level(row.gap);
        served.click += replay_->click_rates.get_rate(campaign, row.exposure, gap_level);
        served.cost += replay_->cost_rates.get_rate(campaign, row.exposure, gap_level);
      });
      return served;
    };
    const ServedOffsets uncapped = serve_cap(kNoCap);
    ServedOffsets previous;
    for (Index bin = 0; get_bin_max(bin - 1) < uncapped.peak_count; ++bin) {
      const Index cap = get_bin_max(bin);
      const ServedOffsets current =
          cap < uncapped.peak_count ? serve_cap(static_cast<double>(cap)) : uncapped;
      BinSums& sums = get_bin(bins, cap);
      sums.added_click_offset += activity_rate * (current.click - previous.click);
      sums.added_cost_offset += current.cost - previous.cost;
      previous = current;
    }
  }

  const ReplayContext* replay_;
  const std::vector<double>* activity_rates_;
  CapServer server_;
};

ProfileTable sum_partition_profiles(const ImpressionLog& log, const Encodings& encodings,
                                    const ReplayOptions& options,
                                    const std::vector<double>& activity_rates, std::uint64_t seed,
                                    const Context& context) {
  const ReplayContext replay(log, options, context);
  CodeColumns levels;
  for (const Encoding& encoding : encodings) {
    levels.push_back(encoding.encode(log.get_feature(encoding.name), context));
  }
  levels.push_back(assign_pair_folds(log, seed));
  const Profiles profiles(levels, log.get_pair_count(), context);
  PerWorker<ProfileAccumulator> accumulators(
      context, [&] { return ProfileAccumulator(replay, activity_rates); });
  const auto add_user = [&](ProfileSums& sums, std::span<const Code> pairs, int worker) {
    for (const Code pair : pairs) accumulators[worker].add_pair(sums, pair);
  };
  return {profiles.keys, sum_over_users<ProfileSums>(replay, profiles.grouping, context, add_user)};
}

}  // namespace

BinSums& BinSums::operator+=(const BinSums& other) {
  impressions += other.impressions;
  click_offset += other.click_offset;
  clicks += other.clicks;
  cost_offset += other.cost_offset;
  cost += other.cost;
  cost_squares += other.cost_squares;
  added_click_offset += other.added_click_offset;
  added_cost_offset += other.added_cost_offset;
  return *this;
}

ProfileSums& ProfileSums::operator+=(const ProfileSums& other) {
  pair_count += other.pair_count;
  values = {values.count + other.values.count, values.sum + other.values.sum,
            values.squares + other.values.squares};
  bins += other.bins;
  return *this;
}

Array<Code> assign_pair_folds(const ImpressionLog& log, std::uint64_t seed) {
  const std::uint64_t key = salt_seed(seed, Salt::kFold);
  Buffer<Code> folds(log.get_pair_count());
  for (const Index user : make_interruptible_range(log.pairs.size())) {
    const Block pairs = log.get_pair_range(user);
    const Index fold = reduce_to_range(combine_hash(key, log.users.hash_id(user)), kCapFoldCount);
    std::fill(folds.begin() + pairs.begin, folds.begin() + pairs.end, static_cast<Code>(fold));
  }
  return folds;
}

ProfileTable sum_profiles(const PartitionedLog& log, const Encodings& encodings,
                          const TrainingBasis& basis, std::uint64_t seed, const Context& context) {
  return partition::reduce_partitions<"capping.sum_partition_profiles", sum_partition_profiles>(
      context, log.partitions, encodings, basis.options, basis.activity_rates, seed);
}

ProfileTable merge_profiles(const ProfileTable& table, const std::vector<Index>& key_indices,
                            std::optional<Code> excluded_fold, const Context& context) {
  std::vector<Index> rows;
  for (Index row = 0; row < table.size(); ++row) {
    if (table.keys.back()[row] != excluded_fold) rows.push_back(row);
  }
  if (rows.empty()) return {};
  CodeColumns keys;
  for (const Index i : key_indices) keys.push_back(take_rows(table.keys[i], rows));
  const KeyedGroups groups(keys, std::ssize(rows), context);
  ProfileTable merged{groups.keys, std::vector<ProfileSums>(groups.size())};
  for (const Index i : make_interruptible_range(std::ssize(rows))) {
    merged.sums[groups.grouping.group_ids[i]] += table.sums[rows[i]];
  }
  return merged;
}

}  // namespace adsegment::capping
