#include "io/dates.hpp"

#include <algorithm>
#include <array>
#include <cmath>

#include "common/buffer.hpp"
#include "common/parallel.hpp"
#include "table/times.hpp"

namespace adsegment::io {
namespace {

constexpr const char* kTimeZonePattern = R"( ?(Z|UTC|GMT|[+-]\d\d(:?\d\d)?))";
constexpr const char* kIsoDatePattern = R"(\d{4}-\d\d?-\d\d?)";
constexpr const char* kIsoTimePattern = R"([T ]\d\d?:\d\d(:\d\d(\.\d+)?)?)";
// Numbers are treated as Unix epoch values if all of them then fall in the years 1990 to 2099.
constexpr const char* kEpochRange = " BETWEEN 631152000 AND 4102444800";
constexpr std::array kEpochUnits{std::pair{"s", "1"}, std::pair{"ms", "1e3"},
                                 std::pair{"us", "1e6"}, std::pair{"ns", "1e9"}};

// The SQL of each format below evaluates to microseconds since the Unix epoch.

std::string build_has_zone_sql() {
  return build_regex_match_sql(std::string(R"(.*:\d\d(\.\d+)?( ?[AaPp][Mm])?)") + kTimeZonePattern);
}

// Fast path for the most common ISO 8601 forms, much cheaper than make_iso_format().
ValueFormat make_iso_format_without_offset() {
  return {"", build_case_when_sql(build_regex_match_sql(std::string(kIsoDatePattern) + "(" +
                                                        kIsoTimePattern + R"((Z|\+00(:00)?)?)?)"),
                                  "epoch_us(TRY_CAST(c AS TIMESTAMP))")};
}

// `local_time_sql` parses the cell without its time zone suffix, and the offset is then subtracted.
// `unzoned_sql` parses cells that have no suffix. The result is therefore independent of the
// session time zone, which only some DuckDB builds support.
std::string build_zoned_parse_sql(const std::string& local_time_sql,
                                  const std::string& unzoned_sql) {
  const std::string zone =
      "regexp_extract(c, " + quote_sql_string(std::string(kTimeZonePattern) + "$") + ", 1)";
  const std::string offset = "CASE WHEN " + zone + " IN ('Z', 'UTC', 'GMT') THEN 0 ELSE " +
                             "epoch_us(try_strptime('1970 ' || " + zone + ", '%Y %z')) END";
  return "CASE WHEN " + build_has_zone_sql() + " THEN " + local_time_sql + " + " + offset +
         " ELSE " + unzoned_sql + " END";
}

std::string build_strip_zone_sql() {
  return "regexp_replace(c, " + quote_sql_string(std::string(kTimeZonePattern) + "$") + ", '')";
}

ValueFormat make_iso_format() {
  const std::string local_time_sql = build_case_when_sql(
      build_regex_match_sql(std::string(kIsoDatePattern) + kIsoTimePattern + kTimeZonePattern),
      "epoch_us(TRY_CAST(" + build_strip_zone_sql() + " AS TIMESTAMP))");
  return {"", build_zoned_parse_sql(local_time_sql, make_iso_format_without_offset().sql)};
}

std::string build_strptime_sql(const std::string& text, const Strings& formats) {
  // The lower bound rejects two-digit years, which %Y would parse literally (24 as the year 24).
  return "nullif(greatest(epoch_us(try_strptime(" + text + ", " + format_sql_list(formats) +
         ")), -2.3e15::BIGINT), -2.3e15::BIGINT)";
}

// Returns a format for `date_format` followed by an optional time of day. Each strptime format is
// slow to evaluate, so formats that match no cell of `samples` (a few cells per length) are
// omitted.
std::optional<ValueFormat> make_date_format(const std::string& date_format,
                                            const std::string& samples, bool has_zones,
                                            const Database& database) {
  Strings formats{date_format};
  for (const char* separator : {" ", ", ", "T", ":", " at "}) {
    for (const char* time_format :
         {"%H:%M", "%H:%M:%S", "%H:%M:%S.%f", "%I:%M %p", "%I:%M:%S %p", "%I:%M%p"}) {
      if (date_format.find("%M") == std::string::npos)
        formats.push_back(date_format + separator + time_format);
    }
  }
  Strings count_expressions;
  for (const std::string& format : formats)
    count_expressions.push_back("count(" + build_strptime_sql("c", {format}) + ")");
  if (database.query_count("SELECT count(try_strptime(c, " + format_sql_list(formats) + "))" +
                           samples) == 0) {
    return std::nullopt;
  }
  const auto counts = database.execute("SELECT " + join_strings(count_expressions) + samples);
  Strings matched_formats;
  for (Index i = 0; i < std::ssize(formats); ++i) {
    if (counts[i].get_number(0) > 0) matched_formats.push_back(formats[i]);
  }
  if (matched_formats.empty()) return std::nullopt;
  const std::string unzoned_sql = build_strptime_sql("c", matched_formats);
  return ValueFormat{
      date_format,
      has_zones ? build_zoned_parse_sql(build_strptime_sql(build_strip_zone_sql(), matched_formats),
                                        unzoned_sql)
                : unzoned_sql};
}

ValueFormats detect_date_formats(const StoredColumn& cells, const Strings& date_formats) {
  const Database& database = cells.get_database();
  const bool has_zones = cells.find_first_where(build_has_zone_sql()).has_value();
  const std::string text =
      has_zones ? "if(" + build_has_zone_sql() + ", " + build_strip_zone_sql() + ", c)" : "c";
  const std::string table = make_unique_table_name();
  database.execute("CREATE TEMP TABLE " + table + " AS SELECT unnest([min(" + text + "), max(" +
                   text + ")]) AS c" + cells.build_from_clause() +
                   " GROUP BY strlen(c), suffix(lower(c), 'm')");
  ValueFormats candidates;
  for (const std::string& date_format : date_formats) {
    if (auto candidate = make_date_format(date_format, " FROM " + table, has_zones, database)) {
      candidates.push_back(*std::move(candidate));
    }
  }
  return candidates;
}

Strings get_default_date_formats() {
  return {"%d/%m/%Y",      "%m/%d/%Y", "%Y/%m/%d", "%d/%m/%y",     "%m/%d/%y",      "%y/%m/%d",
          "%d-%m-%Y",      "%m-%d-%Y", "%Y-%m-%d", "%d-%m-%y",     "%m-%d-%y",      "%y-%m-%d",
          "%d.%m.%Y",      "%m.%d.%Y", "%Y.%m.%d", "%d.%m.%y",     "%m.%d.%y",      "%d %b %Y",
          "%d %B %Y",      "%d-%b-%Y", "%d-%b-%y", "%d/%b/%Y",     "%d%b%Y",        "%b %d, %Y",
          "%B %d, %Y",     "%b %d %Y", "%B %d %Y", "%a, %d %b %Y", "%A, %B %d, %Y", "%Y%m%dT%H%M%S",
          "%Y%m%dT%H%M%SZ"};
}

ValueFormat make_epoch_format(const std::pair<const char*, const char*>& unit, bool check_range) {
  const std::string number = "TRY_CAST(c AS DOUBLE)";
  const std::string seconds = number + " / " + unit.second;
  return {unit.first,
          build_case_when_sql(check_range ? seconds + kEpochRange : "isfinite(" + number + ")",
                              number + " * (1e6 / " + unit.second + ")")};
}

bool is_epoch_unit(const std::string& name) {
  return std::any_of(kEpochUnits.begin(), kEpochUnits.end(),
                     [&](const auto& unit) { return name == unit.first; });
}

ValueFormats make_numeric_time_formats() {
  ValueFormats candidates;
  for (const auto& unit : kEpochUnits) candidates.push_back(make_epoch_format(unit, true));
  std::string format = "%Y%m";
  int digit_count = 4;
  for (const char* specifier : {"%d", "%H", "%M", "%S"}) {
    format += specifier;
    candidates.push_back(
        {format, build_case_when_sql(build_regex_match_sql(R"((19|20)\d{)" +
                                                           std::to_string(digit_count += 2) + "}"),
                                     build_strptime_sql("c", {format}))});
  }
  return candidates;
}

ValueFormats resolve_explicit_format(const StoredColumn& cells, const std::string& format) {
  for (const auto& unit : kEpochUnits) {
    if (format == unit.first) return {make_epoch_format(unit, false)};
  }
  if (format.find("%z") != std::string::npos) return {{format, build_strptime_sql("c", {format})}};
  return detect_date_formats(cells, {format});
}

CellReader make_microsecond_reader(const StoredColumn& cells, const std::string& sql,
                                   const std::string& is_local, const std::string& tz) {
  return [read_seconds = cells.make_reader("(" + sql + ") / 1e6"),
          read_local_flags = cells.make_reader(is_local), tz,
          context = cells.get_database().get_context()](const std::string& table) {
    Field field = read_seconds(table);
    if (!tz.empty() && tz != "UTC") {
      const Array<double> local_times = read_numbers(field, context);
      const Column local_flags = read_local_flags(table).column;
      const Array<double> utc_times = convert_local_to_utc(local_times, tz, context);
      Buffer<double> times(local_times.size());
      for_each_index(context, make_even_blocks(local_times.size()), [&](Index row) {
        times[row] = local_flags.get_number(row) == 1 ? utc_times[row] : local_times[row];
      });
      field.column = std::move(times);
    }
    field.column.type = "time";
    return field;
  };
}

}  // namespace

CellReader make_time_reader(const StoredColumn& cells, const LogFile& file) {
  const std::string& format = file.time_format;
  const ValueFormat numeric_format{
      "", build_case_when_sql("isfinite(TRY_CAST(c AS DOUBLE))", "c::DOUBLE")};
  if (format == "number" && cells.matches_format(numeric_format))
    return cells.make_reader(numeric_format.sql);

  // ISO 8601 is accepted regardless of `file.time_format`, which may be intended for another input
  // file of the same command.
  const std::vector<std::function<ValueFormats()>> format_generators{
      [&] { return format.empty() ? ValueFormats{} : resolve_explicit_format(cells, format); },
      [] { return ValueFormats{make_iso_format_without_offset()}; },
      [] { return ValueFormats{make_iso_format()}; },
      [&] { return format.empty() ? make_numeric_time_formats() : ValueFormats{}; },
      [&] {
        return format.empty() ? detect_date_formats(cells, get_default_date_formats())
                              : ValueFormats{};
      }};
  ValueFormats tried_formats;
  for (const auto& generate_formats : format_generators) {
    const ValueFormats candidates = generate_formats();
    if (const auto candidate = cells.select_format(candidates, format_option_hint("time_format"))) {
      const bool is_absolute = is_epoch_unit(candidate->name) ||
                               candidate->name.find("%z") != std::string::npos ||
                               candidate->name.find('Z') != std::string::npos;
      return make_microsecond_reader(
          cells, candidate->sql, is_absolute ? "false" : "NOT " + build_has_zone_sql(), file.tz);
    }
    tried_formats.insert(tried_formats.end(), candidates.begin(), candidates.end());
  }
  // Small numbers, such as day indices. A large number in the same column is an epoch value, which
  // indicates mixed formats.
  tried_formats.push_back(
      {"", build_case_when_sql("abs(TRY_CAST(c AS DOUBLE)) < 631152000", "c::DOUBLE")});
  if (format.empty() && cells.matches_format(tried_formats.back()))
    return cells.make_reader(numeric_format.sql);
  cells.throw_format_mismatch(tried_formats,
                              format.empty()
                                  ? "is not a time, or is not written like those above it. " +
                                        format_option_hint("time_format") + ", or correct the row."
                                  : "does not fit the `time_format` " + quote_text(format) +
                                        ". Correct the format or the row.");
}

CellReader make_timestamp_reader(const StoredColumn& cells, const std::string& sql,
                                 const std::string& is_local, const std::string& tz) {
  return make_microsecond_reader(cells, "epoch_us(" + sql + ")", is_local, tz);
}

}  // namespace adsegment::io
