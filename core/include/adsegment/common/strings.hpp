#pragma once

#include <string>
#include <vector>

namespace adsegment::inline common {

using Strings = std::vector<std::string>;

}  // namespace adsegment::inline common
