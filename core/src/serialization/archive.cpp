#include "serialization/archive.hpp"

#include "common/buffer.hpp"
#include "common/format.hpp"

namespace adsegment::serialization {
namespace {

struct Header {
  Index version = 0;
  std::string kind;
};

Header read_header(const Archive& archive, std::string_view subject) {
  Loader loader(archive, "", subject);
  const Validator validator(subject);
  Header header;
  loader("version", header.version);
  if (header.version > kFormatVersion) {
    throw InputError("The object was saved in format version " + std::to_string(header.version) +
                     ", and this release reads up to version " + std::to_string(kFormatVersion) +
                     ". Upgrade adsegment.");
  }
  validator.check_range("version", header.version, 1, kFormatVersion);
  loader("kind", header.kind);
  validator.check_text("kind", header.kind);
  return header;
}

}  // namespace

Array<char> Loader::get_aligned_bytes(const std::string& key, Index element_size,
                                      Index alignment) const {
  const auto found = archive_->arrays.find(prefix_ + key);
  if (found == archive_->arrays.end())
    get_validator().throw_error(key, "is missing, expected an array of bytes");
  const Array<char>& stored = found->second;
  if (stored.size() % element_size != 0) {
    get_validator().throw_error(key, "has " + format_count(stored.size(), "byte") +
                                         ", expected a multiple of " +
                                         format_integer(element_size));
  }
  if (reinterpret_cast<std::uintptr_t>(stored.data()) % alignment == 0) return stored;
  return Buffer<char>(stored.begin(), stored.end());
}

Index Loader::load_index(const std::string& name, Index max) {
  Index index = 0;
  (*this)(name, index);
  if (index < 0 || index > max) get_validator().check_range(name, index, 0, max);
  return index;
}

std::string format_subject(const std::string& kind, const std::string& source_name) {
  return source_name.empty() ? kind : kind + " in " + source_name;
}

std::string read_archive_kind(const Archive& archive, const std::string& source_name) {
  return read_header(archive, format_subject("object", source_name)).kind;
}

Loader open_object(const Archive& archive, const std::string& kind, std::string_view subject) {
  const Header header = read_header(archive, subject);
  if (header.kind != kind) {
    Validator(subject).throw_error(
        "kind", "is " + quote_text(header.kind) + ", expected " + quote_text(kind));
  }
  return {archive, "", subject, header.version};
}

}  // namespace adsegment::serialization
