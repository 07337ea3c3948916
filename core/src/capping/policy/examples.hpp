// The training examples of the published capping methods.
#pragma once

#include <map>
#include <vector>

#include "capping/log/partitioned_log.hpp"
#include "capping/window/counting.hpp"
#include "partition/partitioned_table.hpp"

namespace adsegment::capping {

// A training example: one click, or one pair with no click.
struct Example {
  Code user;
  Code pair;
  // For a click, the cap counter's value, including the clicked impression, since the start of the
  // pair, the start of the period or the previous click. Otherwise the maximum value of the pair's
  // counter.
  std::int32_t view_count;
  bool clicked;
};
using Examples = Array<Example>;

// Returns the examples of `log`, sorted by user, campaign and time.
Examples find_examples(const ImpressionLog& log, CountingOptions counting, const Context& context);

// Returns the columns user, campaign, the features of `log`, clicked and views.
partition::UserTable make_example_table(const PartitionedLog& log, const CountingOptions& counting,
                                        const Context& context);

// Returns the number of clicks for each value of Example::view_count.
std::map<Index, Index> count_clicks_by_views(const PartitionedLog& log,
                                             const CountingOptions& counting,
                                             const Context& context);

std::vector<Index> get_example_pairs(std::span<const Example> examples);

}  // namespace adsegment::capping
