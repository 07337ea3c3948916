#include "table/unknown_users.hpp"

namespace adsegment::inline table {

void drop_unknown_users(Ids& users, const Dictionary& unknown_ids, const Context& context) {
  Mask is_known;
  for (const Code code : users.dictionary.find_codes(unknown_ids)) {
    if (code == kNoCode) continue;
    is_known.resize(users.dictionary.size(), 1);
    is_known[code] = 0;
  }
  if (!is_known.empty()) users.recode(filter_dictionary(users.dictionary, is_known), context);
}

}  // namespace adsegment::inline table
