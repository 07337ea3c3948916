// The interface between the core and the GPU kernels. It uses only plain arrays, so that nvcc
// compiles none of the core and the core includes no CUDA header. All pointers are host pointers,
// and are not used after the call that receives them returns.
#pragma once

#include <cstdint>
#include <functional>
#include <memory>
#include <string>
#include <vector>

namespace adsegment::lda::gpu {

// A token with its count in a document, or a topic with its count for a token or weight for a user.
struct alignas(8) IndexedValue {
  std::int32_t index;
  float value;
};

// A compressed sparse row matrix. `offsets` has `row_count` + 1 elements, and `entries` has the
// layout of IndexedValue.
struct SparseRows {
  std::int64_t row_count = 0;
  const std::int64_t* offsets = nullptr;
  const void* entries = nullptr;
};

// The counts of a fitted model, which stay constant while new users are sampled.
struct PreviousCounts {
  // One row for each token. Topics ascend within a row.
  SparseRows by_token;
  const double* topic_totals = nullptr;
  std::int64_t known_token_count = 0;
};

struct SamplerInput {
  std::int64_t topic_count = 0;
  std::int64_t token_count = 0;
  // The documents to sample, in the order of activation.
  std::int64_t user_count = 0;
  const std::int32_t* users = nullptr;
  // The cumulative number of occurrences, with `user_count` + 1 elements. Each user has from 1 to
  // 65,535. A document that has more is thinned to its number here.
  const std::int64_t* occurrence_offsets = nullptr;
  bool uses_counts = false;
  // Occurrences in one round of a sweep are sampled in parallel, without seeing each other's moves.
  std::int64_t round_count = 1;
  // These first users start active, each with all occurrences in one random topic.
  std::int64_t initial_user_count = 0;
  std::uint64_t initial_key = 0;
  // The number of calls to Sampler::accumulate_counts() that memory is reserved for.
  std::int64_t averaged_sweep_count = 1;
  const PreviousCounts* previous = nullptr;
};

// `frequency` cells of a count matrix hold `count`. Counts of 32 and above are binned, to within
// 6%.
struct CountFrequency {
  std::int64_t count;
  std::int64_t frequency;
};
using CountFrequencies = std::vector<CountFrequency>;

struct WordStatistics {
  // Over the non-zero cells of the word-topic matrix.
  CountFrequencies cells;
  std::vector<std::int64_t> topic_totals;
  std::int64_t active_word_count = 0;
};

// Collapsed Gibbs sampling. Use an instance only on the thread that created it.
class Sampler {
 public:
  virtual ~Sampler() = default;

  // Raises the number of active users to `user_count`. The next sweep assigns their first topics.
  virtual void activate_users(std::int64_t user_count) = 0;
  // Resamples each active occurrence once, and returns when the device has finished.
  virtual void run_sweep(std::uint64_t key, const std::vector<double>& alpha, double eta) = 0;

  // For each topic, the frequencies of the active users' non-zero counts.
  virtual std::vector<CountFrequencies> compute_user_statistics() = 0;
  virtual WordStatistics compute_word_statistics() = 0;
  // The topic of each occurrence, ordered by token and then by user.
  virtual std::vector<std::uint16_t> get_topics() = 0;

  // Adds the current word-topic counts to the mean. All users must be active.
  virtual void accumulate_counts() = 0;
  // Writes the mean counts as SparseRows by token, with ascending topics and without previous
  // counts. allocate_entries(n) returns storage for n entries.
  virtual void copy_mean_counts(std::int64_t* offsets,
                                const std::function<void*(std::int64_t)>& allocate_entries) = 0;
};

// The arrays of a TokenTable, which documents them.
struct InferenceInput {
  std::int64_t topic_count = 0;
  std::int64_t token_count = 0;
  const void* tokens = nullptr;
  std::int64_t sparse_size = 0;
  const void* sparse = nullptr;
  std::int64_t dense_size = 0;
  const float* dense = nullptr;
  const float* scales = nullptr;
  const float* alpha = nullptr;
  const std::int32_t* topics_by_alpha = nullptr;
  float alpha_sum = 0;
  float eta = 0;
  bool uses_counts = false;
  // The table's code for each token of the corpus. With `code_count` = 0 the codes are equal.
  std::int64_t code_count = 0;
  const std::int32_t* codes = nullptr;
  // From 1 to `topic_count`.
  std::int64_t membership_count = 1;
};

// The results for consecutive users.
struct InferenceBatch {
  std::int64_t first_user = 0;
  std::vector<std::int32_t> known_token_counts;
  // `membership_count` for each user, by descending weight. With no known token, the topic is -1.
  std::vector<IndexedValue> memberships;
};

// Documents in device memory. Threads may share an instance. It must outlive its samplers.
class DeviceCorpus {
 public:
  virtual ~DeviceCorpus() = default;

  virtual std::unique_ptr<Sampler> create_sampler(const SamplerInput& input) const = 0;
  // Passes the batches to `consume` in the order of the users. `consume` may throw.
  virtual void infer_memberships(
      const InferenceInput& input,
      const std::function<void(const InferenceBatch&)>& consume) const = 0;
};

// An open device. Threads may share an instance. Every function here throws InputError if the
// device fails or has too little memory.
class Backend {
 public:
  virtual ~Backend() = default;

  virtual std::string get_device_name() const = 0;
  virtual std::unique_ptr<DeviceCorpus> upload_corpus(const SparseRows& documents) const = 0;
};

// Opens the calling thread's current CUDA device. Throws InputError if there is none, or if the
// library was built without CUDA.
std::unique_ptr<Backend> open_cuda_backend();

}  // namespace adsegment::lda::gpu
