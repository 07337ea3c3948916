#pragma once

#include <exception>
#include <memory>
#include <string>
#include <vector>

#include "adsegment/common/array.hpp"
#include "adsegment/common/services.hpp"

namespace adsegment::lda::gpu {
class Accelerator;
}  // namespace adsegment::lda::gpu

namespace adsegment::inline common {

// The execution context of one call into the core: the services, the thread count and a fraction of
// the call's total progress. Copies are cheap and may be used from any thread.
class Context {
 public:
  // Uses every core that the process may use, and no services.
  Context();
  // Results do not depend on `thread_count`, which must be in [1, kMaxThreads].
  explicit Context(int thread_count, const Services& services = {});

  int get_thread_count() const { return thread_count_; }
  // Returns a copy that uses `thread_count` threads, clamped to [1, get_thread_count()].
  Context limit_threads(int thread_count) const;

  // Returns the context for one public function call, whose progress and cancellation do not affect
  // later calls with this context. Returns a copy if this context already belongs to a call.
  Context make_call_context() const;

  // Returns a copy in which Gibbs sampling and inference run on `accelerator`, or on the CPU if it
  // is null. The library's functions call this according to their `device` option.
  Context use_accelerator(std::shared_ptr<lda::gpu::Accelerator> accelerator) const;
  lda::gpu::Accelerator* get_accelerator() const { return accelerator_.get(); }

  // Returns a context for a subtask that accounts for `fraction` of this context's progress.
  Context make_subcontext(double fraction) const;
  // Records that a further `fraction` of this context's work is complete, then calls poll().
  void advance_progress(double fraction) const;
  // Throws if the user has interrupted the call or another thread has failed.
  void poll() const;
  // Makes every later poll() throw Cancelled, in all copies of this context.
  void cancel() const;

  // Sends `message` to the message sink, or stores it if there is none.
  void show_message(const std::string& message) const;
  // Returns and clears the messages that show_message() has stored.
  std::vector<std::string> take_messages() const;

  // Returns the directory for temporary files: the service's, or else the system's.
  std::string get_temporary_directory() const;

  // Each getter throws InputError if the host does not provide the service.
  Tokenizer& get_tokenizer() const;
  Calendar& get_calendar() const;
  SqlConnection& get_sql_connection() const;
  Transcoder& get_transcoder() const;
  Learners& get_learners() const;
  Cluster& get_cluster() const;

  struct Cancelled : std::exception {};

 private:
  struct SharedState;
  std::shared_ptr<SharedState> shared_state_;
  std::shared_ptr<lda::gpu::Accelerator> accelerator_;
  int thread_count_;
  double progress_fraction_ = 1;
};

}  // namespace adsegment::inline common
