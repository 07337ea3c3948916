// Serialises objects as named, typed arrays, which a host holds or a file stores.
//
// A serialisable type lists its members once, for both writing and loading:
//   template <class Self, class Visit>
//   static void visit_fields(Self& self, Visit& visit) { visit("k", self.k); ... }
// See table/validator.hpp for its checks, version.hpp to add a member, and layout.hpp for structs
// that are array elements.
#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <string_view>
#include <type_traits>
#include <variant>
#include <vector>

#include "adsegment/common/array.hpp"
#include "adsegment/common/resource.hpp"
#include "serialization/layout.hpp"
#include "serialization/validation_visitor.hpp"
#include "serialization/version.hpp"
#include "table/validator.hpp"

static_assert(__BYTE_ORDER__ == __ORDER_LITTLE_ENDIAN__, "archives are little-endian");

namespace adsegment::serialization {

struct Archive {
  // Each key is a member's path and its element type, such as "topics.alpha:f64".
  std::map<std::string, Array<char>> arrays;
  // The owners of the resources that `arrays` refers to, by resource name. They are not stored, so
  // an archive that is read back does not keep its resources alive.
  std::map<std::string, std::shared_ptr<const void>> resource_owners;
  // Whether `arrays` is the unmodified memory that this process packed. It is not stored.
  bool is_trusted = false;

  template <class Self, class Visit>
  static void visit_fields(Self& self, Visit& visit) {
    visit("arrays", self.arrays);
  }
};

template <class T>
concept HasFields = requires(T& object, Archive& visitor) { T::visit_fields(object, visitor); };

// Whether `T` is serialised as its raw bytes instead of member by member.
template <class T>
constexpr bool kIsStoredAsBytes = std::is_trivially_copyable_v<T> && !HasFields<T>;

template <class T>
using Widened = std::conditional_t<std::is_floating_point_v<T>, double, std::int64_t>;

class Writer {
 public:
  Writer(Archive& archive, std::string prefix) : archive_(&archive), prefix_(std::move(prefix)) {}

  template <class T>
  void since(MemberVersion /*version*/, const std::string& name, const T& value) {
    (*this)(name, value);
  }

  template <class T>
  void operator()(const std::string& name, const Array<T>& values) {
    archive_->arrays[prefix_ + name + ":" + get_layout_name<T>()] =
        values.template reinterpret<char>();
  }
  void operator()(const std::string& name, const Resource& resource) {
    (*this)(name + ".dataset", resource.name);
    if (resource.owner) archive_->resource_owners[resource.name] = resource.owner;
  }
  void operator()(const std::string& name, const std::string& text) {
    (*this)(name, Array<char>(std::vector<char>(text.begin(), text.end())));
  }
  template <class T, class Allocator>
  void operator()(const std::string& name, const std::vector<T, Allocator>& list) {
    if constexpr (kIsStoredAsBytes<T>) {
      (*this)(name, Array<T>(list));
    } else {
      (*this)(name, std::ssize(list));
      for (Index i = 0; i < std::ssize(list); ++i) (*this)(name + "." + std::to_string(i), list[i]);
    }
  }

  template <class First, class Second>
  void operator()(const std::string& name, const std::pair<First, Second>& pair) {
    (*this)(name + ".first", pair.first);
    (*this)(name + ".second", pair.second);
  }

  template <class Key, class Value>
  void operator()(const std::string& name, const std::map<Key, Value>& map) {
    (*this)(name, std::vector<std::pair<Key, Value>>(map.begin(), map.end()));
  }

  template <class... Types>
  void operator()(const std::string& name, const std::variant<Types...>& variant) {
    (*this)(name, variant.index());
    std::visit([&](const auto& value) { (*this)(name + ".value", value); }, variant);
  }
  template <class T>
  void operator()(const std::string& name, const std::optional<T>& value) {
    (*this)(name, value ? std::vector<T>{*value} : std::vector<T>{});
  }
  template <class T>
  void operator()(const std::string& name, const T& value) {
    if constexpr (kIsScalar<T>) {
      (*this)(name, Array<Widened<T>>(std::vector{static_cast<Widened<T>>(value)}));
    } else if constexpr (kIsStoredAsBytes<T>) {
      (*this)(name, std::vector<T>(1, value));
    } else {
      Writer member_visitor(*archive_, prefix_ + name + ".");
      T::visit_fields(value, member_visitor);
    }
  }

 private:
  Archive* archive_;
  std::string prefix_;
};

class Loader {
 public:
  // `subject` names the object in error messages, and is not copied. `version` is the format
  // version in which `archive` was written.
  Loader(const Archive& archive, std::string prefix, std::string_view subject = "record",
         Index version = kFormatVersion)
      : archive_(&archive), prefix_(std::move(prefix)), subject_(subject), version_(version) {}

  // Leaves `value` unchanged if the archive is older than `version`.
  template <class T>
  void since(MemberVersion version, const std::string& name, T& value) {
    if (version_ >= version.value) (*this)(name, value);
  }

  template <class T>
  void operator()(const std::string& name, Array<T>& values) {
    values = get_aligned_bytes(name + ":" + get_layout_name<T>(), sizeof(T), alignof(T))
                 .template reinterpret<T>();
  }
  void operator()(const std::string& name, Resource& resource) {
    (*this)(name + ".dataset", resource.name);
    const auto owner = archive_->resource_owners.find(resource.name);
    if (owner != archive_->resource_owners.end()) resource.owner = owner->second;
  }
  void operator()(const std::string& name, std::string& text) {
    Array<char> characters;
    (*this)(name, characters);
    text.assign(characters.begin(), characters.end());
  }
  template <class T, class Allocator>
  void operator()(const std::string& name, std::vector<T, Allocator>& list) {
    list.clear();
    if constexpr (kIsStoredAsBytes<T>) {
      Array<T> values;
      (*this)(name, values);
      list.assign(values.begin(), values.end());
    } else {
      // Each element has at least one array.
      const Index size = load_index(name, std::ssize(archive_->arrays));
      for (Index i = 0; i < size; ++i) (*this)(name + "." + std::to_string(i), list.emplace_back());
    }
  }

  template <class T>
  void operator()(const std::string& name, std::optional<T>& value) {
    std::vector<T> list;
    (*this)(name, list);
    if (!list.empty()) value = std::move(list.front());
  }

  template <class First, class Second>
  void operator()(const std::string& name, std::pair<First, Second>& pair) {
    (*this)(name + ".first", pair.first);
    (*this)(name + ".second", pair.second);
  }

  template <class Key, class Value>
  void operator()(const std::string& name, std::map<Key, Value>& map) {
    std::vector<std::pair<Key, Value>> pairs;
    (*this)(name, pairs);
    map = {pairs.begin(), pairs.end()};
  }

  template <class... Types>
  void operator()(const std::string& name, std::variant<Types...>& variant) {
    Index alternative_index = load_index(name, sizeof...(Types) - 1);
    ((alternative_index-- == 0 ? (*this)(name + ".value", variant.template emplace<Types>())
                               : void()),
     ...);
  }
  template <class T>
  void operator()(const std::string& name, T& value) {
    if constexpr (kIsStoredAsBytes<T>) {
      Array<std::conditional_t<kIsScalar<T>, Widened<T>, T>> stored_values;
      (*this)(name, stored_values);
      if (stored_values.size() != 1) get_validator().throw_error(name, "is not a single value");
      value = static_cast<T>(stored_values[0]);
      if constexpr (kIsScalar<T> && !std::is_floating_point_v<T>) {
        if (static_cast<Index>(value) != stored_values[0])
          get_validator().throw_error(name, "is outside the range of its type");
      }
    } else {
      Loader member_visitor(*archive_, prefix_ + name + ".", subject_, version_);
      T::visit_fields(value, member_visitor);
    }
  }

 private:
  Array<char> get_aligned_bytes(const std::string& key, Index element_size, Index alignment) const;
  // Loads the scalar `name`, which must be in [0, `max`].
  Index load_index(const std::string& name, Index max);
  Validator get_validator() const { return Validator(subject_, prefix_); }

  const Archive* archive_;
  std::string prefix_;
  std::string_view subject_;
  Index version_;
};

// Below, `source_name` is the origin of the archive for error messages, such as a quoted path, or
// is empty.

// Returns the kind of `archive`. Throws InputError if its version exceeds `kFormatVersion`.
std::string read_archive_kind(const Archive& archive, const std::string& source_name = "");

// Returns the `subject` of a Loader or Validator, as in: lda_model in "m.adseg".
std::string format_subject(const std::string& kind, const std::string& source_name);

// Returns a loader for `archive`. Throws InputError unless it holds `kind` in a supported version.
Loader open_object(const Archive& archive, const std::string& kind, std::string_view subject);

// Serialises `object` with the format version and the kind `T::kKind`.
template <class T>
Archive pack_object(const T& object) {
  // Instantiates the visitor, which rejects any struct in `T` that has no declared layout.
  static_cast<void>(&ValidationVisitor::validate_struct<T>);
  Archive packed;
  Writer writer(packed, "");
  writer("kind", std::string(T::kKind));
  writer("version", kFormatVersion);
  T::visit_fields(object, writer);
  return packed;
}

// Deserialises a `T`, which shares the arrays of `packed` without copying them. Throws InputError
// if the kind, the version or the contents are invalid.
template <class T>
T unpack_object(const Archive& packed, const std::string& source_name = "") {
  const std::string subject = format_subject(T::kKind, source_name);
  Loader loader = open_object(packed, T::kKind, subject);
  T object;
  T::visit_fields(object, loader);
  if (!packed.is_trusted) ValidationVisitor(Validator(subject)).validate_struct(object);
  return object;
}

}  // namespace adsegment::serialization
