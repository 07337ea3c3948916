#pragma once

#include <optional>
#include <vector>

#include "adsegment/common/array.hpp"

namespace adsegment::capping {

// The distribution over pairs of the highest count that each pair reached. Additive over users.
class PeakCounts {
 public:
  void add_pair(Index peak_count);
  PeakCounts& operator+=(const PeakCounts& other);

  Index get_max_count() const { return max_count_; }
  // Returns the cap that was in force while the log was written, if there is evidence of one: a
  // count that many pairs reach and almost none exceed. Ad servers let a few pairs exceed a cap.
  std::optional<Index> find_logged_cap() const;

  template <class Self, class Visit>
  static void visit_fields(Self& self, Visit& visit) {
    visit("pair_counts", self.pair_counts_);
    visit("max_count", self.max_count_);
  }

 private:
  // Indexed by peak count. The last possible element aggregates all higher counts.
  std::vector<Index> pair_counts_;
  Index max_count_ = 0;
};

// The highest caps whose effect a log shows.
struct CapSupport {
  // For all campaigns together.
  Index max_cap = 1;
  // For each campaign: its logged cap if it had one, and otherwise `max_cap`.
  std::vector<Index> campaign_max_caps;
  // For each campaign: its logged cap if it had one, and otherwise its own highest count.
  std::vector<Index> campaign_max_counts;
};

CapSupport find_cap_support(const std::vector<PeakCounts>& campaigns);

}  // namespace adsegment::capping
