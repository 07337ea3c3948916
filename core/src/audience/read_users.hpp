// Reads the users to which a model is fitted or applied. They have no evaluated events.
#pragma once

#include "audience/read_audience.hpp"

namespace adsegment::audience {

// The inputs that a model was fitted with. The default is that of a model yet to be fitted.
struct ModelInputs {
  // See Vocabulary.
  std::string pattern;
  TokenSources sources = {};
  // The attributes that are features.
  AttributeSchema attributes = {};
  // The split of a model with history features, as one time. Otherwise empty.
  Times split = {};
  bool has_history_cost = false;
};

// Reads `tables` as the model's were read, with all of `tables.events` as history. If
// `tables.split` is set, rows from then on are dropped. Reports dropped rows, and tables that the
// model was fitted with but that are absent. Throws InputError for a table that the model cannot
// use.
partition::Partitioned<Audience> read_users(const UserTables& tables, const ModelInputs& inputs,
                                            const Context& context);

// Reports the inputs that the model was fitted with, but that the audience of `summary` lacks.
void report_missing_inputs(const AudienceSummary& summary, const ModelInputs& inputs,
                           const Context& context);

}  // namespace adsegment::audience
