#include "capping/replay/window_curve.hpp"

#include <algorithm>

namespace adsegment::capping {

void WindowCurve::load_pair(Index pair, Index first_scored_row) {
  const ImpressionLog& log = replay_->get_log();
  const Block rows = log.get_row_range(pair);
  const Code campaign = log.pairs.items[pair];
  const int min_counted_outcome = replay_->counter.get_min_counted_outcome();
  const std::uint8_t* outcomes = log.outcomes.items.data() + rows.begin;
  const double* times = log.times.data() + rows.begin;
  const auto row_count = static_cast<std::int32_t>(rows.end - rows.begin);
  row_count_ = row_count;
  first_scored_row_ = static_cast<std::int32_t>(first_scored_row - rows.begin);
  if (std::ssize(prefixes_) <= row_count) {
    prefixes_.resize(Index{row_count} + 1);
    counted_.resize(prefixes_.size());
    served_expiry_rows_.resize(prefixes_.size());
  }

  Prefix prefix{0, 0, 0};
  for (std::int32_t row = 0; row < row_count; ++row) {
    prefixes_[row] = prefix;
    counted_[prefix.counted_count].row = row;
    prefix.counted_count += outcomes[row] >= min_counted_outcome ? 1 : 0;
    prefix.view_count += outcomes[row] >= kViewed ? 1 : 0;
    prefix.cost += replay_->prices.get_cost(rows.begin + row, campaign);
  }
  prefixes_[row_count] = prefix;
  counted_[prefix.counted_count] = {row_count - 1, row_count};

  // A branch-free merge of the expiry times with the row times.
  const double seconds = replay_->counter.get_window().seconds;
  std::int32_t i = 0;
  for (std::int32_t row = 0; i < prefix.counted_count && row < row_count;) {
    const std::int32_t has_expired = times[row] >= times[counted_[i].row] + seconds ? 1 : 0;
    counted_[i].expiry_row = row;
    i += has_expired;
    row += 1 - has_expired;
  }
  for (; i < prefix.counted_count; ++i) counted_[i].expiry_row = row_count;
}

Totals WindowCurve::serve_pair(Index cap) {
  const auto bounded_cap = static_cast<std::int32_t>(std::min<Index>(cap, row_count_));
  return replay_->counter.get_window().type == WindowType::kRolling
             ? serve_windows<WindowType::kRolling>(bounded_cap)
             : serve_windows<WindowType::kFirstImpression>(bounded_cap);
}

template <WindowType kType>
Totals WindowCurve::serve_windows(std::int32_t cap) {
  const CountedRow* counted = counted_.data();
  const Prefix* prefixes = prefixes_.data();
  std::int32_t* expiry_rows = served_expiry_rows_.data();
  // The served counted impressions: of the whole pair if rolling, and otherwise of the open window.
  std::int32_t count = 0;
  std::int32_t window_end = 0;
  const auto count_impression = [&](CountedRow impression) {
    if constexpr (kType == WindowType::kRolling) {
      expiry_rows[count++] = impression.expiry_row;
    } else {
      const bool opens_window = impression.row >= window_end;
      count = opens_window ? 1 : count + 1;
      window_end = opens_window ? impression.expiry_row : window_end;
    }
  };
  for (std::int32_t i = 0; i < prefixes[first_scored_row_].counted_count; ++i) {
    count_impression(counted[i]);
  }

  Index impression_count = 0;
  Index view_count = 0;
  double cost = 0;
  for (std::int32_t begin = first_scored_row_;;) {
    if (count >= cap) {
      begin =
          std::max(begin, kType == WindowType::kRolling ? expiry_rows[count - cap] : window_end);
    }
    if (begin >= row_count_) break;
    // Every row is served up to and including the next counted one.
    const CountedRow next = counted[prefixes[begin].counted_count];
    const std::int32_t end = next.row + 1;
    impression_count += end - begin;
    view_count += prefixes[end].view_count - prefixes[begin].view_count;
    cost += prefixes[end].cost - prefixes[begin].cost;
    count_impression(next);
    begin = end;
  }
  return {static_cast<double>(impression_count), static_cast<double>(view_count), cost, cost};
}

}  // namespace adsegment::capping
