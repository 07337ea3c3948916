// The parameters of inference, which the CPU and GPU implementations share.
#pragma once

#include <cstdint>

namespace adsegment::lda {

// A key is a topic's vote total with `kTopicMask` - topic in the low bits, so keys are distinct and
// sort by votes.
constexpr std::int32_t kTopicMask = 4'095;
// A user gets a further group of candidate lanes for each this many known tokens.
constexpr std::int64_t kTokensPerLaneGroup = 32;
// More steps overfit short documents: they raise the likelihood of the observed tokens and lower
// that of held-out tokens.
constexpr int kEmStepCount = 6;
// Limits tokens times candidates, and so the memory, for very long documents.
constexpr std::int64_t kMaxCellCount = std::int64_t{1} << 24;

}  // namespace adsegment::lda
