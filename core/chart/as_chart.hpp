// Selects and builds the chart of a result.
#pragma once

#include <map>
#include <optional>
#include <string>
#include <variant>
#include <vector>

#include "adsegment/impression_log.hpp"
#include "adsegment/plan.hpp"
#include "adsegment/study.hpp"
#include "chart/chart.hpp"
#include "chart/tokens_chart.hpp"

namespace adsegment::chart {

struct ChartInput {
  static constexpr const char* kExpected =
      "a study, a plan, an LDA model, an impression log, or the result of frequency_curve(), "
      "compare_caps() or cap_examples()";

  std::variant<Study, TargetingPlan, LdaModel, ImpressionLog, Frame> result;
  // The tables of a study or a plan by member name, which the user may have filtered.
  std::map<std::string, Frame> tables = {};
};

// Setting an option that does not apply to the chart's type is an error.
struct ChartOptions {
  // Defaults to the first type that applies to the input.
  std::optional<std::string> type = {};
  // The values of k for "gains", or one value for "ads".
  std::optional<std::vector<Index>> k = {};
  // As in StudyAdOptions.
  std::optional<SelectBy> select_by = {};
  std::optional<Constraint> constraint = {};
  std::optional<EstimateKind> estimate = {};
  // For "tokens": the token count per segment, and the segments. Defaults to the largest segments.
  std::optional<Index> n = {};
  std::optional<std::vector<Index>> segments = {};

  template <class Self, class Visit>
  static void visit_options(Self& self, Visit& visit) {
    visit("type", self.type, NonEmptyText{});
    visit("k", self.k, kLabelCountRange);
    visit("select_by", self.select_by, Choices{get_select_by_names()});
    visit("constraint", self.constraint, Choices{get_constraint_names()});
    visit("estimate", self.estimate, Choices{get_estimate_kind_names()});
    visit("n", self.n, IntegerRange{1, kMaxChartTokens});
    visit("segments", self.segments, IntegerRange{1, kMaxTopics});
  }
};

Chart as_chart(const ChartInput& x, const ChartOptions& options, const Context& context);

}  // namespace adsegment::chart
