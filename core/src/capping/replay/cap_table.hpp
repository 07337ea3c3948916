// User-supplied caps.
#pragma once

#include "capping/replay/replay.hpp"

namespace adsegment::capping {

// Reads `field` as caps. Throws InputError unless each value is a non-negative integer or infinity.
Array<double> read_caps(const Field& field, const Context& context);

// Replays `log` under the caps in `table`, which has the column "cap" and any of "user", "campaign"
// and the features of `log`. A pair that matches no row is uncapped.
KeyedSums<ReplaySum> replay_cap_table(const PartitionedLog& log, const Frame& table,
                                      const ReplayOptions& options, const Breakdown& by,
                                      const Context& context);

}  // namespace adsegment::capping
