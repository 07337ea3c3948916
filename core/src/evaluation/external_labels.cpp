#include "evaluation/external_labels.hpp"

#include "adsegment/common/error.hpp"
#include "adsegment/common/interrupt.hpp"
#include "adsegment/common/limits.hpp"
#include "table/unknown_users.hpp"

namespace adsegment::evaluation {

LabelSummary& LabelSummary::operator+=(const LabelSummary& other) {
  names = merge_dictionaries(names, other.names);
  viewer_count += other.viewer_count;
  labelled_count += other.labelled_count;
  listed_count += other.listed_count;
  if (example_user.empty()) example_user = other.example_user;
  return *this;
}

Strings LabelSummary::validate(const std::string& table_name, Index min_label_count) const {
  if (names.size() < min_label_count || names.size() > kMaxLabels) {
    throw InputError(column_description + ": the column has " +
                     format_count(names.size(), "distinct label") + ". Give from " +
                     format_integer(min_label_count) + " to " + format_integer(kMaxLabels) + ".");
  }
  if (labelled_count == 0) {
    throw InputError(
        "No user is in both tables: " + table_name + " has ids such as " +
        quote_text(example_user) +
        ", and segments has none of them. Give both the same ids in the column \"user\".");
  }
  Strings notes;
  if (labelled_count < viewer_count) {
    notes.push_back("Users with " + table_name + " but no segment, who form one more: " +
                    format_integer(viewer_count - labelled_count) + " of " +
                    format_integer(viewer_count) + ".");
  }
  if (labelled_count < listed_count) {
    notes.push_back("Users in segments who add nothing, having no " + table_name +
                    " or no label: " + format_integer(listed_count - labelled_count) + ".");
  }
  return notes;
}

TableReader make_segments_reader(Frame frame, ColumnMap columns) {
  return {"segments", std::move(frame), {"user", "segment"}, std::move(columns)};
}

ExternalLabels read_labels(const TableReader& reader, const Dictionary& target_users,
                           const Array<Index>& starts, const Dictionary& unknown_users,
                           const Context& context) {
  Ids users = read_ids(reader.read_required_field("user"), context);
  const Field field = reader.read_required_field("segment");
  const Ids segments = read_ids(field, context);
  LabelSummary summary{segments.dictionary, 0, 0, 0, field.location, ""};
  // The labels would overflow Label. LabelSummary::validate() reports the error.
  if (summary.names.size() > kMaxLabels) return {summary, {}};
  drop_unknown_users(users, unknown_users, context);
  std::vector<lda::Label> label_by_user(users.dictionary.size());
  for (const Index row : make_interruptible_range(field.size())) {
    if (users.codes[row] < 0 || segments.codes[row] < 0) continue;
    const auto label = static_cast<lda::Label>(segments.codes[row] + 1);
    const lda::Label previous_label = std::exchange(label_by_user[users.codes[row]], label);
    if (previous_label == 0 || previous_label == label) continue;
    field.throw_row_error(row, "user " + quote_text(users.dictionary.format_id(users.codes[row])) +
                                   " is already in segment " +
                                   quote_text(segments.dictionary.format_id(previous_label - 1)) +
                                   ". Give each user one segment.");
  }

  summary.listed_count = std::ssize(label_by_user);
  const std::vector<Code> codes = users.dictionary.find_codes(target_users);
  std::vector<lda::Label> labels(codes.size());
  for (Index user = 0; user < std::ssize(codes); ++user) {
    if (starts[user] == starts[user + 1]) continue;
    labels[user] = codes[user] < 0 ? 0 : label_by_user[codes[user]];
    if (summary.viewer_count++ == 0) summary.example_user = target_users.format_id(user);
    summary.labelled_count += labels[user] > 0 ? 1 : 0;
  }
  return {summary, std::move(labels)};
}

Column make_label_column(const std::vector<std::int32_t>& labels, const Dictionary& names) {
  Dictionary zero;
  zero.numbers = std::vector<std::int64_t>{0};
  const bool is_zero_available =
      names.texts.size() == 0 && names.find_code("0") == kNoCode && !names.is_categorical;
  const Dictionary all_names = is_zero_available ? merge_dictionaries(names, zero) : names;
  std::vector<Code> code_by_label = all_names.find_codes(names);
  code_by_label.insert(code_by_label.begin(),
                       is_zero_available ? all_names.find_code("0") : kNoCode);
  std::vector<Code> codes;
  codes.reserve(labels.size());
  for (const std::int32_t label : labels)
    codes.push_back(label < 0 ? kNoCode : code_by_label[label]);
  return all_names.to_column(std::move(codes));
}

}  // namespace adsegment::evaluation
