#include "partition/disk.hpp"

#include <cerrno>
#include <filesystem>
#include <fstream>
#include <map>

#include "adsegment/common/error.hpp"
#include "common/buffer.hpp"
#include "common/format.hpp"
#include "common/parallel.hpp"
#include "common/path.hpp"
#include "common/temporary_directory.hpp"
#include "serialization/archive_encoding.hpp"

namespace adsegment::partition::disk {
namespace {

namespace fs = std::filesystem;

// Records are buffered up to this size, and then the partitions are written in parallel.
constexpr Index kFlushThresholdBytes = 8'000'000;

// Arrays larger than this are read in parallel.
constexpr Index kMaxSerialReadBytes = serialization::kMaxKeySize;

// A partition file is a sequence of records: each is its size in bytes, followed by an encoded
// archive. The files are private and are read many times, so records have no checksum.
fs::path get_partition_path(const Dataset& dataset, Index partition) {
  return to_path(dataset.name) / std::to_string(partition);
}

void append_records(const Dataset& dataset, Index partition, const Records& records) {
  std::ofstream file(get_partition_path(dataset, partition), std::ios::binary | std::ios::app);
  for (const serialization::Archive& record : records) {
    const Index size = serialization::get_encoded_size(record);
    file.write(reinterpret_cast<const char*>(&size), sizeof(size));
    serialization::encode_archive(record, [&](std::string_view bytes) { file << bytes; });
  }
  file.close();
  if (file) return;
  throw InputError("Cannot write to " + quote_text(dataset.name) + ": " +
                   std::generic_category().message(errno) +
                   ". Free some space there, or set TMPDIR to another directory.");
}

}  // namespace

Records read_records(const Dataset& dataset, Index partition, const Context& context) {
  const auto throw_read_error = [&] {
    throw InputError("The temporary files in " + quote_text(dataset.name) +
                     " are missing or corrupt. They last for one session: read the log again.");
  };
  std::error_code error;
  if (!fs::is_directory(to_path(dataset.name), error)) throw_read_error();
  const auto file_size =
      static_cast<Index>(fs::file_size(get_partition_path(dataset, partition), error));
  if (error == std::errc::no_such_file_or_directory) return {};
  std::ifstream file(get_partition_path(dataset, partition), std::ios::binary);
  if (error || !file) throw_read_error();
  std::vector<std::pair<std::streampos, std::span<char>>> deferred_reads;
  const auto read_bytes = [&](std::span<char> bytes) {
    if (std::ssize(bytes) > kMaxSerialReadBytes) {
      deferred_reads.emplace_back(file.tellg(), bytes);
      file.seekg(std::ssize(bytes), std::ios::cur);
    } else if (!file.read(bytes.data(), std::ssize(bytes))) {
      throw_read_error();
    }
  };
  Records records;
  for (Index remaining_size = file_size; remaining_size > 0;) {
    Index size = 0;
    read_bytes({reinterpret_cast<char*>(&size), sizeof(size)});
    remaining_size -= Index{sizeof(size)};
    if (size < 0 || size > remaining_size) throw_read_error();
    remaining_size -= size;
    try {
      records.push_back(serialization::decode_archive(size, read_bytes));
    } catch (const InvalidStateError&) {
      throw_read_error();
    }
  }
  run_tasks(context, std::ssize(deferred_reads), [&](Index task, int /*worker*/) {
    const auto [position, bytes] = deferred_reads[task];
    std::ifstream task_file(get_partition_path(dataset, partition), std::ios::binary);
    if (!task_file.seekg(position).read(bytes.data(), std::ssize(bytes))) throw_read_error();
  });
  return records;
}

Dataset write_dataset(const std::function<void(const Emit&)>& produce, const Context& context) {
  Dataset dataset = create_temporary_directory(context);
  std::map<Index, Records> buffered_records;
  Index buffered_bytes = 0;
  const auto flush_records = [&] {
    const std::vector<std::pair<Index, Records>> batches(buffered_records.begin(),
                                                         buffered_records.end());
    run_tasks(context, std::ssize(batches), [&](Index task, int /*worker*/) {
      append_records(dataset, batches[task].first, batches[task].second);
    });
    buffered_records.clear();
    buffered_bytes = 0;
  };
  produce([&](Index partition, const serialization::Archive& record) {
    buffered_records[partition].push_back(record);
    for (const auto& [key, bytes] : record.arrays) buffered_bytes += std::ssize(key) + bytes.size();
    if (buffered_bytes >= kFlushThresholdBytes) flush_records();
  });
  flush_records();
  return dataset;
}

}  // namespace adsegment::partition::disk
