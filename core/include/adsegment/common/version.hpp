#pragma once

namespace adsegment::inline common {

// The root CMakeLists.txt reads this line.
constexpr const char* kVersion = "0.2.0";

}  // namespace adsegment::inline common
