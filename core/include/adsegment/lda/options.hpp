#pragma once

#include <cstdint>
#include <optional>

#include "adsegment/common/options.hpp"
#include "adsegment/table/column.hpp"

namespace adsegment {

enum class LdaMethod : std::uint8_t { kGibbs, kOnline, kVariational };
// Whether a user's repeated token counts once (`kBinary`) or once per occurrence (`kCount`).
enum class Weighting : std::uint8_t { kBinary, kCount };
// Where Gibbs sampling and inference run. `kCuda` is the current NVIDIA GPU; see docs/gpu.md.
enum class Device : std::uint8_t { kCpu, kCuda };

inline Strings get_lda_method_names() { return {"gibbs", "online", "variational"}; }
inline Strings get_weighting_names() { return {"binary", "count"}; }
inline Strings get_device_names() { return {"cpu", "cuda"}; }

constexpr IntegerRange kTopicCountRange{2, kMaxTopics};
constexpr IntegerRange kIterationRange{1, kMaxIterations};

// Selects the tokens that may enter a model.
struct TokenFilter {
  // Tokens to exclude. For free text they are normalised like the text. The value "english"
  // stands for a built-in list.
  Strings stop_words = {};
  // The number of training users who must have a token. Defaults to 2 if any token is text, and to
  // 1 if all are numeric ids.
  std::optional<Index> min_users = {};

  // Serialises the filter as part of a model.
  template <class Self, class Visit>
  static void visit_fields(Self& self, Visit& visit) {
    visit("stop_words", self.stop_words);
    visit("min_users", self.min_users);
  }
};

// An unset option is derived from the data or estimated during the fit.
struct LdaOptions {
  // kGibbs is collapsed Gibbs sampling. The other methods update the model once per minibatch.
  LdaMethod method = LdaMethod::kGibbs;
  Weighting weighting = Weighting::kBinary;
  // The number of passes over the users.
  std::optional<Index> iterations = {};
  // Fixed Dirichlet priors on a user's segment weights and on a segment's token probabilities.
  std::optional<double> alpha = {};
  std::optional<double> eta = {};
  // The size of the user sample to fit on.
  std::optional<Index> max_users = {};
  // Not for kGibbs: users per minibatch, inference steps per user, and the step size
  // (tau0 + t)^-kappa of minibatch t.
  std::optional<Index> batch_size = {};
  std::optional<Index> inner_steps = {};
  std::optional<double> kappa = {};
  std::optional<double> tau0 = {};
  TokenFilter token_filter = {};
  std::uint64_t seed = kDefaultSeed;
  // kCuda requires kGibbs. The same seed gives a different model on each kind of device.
  Device device = Device::kCpu;

  template <class Self, class Visit>
  static void visit_options(Self& self, Visit& visit) {
    visit("method", self.method, Choices{get_lda_method_names()});
    visit("weighting", self.weighting, Choices{get_weighting_names()});
    visit("iterations", self.iterations, kIterationRange);
    visit("alpha", self.alpha, NumberRange{kMinPrior, kMaxPrior});
    visit("eta", self.eta, NumberRange{kMinPrior, kMaxPrior});
    visit("max_users", self.max_users, IntegerRange{1, kMaxRows});
    visit_minibatch_options(self, visit);
    visit("stop_words", self.token_filter.stop_words);
    visit("min_users", self.token_filter.min_users, IntegerRange{1, kMaxRows});
    visit("seed", self.seed, kSeedRange);
    visit("device", self.device, Choices{get_device_names()});
  }
  template <class Self, class Visit>
  static void visit_minibatch_options(Self& self, Visit& visit) {
    visit("batch_size", self.batch_size, IntegerRange{1, kMaxRows});
    visit("inner_steps", self.inner_steps, IntegerRange{1, kMaxInnerSteps});
    visit("kappa", self.kappa, NumberRange{0, 1});
    visit("tau0", self.tau0, NumberRange{1, kMaxCount});
  }
};

struct LdaUpdateOptions {
  // The number of passes over the new users. Derived from the data if unset.
  std::optional<Index> iterations = {};
  std::uint64_t seed = kDefaultSeed;
  // kCuda requires a model that was fitted with kGibbs.
  Device device = Device::kCpu;

  template <class Self, class Visit>
  static void visit_options(Self& self, Visit& visit) {
    visit("iterations", self.iterations, kIterationRange);
    visit("seed", self.seed, kSeedRange);
    visit("device", self.device, Choices{get_device_names()});
  }
};

struct AssignmentOptions {
  // Applies to any model, and does not affect the result. Partitioned input is assigned on the CPU.
  Device device = Device::kCpu;

  template <class Self, class Visit>
  static void visit_options(Self& self, Visit& visit) {
    visit("device", self.device, Choices{get_device_names()});
  }
};

struct MembershipOptions {
  // The maximum number of segments per user.
  Index n = 3;
  // As in AssignmentOptions.
  Device device = Device::kCpu;

  template <class Self, class Visit>
  static void visit_options(Self& self, Visit& visit) {
    visit("n", self.n, IntegerRange{1, kMaxTopics});
    visit("device", self.device, Choices{get_device_names()});
  }
};

// kRelevance favours the tokens that are both frequent in a segment and specific to it.
enum class TokenRanking : std::uint8_t { kRelevance, kProbability };

inline Strings get_token_ranking_names() { return {"relevance", "probability"}; }

struct SegmentTokenOptions {
  // The maximum number of tokens per segment.
  Index n = 10;
  TokenRanking rank_by = TokenRanking::kRelevance;

  template <class Self, class Visit>
  static void visit_options(Self& self, Visit& visit) {
    visit("n", self.n, IntegerRange{1, kMaxRows});
    visit("rank_by", self.rank_by, Choices{get_token_ranking_names()});
  }
};

struct RenameOptions {
  // The numbers or current names of the segments to rename. Defaults to all, in order.
  std::optional<Column> segments = {};

  template <class Self, class Visit>
  static void visit_options(Self& self, Visit& visit) {
    visit("segments", self.segments);
  }
};

struct PerplexityOptions {
  // Selects the held-out tokens.
  std::uint64_t seed = kDefaultSeed;

  template <class Self, class Visit>
  static void visit_options(Self& self, Visit& visit) {
    visit("seed", self.seed, kSeedRange);
  }
};

}  // namespace adsegment
