#pragma once

#include <memory>

#include "io/database.hpp"
#include "io/log_file.hpp"
#include "table/table_source.hpp"

namespace adsegment::io {

// Opens Parquet files that have the same columns as one table. A Hive partition directory such as
// campaign=3 adds a column. `file.paths` must list files, not directories or glob patterns.
std::shared_ptr<TableSource> open_parquet(const LogFile& file, const Database& database);

}  // namespace adsegment::io
