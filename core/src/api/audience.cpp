#include "adsegment/audience.hpp"

#include "api/call.hpp"
#include "api/inputs.hpp"
#include "api/validation.hpp"
#include "audience/cleaning.hpp"
#include "audience/read_audience.hpp"

namespace adsegment {

Index Audience::get_user_count() const { return get_state().summary.events.user_count; }
Index Audience::get_ad_count() const { return get_state().summary.events.ads.size(); }
Index Audience::get_token_count() const { return get_state().summary.token_count; }
Table Audience::get_removed() const { return audience::to_table(get_state().summary.removals); }
Strings Audience::format_summary() const {
  return to_lines(audience::make_statements(get_state().summary));
}

Audience as_audience(const Frame& events, const Behaviour& behaviour,
                     const AudienceOptions& options, const Context& caller_context) {
  api::validate_options(options);
  return api::run_call(caller_context, [&](const Context& context) {
    const auto make_users = [&](const auto& data) {
      return Users(data, options.input, {events, options.attributes, options.split});
    };
    return api::make_handle<Audience>(
        audience::read_audience(api::make_user_tables(std::visit(make_users, behaviour), context),
                                options.token_columns, context));
  });
}

Audience clean_audience(const Audience& audience, const CleaningOptions& options,
                        const Context& caller_context) {
  api::validate_options(options);
  return api::run_call(caller_context, [&](const Context& context) {
    return api::make_handle<Audience>(
        audience::clean_audience(audience.get_state(), options, context));
  });
}

}  // namespace adsegment
