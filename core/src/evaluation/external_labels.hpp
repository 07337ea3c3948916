#pragma once

#include <string>
#include <vector>

#include "audience/events.hpp"
#include "lda/scoring.hpp"

namespace adsegment::evaluation {

// Statistics of the join of a segments table with another table's users. Additive over partitions.
struct LabelSummary {
  Dictionary names;
  // Users in the other table, those of them with a label, and users in the segments table.
  Index viewer_count = 0;
  Index labelled_count = 0;
  Index listed_count = 0;
  // For error messages: the label column, and the id of one user in the other table.
  std::string column_description;
  std::string example_user;

  LabelSummary& operator+=(const LabelSummary& other);

  // Throws InputError if the label count is outside [`min_label_count`, kMaxLabels], or if no user
  // of `table_name` has a label. Returns notes that count the users present in only one table.
  Strings validate(const std::string& table_name, Index min_label_count) const;

  template <class Self, class Visit>
  static void visit_fields(Self& self, Visit& visit) {
    visit("names", self.names);
    visit("viewers", self.viewer_count);
    visit("labelled", self.labelled_count);
    visit("listed", self.listed_count);
    visit("place", self.column_description);
    visit("example", self.example_user);
  }
};

// Caller-supplied segments, numbered from 1 in the order of `summary.names`. 0 means unlabelled.
struct ExternalLabels {
  LabelSummary summary;
  // One label per target user.
  Array<lda::Label> labels;

  template <class Self, class Visit>
  static void visit_fields(Self& self, Visit& visit) {
    visit("facts", self.summary);
    visit("labels", self.labels);
  }
};

TableReader make_segments_reader(Frame frame, ColumnMap columns);

// Reads the labels of `target_users`. User u has `starts[u + 1] - starts[u]` items in the other
// table; users with no items get label 0. Throws InputError if a user has two different labels.
ExternalLabels read_labels(const TableReader& reader, const Dictionary& target_users,
                           const Array<Index>& starts, const Dictionary& unknown_users,
                           const Context& context);

inline LabelSummary get_label_summary(const ExternalLabels& external_labels,
                                      const Context& /*context*/) {
  return external_labels.summary;
}

// Maps `labels` to `names`. Label 0 maps to 0 if `names` are non-categorical numbers that exclude
// 0, and otherwise to a missing value. Negative labels are always missing.
Column make_label_column(const std::vector<std::int32_t>& labels, const Dictionary& names);

}  // namespace adsegment::evaluation
