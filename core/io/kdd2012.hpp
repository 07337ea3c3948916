#pragma once

#include <string>

#include "audience/audience.hpp"

namespace adsegment::io {

// Reads training.txt and queryid_tokensid.txt of KDD Cup 2012, Track 2, from `directory`. Each log
// row adds the tokens of its query to its user's document. User id 0 denotes an unknown user.
audience::Audience read_kdd2012(const std::string& directory, const Context& context);

}  // namespace adsegment::io
