// The entire public API. Functions and options have the same names, defaults and results as in the
// R and Python packages. docs/cpp.md is the introduction.
//
// Every function has this contract:
// - `options` is validated before any work starts. Each option struct documents its members.
// - `context` supplies the thread count and the optional services, and receives messages and
//   progress. A context may be reused, also after a call has failed.
// - Invalid input and failed allocations throw InputError. An exception from a service propagates,
//   and Context::cancel() makes the call throw Context::Cancelled.
#pragma once

#include "adsegment/audience.hpp"
#include "adsegment/caps.hpp"
#include "adsegment/common/error.hpp"
#include "adsegment/common/version.hpp"
#include "adsegment/impression_log.hpp"
#include "adsegment/lda.hpp"
#include "adsegment/plan.hpp"
#include "adsegment/saving.hpp"
#include "adsegment/simulation.hpp"
#include "adsegment/study.hpp"
#include "adsegment/user_table.hpp"
