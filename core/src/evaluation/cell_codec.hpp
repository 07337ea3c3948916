// Variable-length encoding of cells for shuffles. Most cells hold one or two users and take about
// 7 bytes instead of 56.
#pragma once

#include <bit>
#include <cmath>
#include <cstdint>
#include <vector>

#include "evaluation/cells.hpp"

namespace adsegment::evaluation {

// Encodes cells. Call write() once per ad, in ad order.
class CellEncoder {
 public:
  void write(std::span<const Cell> cells) {
    write_varint(std::ssize(cells));
    for (const Cell& cell : cells) {
      for (const Index value :
           {Index{cell.segment}, Index{cell.user_count}, cell.training.impressions,
            cell.training.clicks, cell.held_out.impressions, cell.held_out.clicks}) {
        write_varint(value);
      }
      // `cell.squared_impressions` can overflow an Index, so it is split into low and high parts.
      const double high = std::floor(cell.squared_impressions / kHighUnit);
      write_varint(static_cast<Index>(cell.squared_impressions - high * kHighUnit) * 4 +
                   (cell.offset_adjustment != 0 ? 2 : 0) + (high > 0 ? 1 : 0));
      if (high > 0) write_varint(static_cast<Index>(high));
      if (cell.offset_adjustment != 0) {
        const auto bits = std::bit_cast<std::uint64_t>(cell.offset_adjustment);
        write_varint(static_cast<Index>(bits >> 32));
        write_varint(static_cast<std::uint32_t>(bits));
      }
    }
  }

  Array<std::uint8_t> finish() { return std::move(bytes_); }

  static constexpr double kHighUnit = 0x1p52;

 private:
  // Appends `value` as LEB128: 7 bits per byte, with the high bit set on all but the last byte.
  void write_varint(Index value) {
    for (; value >= 128; value >>= 7) bytes_.push_back(static_cast<std::uint8_t>(value | 128));
    bytes_.push_back(static_cast<std::uint8_t>(value));
  }

  std::vector<std::uint8_t> bytes_;
};

class CellDecoder {
 public:
  // `bytes` must outlive the decoder.
  explicit CellDecoder(const Array<std::uint8_t>& bytes) : next_(bytes.data()) {}

  // Calls visit(cell) for each cell of the next ad.
  template <class Visit>
  void read(const Visit& visit) {
    for (Index remaining_count = read_varint(); remaining_count > 0; --remaining_count) {
      Cell cell{static_cast<lda::Label>(read_varint()),
                static_cast<std::int32_t>(read_varint()),
                {read_varint(), read_varint()},
                {read_varint(), read_varint()}};
      const Index low = read_varint();
      cell.squared_impressions = static_cast<double>(low >> 2);
      if ((low & 1) != 0)
        cell.squared_impressions += static_cast<double>(read_varint()) * CellEncoder::kHighUnit;
      if ((low & 2) != 0) {
        const auto high_bits = static_cast<std::uint64_t>(read_varint()) << 32;
        cell.offset_adjustment =
            std::bit_cast<double>(high_bits | static_cast<std::uint64_t>(read_varint()));
      }
      visit(cell);
    }
  }

 private:
  Index read_varint() {
    Index value = *next_ & 127;
    for (int shift = 7; *next_++ >= 128; shift += 7) value |= Index{*next_ & 127} << shift;
    return value;
  }

  const std::uint8_t* next_;
};

}  // namespace adsegment::evaluation
