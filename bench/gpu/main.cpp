#include <exception>
#include <iostream>
#include <stdexcept>
#include <string>
#include <vector>

#include "checks.hpp"
#include "timings.hpp"
#include "workload.hpp"

namespace adsegment::bench {
namespace {

constexpr const char* kUsage = R"(Usage: gpu_bench quality DIRECTORY DEVICE K SEED_COUNT
       gpu_bench hash|fit|sweep DIRECTORY DEVICE K
       gpu_bench study DIRECTORY DEVICE THREAD_COUNT K...)";

void run_command(const std::vector<std::string>& arguments) {
  if (arguments.size() < 4) throw std::invalid_argument(kUsage);
  const std::string& command = arguments[0];
  const std::string& directory = arguments[1];
  const std::string& device = arguments[2];
  std::vector<Index> numbers;
  for (Index i = 3; i < std::ssize(arguments); ++i) numbers.push_back(std::stoll(arguments[i]));

  if (command == "quality" && numbers.size() == 2) {
    compare_quality(read_corpus(directory), device, numbers[0], numbers[1]);
  } else if (command == "hash") {
    hash_results(read_corpus(directory), device, numbers[0]);
  } else if (command == "fit") {
    time_fit(read_corpus(directory), device, numbers[0]);
  } else if (command == "sweep" && device != "cpu") {
    time_sweep(read_corpus(directory), device, numbers[0]);
  } else if (command == "study" && numbers.size() > 1) {
    time_study(directory, device, static_cast<int>(numbers[0]),
               {numbers.begin() + 1, numbers.end()});
  } else {
    throw std::invalid_argument(kUsage);
  }
}

}  // namespace
}  // namespace adsegment::bench

int main(int argc, char** argv) {
  try {
    adsegment::bench::run_command({argv + 1, argv + argc});
  } catch (const std::exception& error) {
    std::cerr << error.what() << '\n';
    return 1;
  }
}
