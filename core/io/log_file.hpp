#pragma once

#include <string>

#include "adsegment/common/context.hpp"
#include "adsegment/table/table.hpp"
#include "common/format.hpp"
#include "table/validator.hpp"

namespace adsegment::io {

// The paths of one table, and the read options that cannot be inferred from the file contents. An
// empty string means that the option is unspecified.
struct LogFile {
  static constexpr const char* kKind = "log_file";
  static constexpr const char* kExpected = "a data frame or a file's path";

  Strings paths;
  std::string time_format;
  std::string tz;
  std::string encoding;
  std::string decimal;
  Partitioning partitioning = {};

  template <class Self, class Visit>
  static void visit_fields(Self& self, Visit& visit) {
    visit("paths", self.paths);
    visit("time_format", self.time_format);
    visit("tz", self.tz);
    visit("encoding", self.encoding);
    visit("decimal", self.decimal);
    visit("spread", self.partitioning);
  }

  void validate_fields(const Validator& validator) const {
    validator.check_condition("paths", !paths.empty(), "is empty, expected at least one path");
    validator.check_condition("decimal", decimal.empty() || decimal == "." || decimal == ",",
                              "is not a point or a comma");
    const bool is_partitioned = partitioning.partition_count > 0 || partitioning.memory_limit > 0;
    const auto backend =
        is_partitioned ? Partitioning::Backend::kDisk : Partitioning::Backend::kMemory;
    validator.check_range("spread.home", partitioning.backend, backend, backend);
  }
};

// Returns the error message suffix that asks the user to set `option_name`. For "tz":
// Give `tz` in log_file(), or --tz to the command
std::string format_option_hint(const std::string& option_name);

}  // namespace adsegment::io
