// Implements Backend on a Device. This header includes all of the kernels.
#pragma once

#include <functional>
#include <memory>
#include <string>
#include <utility>
#include <vector>

#include "lda/gpu/kernels/device_inference.cuh"
#include "lda/gpu/kernels/device_sampler.cuh"

namespace adsegment::lda::gpu::ADSEGMENT_KERNELS {

class UploadedCorpus final : public DeviceCorpus {
 public:
  UploadedCorpus(std::shared_ptr<const Device> device, const SparseRows& documents)
      : device_(std::move(device)),
        host_offsets_(documents.offsets, documents.offsets + documents.row_count + 1) {
    device_->bind_thread();
    require_device_memory(*device_, 8 * (documents.row_count + 1 + host_offsets_.back()),
                          "A corpus of " + std::to_string(documents.row_count) + " users",
                          "Pass fewer users at a time");
    offsets_ = {*device_, documents.row_count + 1, documents.offsets};
    entries_ = {*device_, host_offsets_.back(), documents.entries};
    // Other threads will read the arrays on their own streams.
    Device::synchronize();
  }

  std::unique_ptr<Sampler> create_sampler(const SamplerInput& input) const override {
    device_->bind_thread();
    return std::make_unique<DeviceSampler>(*device_, get_view(), input);
  }

  void infer_memberships(const InferenceInput& input,
                         const std::function<void(const InferenceBatch&)>& consume) const override {
    device_->bind_thread();
    DeviceInference(*device_, input).infer(get_view(), host_offsets_, consume);
  }

 private:
  DocumentsView get_view() const { return {offsets_.data(), entries_.data()}; }

  std::shared_ptr<const Device> device_;
  std::vector<int64_t> host_offsets_;
  DeviceArray<int64_t> offsets_;
  DeviceArray<IndexedValue> entries_;
};

class DeviceBackend final : public Backend {
 public:
  explicit DeviceBackend(std::shared_ptr<const Device> device) : device_(std::move(device)) {}

  std::string get_device_name() const override { return device_->get_name(); }
  std::unique_ptr<DeviceCorpus> upload_corpus(const SparseRows& documents) const override {
    return std::make_unique<UploadedCorpus>(device_, documents);
  }

 private:
  std::shared_ptr<const Device> device_;
};

}  // namespace adsegment::lda::gpu::ADSEGMENT_KERNELS
