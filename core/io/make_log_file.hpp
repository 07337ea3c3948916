#pragma once

#include <cstdint>
#include <optional>
#include <string>

#include "adsegment/common/context.hpp"
#include "adsegment/common/options.hpp"
#include "adsegment/table/column.hpp"
#include "io/log_file.hpp"

namespace adsegment::io {

enum class DecimalMark : std::uint8_t { kPoint, kComma };

inline Strings get_decimal_marks() { return {".", ","}; }

// An unset format option is inferred from the file contents.
struct LogFileOptions {
  // A date format such as "%d/%m/%Y", the unit of Unix time, or "number".
  std::optional<std::string> time_format = {};
  // The time zone of timestamps without an offset.
  std::optional<std::string> tz = {};
  std::optional<std::string> encoding = {};
  std::optional<DecimalMark> decimal = {};
  // One value: a number of bytes, or text such as "2GB" or "1.5 GiB".
  std::optional<Column> memory_limit = {};
  // Defaults to the minimum that satisfies `memory_limit`.
  std::optional<Index> partitions = {};

  template <class Self, class Visit>
  static void visit_options(Self& self, Visit& visit) {
    visit("time_format", self.time_format, NonEmptyText{});
    visit("tz", self.tz, NonEmptyText{});
    visit("encoding", self.encoding, NonEmptyText{});
    visit("decimal", self.decimal, Choices{get_decimal_marks()});
    visit("memory_limit", self.memory_limit);
    visit("partitions", self.partitions, IntegerRange{1, Partitioning::kMaxPartitions});
  }
};

// Validates `options` and combines them with `paths`. No file is accessed.
LogFile make_log_file(Strings paths, const LogFileOptions& options, const Context& context);

}  // namespace adsegment::io
