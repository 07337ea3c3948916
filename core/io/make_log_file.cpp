#include "io/make_log_file.hpp"

#include <cmath>
#include <sstream>

#include "api/inputs.hpp"
#include "api/validation.hpp"
#include "table/reader.hpp"
#include "table/times.hpp"

namespace adsegment::io {
namespace {

// Returns the bytes in `size`, such as "2GB" or "1.5 GiB", or NaN if the unit is unknown.
double parse_byte_count(std::string_view size) {
  std::istringstream stream{std::string(size)};
  stream.imbue(std::locale::classic());
  double number = 0;
  std::string unit;
  std::string remainder;
  stream >> number >> unit >> remainder;
  if (!remainder.empty()) return kMissing;
  const Strings prefixes{"", "k", "m", "g", "t"};
  for (Index power = 0; power < std::ssize(prefixes); ++power) {
    const std::string& prefix = prefixes[power];
    if (is_same_column_name(unit, prefix) || is_same_column_name(unit, prefix + "b"))
      return number * std::pow(1e3, power);
    if (is_same_column_name(unit, prefix + "ib")) return number * std::pow(1024, power);
  }
  return kMissing;
}

Index read_memory_limit(const Column& limit) {
  const Column size = api::make_scalar_field("memory_limit", limit).column;
  const double bytes = size.is_text() ? parse_byte_count(size.get_text(0)) : size.get_number(0);
  if (is_missing(bytes) || bytes < Partitioning::kMinMemoryLimit || bytes > kMaxExactDouble) {
    api::throw_invalid_argument("memory_limit", R"(a size of 500MB or more, such as "4GB")",
                                api::describe_column(size));
  }
  return static_cast<Index>(bytes);
}

}  // namespace

LogFile make_log_file(Strings paths, const LogFileOptions& options, const Context& context) {
  api::validate_options(options);
  LogFile file{std::move(paths), options.time_format.value_or(""), options.tz.value_or(""),
               options.encoding.value_or(""),
               options.decimal ? get_decimal_marks()[static_cast<int>(*options.decimal)] : ""};
  file.partitioning.partition_count = options.partitions.value_or(0);
  if (options.memory_limit)
    file.partitioning.memory_limit = read_memory_limit(*options.memory_limit);
  if (options.partitions || options.memory_limit)
    file.partitioning.backend = Partitioning::Backend::kDisk;

  // Throws for an unknown time zone.
  if (options.tz) get_utc_offsets(std::vector<double>{0}, file.tz, context);
  if (file.time_format.find("%Z") != std::string::npos) {
    api::throw_invalid_argument("time_format",
                                "a format without %Z, since names such as CST mean several zones",
                                quote_text(file.time_format));
  }
  return file;
}

}  // namespace adsegment::io
