#include "capping/model/interaction.hpp"

#include <algorithm>
#include <utility>

#include "adsegment/common/interrupt.hpp"

namespace adsegment::capping {
namespace {

using LevelPairs = std::vector<std::pair<Code, Code>>;

LevelPairs zip_levels(const Array<Code>& first, const Array<Code>& second) {
  LevelPairs pairs(first.size());
  for (Index i = 0; i < first.size(); ++i) pairs[i] = {first[i], second[i]};
  return pairs;
}

Factor make_interaction(const LevelPairs& pairs, LevelPairs training_pairs) {
  sort_interruptibly(training_pairs.begin(), training_pairs.end());
  training_pairs.erase(std::unique(training_pairs.begin(), training_pairs.end()),
                       training_pairs.end());
  std::vector<Code> levels;
  for (const auto& pair : make_interruptible_range(pairs)) {
    const auto found = std::lower_bound(training_pairs.begin(), training_pairs.end(), pair);
    const bool is_known = found != training_pairs.end() && *found == pair;
    levels.push_back(
        static_cast<Code>((is_known ? found : training_pairs.end()) - training_pairs.begin()));
  }
  return {std::move(levels), std::ssize(training_pairs) + 1};
}

}  // namespace

std::optional<Index> find_encoding(const Encodings& encodings, const std::string& name) {
  const auto has_name = [&](const Encoding& encoding) { return encoding.name == name; };
  const auto found = std::find_if(encodings.begin(), encodings.end(), has_name);
  return found == encodings.end() ? std::nullopt : std::optional(found - encodings.begin());
}

Factors add_interactions(Factors factors, const Encodings& encodings,
                         const CodeColumns& training_levels,
                         const std::optional<std::string>& feature_name) {
  const auto campaign_index = find_encoding(encodings, "campaign");
  if (!campaign_index) return factors;
  for (Index i = 0; i < std::ssize(encodings); ++i) {
    if (i == *campaign_index || (feature_name && encodings[i].name != *feature_name)) continue;
    factors.push_back(make_interaction(
        zip_levels(factors[*campaign_index].profile_levels, factors[i].profile_levels),
        zip_levels(training_levels[*campaign_index], training_levels[i])));
  }
  return factors;
}

}  // namespace adsegment::capping
