#pragma once

#include <string>

#include "audience/removals.hpp"
#include "table/unknown_users.hpp"

namespace adsegment::audience {

// Drops table rows by setting their user code to `kNoCode`, and records the row count per rule.
class RowFilter {
 public:
  // `counter` is the member of Removal that counts this table's rows.
  RowFilter(Ids& users, Removals& removals, Index Removal::* counter, const Context& context)
      : users_(&users), removals_(&removals), counter_(counter), context_(&context) {}

  // Drops the rows of `unknown_users`. Call before drop_rows(): every row without a user code is
  // counted as "unknown_user".
  RowFilter& drop_unknown_user_rows(const Dictionary& unknown_users) {
    drop_unknown_users(*users_, unknown_users, *context_);
    return count_dropped_rows("unknown_user", [&](Index row) { return users_->codes[row] < 0; });
  }

  // Drops the remaining rows for which `is_dropped(row)` is true, and counts them under `rule`.
  template <class IsDropped>
  RowFilter& drop_rows(const std::string& rule, const IsDropped& is_dropped) {
    return count_dropped_rows(rule, [&](Index row) {
      if (users_->codes[row] < 0 || !is_dropped(row)) return false;
      users_->codes[row] = kNoCode;
      return true;
    });
  }

 private:
  template <class IsCounted>
  RowFilter& count_dropped_rows(const std::string& rule, const IsCounted& is_counted) {
    Removal removal{rule};
    removal.*counter_ =
        sum_blocks(*context_, make_even_blocks(std::ssize(users_->codes)), [&](Block block, int) {
          Index row_count = 0;
          for (Index row = block.begin; row < block.end; ++row)
            row_count += is_counted(row) ? 1 : 0;
          return row_count;
        });
    if (removal.*counter_ > 0) record_removal(*removals_, removal);
    return *this;
  }

  Ids* users_;
  Removals* removals_;
  Index Removal::* counter_;
  const Context* context_;
};

}  // namespace adsegment::audience
