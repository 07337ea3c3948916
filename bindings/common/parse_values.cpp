// The overloads of Parser for scalars, lists and tables.
#include <algorithm>

#include "api/validation.hpp"
#include "bindings/common/parser.hpp"
#include "io/open_files.hpp"
#include "partition/partitioned_table.hpp"

namespace adsegment::bindings {
namespace {

bool holds_numbers(const Column* column) {
  return column != nullptr && !column->is_text() && column->type != "other" &&
         column->type != "bool" && column->type != "time";
}

}  // namespace

const Column* Parser::find_scalar(const std::string& name) const {
  const auto* column = arguments_->find<Column>(name);
  return column != nullptr && column->size() == 1 ? column : nullptr;
}

std::optional<std::string> Parser::find_text(const std::string& name) const {
  const Column* column = find_scalar(name);
  if (column == nullptr || !column->is_text()) return std::nullopt;
  return std::string(column->get_text(0));
}

bool Parser::parse(const std::string& name, As<bool> /*type*/) const {
  const Column* column = find_scalar(name);
  if (column == nullptr || column->type != "bool" || is_missing(column->get_number(0)))
    arguments_->throw_invalid(name, "true or false");
  return column->get_number(0) != 0;
}

Index Parser::parse(const std::string& name, As<Index> /*type*/, IntegerRange range) const {
  if (find_scalar(name) == nullptr) arguments_->throw_invalid(name, api::describe_domain(range));
  return parse(name, As<std::vector<Index>>(), range).front();
}

std::uint64_t Parser::parse(const std::string& name, As<std::uint64_t> /*type*/,
                            IntegerRange range) const {
  return parse(name, As<Index>(), range);
}

std::vector<Index> Parser::parse(const std::string& name, As<std::vector<Index>> /*type*/,
                                 IntegerRange range) const {
  const auto* column = arguments_->find<Column>(name);
  if (!holds_numbers(column)) arguments_->throw_invalid(name, api::describe_domain(range));
  std::vector<Index> integers;
  for (Index row = 0; row < column->size(); ++row) {
    // The cast requires an integer in range.
    api::validate_value(name, column->get_number(row), range);
    integers.push_back(static_cast<Index>(column->get_number(row)));
  }
  return integers;
}

double Parser::parse(const std::string& name, As<double> /*type*/, NumberRange range) const {
  const Column* column = find_scalar(name);
  if (!holds_numbers(column)) arguments_->throw_invalid(name, api::describe_domain(range));
  return column->get_number(0);
}

Index Parser::parse(const std::string& name, As<Index> /*type*/, const Choices& choices) const {
  const auto match = std::find(choices.names.begin(), choices.names.end(), find_text(name));
  if (match == choices.names.end()) arguments_->throw_invalid(name, api::describe_domain(choices));
  return match - choices.names.begin();
}

std::string Parser::parse(const std::string& name, As<std::string> /*type*/,
                          NonEmptyText text) const {
  if (const auto value = find_text(name)) return *value;
  arguments_->throw_invalid(name, api::describe_domain(text));
}

std::string Parser::parse(const std::string& name, As<std::string> /*type*/,
                          const LearnerNames& learners) const {
  if (const auto value = find_text(name)) return *value;
  arguments_->throw_invalid(name, api::describe_domain(learners));
}

Strings Parser::parse(const std::string& name, As<Strings> /*type*/, NameList /*list*/) const {
  const auto* column = arguments_->find<Column>(name);
  if (column == nullptr || column->type == "other" || (column->size() > 0 && !column->is_text()))
    arguments_->throw_invalid(name, "names");
  Strings names;
  for (Index row = 0; row < column->size(); ++row) names.emplace_back(column->get_text(row));
  return names;
}

Strings Parser::parse_paths(const std::string& name, const std::string& expected) const {
  const auto* column = arguments_->find<Column>(name);
  if (column == nullptr || !column->is_text() || column->size() == 0)
    arguments_->throw_invalid(name, expected);
  Strings paths = parse(name, As<Strings>(), {});
  for (const std::string& path : paths) {
    if (path.empty() || !is_valid_text(path)) arguments_->throw_invalid(name, expected);
  }
  return paths;
}

Paths Parser::parse(const std::string& name, As<Paths> /*type*/) const {
  return {parse_paths(name, "one or more paths")};
}

Column Parser::parse(const std::string& name, As<Column> /*type*/) const {
  const auto* column = arguments_->find<Column>(name);
  if (column == nullptr || column->type == "other")
    arguments_->throw_invalid(name, "numbers, text or times");
  return *column;
}

TimePoint Parser::parse(const std::string& name, As<TimePoint> /*type*/) const {
  if (find_scalar(name) == nullptr) arguments_->throw_invalid(name, "one value");
  return TimePoint(parse(name, As<Column>()));
}

ColumnMap Parser::parse(const std::string& name, As<ColumnMap> /*type*/) const {
  const std::string expected = R"(pairs of a role and a column's name, such as user and "uid")";
  const auto* pairs = arguments_->find<Frame>(name);
  if (pairs == nullptr) arguments_->throw_invalid(name, expected);
  ColumnMap columns;
  for (Index index = 0; index < std::ssize(pairs->names); ++index) {
    const Column column_name = pairs->fetch_column(index);
    if (column_name.size() != 1 || !column_name.is_text())
      api::throw_invalid_argument(name, expected, api::describe_column(column_name));
    columns[pairs->names[index]] = column_name.get_text(0);
  }
  return columns;
}

SparseMatrix Parser::parse(const std::string& name, As<SparseMatrix> /*type*/) const {
  if (const auto* matrix = arguments_->find<SparseMatrix>(name)) return *matrix;
  arguments_->throw_invalid(name, "a sparse matrix");
}

bool Parser::holds_table(const std::string& name) const {
  const auto* column = arguments_->find<Column>(name);
  return arguments_->find<Frame>(name) != nullptr || arguments_->holds_object<io::LogFile>(name) ||
         arguments_->holds_object<partition::PartitionedTable>(name) ||
         (column != nullptr && column->is_text());
}

Frame Parser::parse(const std::string& name, As<Frame> /*type*/) const {
  if (const auto* data_frame = arguments_->find<Frame>(name)) {
    Frame frame = *data_frame;
    if (arguments_->contains(name + ".partitions")) {
      frame.partitioning = {
          Partitioning::Backend::kCluster,
          parse(name + ".partitions", As<Index>(), IntegerRange{1, Partitioning::kMaxPartitions})};
      frame.argument_name = name;
    }
    return frame;
  }
  if (arguments_->holds_object<partition::PartitionedTable>(name))
    return parse(name, As<PartitionedTable>()).to_frame(*context_);
  const io::LogFile file =
      arguments_->holds_object<io::LogFile>(name)
          ? parse(name, As<io::LogFile>())
          : io::LogFile{parse_paths(name, io::LogFile::kExpected), "", "", "", ""};
  return io::open_files(file, name, *context_);
}

}  // namespace adsegment::bindings
