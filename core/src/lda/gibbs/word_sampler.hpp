#pragma once

#include <vector>

#include "common/random.hpp"
#include "common/simd.hpp"
#include "lda/gibbs/priors.hpp"
#include "lda/gibbs/state.hpp"

namespace adsegment::lda::gibbs {

struct Move {
  UserOffset user;
  Topic old_topic;
  Topic new_topic;
};

// Resamples the topic of each active occurrence of a range of words.
//
// For an occurrence of word w in user d with current topic z, let n_dk, n_wk and n_k be the counts
// of topic k in the user, in the word and in total, all including this occurrence. Let V be the
// active word count and D_k = n_k + V eta. The collapsed conditional excludes the occurrence, which
// changes only the counts of z:
//   p(z) ~ (n_dz - 1 + alpha_z) (n_wz - 1 + eta) / (D_z - 1)      stay bucket
//   p(k) ~ (n_dk + alpha_k) (n_wk + eta) / D_k, for k != z, which expands to
//          n_dk (n_wk + eta) / D_k                                user bucket
//          + n_wk alpha_k / D_k                                   word bucket
//          + eta alpha_k / D_k                                    prior bucket
// The user bucket is summed over the user's nonzero topics. The word and prior buckets are
// `word_mass_` and eta * `prior_mass_` minus their terms for z; both sums are updated in O(1) per
// move. One uniform variate selects a bucket, and a topic is then drawn within that bucket. Most
// occurrences stay, which updates no count, so the cost barely grows with the topic count.
//
// The word and prior buckets use rejection sampling: propose the topic of a random occurrence of w
// (probability proportional to n_wk) or a uniform topic, respectively, and accept k != z with
// probability (alpha_k / D_k) / `scaled_alpha_bound_`. A linear scan is the fallback.
//
// Assignments are updated in place; the caller applies the moves to the users' lists and the topic
// totals. Hence n_dk and n_k omit other tasks' moves in the same round, n_dk also omits this task's
// moves of other words, and the draws of one batch use the counts at its start.
class WordSampler {
 public:
  WordSampler(SamplerState& state, const Priors& priors);

  // Resamples `words`, appends the topic changes to `moves`, and adds their effect on the topic
  // totals to get_total_deltas().
  void sample_words(std::span<const Code> words, RandomStream random, std::vector<Move>& moves);

  std::vector<Index>& get_total_deltas() { return total_deltas_; }
  stats::CountHistogram& get_word_count_histogram() { return word_count_histogram_; }

 private:
  struct TopicState {
    // n_wk for the current word.
    double word_count;
    // D_k = n_k + V eta.
    double denominator;
    double alpha;
    // alpha_k / D_k.
    double scaled_alpha;
  };
  // A uniform `point` on the concatenated bucket masses. The user bucket is [0, `user_end`), the
  // word and prior buckets are [`user_end`, `move_end`), and the stay bucket follows.
  struct BucketDraw {
    double point;
    double user_end;
    double move_end;
  };

  void reset_topic_states();
  void begin_word(Index word, std::span<const Topic> topics);
  void end_word();
  void sample_word(Index word);
  Index sample_batch(Index first, Index size);
  const Slot* get_slots_with_prefetch(Index index) const;
  BucketDraw draw_bucket(const Slot* slots, Topic old_topic, double uniform) const;
  Topic draw_topic(const Slot* slots, Topic old_topic);
  Topic draw_from_user_bucket(const Slot* slots, Topic old_topic, float point) const;
  Topic draw_from_word_or_prior_bucket(Topic old_topic, const BucketDraw& bucket_draw);
  Topic draw_from_word_bucket(Topic old_topic, double point);
  Topic draw_from_prior_bucket(Topic old_topic, double point);
  bool is_proposal_accepted(Topic topic, Topic old_topic, std::uint64_t bits) const;
  void update_topic_count(Topic topic, double delta);
  void move_occurrence(Index index, Topic topic);
  Index move_and_sample_repeats(Index index, Topic topic);

  SamplerState* state_;
  const Priors* priors_;
  // The sentinel topic. Its alpha is 0 and its denominator infinite, so its mass is 0 in every
  // bucket.
  Topic unassigned_topic_;
  SimdLevel simd_level_ = get_simd_level();
  RandomStream random_{0};
  std::vector<Move>* moves_ = nullptr;
  // The user of each active occurrence of the current word.
  std::span<const UserOffset> users_;
  Topic* assignments_ = nullptr;
  double eta_ = 0;
  std::vector<TopicState> topic_states_;
  std::vector<double> initial_denominators_;
  // (n_wk + eta) / D_k for each topic k.
  std::vector<float> factors_;
  // The topics that the current word has had since begin_word(), plus one spare element for
  // branchless appends.
  std::vector<Topic> word_topics_;
  Index word_topic_count_ = 0;
  Mask is_word_topic_;
  std::vector<std::int32_t> scratch_counts_;
  // `word_mass_` is sum_k n_wk alpha_k / D_k, and `prior_mass_` is sum_k alpha_k / D_k.
  double word_mass_ = 0;
  double prior_mass_ = 0;
  // An upper bound on alpha_k / D_k over all topics.
  double scaled_alpha_bound_ = 0;
  std::vector<Slot> scratch_slots_;
  std::vector<Index> total_deltas_;
  stats::CountHistogram word_count_histogram_;
};

}  // namespace adsegment::lda::gibbs
