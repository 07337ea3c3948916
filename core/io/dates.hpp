#pragma once

#include <string>

#include "io/log_file.hpp"
#include "io/stored_column.hpp"

namespace adsegment::io {

// Returns a reader that parses ISO 8601, locale-specific date formats and Unix epoch values as
// timestamps. Other numbers remain numeric. Throws InputError if `cells` matches more than one
// order of day, month and year.
CellReader make_time_reader(const StoredColumn& cells, const LogFile& file);

// Returns a reader for the SQL timestamp expression `sql`. Rows for which the SQL condition
// `is_local` is true are local times in the time zone `tz`; all other rows are UTC.
CellReader make_timestamp_reader(const StoredColumn& cells, const std::string& sql,
                                 const std::string& is_local, const std::string& tz);

}  // namespace adsegment::io
