// The element types of arrays, which are stored as raw bytes and loaded without copying.
//
// A struct of numbers lists its members in stored order:
//   static constexpr std::tuple kStoredMembers{&TokenCount::token, &TokenCount::count};
// The list is the stored format and must never change. Compilation fails unless the struct's memory
// layout equals the list. Only structs that pass between partitions of one build may omit it.
#pragma once

#include <array>
#include <bit>
#include <cstddef>
#include <numeric>
#include <string>
#include <tuple>
#include <type_traits>
#include <utility>

namespace adsegment::serialization {

template <class T>
constexpr bool kIsScalar = std::is_arithmetic_v<T> || std::is_enum_v<T>;

template <class T>
concept HasStoredMembers = requires { T::kStoredMembers; };

// Returns whether the bytes of `T` have a declared meaning: `T` is a scalar, or consists of exactly
// its `kStoredMembers`, in that order, without padding and each with a declared layout.
template <class T>
constexpr bool has_declared_layout() {
  if constexpr (HasStoredMembers<T>) {
    // Each byte of `probe` holds its own offset, so a member's first byte is the member's offset.
    static_assert(sizeof(T) < 128, "a larger offset could form a NaN, whose bits may change");
    std::array<unsigned char, sizeof(T)> offsets{};
    std::iota(offsets.begin(), offsets.end(), 0);
    const auto probe = std::bit_cast<T>(offsets);
    std::size_t offset = 0;
    const auto is_next_member = [&offset]<class Member>(const Member& member) {
      const auto bytes = std::bit_cast<std::array<unsigned char, sizeof(Member)>>(member);
      return has_declared_layout<Member>() &&
             bytes[0] == std::exchange(offset, offset + sizeof(Member));
    };
    const auto are_in_order = [&](auto... members) {
      return (is_next_member(probe.*members) && ...);
    };
    return std::apply(are_in_order, T::kStoredMembers) && offset == sizeof(T);
  } else {
    return kIsScalar<T>;
  }
}

// Returns the name of `T` in archive keys, such as "f64" or "i32,f32". The name is "bytes" and the
// size for a struct without `kStoredMembers`, and for one that sets `kIsNamedBySize` because format
// version 1 stored it under that name.
template <class T>
std::string get_layout_name() {
  static_assert(!HasStoredMembers<T> || has_declared_layout<T>(),
                "kStoredMembers must list every member in declaration order, without padding");
  if constexpr (HasStoredMembers<T> && !requires { requires T::kIsNamedBySize; }) {
    const auto join_names = []<class... Members>(Members T::*... /*members*/) {
      return (("," + get_layout_name<Members>()) + ...).substr(1);
    };
    return std::apply(join_names, T::kStoredMembers);
  } else if constexpr (std::is_class_v<T>) {
    return "bytes" + std::to_string(sizeof(T));
  } else if constexpr (std::is_same_v<T, char>) {
    return "utf8";
  } else {
    const char* sign_prefix = std::is_signed_v<T> ? "i" : "u";
    return (std::is_floating_point_v<T> ? "f" : sign_prefix) + std::to_string(8 * sizeof(T));
  }
}

}  // namespace adsegment::serialization
