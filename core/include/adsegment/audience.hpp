// Audience construction and cleaning. adsegment.hpp has the contract that all functions share.
#pragma once

#include <concepts>
#include <utility>
#include <variant>

#include "adsegment/audience/options.hpp"
#include "adsegment/common/context.hpp"
#include "adsegment/common/handle.hpp"
#include "adsegment/table/table.hpp"

namespace adsegment {

namespace audience {
struct PartitionedAudience;
}

// Users with their token counts and ad clicks.
class Audience : public Handle<audience::PartitionedAudience> {
 public:
  using Handle::Handle;

  Index get_user_count() const;
  Index get_ad_count() const;
  Index get_token_count() const;
  // Returns the dropped counts. Columns: rule, users, ads, rows, behaviour_rows.
  Table get_removed() const;
  Strings format_summary() const;
};

// A table with the columns user and token (or text, which requires a Tokenizer service) and
// optionally count, time and query; a matrix of users by tokens; or none.
using Behaviour = std::variant<std::monostate, Frame, SparseMatrix>;

// The users that a model is fitted on or applied to: an Audience, or anything that converts to
// Behaviour. `input` and `other_data` do not apply to an Audience.
struct Users {
  using Data = std::variant<std::monostate, Audience, Frame, SparseMatrix>;

  template <std::convertible_to<Data> Source>
  Users(Source source, InputOptions input_options = {}, UserDataOptions data_options = {})
      : data(std::move(source)),
        input(std::move(input_options)),
        other_data(std::move(data_options)) {}

  Data data;
  InputOptions input;
  UserDataOptions other_data;
};

// Builds an audience from a click log and, optionally, users' behaviour and attributes.
// - `events`: the columns user, ad and clicks, and optionally impressions, time, cost and stratum.
// Time is required if there is no behaviour and no attributes.
// - `behaviour`: must have at least one user in common with `events`.
Audience as_audience(const Frame& events, const Behaviour& behaviour = {},
                     const AudienceOptions& options = {}, const Context& context = Context());

// Drops click robots, outlying clickers and, optionally, low-activity users and rare ads.
// - `audience`: must have at least one impression left after cleaning.
Audience clean_audience(const Audience& audience, const CleaningOptions& options = {},
                        const Context& context = Context());

}  // namespace adsegment
