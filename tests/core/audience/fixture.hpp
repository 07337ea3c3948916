#pragma once

#include <optional>
#include <utility>

#include "audience/read_audience.hpp"
#include "inputs.hpp"

namespace adsegment::audience {

class AudienceTest : public CoreTest {
 protected:
  PartitionedAudience read_tables(Frame events, Frame behaviour,
                                  std::optional<double> split = std::nullopt) {
    UserTables input{
        std::move(events), std::move(behaviour), {}, {}, read_default_unknown_users(), {}};
    if (split) input.split = Field{Numbers{*split}, "`split`", {}};
    return read_audience(input, {}, context);
  }
};

// Returns "user ad: clicks/impressions" for each exposure of an in-memory `audience`.
inline Strings format_exposures(const PartitionedAudience& audience) {
  const Events& events = audience.partitions.local_value.events;
  Strings rows;
  for (Index user = 0; user < events.users.size(); ++user) {
    for (const Exposure& exposure : events.by_user[user]) {
      rows.push_back(events.users.format_id(user) + " " + events.ads.format_id(exposure.ad) + ": " +
                     format_integer(exposure.clicks) + "/" + format_integer(exposure.impressions));
    }
  }
  return rows;
}

// Returns "user token: count" for each token of each document.
inline Strings format_documents(const Corpus& corpus) {
  Strings rows;
  for (Index user = 0; user < corpus.users.size(); ++user) {
    for (const auto [token, count] : corpus.documents[user]) {
      rows.push_back(corpus.users.format_id(user) + " " +
                     corpus.vocabulary.tokens.format_id(token) + ": " + format_number(count));
    }
  }
  return rows;
}

inline Strings format_documents(const PartitionedAudience& audience) {
  return format_documents(audience.partitions.local_value.corpus);
}

}  // namespace adsegment::audience
