#include "adsegment/common/interrupt.hpp"

#include <utility>

#include "adsegment/common/context.hpp"

namespace adsegment::inline common {
namespace {
thread_local const Context* current_context = nullptr;
}

InterruptScope::InterruptScope(const Context& context)
    : previous_context_(std::exchange(current_context, &context)) {}

InterruptScope::~InterruptScope() { current_context = previous_context_; }

const Context* get_current_context() { return current_context; }

void check_interrupt() {
  if (current_context != nullptr) current_context->poll();
}

}  // namespace adsegment::inline common
