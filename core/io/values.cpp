#include "io/values.hpp"

#include <map>

#include "io/dates.hpp"

namespace adsegment::io {
namespace {

// Returns a reader only if every cell round-trips through an integer, so that 007 remains text.
std::optional<CellReader> try_make_integer_reader(const StoredColumn& cells) {
  for (const auto& [type, missing_sentinel] :
       {std::pair<std::string, std::string>{"INTEGER", "-2147483648"},
        {"BIGINT", "-9223372036854775808"}}) {
    if (!cells.find_first_where("c IS DISTINCT FROM TRY_CAST(c AS " + type +
                                ")::VARCHAR OR c = " + quote_sql_string(missing_sentinel))) {
      return cells.make_reader("c::" + type);
    }
  }
  return std::nullopt;
}

CellReader make_id_reader(const StoredColumn& cells) {
  // pandas writes an integer column as floats (7.0) if any value is missing.
  const ValueFormat float_format{
      "", build_case_when_sql(build_regex_match_sql(R"((0|-?[1-9]\d{0,14})(\.0)?)"),
                              "c::DOUBLE::BIGINT")};
  if (cells.matches_format(float_format)) return cells.make_reader(float_format.sql);
  // Spreadsheets export ids with thousands separators. As text, such ids would not match the same
  // ids in another table.
  for (const std::string group_separators : {",", ".", R"( \x{a0}\x{202f})"}) {
    const ValueFormat grouped_format{
        "", build_case_when_sql(build_regex_match_sql(R"(0|-?[1-9]\d{0,2}([)" + group_separators +
                                                      R"(]\d{3}){0,4})"),
                                "regexp_replace(c, '[^-0-9]', '', 'g')::BIGINT")};
    if (cells.matches_format(grouped_format)) return cells.make_reader(grouped_format.sql);
  }
  if (const auto cell = cells.find_first_where(build_regex_match_sql(R"(\d([.,]\d+)?[eE]\+\d+)"))) {
    cells.throw_invalid_cell(
        *cell,
        "is an id in scientific notation, which merges different ids. Export the column "
        "again as text.");
  }
  return cells.make_reader("c");
}

// Returns the format of numbers with `decimal_mark`, optional thousands separators and an optional
// currency sign.
ValueFormat make_decimal_format(const std::string& decimal_mark, bool integers_only) {
  const std::string group_separators =
      R"( '\x{2019}\x{a0}\x{202f})" + std::string(decimal_mark == "." ? "," : ".");
  const std::string digits = R"((\d*|[1-9]\d{0,2}([)" + group_separators + R"(]\d{3})+))";
  const std::string decimals = "([" + decimal_mark + "]" + (integers_only ? "0*" : R"(\d*)") + ")?";
  const std::string currency_sign = R"(\p{Sc}?[ \x{a0}]?)";
  const std::string scientific = R"(\d*[)" + decimal_mark + R"(]?\d*[eE][-+]?\d+)";
  const std::string pattern = "[-+]?" + currency_sign + "(" + digits + decimals + "|" + scientific +
                              R"()[ \x{a0}]?\p{Sc}?|[Ii]nf)";
  const std::string stripped_sql =
      "regexp_replace(c, " + quote_sql_string("[" + group_separators + R"(\p{Sc}])") + ", '', 'g')";
  return {decimal_mark,
          build_case_when_sql(build_regex_match_sql(pattern),
                              "TRY_CAST(replace(" + stripped_sql + ", ',', '.') AS DOUBLE)")};
}

ValueFormats make_number_formats(const LogFile& file, bool integers_only) {
  if (!file.decimal.empty()) return {make_decimal_format(file.decimal, integers_only)};
  return {make_decimal_format(".", integers_only), make_decimal_format(",", integers_only)};
}

std::optional<CellReader> try_make_decimal_reader(const StoredColumn& cells, const LogFile& file,
                                                  bool integers_only, bool is_comma_separated) {
  const ValueFormat plain_format{
      "", build_case_when_sql(
              build_regex_match_sql(integers_only ? R"(-?\d+(\.0*)?)" : R"(-?\d+(\.\d*)?(e-\d+)?)"),
              "c::DOUBLE")};
  const bool point_is_decimal = file.decimal.empty() ? is_comma_separated : file.decimal == ".";
  if (point_is_decimal && cells.matches_format(plain_format))
    return cells.make_reader(plain_format.sql);
  const auto format =
      cells.select_format(make_number_formats(file, integers_only), format_option_hint("decimal"));
  return format ? std::optional(cells.make_reader(format->sql)) : std::nullopt;
}

CellReader make_number_reader(const StoredColumn& cells, ValueKind kind, const LogFile& file,
                              bool is_comma_separated) {
  const bool integers_only = kind != ValueKind::kAmount;
  const ValueFormat flag_format{"", "TRY_CAST(c AS BOOLEAN)::INTEGER"};
  if (kind == ValueKind::kFlag && cells.matches_format(flag_format))
    return cells.make_reader(flag_format.sql);
  if (auto reader = try_make_decimal_reader(cells, file, integers_only, is_comma_separated))
    return *reader;
  ValueFormats tried_formats = make_number_formats(file, integers_only);
  if (kind == ValueKind::kFlag) tried_formats.push_back(flag_format);
  cells.throw_format_mismatch(
      tried_formats, std::string("is not a ") + (integers_only ? "whole " : "") + "number" +
                         (kind == ValueKind::kFlag ? " or a flag" : "") +
                         ", or is not written like those above it. Correct it, or remove "
                         "the row.");
}

std::optional<CellReader> try_make_numeric_feature_reader(const StoredColumn& cells,
                                                          const LogFile& file,
                                                          bool comma_separated) {
  const ValueFormat boolean_format{
      "", build_case_when_sql("lower(c) IN ('true', 'false')", "c::BOOLEAN")};
  if (cells.matches_format(boolean_format)) return cells.make_reader(boolean_format.sql);
  // A leading zero, or more digits than a double represents exactly, indicates a categorical code.
  if (cells.find_first_where(build_regex_match_sql(R"((0\d|-?\d{16}).*)"))) return std::nullopt;
  return try_make_decimal_reader(cells, file, false, comma_separated);
}

}  // namespace

ValueKind get_value_kind(const std::string& role) {
  using Kind = ValueKind;
  static const std::map<std::string, Kind> kinds{
      {"user", Kind::kId},        {"ad", Kind::kId},          {"campaign", Kind::kId},
      {"event", Kind::kId},       {"token", Kind::kLabel},    {"text", Kind::kLabel},
      {"query", Kind::kLabel},    {"segment", Kind::kLabel},  {"clicks", Kind::kFlag},
      {"clicked", Kind::kFlag},   {"viewed", Kind::kFlag},    {"impressions", Kind::kCount},
      {"views", Kind::kCount},    {"exposure", Kind::kCount}, {"cap", Kind::kCount},
      {"count", Kind::kAmount},   {"cost", Kind::kAmount},    {"value", Kind::kAmount},
      {"revenue", Kind::kAmount}, {"cpm", Kind::kAmount},     {"click_value", Kind::kAmount},
      {"time", Kind::kTime},      {"stratum", Kind::kLabel}};
  const auto entry = kinds.find(role);
  return entry == kinds.end() ? Kind::kFeature : entry->second;
}

CellReader make_cell_reader(const StoredColumn& cells, ValueKind kind, const LogFile& file,
                            bool is_comma_separated) {
  // Labels keep placeholders: "null" and "NA" are valid search tokens and segment names.
  const StoredColumn values = kind == ValueKind::kLabel ? cells : cells.nullify_placeholders();
  if (kind == ValueKind::kTime) return make_time_reader(values, file);
  if (auto reader = try_make_integer_reader(values)) return *reader;
  switch (kind) {
    case ValueKind::kId:
      return make_id_reader(values);
    case ValueKind::kLabel:
      return cells.make_reader("c");
    case ValueKind::kFeature:
      if (auto reader = try_make_numeric_feature_reader(values, file, is_comma_separated))
        return *reader;
      return cells.make_reader("c");
    default:
      return make_number_reader(values, kind, file, is_comma_separated);
  }
}

}  // namespace adsegment::io
