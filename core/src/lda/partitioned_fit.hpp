// LDA on a partitioned audience. The users with the smallest hashes are gathered into one corpus
// for training. The Gibbs sampler selects the same users from an in-memory corpus.
#pragma once

#include "audience/audience.hpp"
#include "lda/model.hpp"
#include "lda/scoring.hpp"
#include "partition/partitioned.hpp"

namespace adsegment::lda {

// Requirements on a sample beyond those of the LdaSettings.
struct SampleRequirements {
  // If greater than 1, the sample must suffice for a fit with any one fold held out.
  Index fold_count = 1;
  // The minimum number of users with a token.
  Index min_user_count = 0;
  bool includes_events = false;
};

struct AudienceSample {
  audience::Audience audience;
  bool has_all_users = false;
};

// Gathers the users with the smallest hashes from `partitions`. Informs the host if the memory
// limit reduces the sample size.
AudienceSample gather_sample(const partition::Partitioned<audience::Audience>& partitions,
                             const LdaSettings& settings, SampleRequirements requirements,
                             const Context& context);

// Returns the top segment of each user of `corpus`. `tokens` is the dictionary that indexes
// `topics`.
Array<Label> label_corpus(const Topics& topics, const Dictionary& tokens,
                          const audience::Corpus& corpus, const Context& context);

// Returns the user count of each segment, starting with segment 0.
Array<Index> count_segment_sizes(const partition::Partitioned<audience::Audience>& partitions,
                                 const LdaModel& model, const Context& context);

LdaModel fit_model(const partition::Partitioned<audience::Audience>& partitions,
                   const LdaSettings& settings, const Context& context);

}  // namespace adsegment::lda
