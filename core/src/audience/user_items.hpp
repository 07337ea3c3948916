#pragma once

#include <span>

#include "adsegment/common/ragged_array.hpp"
#include "table/dictionary.hpp"

namespace adsegment::audience {

// Optional per-user lists whose items reference `ids`. If the input has no such data, `by_user`
// has no groups and takes no memory.
template <class Item>
struct UserItems {
  Dictionary ids;
  RaggedArray<Item> by_user;

  bool is_absent() const { return by_user.size() == 0; }
  std::span<const Item> operator[](Index user) const {
    return is_absent() ? std::span<const Item>() : by_user[user];
  }

  template <class Self, class Visit>
  static void visit_fields(Self& self, Visit& visit) {
    visit("ids", self.ids);
    visit("by_user", self.by_user);
  }

  // Checks that there is one list per user or none, and that each item's member `code` is in `ids`.
  void validate_items(const Validator& validator, Index user_count, Code Item::* code) const {
    if (is_absent()) return;
    validator.check_length("by_user", by_user.size(), user_count, "the user count");
    const auto is_valid = [code, id_count = ids.size()](const Item& item) {
      return item.*code >= 0 && item.*code < id_count;
    };
    validator.check_elements("by_user.items", by_user.items, is_valid, "a code of `ids`");
  }
};

}  // namespace adsegment::audience
