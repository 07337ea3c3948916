#include "serialization/archive_encoding.hpp"

#include "adsegment/common/interrupt.hpp"
#include "common/buffer.hpp"

namespace adsegment::serialization {
namespace {

constexpr Index kWordSize = sizeof(Index);

// A chunk is one word that holds its size, its bytes, and zeros up to a multiple of `kWordSize`.
Index get_chunk_size(Index size) {
  return kWordSize + (size + kWordSize - 1) / kWordSize * kWordSize;
}

std::size_t get_padding_size(Index size) { return get_chunk_size(size) - kWordSize - size; }

}  // namespace

Index get_encoded_size(const Archive& archive) {
  Index size = std::ssize(kMagic);
  for (const auto& [key, array] : archive.arrays)
    size += get_chunk_size(std::ssize(key)) + get_chunk_size(array.size());
  return size;
}

void encode_archive(const Archive& archive,
                    const std::function<void(std::string_view)>& write_bytes) {
  const auto write_chunk = [&](std::string_view bytes) {
    constexpr char kPadding[kWordSize] = {};
    const Index size = std::ssize(bytes);
    write_bytes({reinterpret_cast<const char*>(&size), kWordSize});
    write_bytes(bytes);
    write_bytes({kPadding, get_padding_size(size)});
  };
  write_bytes(kMagic);
  for (const auto& [key, array] : archive.arrays) {
    check_interrupt();
    write_chunk(key);
    write_chunk({array.begin(), array.end()});
  }
}

Archive decode_archive(Index encoded_size, const std::function<void(std::span<char>)>& read_bytes,
                       const std::string& source_name) {
  const std::string subject = format_subject("archive", source_name);
  char word[kWordSize] = {};
  if (encoded_size >= kWordSize && encoded_size % kWordSize == 0) read_bytes(word);
  if (std::string_view(word, kWordSize) != kMagic)
    throw_invalid_state(subject, "the header is invalid");
  Index remaining_size = encoded_size - kWordSize;
  const auto read_chunk = [&](Index max_size) {
    Index size = -1;
    if (remaining_size > 0) read_bytes({reinterpret_cast<char*>(&size), kWordSize});
    if (size < 0 || size > std::min(max_size, remaining_size - kWordSize)) {
      throw_invalid_state(subject, "an array runs past the end of the file");
    }
    Buffer<char> bytes(size);
    read_bytes(bytes);
    read_bytes({word, get_padding_size(size)});
    remaining_size -= get_chunk_size(size);
    return bytes;
  };
  Archive archive;
  while (remaining_size > 0) {
    const Buffer<char> key = read_chunk(kMaxKeySize);
    if (!archive.arrays.emplace(std::string(key.begin(), key.end()), read_chunk(encoded_size))
             .second) {
      throw_invalid_state(subject, "two arrays have the same key");
    }
  }
  return archive;
}

}  // namespace adsegment::serialization
