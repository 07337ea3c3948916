#include "serialization/archive_file.hpp"

#include <cerrno>
#include <cstring>
#include <filesystem>
#include <fstream>

#include "adsegment/common/error.hpp"
#include "adsegment/common/interrupt.hpp"
#include "common/format.hpp"
#include "common/hash.hpp"
#include "common/memory.hpp"
#include "common/path.hpp"
#include "serialization/archive_encoding.hpp"
#include "serialization/atomic_write.hpp"

namespace adsegment::serialization {
namespace {

using Checksum = std::uint64_t;

void validate_magic(std::string_view bytes, const std::string& source_name) {
  if (!bytes.starts_with(kMagic)) {
    throw InputError(source_name +
                     " is not an adsegment file. Give a file written by save_model().");
  }
}

}  // namespace

std::string to_bytes(const Archive& archive) {
  std::string bytes;
  bytes.reserve(get_encoded_size(archive) + sizeof(Checksum));
  encode_archive(archive, [&](std::string_view chunk) { bytes += chunk; });
  const Checksum checksum = hash_bytes(bytes);
  bytes.append(reinterpret_cast<const char*>(&checksum), sizeof(checksum));
  check_interrupt();
  return bytes;
}

Archive from_bytes(std::string_view bytes, const std::string& source_name) {
  validate_magic(bytes, source_name);
  std::string_view body = bytes.substr(0, bytes.size() - sizeof(Checksum));
  Checksum checksum = 0;
  std::memcpy(&checksum, bytes.data() + body.size(), sizeof(checksum));
  if (hash_bytes(body) != checksum) {
    throw_invalid_state(format_subject("archive", source_name),
                        "the checksum differs, so the data was truncated or modified");
  }
  const auto read_bytes = [&](std::span<char> chunk) {
    body.remove_prefix(body.copy(chunk.data(), chunk.size()));
  };
  return decode_archive(std::ssize(body), read_bytes, source_name);
}

void save_archive(const Archive& archive, const std::string& path) {
  write_file_atomically(path, to_bytes(archive));
}

Archive load_archive(const std::string& path) {
  const auto file_path = to_path(path);
  const auto throw_read_error = [&](const std::string& reason) {
    throw InputError("Cannot read " + quote_text(path) + ": " + reason + ". Check the path.");
  };
  std::error_code error;
  const std::size_t size = std::filesystem::file_size(file_path, error);
  if (error) throw_read_error(error.message());
  std::ifstream file(file_path, std::ios::binary);
  if (!file) throw_read_error(std::generic_category().message(errno));

  // Validates the magic bytes first, to avoid reading a large file of another format.
  std::string bytes(kMagic.size(), '\0');
  file.read(bytes.data(), std::ssize(bytes));
  validate_magic(bytes, quote_text(path));
  // Loading needs twice the file size: the file's bytes and the arrays copied from them.
  require_memory(static_cast<Index>(size), 2, "Opening " + quote_text(path),
                 "Use a machine with more memory.");
  bytes.resize(size);
  check_interrupt();
  file.seekg(0).read(bytes.data(), std::ssize(bytes));
  check_interrupt();
  return from_bytes(bytes, quote_text(path));
}

}  // namespace adsegment::serialization
