#include "capping/policy/recommendation.hpp"

#include "capping/replay/notes.hpp"
#include "support.hpp"

namespace adsegment::capping {
namespace {

class RecommendationTest : public testing::Test {
 protected:
  Strings format_lines(Index shown_index = 2) const {
    return to_lines(make_recommendation(methods, shown_index, evidence));
  }

  std::vector<ComparedMethod> methods{{"none", 1'000, {0, 0, 0}},
                                      {"campaign", 1'200, {200, 50, 350}},
                                      {"profit", 1'100, {100, 10, 190}}};
  HeldOutEvidence evidence{"9", 500, 1'500, 0, ""};
};

TEST_F(RecommendationTest, NamesBestHeldOutMethod) {
  EXPECT_EQ(find_recommended_method(methods, evidence), 1);
  EXPECT_EQ(format_lines(1),
            (Strings{R"(Use the caps of the method "campaign", which earned most when held out.)",
                     R"(The caps of "campaign", learned before 9, would have changed the profit )"
                     "from then on by +200.00 (95% interval +50.00 to +350.00): from 1,000.00 as "
                     "logged to 1,200.00."}));
  EXPECT_EQ(format_lines(2)[0], R"(Use the caps of the method "campaign", which earned most when )"
                                R"(held out, and not these of "profit".)");
}

TEST_F(RecommendationTest, RequiresPositiveLowerBound) {
  methods[1].gain.lower = methods[2].gain.lower = -1;
  EXPECT_FALSE(find_recommended_method(methods, evidence));
  EXPECT_EQ(format_lines()[0], "The log cannot tell whether these caps pay.");

  methods = {{"none", -1, {0, 0, 0}}, {"profit", -3, {-2, -3, -1}}};
  EXPECT_EQ(format_lines(1)[0], "Add no cap: no method found one that pays.");
  EXPECT_EQ(format_lines(1).back(),
            "Even with these caps, the ads cost more than their clicks earn.");
}

TEST_F(RecommendationTest, JudgesMethodsAgainstFixedCaps) {
  methods = {{"none", 1'200, {200, 170, 230}}, {"campaign", 1'210, {210, 170, 250}}};
  EXPECT_FALSE(find_recommended_method(methods, evidence));
  EXPECT_EQ(format_lines(1),
            (Strings{"The log cannot tell whether these caps add to the effect of the fixed caps.",
                     "The fixed caps alone would have changed the profit from 9 on by +200.00 (95% "
                     "interval +170.00 to +230.00): from 1,000.00 as logged to 1,200.00.",
                     R"(The caps of "campaign", learned before 9, would have changed the profit )"
                     "from then on by +10.00 (95% interval -40.00 to +60.00): from 1,200.00 under "
                     "the fixed caps to 1,210.00."}));

  methods[1] = {"campaign", 1'200, {200, 170, 230}};
  EXPECT_EQ(find_recommended_method(methods, evidence), 0);
}

TEST_F(RecommendationTest, IsWithheldForFewOrMostlyUnmatchedClicks) {
  evidence = {"9", 1, 3, 439, ""};
  EXPECT_FALSE(find_recommended_method(methods, evidence));
  EXPECT_EQ(format_lines()[0],
            "No recommendation: the evidence is thin (1 held-out click) and 439 of 442 clicks "
            "match no impression.");
  evidence = {"9", 500, 1'500, 1'500, ""};
  EXPECT_FALSE(find_recommended_method(methods, evidence));
}

TEST_F(RecommendationTest, HeadlineStatesLesserWeaknesses) {
  evidence = {"9", 40, 120, 30, describe_delivery(2.3)};
  EXPECT_EQ(format_lines(1)[0],
            R"(Use the caps of the method "campaign", which earned most when held out. Caution: )"
            "the evidence is thin (40 held-out clicks), 30 of 150 clicks match no impression and "
            "delivery depends on clicks, which may bias the gain.");
}

TEST(Recommendation, FormatsMoney) {
  EXPECT_EQ(format_money(0), "0.00");
  EXPECT_EQ(format_money(-0.5), "-0.50");
  EXPECT_EQ(format_money(0.01234), "0.012");
  EXPECT_EQ(format_money(999.996), "1,000.00");
  EXPECT_EQ(format_signed_money(7.05), "+7.05");
  EXPECT_EQ(format_signed_money(kMissing), "unknown");
}

}  // namespace
}  // namespace adsegment::capping
