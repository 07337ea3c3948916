#include "audience/exposure_details.hpp"

#include <algorithm>

#include "audience/recode.hpp"
#include "audience/row_groups.hpp"

namespace adsegment::audience {

void add_exposure_details(Events& events, const EventRows& rows, const Times& times,
                          std::optional<double> midpoint, const Context& context) {
  events.schema = {rows.costs.has_value(), rows.strata.has_value(),
                   midpoint ? times.format_time(*midpoint) : ""};
  if (!events.schema.has_details()) return;
  const std::vector<Code> ad_codes = events.ads.find_codes(rows.ads.dictionary);
  const auto get_key = [&](Index row) {
    return std::pair(rows.ads.codes[row], rows.strata ? rows.strata->codes[row] : 0);
  };
  const auto sum_rows = [&](std::span<const Code> group, Index user) {
    const auto [ad, stratum] = get_key(group.front());
    const std::span<const Exposure> exposures = events.by_user[user];
    const auto exposure = std::ranges::lower_bound(exposures, ad_codes[ad], {}, &Exposure::ad);
    const RowTotals totals = sum_event_rows(rows, group);
    ExposureDetail detail{static_cast<std::int32_t>(exposure - exposures.begin()),
                          stratum,
                          totals.impressions,
                          totals.clicks,
                          0,
                          0,
                          totals.cost};
    for (const Code row : group) {
      if (!midpoint || times.values[row] < *midpoint) continue;
      detail.second_half_impressions += rows.get_impressions(row);
      detail.second_half_clicks += rows.clicks[row];
    }
    return detail;
  };
  UserItems<ExposureDetail>& details = events.details;
  details.ids.numbers = std::vector<std::int64_t>{0};
  if (rows.strata) details.ids = rows.strata->dictionary;
  details.by_user = reduce_row_groups<ExposureDetail>(
      rows, [](Index /*row*/) { return true; }, get_key, sum_rows, context);
  drop_unused_ids(details.ids, details.by_user, &ExposureDetail::stratum, context);
}

void drop_exposures(Events& events, const Mask& is_dropped, const Context& context) {
  const auto is_kept = [&](const Exposure& exposure) { return is_dropped[exposure.ad] == 0; };
  const auto append_details = [&](Index user, std::vector<ExposureDetail>& output, int /*worker*/) {
    std::int32_t previous_index = -1;
    std::int32_t new_index = -1;
    for (ExposureDetail detail : events.details[user]) {
      if (!is_kept(events.by_user[user][detail.exposure_index])) continue;
      if (std::exchange(previous_index, detail.exposure_index) != detail.exposure_index)
        ++new_index;
      detail.exposure_index = new_index;
      output.push_back(detail);
    }
  };
  const Blocks blocks = events.by_user.make_blocks();
  if (!events.details.is_absent()) {
    events.details.by_user = build_ragged_array<ExposureDetail>(context, blocks, append_details);
  }
  events.by_user = build_ragged_array<Exposure>(
      context, blocks, [&](Index user, std::vector<Exposure>& output, int /*worker*/) {
        std::ranges::copy_if(events.by_user[user], std::back_inserter(output), is_kept);
      });
}

}  // namespace adsegment::audience
