// The option `device` of the public API, with the GPU kernels on Thrust's CPU back end.
#include "api/fixture.hpp"
#include "lda/gpu/gpu_support.hpp"

namespace adsegment::lda::gpu {
namespace {

class CountingBackend final : public Backend {
 public:
  explicit CountingBackend(int& upload_count) : upload_count_(&upload_count) {}

  std::string get_device_name() const override { return backend_->get_device_name(); }
  std::unique_ptr<DeviceCorpus> upload_corpus(const SparseRows& documents) const override {
    ++*upload_count_;
    return backend_->upload_corpus(documents);
  }

 private:
  int* upload_count_;
  std::unique_ptr<Backend> backend_ = open_host_backend();
};

class GpuApi : public SegmentApi {
 protected:
  int upload_count = 0;
  Context context = use_backend(Context(4), std::make_unique<CountingBackend>(upload_count));
  LdaOptions gpu_fit{.iterations = 10, .device = Device::kCuda};
};

TEST_F(GpuApi, OnlyTheCudaOptionUsesTheDevice) {
  const auto model = fit_lda(users, 3, short_fit, context);
  assign_segments(model, users, {}, context);
  update_lda(model, users, {.iterations = 1}, context);
  EXPECT_EQ(upload_count, 0);
  fit_lda(users, 3, gpu_fit, context);
  EXPECT_EQ(upload_count, 1);
  update_lda(model, users, {.iterations = 1, .device = Device::kCuda}, context);
  EXPECT_EQ(upload_count, 2);
  assign_segments(model, users, {.device = Device::kCuda}, context);
  EXPECT_EQ(upload_count, 3);
}

TEST_F(GpuApi, MembershipsDoNotDependOnTheDevice) {
  const auto model = fit_lda(users, 20, gpu_fit, context);
  const auto expected = std::get<Table>(memberships(model, users));
  const auto actual =
      std::get<Table>(memberships(model, users, {.device = Device::kCuda}, context));
  for (const auto& [name, column] : expected.get_columns()) {
    EXPECT_EQ(to_numbers(actual[name]), to_numbers(column)) << name;
  }
}

TEST_F(GpuApi, StudyUploadsTheCorpusOnce) {
  const auto study = cross_validate(users, {.k = {3, 6}, .folds = 3, .lda = gpu_fit}, context);
  EXPECT_EQ(upload_count, 1);
  EXPECT_GT(study.get_gains()["lift"].get_number(0), 0);
}

TEST_F(GpuApi, PlanUploadsTheCorpusOnce) {
  plan_targeting(users, 3, {.folds = 3, .lda = gpu_fit}, context);
  EXPECT_EQ(upload_count, 1);
}

TEST_F(GpuApi, MinibatchMethodsAreRejected) {
  gpu_fit.method = LdaMethod::kOnline;
  EXPECT_INPUT_ERROR(fit_lda(users, 3, gpu_fit, context), R"(`method` = "gibbs", not "online")");
  const auto model = fit_lda(users, 3, {.method = LdaMethod::kVariational, .iterations = 1});
  EXPECT_INPUT_ERROR(update_lda(model, users, {.device = Device::kCuda}, context), "variational");
  EXPECT_NO_THROW(assign_segments(model, users, {.device = Device::kCuda}, context));
}

}  // namespace
}  // namespace adsegment::lda::gpu
