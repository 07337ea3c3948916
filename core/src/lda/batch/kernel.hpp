// The E-step and sufficient statistics of both mini-batch methods. A row has one value per topic,
// padded to `width`.
//
// Let n_dw be the count of word w in user d, B_wk the weight of w in topic k (see WordWeights), and
// F_dk = exp(digamma(gamma_dk)). The responsibilities phi_dwk = F_dk B_wk / sum_j F_dj B_wj are
// never stored, because the updates need only the quotients q_dw:
//   q_dw     = n_dw / sum_k F_dk B_wk
//   gamma_dk = alpha_k + sum_w n_dw phi_dwk = alpha_k + F_dk sum_w q_dw B_wk
//   s_wk     = sum_d n_dw phi_dwk           = B_wk sum_d q_dw F_dk
// s_wk is the expected count of w in k over the batch.
#pragma once

#include <vector>

#include "common/simd.hpp"
#include "lda/batch/batches.hpp"

namespace adsegment::lda::batch {

// B_wk = (`offset` + `factor` * get_row(w)[k]) * `scales[k]`. With lambda_wk = count + eta:
//   online:      B_wk = lambda_wk / sum_v lambda_vk
//   variational: B_wk = exp(digamma(lambda_wk) - digamma(sum_v lambda_vk))
// `online` reads the unscaled counts in place; `variational` reads the output of transform_rows().
struct WordWeights {
  const float* rows = nullptr;
  // The row index of each word, or null if `rows` is indexed by word.
  const Code* row_by_word = nullptr;
  Index width = 0;
  float offset = 0;
  float factor = 1;
  // One value per topic, and 0 in the padding.
  const float* scales = nullptr;

  const float* get_row(Index word) const {
    return rows + (row_by_word != nullptr ? row_by_word[word] : word) * width;
  }
};

// The E-step output of a batch, which add_statistics() consumes.
struct UserFits {
  // One row per user d: F_dk * scales[k].
  Buffer<float> topic_factors;
  // q_dw for each element of `Batch::by_user.items`.
  Buffer<float> quotients;
};

class Kernel {
 public:
  Kernel(Index width, SimdLevel level);

  // Writes exp(digamma(offset + factor * row)) of `counts` to row w of `output`, for each w in
  // `words`.
  void transform_rows(const WordWeights& counts, Block words, float* output) const;

  // Runs `step_count` updates of gamma for each of `users`, starting from F_dk = 1, and writes the
  // result to `fits`.
  void fit_users(const Batch& batch, Block users, const WordWeights& weights, const float* alpha,
                 Index step_count, UserFits& fits);

  // For each w in `words`, adds `rate` * s_wk to the token's row of `counts`, which may alias
  // `weights.rows`. Writes the sum of s_wk over `words` to `totals`.
  void add_statistics(const Batch& batch, Block words, const WordWeights& weights,
                      const UserFits& fits, float rate, float* counts, float* totals);

 private:
  template <class Lanes, bool kAccumulates>
  float compute_quotients(const WordWeights& weights, const float* topic_factors);
  template <class Lanes>
  void fit_user(const WordWeights& weights, const float* alpha, Index step_count,
                float* topic_factors);

  Index width_;
  SimdLevel simd_level_;
  std::vector<const float*> rows_;
  std::vector<float> counts_;
  std::vector<float> quotients_;
  Buffer<float> sums_;
};

}  // namespace adsegment::lda::batch
