// A user's history: the events before the split, as totals by ad and as tokens.
#pragma once

#include <cstdint>
#include <string>
#include <tuple>
#include <utility>
#include <vector>

#include "audience/corpus.hpp"
#include "audience/events.hpp"
#include "audience/user_items.hpp"

namespace adsegment::audience {

// The totals of one user and one ad before `History::end_time`.
struct PastExposure {
  Code ad;
  std::int32_t impressions;
  std::int32_t clicks;
  std::int32_t row_count;
  float cost;
  // The time from the last impression and the last click to `History::end_time`. `click_age` is 0
  // if `clicks` is 0.
  float age;
  float click_age;

  static constexpr std::tuple kStoredMembers{&PastExposure::ad,       &PastExposure::impressions,
                                             &PastExposure::clicks,   &PastExposure::row_count,
                                             &PastExposure::cost,     &PastExposure::age,
                                             &PastExposure::click_age};
};

struct History {
  // `exposures.ids` holds the ads. Each user's exposures are sorted by ad code.
  UserItems<PastExposure> exposures;
  double end_time = 0;
  bool times_are_timestamps = true;

  template <class Self, class Visit>
  static void visit_fields(Self& self, Visit& visit) {
    visit("exposures", self.exposures);
    visit("end_time", self.end_time);
    visit("are_timestamps", self.times_are_timestamps);
  }
};

// The name and values of each column of `token_columns`, parallel to the event rows.
using TokenColumns = std::vector<std::pair<std::string, Ids>>;

// Reads the columns `names`, which must have no role in `reader`.
TokenColumns read_token_columns(const TableReader& reader, const Strings& names,
                                const Context& context);

// Sums the `rows` whose time precedes `end_time` by user and ad.
History aggregate_history(const EventRows& rows, const Times& times, double end_time,
                          const Context& context);

// Returns the tokens "ad=ID", "clicked=ID" and "COLUMN=VALUE" of the `rows` whose time precedes
// `end_time`, or of all rows if `times` is empty.
Corpus build_history_tokens(const EventRows& rows, const TokenColumns& columns, const Times& times,
                            double end_time, const Context& context);

// Returns `corpus` without the tokens of build_history_tokens().
Corpus drop_history_tokens(Corpus corpus, const Context& context);

}  // namespace adsegment::audience
