#pragma once

#include <utility>
#include <vector>

#include "capping/log/grouping.hpp"
#include "capping/log/take_rows.hpp"

namespace adsegment::capping {

// One `Sum` per distinct combination of codes, in the order of group_rows(). Instances from
// different partitions can be added if their codes refer to the same dictionaries.
template <class Sum>
struct KeyedSums {
  CodeColumns keys;
  std::vector<Sum> sums;

  Index size() const { return std::ssize(sums); }

  KeyedSums& operator+=(const KeyedSums& other) {
    std::vector<std::vector<Code>> merged_keys(keys.size());
    std::vector<Sum> merged_sums;
    for (Index index = 0, other_index = 0; index < size() || other_index < other.size();) {
      const int order = compare_keys(index, other, other_index);
      for (Index i = 0; i < std::ssize(keys); ++i) {
        merged_keys[i].push_back(order <= 0 ? keys[i][index] : other.keys[i][other_index]);
      }
      merged_sums.push_back(order <= 0 ? std::move(sums[index++]) : Sum{});
      if (order >= 0) merged_sums.back() += other.sums[other_index++];
    }
    keys.assign(merged_keys.begin(), merged_keys.end());
    sums = std::move(merged_sums);
    return *this;
  }

  template <class Self, class Visit>
  static void visit_fields(Self& self, Visit& visit) {
    visit("keys", self.keys);
    visit("sums", self.sums);
  }

 private:
  // Three-way comparison of the key at `index` with the key of `other` at `other_index`. An index
  // past the end compares greater than every key.
  int compare_keys(Index index, const KeyedSums& other, Index other_index) const {
    if (index == size()) return 1;
    if (other_index == other.size()) return -1;
    for (Index i = 0; i < std::ssize(keys); ++i) {
      if (keys[i][index] != other.keys[i][other_index])
        return keys[i][index] < other.keys[i][other_index] ? -1 : 1;
    }
    return 0;
  }
};

// A grouping of rows by their codes, with the key of each group.
struct KeyedGroups {
  Grouping grouping;
  CodeColumns keys;

  KeyedGroups(const CodeColumns& columns, Index row_count, const Context& context)
      : grouping(group_rows(columns, row_count, context)) {
    for (const Array<Code>& codes : columns)
      keys.push_back(take_rows(codes, grouping.representative_rows));
  }

  Index size() const { return grouping.size(); }
};

}  // namespace adsegment::capping
