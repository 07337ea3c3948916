// Names that a user gives to a model's segments.
#pragma once

#include <optional>
#include <string>

#include "lda/model.hpp"
#include "table/field.hpp"

namespace adsegment::lda {

// Returns `model` with `names[i]` as the name of `segments[i]`. `segments` holds numbers or current
// names. If it is unset, `names` must have one element per segment. Throws InputError unless every
// name is non-empty and the resulting names are distinct.
LdaModel rename_segments(LdaModel model, const std::optional<Field>& segments, const Field& names,
                         const Context& context);

// Returns the name of `segment`, or "Segment 3" if it has none.
std::string get_segment_name(const LdaModel& model, Index segment);

// If `model` has names, inserts a column "name" after the column "segment" of `table`.
Table add_segment_names(Table table, const LdaModel& model);

}  // namespace adsegment::lda
