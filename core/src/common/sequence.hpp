#pragma once

#include <algorithm>
#include <bit>
#include <numeric>
#include <vector>

#include "adsegment/common/array.hpp"

namespace adsegment::inline common {

// Returns `count` consecutive values starting at `first`.
template <class T>
std::vector<T> make_sequence(Index count, T first = 0) {
  std::vector<T> numbers(count);
  std::iota(numbers.begin(), numbers.end(), first);
  return numbers;
}

// Returns the indices that stably sort `values` in descending order.
template <class T, class Values>
std::vector<T> argsort_descending(const Values& values) {
  std::vector<T> order = make_sequence<T>(std::ssize(values));
  std::stable_sort(order.begin(), order.end(), [&](T a, T b) { return values[a] > values[b]; });
  return order;
}

// Calls `visit(bit_index)` for each set bit of `bits`, from the least significant.
template <class Visit>
void for_each_set_bit(std::uint64_t bits, const Visit& visit) {
  for (; bits != 0; bits &= bits - 1) visit(Index{std::countr_zero(bits)});
}

}  // namespace adsegment::inline common
