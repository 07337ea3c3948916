#include "adsegment/table/column.hpp"

#include <type_traits>

namespace adsegment::inline table {

std::string_view Column::get_text(Index row) const {
  const Index value_index = get_value_index(row);
  return value_index < 0 ? std::string_view() : std::get<Texts>(values)[value_index];
}

double Column::get_number(Index row) const {
  const Index value_index = get_value_index(row);
  return std::visit(
      [value_index](const auto& array) {
        if constexpr (std::is_same_v<decltype(array), const Texts&>) {
          return kMissing;
        } else {
          return value_index < 0 || is_missing(array[value_index])
                     ? kMissing
                     : static_cast<double>(array[value_index]);
        }
      },
      values);
}

}  // namespace adsegment::inline table
