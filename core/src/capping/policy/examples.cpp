#include "capping/policy/examples.hpp"

#include <algorithm>

#include "adsegment/common/interrupt.hpp"
#include "capping/replay/result_table.hpp"
#include "common/ragged_builders.hpp"

namespace adsegment::capping {
namespace {

Table tabulate_examples(const ImpressionLog& log, const CountingOptions& counting,
                        const Context& context) {
  const Examples examples = find_examples(log, counting, context);
  const Array<Index> pairs = get_example_pairs(examples);
  Features features{log.make_user_feature().take_rows(pairs)};
  for (const std::string& name : log.get_feature_names())
    features.push_back(log.get_feature(name).take_rows(pairs));
  std::vector<std::int32_t> flags;
  for (const Example& example : make_interruptible_range(examples))
    flags.push_back(example.clicked ? 1 : 0);
  Column clicked(std::move(flags));
  clicked.type = "bool";
  return prepend_features(
      features,
      Table().add_column("clicked", clicked).add_column("views", examples, &Example::view_count));
}

struct ClickHistogram {
  std::map<Index, Index> click_counts;

  ClickHistogram& operator+=(const ClickHistogram& other) {
    for (const auto& [view_count, count] : other.click_counts) click_counts[view_count] += count;
    return *this;
  }

  template <class Self, class Visit>
  static void visit_fields(Self& self, Visit& visit) {
    visit("clicks", self.click_counts);
  }
};

ClickHistogram compute_click_histogram(const ImpressionLog& log, const CountingOptions& counting,
                                       const Context& context) {
  ClickHistogram histogram;
  for (const Example& example : find_examples(log, counting, context)) {
    if (example.clicked) ++histogram.click_counts[example.view_count];
  }
  return histogram;
}

}  // namespace

Examples find_examples(const ImpressionLog& log, CountingOptions counting, const Context& context) {
  counting.reset_on_click = true;
  const CapCounter counter(log, counting, context);
  const auto add_user = [&](Index user, std::vector<Example>& output, int /*worker*/) {
    for (Index pair = log.get_pair_range(user).begin; pair < log.get_pair_range(user).end; ++pair) {
      const auto add_example = [&](Index view_count, bool clicked) {
        output.push_back({static_cast<Code>(user), static_cast<Code>(pair),
                          static_cast<std::int32_t>(view_count), clicked});
      };
      const std::size_t initial_size = output.size();
      Index max_count = 0;
      counter.for_each_impression(pair, {}, [&](const ImpressionState& step) {
        const bool is_counted =
            step.outcome >= kViewed || counting.count == CountedEvent::kImpressions;
        max_count = std::max(max_count, step.running_count - (is_counted ? 0 : 1));
        if (step.outcome == kClicked) add_example(step.running_count, true);
      });
      if (output.size() == initial_size) add_example(max_count, false);
    }
  };
  return build_ragged_array<Example>(context, log.make_user_blocks(), add_user).items;
}

std::vector<Index> get_example_pairs(std::span<const Example> examples) {
  std::vector<Index> pairs;
  pairs.reserve(std::ssize(examples));
  for (const Example& example : make_interruptible_range(examples)) pairs.push_back(example.pair);
  return pairs;
}

partition::UserTable make_example_table(const PartitionedLog& log, const CountingOptions& counting,
                                        const Context& context) {
  return partition::make_user_table<"capping.tabulate_examples", tabulate_examples>(
      context, log.partitions, counting);
}

std::map<Index, Index> count_clicks_by_views(const PartitionedLog& log,
                                             const CountingOptions& counting,
                                             const Context& context) {
  return partition::reduce_partitions<"capping.compute_click_histogram", compute_click_histogram>(
             context, log.partitions, counting)
      .click_counts;
}

}  // namespace adsegment::capping
