// One pass distributes the rows into cache-sized buckets of consecutive users. Within a bucket, a
// radix sort orders rows by user, campaign and quantized time, and a comparison sort breaks ties.
#include "capping/log/sort_rows.hpp"
#include "adsegment/common/interrupt.hpp"

#include <algorithm>
#include <array>
#include <tuple>

#include "adsegment/common/error.hpp"
#include "common/ragged_builders.hpp"

namespace adsegment::capping {
namespace {

constexpr Index kRowsPerBucket = 16'384;
constexpr int kOutcomeBits = 2;
constexpr int kPairBits = 32 - kOutcomeBits;
constexpr int kDigitBits = 11;

struct SortItem {
  double time;
  // From the high bits to the low bits: the user's index in the bucket, the campaign and the
  // outcome.
  std::uint32_t key;
  std::int32_t row;

  std::uint32_t get_pair_key() const { return key >> kOutcomeBits; }
};

int count_required_bits(Index value_count) {
  int bit_count = 0;
  while (Index{1} << bit_count < value_count) ++bit_count;
  return bit_count;
}

struct KeyLayout {
  int user_bits;
  int campaign_bits;
};

KeyLayout compute_key_layout(const ImpressionRows& rows) {
  const int campaign_bits = count_required_bits(rows.campaigns.dictionary.size());
  if (campaign_bits > kPairBits) throw InputError("impressions has over a billion campaigns.");
  const Index users_per_bucket =
      rows.users.dictionary.size() * kRowsPerBucket / std::max<Index>(std::ssize(rows.outcomes), 1);
  return {std::min(count_required_bits(users_per_bucket), kPairBits - campaign_bits),
          campaign_bits};
}

RaggedArray<SortItem> distribute_to_buckets(const ImpressionRows& rows, KeyLayout layout,
                                            const Context& context) {
  const Code* users = rows.users.codes.data();
  const Code* campaigns = rows.campaigns.codes.data();
  const double* times = rows.times.values.data();
  const std::uint8_t* outcomes = rows.outcomes.data();
  const Index bucket_count = (rows.users.dictionary.size() >> layout.user_bits) + 1;
  const Code user_mask = (1 << layout.user_bits) - 1;
  return group_items<SortItem>(
      context, std::ssize(rows.outcomes), bucket_count, [=](Index row, const auto& emit) {
        if (users[row] < 0) return;
        const std::uint32_t pair =
            (users[row] & user_mask) << layout.campaign_bits | campaigns[row];
        emit(users[row] >> layout.user_bits,
             {times[row], pair << kOutcomeBits | outcomes[row], static_cast<std::int32_t>(row)});
      });
}

class BucketSorter {
 public:
  BucketSorter(const ImpressionRows& rows, KeyLayout layout)
      : rows_(&rows), pair_bits_(layout.user_bits + layout.campaign_bits) {}

  // Returns the sorted items of `bucket`. The span is valid until the next call.
  std::span<const SortItem> sort(std::span<const SortItem> bucket) {
    radix_sort_bucket(bucket);
    sorted_.resize(std::ssize(bucket));
    for (Index i = 0; i < std::ssize(bucket); ++i)
      sorted_[i] = bucket[static_cast<Index>(entries_[i].index)];
    for (Index begin = 0, end = 1; begin < std::ssize(bucket); begin = end++) {
      while (end < std::ssize(bucket) && entries_[end].key == entries_[begin].key) ++end;
      if (end - begin == 1) continue;
      sort_interruptibly(sorted_.begin() + begin, sorted_.begin() + end,
                         [this](const SortItem& a, const SortItem& b) {
                           return get_exact_key(a) < get_exact_key(b);
                         });
    }
    return {sorted_.data(), bucket.size()};
  }

 private:
  static constexpr int kIndexBits = 31;
  static constexpr int kKeyBits = 64 - kIndexBits;
  struct RadixEntry {
    std::uint64_t index : kIndexBits;
    std::uint64_t key : kKeyBits;
  };
  static constexpr int kDigitCount = kKeyBits / kDigitBits;
  static_assert(kKeyBits > kPairBits && kKeyBits % kDigitBits == 0);

  static std::size_t get_digit(RadixEntry entry, int digit_index) {
    return static_cast<std::uint64_t>(entry.key) >> (digit_index * kDigitBits) &
           ((1U << kDigitBits) - 1);
  }

  void radix_sort_bucket(std::span<const SortItem> bucket) {
    double min_time = bucket[0].time;
    double max_time = min_time;
    for (const SortItem& item : bucket) {
      min_time = std::min(min_time, item.time);
      max_time = std::max(max_time, item.time);
    }
    const int time_bits = kKeyBits - pair_bits_;
    const double scale = static_cast<double>((Index{1} << time_bits) - 1) / (max_time - min_time);
    const bool has_time_range = std::isnormal(scale);

    entries_.resize(std::ssize(bucket));
    scratch_.resize(std::ssize(bucket));
    std::array<std::array<std::uint32_t, 1 << kDigitBits>, kDigitCount> cursors{};
    for (Index i = 0; i < std::ssize(bucket); ++i) {
      const Index quantized_time =
          has_time_range ? static_cast<Index>((bucket[i].time - min_time) * scale) : 0;
      const RadixEntry entry{static_cast<std::uint64_t>(i),
                             std::uint64_t{bucket[i].get_pair_key()} << time_bits | quantized_time};
      entries_[i] = entry;
      for (int digit_index = 0; digit_index < kDigitCount; ++digit_index)
        ++cursors[digit_index][get_digit(entry, digit_index)];
    }
    for (int digit_index = 0; digit_index < kDigitCount; ++digit_index) {
      check_interrupt();
      std::uint32_t total = 0;
      for (std::uint32_t& cursor : cursors[digit_index]) total += std::exchange(cursor, total);
      for (const RadixEntry entry : entries_)
        scratch_[cursors[digit_index][get_digit(entry, digit_index)]++] = entry;
      entries_.swap(scratch_);
    }
  }

  // Returns the full sort key of `item`. Impressions with equal keys are interchangeable.
  std::tuple<double, std::uint32_t, double, double, double> get_exact_key(
      const SortItem& item) const {
    const auto get_value = [&](const Array<double>& column) {
      return column.empty() || is_missing(column[item.row]) ? -1 : column[item.row];
    };
    return {item.time, item.key, get_value(rows_->costs), get_value(rows_->values),
            get_value(rows_->click_times)};
  }

  const ImpressionRows* rows_;
  int pair_bits_;
  Buffer<RadixEntry> entries_;
  Buffer<RadixEntry> scratch_;
  Buffer<SortItem> sorted_;
};

struct PairRecord {
  Code user;
  Code campaign;
  std::int32_t first_row;
  std::int32_t first_time_row_count;
};

struct BucketPairs {
  std::vector<PairRecord> pairs;
  std::vector<std::int32_t> first_rows;
};

BucketPairs find_pairs(std::span<const SortItem> items, Index bucket, Index start,
                       KeyLayout layout) {
  BucketPairs result;
  for (Index i = 0; i < std::ssize(items);) {
    const Index first = i;
    const std::uint32_t pair = items[first].get_pair_key();
    for (; i < std::ssize(items) && items[i].get_pair_key() == pair &&
           items[i].time == items[first].time;
         ++i) {
      result.first_rows.push_back(items[i].row);
    }
    result.pairs.push_back(
        {static_cast<Code>(bucket << layout.user_bits | pair >> layout.campaign_bits),
         static_cast<Code>(pair & ((1U << layout.campaign_bits) - 1)),
         static_cast<std::int32_t>(start + first), static_cast<std::int32_t>(i - first)});
    while (i < std::ssize(items) && items[i].get_pair_key() == pair) ++i;
  }
  return result;
}

void index_pairs(SortedLog& sorted, const std::vector<BucketPairs>& bucket_pairs) {
  ImpressionLog& log = sorted.log;
  Index pair_count = 0;
  for (const BucketPairs& bucket_result : bucket_pairs)
    pair_count += std::ssize(bucket_result.pairs);
  Buffer<Index> user_starts(log.users.size() + 1, 0);
  Buffer<Code> campaigns(pair_count);
  Buffer<Index> starts(pair_count + 1, log.get_row_count());
  Buffer<Index> first_starts(pair_count + 1, 0);
  Buffer<Index> first_rows;
  first_rows.reserve(pair_count);
  Index pair_index = 0;
  for (const BucketPairs& bucket_result : bucket_pairs) {
    for (const PairRecord& pair : make_interruptible_range(bucket_result.pairs)) {
      ++user_starts[pair.user + 1];
      campaigns[pair_index] = pair.campaign;
      starts[pair_index] = pair.first_row;
      first_starts[pair_index + 1] = first_starts[pair_index] + pair.first_time_row_count;
      ++pair_index;
    }
    first_rows.insert(first_rows.end(), bucket_result.first_rows.begin(),
                      bucket_result.first_rows.end());
  }
  std::partial_sum(user_starts.begin(), user_starts.end(), user_starts.begin());
  log.pairs = {std::move(user_starts), std::move(campaigns)};
  log.outcomes.offsets = std::move(starts);
  sorted.first_rows = {std::move(first_starts), std::move(first_rows)};
}

}  // namespace

SortedLog sort_rows(ImpressionRows& rows, const Context& context) {
  const KeyLayout layout = compute_key_layout(rows);
  const RaggedArray<SortItem> buckets = distribute_to_buckets(rows, layout, context);
  rows.users.codes = Buffer<Code>();
  rows.campaigns.codes = Buffer<Code>();
  rows.times.values = {};
  context.advance_progress(0.3);

  const Index row_count = buckets.items.size();
  Buffer<double> times(row_count);
  Buffer<std::uint8_t> outcomes(row_count);
  const std::array sources{&rows.click_times, &rows.costs, &rows.values};
  std::array<Buffer<double>, sources.size()> optional_columns;
  for (Index k = 0; k < std::ssize(sources); ++k)
    optional_columns[k].resize(sources[k]->empty() ? 0 : row_count);

  std::vector<BucketPairs> bucket_pairs(buckets.size());
  PerWorker<BucketSorter> sorters(context, [&] { return BucketSorter(rows, layout); });
  run_tasks(context, buckets.size(), [&](Index bucket, int worker) {
    if (buckets[bucket].empty()) return;
    const std::span<const SortItem> items = sorters[worker].sort(buckets[bucket]);
    const Index start = buckets.offsets[bucket];
    double* time = times.data() + start;
    std::uint8_t* outcome = outcomes.data() + start;
    for (Index i = 0; i < std::ssize(items); ++i) {
      time[i] = items[i].time;
      outcome[i] = items[i].key & ((1U << kOutcomeBits) - 1);
    }
    for (Index k = 0; k < std::ssize(sources); ++k) {
      if (optional_columns[k].empty()) continue;
      for (Index i = 0; i < std::ssize(items); ++i)
        optional_columns[k][start + i] = (*sources[k])[items[i].row];
    }
    bucket_pairs[bucket] = find_pairs(items, bucket, start, layout);
    context.advance_progress(0.7 * static_cast<double>(std::ssize(items)) /
                             static_cast<double>(row_count));
  });

  SortedLog sorted;
  ImpressionLog& log = sorted.log;
  log.users = rows.users.dictionary;
  log.campaigns = rows.campaigns.dictionary;
  log.times_are_instants = rows.times.are_timestamps;
  log.times = std::move(times);
  log.outcomes.items = std::move(outcomes);
  log.click_times = std::move(optional_columns[0]);
  log.costs = std::move(optional_columns[1]);
  log.values = std::move(optional_columns[2]);
  index_pairs(sorted, bucket_pairs);
  return sorted;
}

}  // namespace adsegment::capping
