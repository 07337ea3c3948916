#include "adsegment/caps.hpp"
#include "api/call.hpp"
#include "api/cap_inputs.hpp"
#include "api/inputs.hpp"
#include "api/validation.hpp"
#include "capping/policy/policy.hpp"
#include "capping/replay/aggregated_curve.hpp"
#include "capping/replay/cap_table.hpp"
#include "capping/replay/curve.hpp"
#include "capping/replay/replay.hpp"
#include "capping/replay/result_table.hpp"

namespace adsegment {
namespace {

// Returns `counting` with each member that `stated` sets replaced. Before a replacement that
// changes a member, calls `on_change(name, stated_value, old_value, domain...)`.
template <class OnChange>
CountingOptions override_counting(CountingOptions counting, const ExplicitCountingOptions& stated,
                                  const OnChange& on_change) {
  const auto apply_option = [&](std::string_view name, const auto& value, const auto&... domain) {
    const auto assign_member = [&]<class T>(const char* member_name, T& member, const auto&...) {
      if constexpr (std::is_same_v<decltype(value), const std::optional<T>&>) {
        if (name != member_name || !value || *value == member) return;
        on_change(member_name, *value, member, domain...);
        member = *value;
      }
    };
    CountingOptions::visit_options(counting, assign_member);
  };
  ExplicitCountingOptions::visit_options(stated, apply_option);
  return counting;
}

CountingOptions resolve_counting(const ExplicitCountingOptions& stated) {
  CountingOptions counting = override_counting({}, stated, [](const auto&... /*change*/) {});
  api::validate_combination(counting);
  return counting;
}

std::string format_counting_value(bool flag) { return flag ? "true" : "false"; }
std::string format_counting_value(const Duration& duration, DurationDomain /*domain*/) {
  if (duration.is_lifetime() || duration.length == 0) return "none";
  return quote_text(capping::format_duration(duration));
}
std::string format_counting_value(const std::vector<FixedCap>& caps, FixedCapList /*domain*/) {
  Strings texts;
  for (const FixedCap& fixed : caps) {
    texts.push_back(
        format_integer(fixed.cap) + " " +
        capping::format_window(fixed.per, fixed.window.value_or(WindowType::kCalendar)));
  }
  return texts.empty() ? "none" : format_list(texts);
}
std::string format_counting_value(const std::string& text, NonEmptyText /*domain*/) {
  return quote_text(text);
}
template <class Enum>
std::string format_counting_value(Enum value, const Choices& choices) {
  return quote_text(choices.names[static_cast<Index>(value)]);
}

void validate_policy_counting(const capping::Policy& policy,
                              const ExplicitCountingOptions& stated) {
  override_counting(
      policy.counting, stated,
      [](const std::string& name, const auto& value, const auto& fitted, const auto&... domain) {
        throw InputError("`" + name + "` is " + format_counting_value(value, domain...) +
                         ", but the policy was fitted with `" + name +
                         "` = " + format_counting_value(fitted, domain...) + ". Omit `" + name +
                         "` or refit the policy.");
      });
}

[[noreturn]] void throw_requires_impressions(const std::string& name) {
  throw InputError("`" + name + "` needs single impressions, and cannot apply to counts. Omit `" +
                   name + "`, or give a log from as_impression_log.");
}

// The validated arguments of a replay or a curve.
struct ReplayInput {
  ReplayInput(const ImpressionLog& impression_log, const CapReplayOptions& options,
              const CountingOptions& counting, const Context& context)
      : log(api::prepare_log(impression_log, options.input, context)),
        by(capping::make_breakdown(log, options.by, context)) {
    const auto prices = api::make_log_price_lists(options.prices, log.summary, context);
    const double split = options.split ? api::read_split(*options.split, log.summary, context)
                                       : capping::ReplayOptions::kNoSplit;
    replay = capping::make_replay_options(
        log, counting, capping::resolve_campaign_prices(log.summary, prices, context),
        api::make_campaign_starts(options.campaign_start), split, context);
    capping::show_notes(replay, context);
  }

  Table make_replay_table(const capping::KeyedSums<capping::ReplaySum>& totals) const {
    return capping::make_replay_table(by.make_key_columns(totals.keys), Table(),
                                      capping::finalize_replay(totals.sums, replay, by), replay);
  }

  capping::PartitionedLog log;
  capping::Breakdown by;
  capping::ReplayOptions replay;
};

Table run_policy_replay(const ImpressionLog& log, const capping::Policy& policy,
                        const CapReplayOptions& options, const Context& context) {
  const ReplayInput input(log, options, policy.counting, context);
  return input.make_replay_table(
      capping::replay_policy(input.log, policy, input.replay, input.by, context));
}

}  // namespace

Table replay_cap(const ImpressionLog& log, double cap, const CapReplayOptions& options,
                 const Context& caller_context) {
  api::validate_options(options);
  return api::run_call(caller_context, [&](const Context& context) {
    capping::Policy policy;
    policy.counting = resolve_counting(options.counting);
    policy.default_cap =
        capping::read_caps(api::make_scalar_field("cap", std::vector{cap}), context)[0];
    return run_policy_replay(log, policy, options, context);
  });
}

Table replay_cap(const ImpressionLog& log, const Frame& cap, const CapReplayOptions& options,
                 const Context& caller_context) {
  api::validate_options(options);
  return api::run_call(caller_context, [&](const Context& context) {
    const ReplayInput input(log, options, resolve_counting(options.counting), context);
    return input.make_replay_table(
        capping::replay_cap_table(input.log, cap, input.replay, input.by, context));
  });
}

Table replay_cap(const ImpressionLog& log, const CapPolicy& cap, const CapReplayOptions& options,
                 const Context& caller_context) {
  api::validate_options(options);
  validate_policy_counting(cap.get_state(), options.counting);
  return api::run_call(caller_context, [&](const Context& context) {
    return run_policy_replay(log, cap.get_state(), options, context);
  });
}

Table frequency_curve(const ImpressionLog& log, const CapReplayOptions& options,
                      const Context& caller_context) {
  api::validate_options(options);
  return api::run_call(caller_context, [&](const Context& context) {
    const ReplayInput input(log, options, resolve_counting(options.counting), context);
    const capping::KeyedSums<capping::ReplaySum> curves =
        capping::accumulate_curves(input.log, input.replay, input.by, context);
    return capping::make_curve_table(capping::finalize_curves(curves.sums, input.replay, input.by),
                                     input.by.make_key_columns(curves.keys), input.replay);
  });
}

Table frequency_curve(const Frame& counts, const CapReplayOptions& options,
                      const Context& caller_context) {
  api::validate_options(options);
  if (options.input.segments) throw_requires_impressions("segments");
  if (options.split) throw_requires_impressions("split");
  if (options.campaign_start.index() != 0) throw_requires_impressions("campaign_start");
  override_counting({}, options.counting, [](const char* name, const auto&... /*change*/) {
    throw_requires_impressions(name);
  });
  return api::run_call(caller_context, [&](const Context& context) {
    return capping::compute_aggregated_curve(counts, options.input.columns, options.by,
                                             api::make_price_lists(options.prices), context);
  });
}

}  // namespace adsegment
