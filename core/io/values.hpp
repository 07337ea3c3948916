// Converts text cells to the type that the column's role requires. If two candidate formats parse
// a column differently, an error asks the user to specify the format.
#pragma once

#include <cstdint>
#include <string>

#include "io/log_file.hpp"
#include "io/stored_column.hpp"

namespace adsegment::io {

enum class ValueKind : std::uint8_t { kId, kLabel, kFlag, kCount, kAmount, kTime, kFeature };

ValueKind get_value_kind(const std::string& role);

// Returns a reader that parses `cells` as `kind`. If `is_comma_separated` and `file.decimal` is
// empty, "." is preferred as the decimal mark.
CellReader make_cell_reader(const StoredColumn& cells, ValueKind kind, const LogFile& file,
                            bool is_comma_separated);

}  // namespace adsegment::io
