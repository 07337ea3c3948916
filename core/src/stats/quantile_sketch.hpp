#pragma once

#include <cstdint>
#include <unordered_map>
#include <vector>

#include "adsegment/common/array.hpp"

namespace adsegment::stats {

// A histogram of finite values. Above `kMaxBins` distinct values, adjacent values share a bin by
// dropping the fewest trailing bits necessary. The size is therefore bounded, and a merged sketch
// does not depend on how the values were partitioned.
struct QuantileSketch {
  static constexpr Index kMaxBins = 16'384;

  struct Bin {
    double min_value;
    Index count;
  };

  class Builder {
   public:
    explicit Builder(int dropped_bits = 0) : dropped_bits_(dropped_bits) {}
    void add(double value, Index count = 1);
    QuantileSketch build() const;

   private:
    int dropped_bits_;
    std::unordered_map<std::uint64_t, Bin> bins_;
  };

  // Sorted by `min_value`, ascending.
  std::vector<Bin> bins;
  // The number of trailing bits ignored. If 0, each bin holds one distinct value.
  int dropped_bits = 0;

  Index get_total_count() const;
  // Returns the index of the bin that contains the zero-based `rank`, and the number of values in
  // earlier bins.
  std::pair<Index, Index> find_bin(Index rank) const;

  QuantileSketch& operator+=(const QuantileSketch& other);

  template <class Self, class Visit>
  static void visit_fields(Self& self, Visit& visit) {
    visit("runs", self.bins);
    visit("dropped_bits", self.dropped_bits);
  }
};

}  // namespace adsegment::stats
