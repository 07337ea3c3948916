#include "io/open_files.hpp"

#include <algorithm>
#include <memory>

#include "io/csv.hpp"
#include "io/parquet.hpp"
#include "io/paths.hpp"

namespace adsegment::io {

Frame open_files(const LogFile& file, const std::string& table_name, const Context& context) {
  const Database database(context, table_name);
  if (file.partitioning.memory_limit > 0) {
    database.execute("SET memory_limit = '" +
                     std::to_string(file.partitioning.get_working_memory() / 2) + "B'");
  }
  LogFile resolved = file;
  resolved.paths = find_files(file.paths, database);
  const auto is_parquet = [](const std::string& path) {
    return has_extension(path, {".parquet", ".parq", ".pq"});
  };
  const Strings& paths = resolved.paths;
  const auto mismatch = std::find_if(paths.begin(), paths.end(), [&](const std::string& path) {
    return is_parquet(path) != is_parquet(paths.front());
  });
  if (mismatch != paths.end()) {
    database.throw_input_error(
        quote_text(paths.front()) + " and " + quote_text(*mismatch) +
        " are of different formats. Choose one with a pattern, such as *.parquet.");
  }
  return {
      {},
      {},
      is_parquet(paths.front()) ? open_parquet(resolved, database) : open_csv(resolved, database),
      file.partitioning};
}

}  // namespace adsegment::io
