#include "serialization/archive.hpp"

#include "adsegment/common/interrupt.hpp"
#include "support.hpp"

namespace adsegment::serialization {
namespace {

struct Point {
  std::int32_t index;
  float value;
  static constexpr std::tuple kStoredMembers{&Point::index, &Point::value};
};
struct Nested {
  Point point;
  double weight;
  static constexpr std::tuple kStoredMembers{&Nested::point, &Nested::weight};
};
struct Reordered {
  float second;
  float first;
  static constexpr std::tuple kStoredMembers{&Reordered::first, &Reordered::second};
};
struct Padded {
  double value;
  std::int32_t index;
  static constexpr std::tuple kStoredMembers{&Padded::value, &Padded::index};
};
struct Undeclared {
  double value;
};

TEST(Layout, RequiresEveryMemberInOrderWithoutPadding) {
  static_assert(has_declared_layout<Nested>());
  static_assert(!has_declared_layout<Reordered>());
  static_assert(!has_declared_layout<Padded>());
  static_assert(!has_declared_layout<Undeclared>());
  EXPECT_EQ(get_layout_name<Nested>(), "i32,f32,f64");
  EXPECT_EQ(get_layout_name<Undeclared>(), "bytes8");
}

struct Extended {
  static constexpr const char* kKind = "extended";
  std::variant<double, std::string> choice;
  Strings names;
  Array<Index> codes;
  Index added = 5;

  template <class Self, class Visit>
  static void visit_fields(Self& self, Visit& visit) {
    visit("choice", self.choice);
    visit("names", self.names);
    visit("codes", self.codes);
    visit.since(kFormatVersion, "added", self.added);
  }

  void validate_fields(const Validator& validator) const {
    validator.check_range("codes", codes, 0, 9);
  }
};

testing::AssertionResult is_rejected(const Archive& archive, const std::string& message) {
  return throws_input_error([&] { unpack_object<Extended>(archive); }, message);
}

TEST(Archive, AddedMemberIsRequiredFromItsVersionAndDefaultsBeforeIt) {
  Archive archive = pack_object(Extended{{}, {}, {}, 7});
  EXPECT_EQ(unpack_object<Extended>(archive).added, 7);
  archive.arrays.erase("added:i64");
  EXPECT_TRUE(is_rejected(archive, "`added:i64` is missing"));

  Archive older;
  Writer(older, "")("inner", Extended{});
  older.arrays.erase("inner.added:i64");
  Extended loaded;
  Loader(older, "", "extended", kFormatVersion - 1)("inner", loaded);
  EXPECT_EQ(loaded.added, 5);
}

TEST(Archive, RejectsWrongKindVersionVariantIndexAndListSize) {
  const auto replace_value = [](const std::string& key, const auto& value) {
    Archive archive = pack_object(Extended{});
    Writer(archive, "")(key, value);
    return archive;
  };
  EXPECT_TRUE(is_rejected(replace_value("kind", std::string("study")),
                          R"(Invalid extended: `kind` is "study", expected "extended".)"));
  EXPECT_TRUE(is_rejected(replace_value("version", 0), "`version` is 0"));
  EXPECT_TRUE(
      is_rejected(replace_value("choice", 2), "`choice` is 2, expected a value from 0 to 1"));
  EXPECT_TRUE(is_rejected(replace_value("names", kMaxRows), "`names` is 2000000000"));
}

TEST(Archive, ParallelValidationReportsFirstInvalidElement) {
  std::vector<Index> codes(300'000);
  codes[200'000] = codes.back() = 10;
  const Context context(4, {});
  const InterruptScope scope(context);
  EXPECT_TRUE(is_rejected(pack_object(Extended{{}, {}, codes}), "`codes[200000]` is 10"));
}

}  // namespace
}  // namespace adsegment::serialization
