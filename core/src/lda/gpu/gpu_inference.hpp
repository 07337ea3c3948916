// The functions of lda/scoring.hpp on a device. They give the same results as on the CPU, and throw
// InputError if the device has too little memory.
#pragma once

#include <vector>

#include "lda/gpu/accelerator.hpp"
#include "lda/segment_assignment.hpp"
#include "lda/token_table.hpp"

namespace adsegment::lda::gpu {

// `codes` gives the table's code for each token of the documents, or is empty if they are equal.
RaggedArray<SegmentAssignment> assign_top_segments(
    const TokenTable& table, const RaggedArray<audience::TokenCount>& documents,
    const std::vector<Code>& codes, Index segment_count, Accelerator& accelerator,
    const Context& context);

Array<Label> label_users(const TokenTable& table,
                         const RaggedArray<audience::TokenCount>& documents,
                         Accelerator& accelerator, const Context& context);

}  // namespace adsegment::lda::gpu
