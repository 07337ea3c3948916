#pragma once

#include "io/log_file.hpp"

namespace adsegment::io {

// Opens `file.paths` as a Frame. `table_name` identifies the table in error messages.
Frame open_files(const LogFile& file, const std::string& table_name, const Context& context);

}  // namespace adsegment::io
