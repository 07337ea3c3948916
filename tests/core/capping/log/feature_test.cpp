#include "capping/log/feature.hpp"

#include <vector>

#include "capping/log/fixture.hpp"

namespace adsegment::capping {
namespace {

using FeatureTest = LogTest;

TEST_F(FeatureTest, TakesValueAtFirstImpressionOfEachPair) {
  const ImpressionLog log = read_columns({{"user", Numbers{2, 1, 1, 2}},
                                          {"time", Numbers{1, 9, 3, 2}},
                                          {"device", Strings{"tv", "app", "web", "app"}}});
  EXPECT_EQ(format_feature(log, "device"), (Strings{"web", "tv"}));
}

TEST_F(FeatureTest, TakesSmallestNonMissingValueAmongTies) {
  const ImpressionLog log =
      read_columns({{"device", Strings{"", "web", "app"}}, {"age", Numbers{kMissing, 1.5, 2.5}}});
  EXPECT_EQ(format_feature(log, "device"), Strings{"app"});
  EXPECT_EQ(format_feature(log, "age"), Strings{"1.5"});
}

TEST_F(FeatureTest, ExcludesColumnThatIsSetOnExactlyTheClickedRows) {
  RandomStream random(1);
  const Numbers clicks = draw_integers(random, 100, 2);
  Numbers other = clicks;
  other.back() = 1 - other.back();
  const ImpressionLog log =
      read_columns({{"clicked", clicks}, {"dwell", clicks}, {"other", other}});
  EXPECT_TRUE(contains(log.get_feature_names(), "other"));
  EXPECT_TRUE(throws_input_error([&] { log.get_feature("dwell"); }, "is an outcome"));
}

TEST_F(FeatureTest, RetainsOnlyRequestedColumns) {
  options.features = Strings{"age"};
  EXPECT_FALSE(
      contains(read_columns({{"age", Numbers{1}}, {"os", Numbers{2}}}).get_feature_names(), "os"));
  EXPECT_TRUE(throws_input_error([&] { read_columns({{"os", Numbers{2}}}); }, R"(names "age")"));
}

TEST_F(FeatureTest, ConcatenationMergesLevels) {
  const auto read_texts = [&](const Strings& texts) {
    return read_feature("os", {texts, "os", {}}, context);
  };
  EXPECT_EQ(
      to_strings(
          concatenate_features(read_texts({"c", "a"}), read_texts({"", "b", "c"})).to_column()),
      (Strings{"c", "a", "", "b", "c"}));
}

TEST_F(FeatureTest, OnlyIntegerValuesConvertToCategorical) {
  const auto convert = [&](const Numbers& values) {
    return to_categorical(read_feature("age", {values, "age", {}}, context), context);
  };
  EXPECT_EQ(to_vector(convert({30, kMissing, 20}).codes), (std::vector{1, kNoCode, 0}));
  EXPECT_TRUE(throws_input_error([&] { convert({1, 2.5}); }, "contains 2.5"));
}

}  // namespace
}  // namespace adsegment::capping
