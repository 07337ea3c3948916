#pragma once

#include <cstdint>
#include <vector>

#include "lda/topics.hpp"

namespace adsegment::lda::batch {

// The tokens of a mini-batch of users, indexed by user and by word. Words are the batch's distinct
// tokens.
struct Batch {
  struct Entry {
    std::int32_t word;
    float count;
  };
  struct Posting {
    std::int32_t user;
    // An index into `by_user.items`.
    std::int32_t entry_index;
  };

  std::vector<Code> token_by_word;
  RaggedArray<Entry> by_user;
  RaggedArray<Posting> by_word;
  Blocks user_tasks;
  Blocks word_tasks;
};

// Splits `users`, in order, into the fewest near-equal batches of at most `max_batch_size` users.
std::vector<Batch> make_batches(const audience::Corpus& corpus, const std::vector<Code>& users,
                                Index max_batch_size, Weighting weighting, const Context& context);

}  // namespace adsegment::lda::batch
