#pragma once

#include <memory>
#include <utility>

namespace adsegment::inline common {

// The base of the API's objects: an immutable value whose copies share one state. A handle may be
// used from several threads at once.
template <class InternalState>
class Handle {
 public:
  // `State` is incomplete in the public headers, so only the library can use these members.
  using State = InternalState;
  explicit Handle(std::shared_ptr<const State> state) : state_(std::move(state)) {}
  const State& get_state() const { return *state_; }

 private:
  std::shared_ptr<const State> state_;
};

}  // namespace adsegment::inline common
