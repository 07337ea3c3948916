#pragma once

#include <stdexcept>
#include <string>

namespace adsegment::inline common {

// An error that the user can correct. The message states the problem, its location and the remedy.
class InputError : public std::runtime_error {
 public:
  explicit InputError(const std::string& message) : std::runtime_error(message) {}
};

}  // namespace adsegment::inline common
