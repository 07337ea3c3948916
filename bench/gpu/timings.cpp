#include "timings.hpp"

#include <algorithm>
#include <chrono>
#include <iostream>

#include "adsegment/study.hpp"
#include "lda/gibbs/plan.hpp"
#include "lda/gpu/gpu_chain.hpp"
#include "lda/model.hpp"
#include "workload.hpp"

namespace adsegment::bench {
namespace {

template <class Action>
double measure_seconds(const Action& action) {
  const auto start = std::chrono::steady_clock::now();
  action();
  return std::chrono::duration<double>(std::chrono::steady_clock::now() - start).count();
}

double compute_median(std::vector<double> values) {
  std::ranges::sort(values);
  return values[values.size() / 2];
}

}  // namespace

void time_fit(const audience::Corpus& corpus, const std::string& device, Index k) {
  const auto fit = [&] { fit_model(corpus, make_settings(k), make_context(device)); };
  const double first_seconds = measure_seconds(fit);
  std::vector<double> seconds(5);
  for (double& value : seconds) value = measure_seconds(fit);
  std::cout << R"({"first_seconds": )" << first_seconds << R"(, "seconds": )"
            << compute_median(seconds) << "}\n";
}

void time_sweep(const audience::Corpus& corpus, const std::string& device, Index k) {
  const Context context = make_context(device);
  const std::vector<Code> users = audience::get_all_user_codes(corpus);
  const Index token_count = corpus.documents.items.size();
  const std::vector<Index> schedule = lda::gibbs::plan_sweeps(
      std::ssize(users), k, lda::gibbs::compute_default_iterations(token_count));
  const lda::LdaSettings settings = make_settings(k);
  const lda::gibbs::Priors priors{std::vector(k, 1 / static_cast<double>(k)), 0.01};
  const auto chain = lda::gpu::create_gpu_chain(
      {&corpus, &users, schedule.front(), 1, nullptr, &settings, &priors},
      *context.get_accelerator(), context);
  std::vector<double> full_sweep_seconds;
  for (Index sweep = 0; sweep < std::ssize(schedule); ++sweep) {
    chain->activate_users(schedule[sweep]);
    const double seconds = measure_seconds([&] { chain->run_sweep(mix_bits(sweep)); });
    if (schedule[sweep] == schedule.back()) full_sweep_seconds.push_back(seconds);
  }
  std::cout << R"({"tokens_per_second": )"
            << static_cast<double>(token_count) / compute_median(full_sweep_seconds) << "}\n";
}

void time_study(const std::string& directory, const std::string& device, int thread_count,
                const std::vector<Index>& k_values) {
  const Audience audience =
      as_audience(read_frame(directory + "/events"), read_frame(directory + "/behaviour"));
  const CrossValidationOptions options{
      .k = k_values, .lda = {.device = device == "cpu" ? Device::kCpu : Device::kCuda}};
  Table gains;
  const double seconds = measure_seconds([&] {
    gains = cross_validate(audience, options, make_context(device).limit_threads(thread_count))
                .get_gains();
  });
  std::cout << R"({"seconds": )" << seconds << R"(, "lift": {)";
  const char* separator = "";
  for (Index row = 0; row < gains.get_row_count(); ++row) {
    if (gains["reach"].get_number(row) != kDefaultReach) continue;
    std::cout << std::exchange(separator, ", ") << '"' << gains["k"].get_number(row) << R"(": )"
              << gains["lift"].get_number(row);
  }
  std::cout << "}}\n";
}

}  // namespace adsegment::bench
