#include "targeting/attribute_features.hpp"

#include <algorithm>
#include <cmath>

#include "common/ragged_builders.hpp"
#include "common/sequence.hpp"

namespace adsegment::targeting {
namespace {

constexpr Index kMaxAttributeKeys = 2'048;
// A number with at most this many distinct values, such as a code, gets a knot at each.
constexpr Index kMaxDistinctKnots = 32;
constexpr Index kQuantileKnotCount = 8;

// Returns the knots of `values`. No knot is beyond the `min_users` most extreme values.
std::vector<float> select_knots(std::span<float> values, Index min_users) {
  sort_interruptibly(values.begin(), values.end());
  const Index trimmed_count = std::min(min_users - 1, (std::ssize(values) - 1) / 2);
  values = values.subspan(trimmed_count, values.size() - 2 * trimmed_count);
  std::vector<float> knots;
  std::ranges::unique_copy(values, std::back_inserter(knots));
  if (std::ssize(knots) <= kMaxDistinctKnots) return knots;
  knots.clear();
  for (Index i = 0; i < kQuantileKnotCount; ++i) {
    const float knot = values[i * (std::ssize(values) - 1) / (kQuantileKnotCount - 1)];
    if (knots.empty() || knot > knots.back()) knots.push_back(knot);
  }
  return knots;
}

}  // namespace

void AttributeLayout::validate_fields(const Validator& validator) const {
  validator.check_length("knots", knots.size(), keys.size(), "the key count");
  validator.check_elements(
      "knots.items", knots.items, [](float knot) { return std::isfinite(knot); },
      "a finite number");
  for (Index key = 0; key < knots.size(); ++key) {
    validator.check_condition(
        "knots",
        !knots[key].empty() &&
            std::ranges::adjacent_find(knots[key], std::greater_equal<>()) == knots[key].end(),
        "has a key whose knots are absent or not ascending");
  }
}

void AttributeLayout::append_terms(Code key, float value, Index first_feature,
                                   std::vector<Term>& terms) const {
  const std::span<const float> key_knots = knots[key];
  value = std::clamp(value, key_knots.front(), key_knots.back());
  const auto upper = std::ranges::lower_bound(key_knots, value);
  const auto feature =
      static_cast<std::int32_t>(first_feature + knots.offsets[key] + (upper - key_knots.begin()));
  if (*upper == value) {
    terms.push_back({feature, 1});
    return;
  }
  const auto lower_weight =
      static_cast<float>((double{*upper} - value) / (double{*upper} - upper[-1]));
  terms.push_back({feature - 1, lower_weight});
  terms.push_back({feature, 1 - lower_weight});
}

AttributeLayout build_attribute_layout(const audience::Attributes& attributes, Index min_users,
                                       const Context& context) {
  const Array<audience::AttributeValue>& items = attributes.values.by_user.items;
  const Dictionary& keys = attributes.values.ids;
  MutableRaggedArray<float> values = group_items_mutable<float>(
      context, items.size(), keys.size(),
      [&](Index i, const auto& emit) { emit(items[i].key, items[i].value); });
  std::vector<Index> user_counts(keys.size());
  for (Index key = 0; key < keys.size(); ++key) user_counts[key] = std::ssize(values[key]);
  std::vector<Code> selected_keys = argsort_descending<Code>(user_counts);
  selected_keys.resize(std::min(kMaxAttributeKeys, keys.size()));
  std::erase_if(selected_keys, [&](Code key) { return user_counts[key] < min_users; });
  std::ranges::sort(selected_keys);
  const auto append_knots = [&](Index i, std::vector<float>& output, int /*worker*/) {
    std::ranges::copy(select_knots(values[selected_keys[i]], min_users),
                      std::back_inserter(output));
  };
  return {attributes.schema, take_ids(keys, selected_keys),
          build_ragged_array<float>(context, make_even_blocks(std::ssize(selected_keys), 1),
                                    append_knots)};
}

}  // namespace adsegment::targeting
