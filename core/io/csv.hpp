#pragma once

#include <memory>

#include "io/database.hpp"
#include "io/log_file.hpp"
#include "table/table_source.hpp"

namespace adsegment::io {

// Opens CSV files that have the same columns, in any order, as one table. Blank rows and repeated
// header rows are skipped. `file.paths` must list files, not directories or glob patterns.
std::shared_ptr<TableSource> open_csv(const LogFile& file, const Database& database);

}  // namespace adsegment::io
