#include "capping/model/margin_model.hpp"

#include <algorithm>
#include <cmath>

#include "capping/model/bins.hpp"

namespace adsegment::capping {
namespace {

// A profile's delivery is shrunk toward the average with the weight of this many pairs.
constexpr double kPriorPairCount = 20;
// The variance of a cell's mean cost about the model's, relative to the square of the cost.
constexpr double kCellCostVariance = 0.01;
// The lowest squared coefficient of variation of a price. It keeps the fit finite for exact prices.
constexpr double kMinRelativeVariance = 1e-3;

// A sum of `count` prices.
struct PriceCell {
  double offset;
  double count;
  double sum;
  double squares;
};

struct PriceFit {
  RateModel model;
  // The variance of one price within a cell, over the square of the mean price.
  double relative_variance = 0;
};

// Returns the cells that `append_cells(sums, cells)` appends for each profile.
template <class Cell, class AppendCells>
RaggedArray<Cell> collect_cells(const ProfileTable& table, const AppendCells& append_cells) {
  std::vector<Index> offsets{0};
  std::vector<Cell> cells;
  for (const ProfileSums& sums : make_interruptible_range(table.sums)) {
    append_cells(sums, cells);
    offsets.push_back(std::ssize(cells));
  }
  return {std::move(offsets), std::move(cells)};
}

// Fits by quasi-likelihood: dividing by the dispersion gives the amounts a Poisson variance, so
// that noisy prices are shrunk strongly and exact prices hardly at all.
PriceFit fit_price_model(const RaggedArray<PriceCell>& cells, const Factors& factors,
                         const Context& context) {
  PriceCell total{0, 0, 0, 0};
  double within_squares = 0;
  double degrees_of_freedom = 0;
  for (const PriceCell& cell : make_interruptible_range(cells.items)) {
    if (cell.count == 0) continue;
    total = {0, total.count + cell.count, total.sum + cell.sum, total.squares + cell.squares};
    within_squares += cell.squares - cell.sum * cell.sum / cell.count;
    degrees_of_freedom += cell.sum * (cell.count - 1) / cell.count;
  }
  const double mean = total.sum > 0 ? total.sum / total.count : 1;
  // The overall variance is one pseudo-observation, for tables whose cells have one price each.
  const double overall_variance = total.sum > 0 ? total.squares / total.count - mean * mean : 0;
  const double relative_variance =
      std::max(kMinRelativeVariance,
               (within_squares + overall_variance) / (degrees_of_freedom + mean) / mean);
  std::vector<RateCell> scaled;
  scaled.reserve(cells.items.size());
  for (const PriceCell& cell : cells.items) {
    scaled.push_back(
        {cell.offset / (relative_variance * mean), cell.sum / (relative_variance * mean)});
  }
  return {fit_rate_model({cells.offsets, std::move(scaled)}, factors, context), relative_variance};
}

// Raises `offsets` so that no exposure number has less weight than a higher one.
void fill_first_exposures(std::vector<double>& offsets) {
  double max_density = 0;
  for (Index bin = std::ssize(offsets) - 1; bin >= 0; --bin) {
    const auto width = static_cast<double>(get_bin_max(bin) - get_bin_max(bin - 1));
    max_density = std::max(max_density, offsets[bin] / width);
    offsets[bin] = max_density * width;
  }
}

// The terms of the added profit in each bin, for one profile.
struct Margins {
  std::vector<double> click_rates;
  std::vector<double> costs;
  double click_value;
  std::vector<double> added_click_offsets;
  std::vector<double> added_cost_offsets;

  double find_optimal_cap(CapRange range) const {
    Index best_cap = range.min_cap;
    double max_profit = range.min_cap == 0 ? 0 : -kNoCap;
    double profit = 0;
    for (Index bin = 0; bin < std::ssize(costs) && get_bin_max(bin - 1) < range.max_cap; ++bin) {
      const double added_profit = click_value * click_rates[bin] * added_click_offsets[bin] -
                                  costs[bin] * added_cost_offsets[bin];
      profit += added_profit;
      const Index cap = std::min(get_bin_max(bin), range.max_cap);
      if (cap < range.min_cap || profit <= max_profit) continue;
      max_profit = profit;
      // Only the bin that contains `min_cap` can be the best without adding profit.
      best_cap = added_profit > 0 ? cap : range.min_cap;
    }
    return static_cast<double>(best_cap);
  }
};

Margins predict_margins(const MarginModel& model, const Factors& factors, Index profile) {
  return {model.click_model.predict_rates(factors, profile),
          model.cost_model.predict_rates(factors, profile),
          model.value_model.predict_rates(factors, profile)[0],
          {model.added_click_offsets.begin(), model.added_click_offsets.end()},
          {model.added_cost_offsets.begin(), model.added_cost_offsets.end()}};
}

// Moves `margins` toward the profile's own delivery and costs. `prior_cost_offset` is the weight
// of the modelled cost in each bin.
void add_own_sums(Margins& margins, const std::vector<BinSums>& bins, double prior_cost_offset) {
  for (Index bin = 0; bin < std::ssize(margins.costs); ++bin) {
    const BinSums own = bin < std::ssize(bins) ? bins[bin] : BinSums();
    margins.added_click_offsets[bin] =
        own.added_click_offset + kPriorPairCount * margins.added_click_offsets[bin];
    margins.added_cost_offsets[bin] =
        own.added_cost_offset + kPriorPairCount * margins.added_cost_offsets[bin];
    margins.costs[bin] =
        (own.cost + prior_cost_offset * margins.costs[bin]) / (own.cost_offset + prior_cost_offset);
  }
}

}  // namespace

double MarginModel::find_optimal_cap(const Factors& factors, Index profile, CapRange range) const {
  return predict_margins(*this, factors, profile).find_optimal_cap(range);
}

void MarginModel::validate_shape(const Validator& validator, const Factors& factors) const {
  click_model.validate_shape(validator.enter_member("clicks"), factors);
  cost_model.validate_shape(validator.enter_member("cost"), factors);
  value_model.validate_shape(validator.enter_member("value"), factors);
  const auto check_bin_count = [&](const char* key, const Array<double>& by_bin) {
    validator.check_length(key, by_bin.size(), click_model.get_bin_count(), "the bin count");
  };
  check_bin_count("cost.base", cost_model.base_log_rates);
  check_bin_count("added_click_offsets", added_click_offsets);
  check_bin_count("added_cost_offsets", added_cost_offsets);
}

MarginFit fit_margin_model(const ProfileTable& table, const Factors& factors,
                           const std::vector<CapRange>& ranges, bool lacks_first_exposures,
                           const Context& context) {
  const auto click_cells = collect_cells<RateCell>(table, [](const ProfileSums& sums, auto& cells) {
    for (const BinSums& bin : sums.bins.elements) cells.push_back({bin.click_offset, bin.clicks});
  });
  const auto cost_cells = collect_cells<PriceCell>(table, [](const ProfileSums& sums, auto& cells) {
    for (const BinSums& bin : sums.bins.elements) {
      cells.push_back({bin.cost_offset, bin.impressions, bin.cost, bin.cost_squares});
    }
  });
  const auto value_cells = collect_cells<PriceCell>(table, [](const ProfileSums& sums,
                                                              auto& cells) {
    cells.push_back({sums.values.count, sums.values.count, sums.values.sum, sums.values.squares});
  });
  const PriceFit cost_fit = fit_price_model(cost_cells, factors, context);

  ProfileSums total;
  for (const ProfileSums& sums : make_interruptible_range(table.sums)) total += sums;
  std::vector<double> added_click_offsets;
  std::vector<double> added_cost_offsets;
  for (const BinSums& bin : total.bins.elements) {
    added_click_offsets.push_back(bin.added_click_offset / static_cast<double>(total.pair_count));
    added_cost_offsets.push_back(bin.added_cost_offset / static_cast<double>(total.pair_count));
  }
  if (lacks_first_exposures) {
    fill_first_exposures(added_click_offsets);
    fill_first_exposures(added_cost_offsets);
  }

  MarginFit fit{{fit_rate_model(click_cells, factors, context), cost_fit.model,
                 fit_price_model(value_cells, factors, context).model,
                 std::move(added_click_offsets), std::move(added_cost_offsets)},
                std::vector<double>(table.size())};
  for_each_index(context, make_even_blocks(table.size(), 1'024), [&](Index profile) {
    Margins margins = predict_margins(fit.model, factors, profile);
    add_own_sums(margins, table.sums[profile].bins.elements,
                 cost_fit.relative_variance / kCellCostVariance);
    if (lacks_first_exposures) {
      fill_first_exposures(margins.added_click_offsets);
      fill_first_exposures(margins.added_cost_offsets);
    }
    fit.caps[profile] = margins.find_optimal_cap(ranges[profile]);
  });
  return fit;
}

}  // namespace adsegment::capping
