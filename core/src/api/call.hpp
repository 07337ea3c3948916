// The scaffolding of every public function.
#pragma once

#include <memory>
#include <new>
#include <string>
#include <utility>

#include "adsegment/common/context.hpp"
#include "adsegment/common/error.hpp"
#include "adsegment/common/interrupt.hpp"
#include "common/memory.hpp"

namespace adsegment::api {

// Returns `action(context)`, where `context` has this call's own progress and failure state. Makes
// serial loops interruptible, and converts a failed allocation to InputError.
template <class Action>
auto run_call(const Context& caller_context, const Action& action) {
  const Context context = caller_context.make_call_context();
  const InterruptScope scope(context);
  try {
    return action(context);
  } catch (const std::bad_alloc&) {
    throw InputError(std::string("The job ran out of memory. ") + kDefaultMemoryRemedy);
  }
}

template <class Object>
Object make_handle(typename Object::State state) {
  return Object(std::make_shared<const typename Object::State>(std::move(state)));
}

}  // namespace adsegment::api
