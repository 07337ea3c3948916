#include "adsegment/impression_log.hpp"

#include "api/call.hpp"
#include "api/inputs.hpp"
#include "api/validation.hpp"
#include "capping/log/make_log.hpp"

namespace adsegment {
namespace {

using NamedFrames = std::map<std::string, Frame>;

TimePoint make_time_point(double time, const capping::LogSummary& summary) {
  TimePoint point(time);
  if (summary.times_are_instants) point.column.type = "time";
  return point;
}

// `make_log` is capping::make_log or capping::make_joined_log.
ImpressionLog read_impression_log(decltype(capping::make_log)& make_log, NamedFrames frames,
                                  const ImpressionLogOptions& options,
                                  const Context& caller_context) {
  api::validate_options(options);
  if (options.history) frames["history"] = *options.history;
  return api::run_call(caller_context, [&](const Context& context) {
    const capping::LogOptions log_options{std::nullopt, options.features, options.input.columns,
                                          api::read_unknown_users(options.input, context)};
    return api::make_handle<ImpressionLog>(
        make_log(partition::InputTables(std::move(frames)), log_options, context));
  });
}

}  // namespace

Index ImpressionLog::get_impression_count() const { return get_state().summary.impression_count; }
Index ImpressionLog::get_click_count() const { return get_state().summary.click_count; }
Index ImpressionLog::get_user_count() const { return get_state().summary.user_count; }
Index ImpressionLog::get_campaign_count() const { return get_state().summary.campaigns.size(); }
TimePoint ImpressionLog::get_first_time() const {
  return make_time_point(get_state().summary.first_time, get_state().summary);
}
TimePoint ImpressionLog::get_last_time() const {
  return make_time_point(get_state().summary.last_time, get_state().summary);
}
Strings ImpressionLog::get_features() const { return get_state().summary.features; }
Table ImpressionLog::get_removed() const {
  const audience::Removals& removals = get_state().summary.removed;
  return Table()
      .add_column("rule", removals, &audience::Removal::rule)
      .add_column("rows", removals, &audience::Removal::event_row_count);
}
Strings ImpressionLog::format_summary() const {
  return to_lines(capping::make_statements(get_state().summary));
}

ImpressionLog as_impression_log(Frame impressions, const ImpressionLogOptions& options,
                                const Context& context) {
  NamedFrames frames;
  frames["impressions"] = std::move(impressions);
  return read_impression_log(capping::make_log, std::move(frames), options, context);
}

ImpressionLog join_events(Frame impressions, Frame clicks, EventTables tables,
                          const ImpressionLogOptions& options, const Context& context) {
  NamedFrames frames;
  frames["impressions"] = std::move(impressions);
  frames["clicks"] = std::move(clicks);
  const auto add_frame = [&](const char* name, std::optional<Frame>& frame) {
    if (frame) frames[name] = std::move(*frame);
  };
  EventTables::visit_options(tables, add_frame);
  return read_impression_log(capping::make_joined_log, std::move(frames), options, context);
}

}  // namespace adsegment
