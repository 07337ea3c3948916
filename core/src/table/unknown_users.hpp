#pragma once

#include "table/ids.hpp"

namespace adsegment::inline table {

// Removes `unknown_ids` from the dictionary of `users`, and sets their rows to `kNoCode`.
void drop_unknown_users(Ids& users, const Dictionary& unknown_ids, const Context& context);

}  // namespace adsegment::inline table
