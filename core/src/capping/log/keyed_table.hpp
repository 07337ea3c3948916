#pragma once

#include <optional>
#include <string>

#include "table/ids.hpp"
#include "table/reader.hpp"

namespace adsegment::capping {

// A primary-key index of a table: requests and impressions by event id, ads by ad id.
class KeyedTable {
 public:
  // Among rows with the same `key`, retains the earliest if `times` is not empty, and breaks ties
  // by the lexicographic order of the other columns. A row with a missing `key` is never a
  // duplicate.
  KeyedTable(const TableReader& reader, const Field& key, const Array<double>& times,
             const Context& context);

  // Returns the retained row for each element of `ids`, or -1 if there is none.
  Buffer<Index> find_rows(const Ids& ids) const;
  bool is_duplicate(Index row) const {
    return ids_.codes[row] >= 0 && row_by_id_[ids_.codes[row]] != row;
  }
  Index get_duplicate_count() const { return duplicate_count_; }
  const Ids& get_ids() const { return ids_; }

 private:
  Ids ids_;
  Buffer<Index> row_by_id_;
  Index duplicate_count_ = 0;
};

}  // namespace adsegment::capping
