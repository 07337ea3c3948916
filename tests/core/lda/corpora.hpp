#pragma once

#include "audience/behaviour.hpp"
#include "simulation/search_log.hpp"
#include "support.hpp"

namespace adsegment::lda {

inline audience::Corpus make_corpus(const Table& behaviour, const Context& context) {
  audience::Removals removals;
  return audience::aggregate_behaviour(
      audience::read_behaviour_rows(audience::make_behaviour_reader(behaviour, {}), {}, "",
                                    removals, context),
      context);
}

inline audience::Corpus simulate_corpus(Index user_count, Index interest_count,
                                        const Context& context) {
  return make_corpus(simulation::generate_search_log(
                         user_count, {.interests = interest_count, .ads = 1, .signal = 0}, context)
                         .behaviour,
                     context);
}

}  // namespace adsegment::lda
