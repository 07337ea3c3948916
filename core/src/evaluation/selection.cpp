#include "evaluation/selection.hpp"

#include <algorithm>

#include "common/sequence.hpp"

namespace adsegment::evaluation {
namespace {

__extension__ using Int128 = __int128;

// Returns the sign of rate(`a`) - rate(`b`), where rate = clicks / (impressions +
// `denominator_offset`). With the ad's clicks as the offset, the rate is half the F score.
int compare_rates(const Counts& a, const Counts& b, Index denominator_offset) {
  const Int128 left = Int128{a.clicks} * (b.impressions + denominator_offset);
  const Int128 right = Int128{b.clicks} * (a.impressions + denominator_offset);
  return static_cast<int>(left > right) - static_cast<int>(left < right);
}

bool is_better(SelectBy select_by, const Counts& a, const Counts& b, Index ad_clicks) {
  const int precision = compare_rates(a, b, 0);
  if (select_by == SelectBy::kPrecision)
    return precision != 0 ? precision > 0 : a.clicks > b.clicks;
  if (select_by == SelectBy::kRecall)
    return a.clicks != b.clicks ? a.clicks > b.clicks : precision > 0;
  const int f = compare_rates(a, b, ad_clicks);
  return f != 0 ? f > 0 : precision > 0;
}

class ConstraintChecker {
 public:
  ConstraintChecker(std::span<const Cell> cells, Index k) : k_(k) {
    Int128 squared_clicks = 0;
    for (const Cell& cell : cells) {
      user_count_ += cell.user_count;
      clicks_ += cell.training.clicks;
      segment_count_ += cell.user_count > 0 ? 1 : 0;
      squared_clicks += Int128{cell.training.clicks} * cell.training.clicks;
    }
    scaled_variance_ = squared_clicks * segment_count_ - Int128{clicks_} * clicks_;
  }

  Index get_ad_clicks() const { return clicks_; }

  std::array<bool, kConstraintCount> check_constraints(const Cell& cell) const {
    const Int128 shortfall = clicks_ - Int128{cell.training.clicks} * segment_count_;
    return {true, cell.user_count * k_ >= user_count_, shortfall <= 0,
            shortfall <= 0 || shortfall * shortfall <= scaled_variance_};
  }

 private:
  Index k_;
  Index user_count_ = 0;
  Index clicks_ = 0;
  Index segment_count_ = 0;
  // Population variance of the segments' clicks, times `segment_count_` squared.
  Int128 scaled_variance_ = 0;
};

}  // namespace

std::array<const Cell*, kRuleCount> select_best_cells(std::span<const Cell> cells, Index k) {
  const ConstraintChecker constraints(cells, k);
  std::array<const Cell*, kRuleCount> best{};
  const auto update_best = [&](const Cell& cell) {
    const auto passed = constraints.check_constraints(cell);
    for (int constraint = 0; constraint < kConstraintCount; ++constraint) {
      if (!passed[constraint]) continue;
      for (const SelectBy select_by : {SelectBy::kPrecision, SelectBy::kRecall, SelectBy::kF}) {
        const Cell*& current_best =
            best[get_rule_index(select_by, static_cast<Constraint>(constraint))];
        if (current_best == nullptr || is_better(select_by, cell.training, current_best->training,
                                                 constraints.get_ad_clicks())) {
          current_best = &cell;
        }
      }
    }
  };
  // Most cells have no clicks. A bit mask of the others avoids an unpredictable branch.
  for (Index first = 0; first < std::ssize(cells); first += 64) {
    std::uint64_t clicked_mask = 0;
    for (Index i = std::min(first + 64, std::ssize(cells)) - 1; i >= first; --i)
      clicked_mask = 2 * clicked_mask + (cells[i].training.clicks > 0 ? 1 : 0);
    for_each_set_bit(clicked_mask, [&](Index i) { update_best(cells[first + i]); });
  }
  // A cell without clicks never displaces another, so it can win only a rule with no candidate yet.
  for (const Cell& cell : cells) {
    if (std::find(best.begin(), best.begin() + kConstraintCount, nullptr) ==
        best.begin() + kConstraintCount)
      break;
    if (cell.user_count > 0 && cell.training.clicks == 0) update_best(cell);
  }
  return best;
}

}  // namespace adsegment::evaluation
