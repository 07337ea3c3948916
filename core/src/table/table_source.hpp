#pragma once

#include <string>
#include <utility>
#include <vector>

#include "common/format.hpp"
#include "table/field.hpp"

namespace adsegment::inline table {

// The row count of each file of a table. A data frame counts as one file with no path.
struct FileRows {
  Strings paths;
  std::vector<Index> row_counts;
  // The rows per row group in the files. Reads are fastest in multiples of this size.
  Index row_group_size = 1;

  Index get_total_row_count() const;
  // Formats the table-wide index `row` for error messages, for example: row 12 of "b.csv"
  std::string describe_row(Index row) const;
  // Splits the rows into chunks of at most `max_row_count` rows, each within one file.
  Blocks make_chunks(Index max_row_count) const;
  // Returns the index of the file that contains `chunk`, and the chunk's row range within that
  // file.
  std::pair<Index, Block> locate_chunk(Block chunk) const;

  template <class Self, class Visit>
  static void visit_fields(Self& self, Visit& visit) {
    visit("paths", self.paths);
    visit("rows", self.row_counts);
  }
};

// A table whose parsing depends on the expected columns. In a file, the header is the row that
// contains the expected names, and a column's role determines whether "1,200" is a number or an id.
class TableSource {
 public:
  TableSource() = default;
  TableSource(const TableSource&) = delete;
  TableSource& operator=(const TableSource&) = delete;
  virtual ~TableSource() = default;

  // Returns the column names, from the header that matches `expected_names`. Must be called first.
  virtual Strings find_header(const Strings& expected_names) = 0;

  // Reads the column at `column_index` in the header. `role` is empty for a column with no role,
  // and `location` prefixes error messages.
  virtual Field read_field(Index column_index, const std::string& role,
                           const std::string& location) = 0;

  // Reads `rows`, which is empty or a chunk from FileRows::make_chunks(), of the column at
  // `column_index`. The type is inferred from the entire column. Only a source that is
  // hash-partitioned must implement this function and get_file_rows().
  virtual Column read_rows(Index column_index, const std::string& role, const std::string& location,
                           Block rows);
  // Returns the row count of each file. Requires that a column has been read.
  virtual FileRows get_file_rows();
};

}  // namespace adsegment::inline table
