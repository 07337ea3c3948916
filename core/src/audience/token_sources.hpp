#pragma once

#include "adsegment/table/texts.hpp"
#include "common/format.hpp"

namespace adsegment::audience {

// The columns of an attributes table by type. Text and categorical columns hold categories.
struct AttributeSchema {
  Strings numeric_columns;
  Strings categorical_columns;

  bool empty() const { return numeric_columns.empty() && categorical_columns.empty(); }

  template <class Self, class Visit>
  static void visit_fields(Self& self, Visit& visit) {
    visit("numeric", self.numeric_columns);
    visit("categorical", self.categorical_columns);
  }
};

// The input tables from which a corpus has its tokens.
struct TokenSources {
  bool has_behaviour = true;
  bool has_history = false;
  // The columns of the events whose values in the history are tokens.
  Strings token_columns;
  // Attributes are tokens only if there is no other source. Otherwise this is empty.
  AttributeSchema attributes;

  template <class Self, class Visit>
  static void visit_fields(Self& self, Visit& visit) {
    visit("behaviour", self.has_behaviour);
    visit("history", self.has_history);
    visit("token_columns", self.token_columns);
    visit("attributes", self.attributes);
  }
};

}  // namespace adsegment::audience
