#pragma once

#include <string>
#include <vector>

#include "capping/log/partitioned_log.hpp"

namespace adsegment::capping {

// Returns whether `feature` is categorical, or is integer with few distinct values, which are
// usually codes.
bool is_discrete(const Feature& feature);

// Maps a feature's values to levels: its categories or bins, then "missing", then "unseen".
struct Encoding {
  std::string name;
  Dictionary categories;
  // For a numeric feature: the lower edge of each bin except the first, and the median of each bin.
  Array<double> bin_edges;
  Array<double> bin_centers;

  bool is_numeric() const { return !bin_centers.empty(); }
  Code get_missing_level() const {
    return static_cast<Code>(categories.size() + bin_centers.size());
  }
  Code get_unseen_level() const { return get_missing_level() + 1; }
  Index size() const { return get_unseen_level() + 1; }

  // Returns the level of each row of `feature`.
  Array<Code> encode(const Feature& feature, const Context& context) const;
  // Returns a label for `level`, such as "campaign 12", "not clicked before" or "age from 30 to
  // under 45".
  std::string format_level(Code level) const;
  // Returns `levels` as category values or bin labels.
  Feature decode(const Array<Code>& levels) const;

  template <class Self, class Visit>
  static void visit_fields(Self& self, Visit& visit) {
    visit("name", self.name);
    visit("categories", self.categories);
    visit("cuts", self.bin_edges);
    visit("middles", self.bin_centers);
  }

  void validate_fields(const Validator& validator) const {
    validator.check_length("cuts", bin_edges.size(), is_numeric() ? bin_centers.size() - 1 : 0,
                           "the number of inner bin edges");
    validator.check_sorted("cuts", bin_edges, std::less_equal<>());
    validator.check_condition("categories", !is_numeric() || categories.size() == 0,
                              "is not empty, but the feature has bins");
  }
};

using Encodings = std::vector<Encoding>;

// Fits an encoding to the values that occur in `feature`, ignoring unused levels. A numeric feature
// gets at most `max_bin_count` bins of about equal frequency.
Encoding fit_encoding(const Feature& feature, Index max_bin_count, const Context& context);

// Returns fit_encoding() of each feature in `names`, over all partitions of `log`.
Encodings fit_encodings(const PartitionedLog& log, const Strings& names, Index max_bin_count,
                        const Context& context);

}  // namespace adsegment::capping
