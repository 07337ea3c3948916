// Tests whether an ad server's delivery depends on clicks, as it does under retargeting or when a
// campaign stops at a click. A within-pair estimate of fatigue is then invalid.
#pragma once

#include "capping/response/response_sample.hpp"
#include "capping/response/response_terms.hpp"

namespace adsegment::capping {

struct DeliveryCheck {
  // The impressions after a pair's first click over those before it, divided by the same ratio for
  // all views with a similar exposure number, gap and time. NaN if it is undefined.
  double ratio = kMissing;
  // Whether `ratio` differs from 1 both materially and significantly.
  bool depends_on_clicks = false;
};

DeliveryCheck check_delivery(const ResponseSample& sample, const CalendarRange& range);

}  // namespace adsegment::capping
