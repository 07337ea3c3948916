#pragma once

#include <memory>
#include <string>

namespace adsegment::inline common {

// A shared handle to storage outside the process, such as a temporary directory or a dataset on a
// cluster. The storage is released when the last copy of `owner` is destroyed.
struct Resource {
  std::string name;
  // Null if this handle does not keep the storage alive.
  std::shared_ptr<const void> owner;
};

}  // namespace adsegment::inline common
