#include "adsegment/table/texts.hpp"

#include <cstdint>

namespace adsegment::inline table {

bool is_valid_text(std::string_view text) {
  constexpr std::uint32_t kMinCodePoints[] = {1, 0x80, 0x800, 0x10000};
  for (std::size_t index = 0; index < text.size();) {
    const auto lead_byte = static_cast<unsigned char>(text[index++]);
    if ((lead_byte & 0xc0) == 0x80 || lead_byte > 0xf4) return false;
    const int continuation_count =
        int{lead_byte >= 0xc0} + int{lead_byte >= 0xe0} + int{lead_byte >= 0xf0};
    std::uint32_t code_point =
        continuation_count == 0 ? lead_byte : lead_byte & (0x3f >> continuation_count);
    for (int i = 0; i < continuation_count; ++i, ++index) {
      if (index == text.size() || (text[index] & 0xc0) != 0x80) return false;
      code_point = code_point << 6 | (text[index] & 0x3f);
    }
    const bool is_surrogate = code_point >= 0xd800 && code_point <= 0xdfff;
    if (code_point < kMinCodePoints[continuation_count] || code_point > 0x10ffff || is_surrogate)
      return false;
  }
  return true;
}

}  // namespace adsegment::inline table
