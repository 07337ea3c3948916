#include "capping/log/keyed_table.hpp"

#include <algorithm>

#include "adsegment/common/interrupt.hpp"
#include "capping/log/feature.hpp"

namespace adsegment::capping {
namespace {

// Orders rows by their values, so that the retained duplicate does not depend on the input row
// order.
class ContentOrder {
 public:
  ContentOrder(const TableReader& reader, const Context& context) {
    std::vector<Field> fields;
    for (const char* role : {"user", "campaign", "ad", "cost", "value"}) {
      if (auto field = reader.read_optional_field(role)) fields.push_back(*std::move(field));
    }
    for (const auto& [name, fetch_field] : reader.get_extra_fields())
      fields.push_back(fetch_field());
    for (const Field& field : fields) {
      if (field.column.type != "other") columns_.push_back(read_feature("", field, context));
    }
  }

  bool is_less(Index a, Index b) const {
    for (const Feature& column : columns_) {
      const auto get_sort_key = [&](Index row) {
        if (column.numbers.empty()) return column.codes[row] < 0 ? HUGE_VAL : column.codes[row];
        return is_missing(column.numbers[row]) ? HUGE_VAL : column.numbers[row];
      };
      if (get_sort_key(a) != get_sort_key(b)) return get_sort_key(a) < get_sort_key(b);
    }
    return false;
  }

 private:
  Features columns_;
};

}  // namespace

KeyedTable::KeyedTable(const TableReader& reader, const Field& key, const Array<double>& times,
                       const Context& context)
    : ids_(read_ids(key, context)), row_by_id_(ids_.dictionary.size(), -1) {
  std::optional<ContentOrder> order;
  for (const Index row : make_interruptible_range(key.size())) {
    if (ids_.codes[row] < 0) continue;
    Index& retained_row = row_by_id_[ids_.codes[row]];
    if (retained_row < 0) {
      retained_row = row;
      continue;
    }
    ++duplicate_count_;
    if (!times.empty() && times[row] != times[retained_row]) {
      if (times[row] < times[retained_row]) retained_row = row;
      continue;
    }
    if (!order) order.emplace(reader, context);
    if (order->is_less(row, retained_row)) retained_row = row;
  }
}

Buffer<Index> KeyedTable::find_rows(const Ids& ids) const {
  const std::vector<Code> code_map = ids_.dictionary.find_codes(ids.dictionary);
  Buffer<Index> rows(ids.codes.size());
  std::transform(ids.codes.begin(), ids.codes.end(), rows.begin(), [&](Code id) {
    return id < 0 || code_map[id] < 0 ? -1 : row_by_id_[code_map[id]];
  });
  return rows;
}

}  // namespace adsegment::capping
