#include "table/table_source.hpp"

#include <numeric>
#include <stdexcept>

namespace adsegment::inline table {

Index FileRows::get_total_row_count() const {
  return std::accumulate(row_counts.begin(), row_counts.end(), Index{0});
}

std::string FileRows::describe_row(Index row) const {
  const auto [file, file_rows] = locate_chunk({row, row});
  return "row " + std::to_string(file_rows.begin + 1) +
         (paths.empty() ? "" : " of " + quote_text(paths[file]));
}

Blocks FileRows::make_chunks(Index max_row_count) const {
  if (max_row_count > row_group_size) max_row_count -= max_row_count % row_group_size;
  Blocks chunks;
  Index first_row = 0;
  for (const Index row_count : row_counts) {
    for (const Block file_rows : make_even_blocks(row_count, max_row_count)) {
      chunks.push_back({first_row + file_rows.begin, first_row + file_rows.end});
    }
    first_row += row_count;
  }
  return chunks;
}

std::pair<Index, Block> FileRows::locate_chunk(Block chunk) const {
  Index file = 0;
  for (; file + 1 < std::ssize(row_counts) && chunk.begin >= row_counts[file]; ++file) {
    chunk = {chunk.begin - row_counts[file], chunk.end - row_counts[file]};
  }
  return {file, chunk};
}

Column TableSource::read_rows(Index /*column_index*/, const std::string& /*role*/,
                              const std::string& /*location*/, Block /*rows*/) {
  throw std::logic_error("this table cannot be read in chunks");
}

FileRows TableSource::get_file_rows() { throw std::logic_error("this table has no files"); }

}  // namespace adsegment::inline table
