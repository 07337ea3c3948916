#include "capping/replay/breakdown.hpp"

#include <algorithm>

namespace adsegment::capping {
namespace {

Breakdown collect_levels(const ImpressionLog& log, const Strings& by, const Context& context) {
  Breakdown breakdown;
  for (const std::string& name : by) {
    breakdown.features.push_back(to_categorical(log.get_feature(name), context).take_rows({}));
  }
  return breakdown;
}

}  // namespace

bool Breakdown::has_campaign() const {
  return std::any_of(features.begin(), features.end(),
                     [](const Feature& feature) { return feature.name == "campaign"; });
}

KeyedGroups Breakdown::group_pairs(const ImpressionLog& log, const Context& context) const {
  CodeColumns columns;
  for (const Feature& feature : features) {
    columns.emplace_back(recode_feature(feature.levels, log.get_feature(feature.name), context));
  }
  return {columns, log.get_pair_count(), context};
}

Features Breakdown::make_key_columns(const CodeColumns& keys) const {
  Features key_columns = features;
  for (Index i = 0; i < std::ssize(key_columns); ++i) key_columns[i].codes = keys[i];
  return key_columns;
}

Breakdown& Breakdown::operator+=(const Breakdown& other) {
  for (Index i = 0; i < std::ssize(features); ++i) {
    features[i].levels = merge_dictionaries(features[i].levels, other.features[i].levels);
  }
  return *this;
}

Breakdown make_breakdown(const PartitionedLog& log, const Strings& by, const Context& context) {
  for (const std::string& name : by) log.summary.validate_feature(name);
  return by.empty() ? Breakdown()
                    : partition::reduce_partitions<"capping.collect_levels", collect_levels>(
                          context.make_subcontext(0), log.partitions, by);
}

}  // namespace adsegment::capping
