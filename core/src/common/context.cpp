#include "adsegment/common/context.hpp"

#include <algorithm>
#include <atomic>
#include <chrono>
#include <mutex>
#include <thread>
#include <utility>

#include "adsegment/common/error.hpp"
#include "adsegment/common/limits.hpp"
#include "common/format.hpp"
#include "common/path.hpp"
#include "common/threads.hpp"

namespace adsegment::inline common {
namespace {
using Clock = std::chrono::steady_clock;
constexpr auto kPollInterval = std::chrono::milliseconds(50);
constexpr double kProgressUnits = 1e15;

constexpr const char* kNoFileServices = "Reading files needs DuckDB. Pass a table in memory.";

template <class Service>
Service& require_service(Service* service, const char* error_message) {
  if (service == nullptr) throw InputError(error_message);
  return *service;
}

}  // namespace

struct Context::SharedState {
  Services services;
  // In a call's context, the state of the caller's context, which stores the messages.
  std::shared_ptr<SharedState> caller;
  std::mutex message_mutex;
  std::vector<std::string> messages;
  std::thread::id calling_thread = std::this_thread::get_id();
  Clock::time_point next_poll_time;
  std::atomic<Index> completed_units{0};
  std::atomic<bool> is_cancelled{false};

  SharedState& get_root() { return caller ? *caller : *this; }
};

Context::Context() : Context(get_default_thread_count()) {}

Context::Context(int thread_count, const Services& services)
    : shared_state_(std::make_shared<SharedState>()),
      thread_count_(get_usable_thread_count(thread_count)) {
  if (thread_count < 1 || thread_count > kMaxThreads) {
    throw InputError("`thread_count` must be from 1 to " + format_integer(kMaxThreads) + ", not " +
                     format_integer(thread_count) + ".");
  }
  shared_state_->services = services;
}

Context Context::limit_threads(int thread_count) const {
  Context limited = *this;
  limited.thread_count_ = std::clamp(thread_count, 1, thread_count_);
  return limited;
}

Context Context::make_call_context() const {
  if (shared_state_->caller) return *this;
  Context call_context = *this;
  // The process may have forked since this context was constructed.
  call_context.thread_count_ = get_usable_thread_count(thread_count_);
  call_context.shared_state_ = std::make_shared<SharedState>();
  call_context.shared_state_->services = shared_state_->services;
  call_context.shared_state_->caller = shared_state_;
  return call_context;
}

Context Context::use_accelerator(std::shared_ptr<lda::gpu::Accelerator> accelerator) const {
  Context accelerated = *this;
  accelerated.accelerator_ = std::move(accelerator);
  return accelerated;
}

Context Context::make_subcontext(double fraction) const {
  Context subcontext = *this;
  subcontext.progress_fraction_ *= fraction;
  return subcontext;
}

void Context::advance_progress(double fraction) const {
  shared_state_->completed_units +=
      static_cast<Index>(fraction * progress_fraction_ * kProgressUnits);
  poll();
}

void Context::poll() const {
  if (shared_state_->is_cancelled || shared_state_->get_root().is_cancelled) throw Cancelled();
  ProgressObserver* observer = shared_state_->services.progress_observer;
  if (observer == nullptr || std::this_thread::get_id() != shared_state_->calling_thread) return;
  const auto now = Clock::now();
  if (now < shared_state_->next_poll_time) return;
  shared_state_->next_poll_time = now + kPollInterval;
  observer->report_progress(
      std::min(1.0, static_cast<double>(shared_state_->completed_units) / kProgressUnits));
}

void Context::cancel() const { shared_state_->is_cancelled = true; }

void Context::show_message(const std::string& message) const {
  if (MessageSink* sink = shared_state_->services.message_sink) {
    sink->show_message(message);
    return;
  }
  const std::scoped_lock lock(shared_state_->get_root().message_mutex);
  shared_state_->get_root().messages.push_back(message);
}

std::vector<std::string> Context::take_messages() const {
  const std::scoped_lock lock(shared_state_->get_root().message_mutex);
  return std::exchange(shared_state_->get_root().messages, {});
}

std::string Context::get_temporary_directory() const {
  TemporaryStorage* storage = shared_state_->services.temporary_storage;
  return storage != nullptr ? storage->get_temporary_directory()
                            : to_utf8(std::filesystem::temp_directory_path());
}

Tokenizer& Context::get_tokenizer() const {
  return require_service(shared_state_->services.tokenizer,
                         "Splitting a \"text\" column into words needs a Tokenizer service. "
                         "Provide one, or pass a \"token\" column.");
}

Calendar& Context::get_calendar() const {
  return require_service(shared_state_->services.calendar,
                         "Times as text, and time zones other than UTC, need a Calendar service. "
                         "Provide one, or pass times as seconds in UTC.");
}

SqlConnection& Context::get_sql_connection() const {
  return require_service(shared_state_->services.sql_connection, kNoFileServices);
}

Transcoder& Context::get_transcoder() const {
  return require_service(shared_state_->services.transcoder, kNoFileServices);
}

Learners& Context::get_learners() const {
  return require_service(shared_state_->services.learners,
                         "This method needs a learner from R or Python.");
}

Cluster& Context::get_cluster() const {
  return require_service(
      shared_state_->services.cluster,
      "The log is on a Spark cluster. Use it from the Python session that read it.");
}

}  // namespace adsegment::inline common
