#pragma once

#include <memory>
#include <mutex>

#include "audience/corpus.hpp"
#include "lda/gpu/backend.hpp"

namespace adsegment::lda::gpu {

// An open device with the documents that were last uploaded to it, so that all fits and
// assignments of a study share one upload. Threads may share an instance.
class Accelerator {
 public:
  explicit Accelerator(std::unique_ptr<Backend> backend) : backend_(std::move(backend)) {}

  // Uploads `documents`, unless the previous call had the same arrays.
  std::shared_ptr<const DeviceCorpus> upload_corpus(
      const RaggedArray<audience::TokenCount>& documents);

 private:
  std::unique_ptr<Backend> backend_;
  std::mutex mutex_;
  // Keeps the arrays alive, so that no others can have their addresses.
  RaggedArray<audience::TokenCount> documents_;
  std::shared_ptr<const DeviceCorpus> corpus_;
};

// `Item` is a 32-bit index followed by a float.
template <class Item>
SparseRows view_rows(const RaggedArray<Item>& rows) {
  static_assert(sizeof(Item) == sizeof(IndexedValue));
  return {rows.size(), rows.offsets.data(), rows.items.data()};
}

}  // namespace adsegment::lda::gpu
