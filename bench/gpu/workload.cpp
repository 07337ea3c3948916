#include "workload.hpp"

#include <filesystem>
#include <fstream>
#include <stdexcept>
#include <vector>

#include "audience/behaviour.hpp"
#include "host_backend.hpp"
#include "lda/gpu/accelerator.hpp"

namespace adsegment::bench {

Frame read_frame(const std::string& directory) {
  Frame frame;
  std::vector<Column> columns;
  for (const auto& file : std::filesystem::directory_iterator(directory)) {
    std::vector<std::int32_t> values(file.file_size() / sizeof(std::int32_t));
    std::ifstream stream(file.path(), std::ios::binary);
    stream.exceptions(std::ios::failbit);
    stream.read(reinterpret_cast<char*>(values.data()), static_cast<Index>(file.file_size()));
    frame.names.push_back(file.path().filename().string());
    columns.emplace_back(std::move(values));
  }
  frame.fetch_column = [columns](Index index) { return columns[index]; };
  return frame;
}

audience::Corpus read_corpus(const std::string& directory) {
  const Context context;
  const auto reader = audience::make_behaviour_reader(read_frame(directory + "/behaviour"), {});
  audience::Removals removals;
  return audience::aggregate_behaviour(
      audience::read_behaviour_rows(reader, {}, "", removals, context), context);
}

Context make_context(const std::string& device) {
  if (device == "cpu") return {};
  if (device != "cuda" && device != "host") throw std::invalid_argument("Unknown device " + device);
  return Context().use_accelerator(std::make_shared<lda::gpu::Accelerator>(
      device == "cuda" ? lda::gpu::open_cuda_backend() : lda::gpu::open_host_backend()));
}

lda::LdaSettings make_settings(Index k) {
  lda::LdaSettings settings;
  settings.k = k;
  return settings;
}

}  // namespace adsegment::bench
