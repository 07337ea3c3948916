#include "stats/quantile_sketch.hpp"

#include <algorithm>
#include <cstring>
#include <utility>

namespace adsegment::stats {
namespace {

// Returns the bits of `value` without the last `dropped_bits`, so that adjacent doubles share a
// key.
std::uint64_t compute_bin_key(double value, int dropped_bits) {
  // Normalises -0.0 to 0.0.
  value += 0.0;
  std::uint64_t bits = 0;
  std::memcpy(&bits, &value, sizeof(bits));
  return bits >> dropped_bits;
}

}  // namespace

void QuantileSketch::Builder::add(double value, Index count) {
  const auto merge_bin = [this](const Bin& addition) {
    Bin& bin = bins_
                   .try_emplace(compute_bin_key(addition.min_value, dropped_bits_),
                                Bin{addition.min_value, 0})
                   .first->second;
    bin = {std::min(bin.min_value, addition.min_value), bin.count + addition.count};
  };
  merge_bin({value, count});
  while (std::ssize(bins_) > kMaxBins) {
    ++dropped_bits_;
    for (const auto& [key, bin] : std::exchange(bins_, {})) merge_bin(bin);
  }
}

QuantileSketch QuantileSketch::Builder::build() const {
  QuantileSketch sketch{{}, dropped_bits_};
  for (const auto& [key, bin] : bins_) sketch.bins.push_back(bin);
  std::sort(sketch.bins.begin(), sketch.bins.end(),
            [](Bin a, Bin b) { return a.min_value < b.min_value; });
  return sketch;
}

Index QuantileSketch::get_total_count() const {
  Index sum = 0;
  for (const Bin& bin : bins) sum += bin.count;
  return sum;
}

std::pair<Index, Index> QuantileSketch::find_bin(Index rank) const {
  Index bin_index = 0;
  Index preceding_count = 0;
  while (preceding_count + bins[bin_index].count <= rank)
    preceding_count += bins[bin_index++].count;
  return {bin_index, preceding_count};
}

QuantileSketch& QuantileSketch::operator+=(const QuantileSketch& other) {
  Builder merged(std::max(dropped_bits, other.dropped_bits));
  for (const Bin& bin : bins) merged.add(bin.min_value, bin.count);
  for (const Bin& bin : other.bins) merged.add(bin.min_value, bin.count);
  return *this = merged.build();
}

}  // namespace adsegment::stats
