#include "lda/gpu/accelerator.hpp"

namespace adsegment::lda::gpu {

std::shared_ptr<const DeviceCorpus> Accelerator::upload_corpus(
    const RaggedArray<audience::TokenCount>& documents) {
  const std::scoped_lock lock(mutex_);
  const bool is_uploaded = corpus_ != nullptr && documents.size() == documents_.size() &&
                           documents.offsets.data() == documents_.offsets.data() &&
                           documents.items.data() == documents_.items.data();
  if (!is_uploaded) {
    // Frees the previous corpus before the next one is allocated.
    corpus_.reset();
    documents_ = documents;
    corpus_ = backend_->upload_corpus(view_rows(documents));
  }
  return corpus_;
}

}  // namespace adsegment::lda::gpu
