#include "capping/replay/prices.hpp"

#include "inputs.hpp"

namespace adsegment::capping {
namespace {

Numbers get_campaign_prices(const Table::Columns& columns) {
  return PriceList{"cpm", make_frame(columns)}.get_prices(make_dictionary(Strings{"a", "b"}),
                                                          Context(1));
}

TEST(PricesTest, ReadsTableOrMappingInCampaignOrder) {
  EXPECT_EQ(get_campaign_prices({{"campaign", Strings{"b", "c", "a"}}, {"cpm", Numbers{2, 3, 1}}}),
            (Numbers{1, 2}));
  EXPECT_EQ(get_campaign_prices({{"b", Numbers{2}}, {"a", Numbers{1}}}), (Numbers{1, 2}));
}

TEST(PricesTest, RejectsMissingAndConflictingPrices) {
  EXPECT_TRUE(throws_input_error([] { get_campaign_prices({{"a", Numbers{1}}}); },
                                 R"(no price for campaign "b")"));
  const Table::Columns conflicting{{"campaign", Strings{"a", "b", "a"}}, {"cpm", Numbers{1, 2, 3}}};
  EXPECT_TRUE(throws_input_error([&] { get_campaign_prices(conflicting); }, "row 3"));
}

}  // namespace
}  // namespace adsegment::capping
