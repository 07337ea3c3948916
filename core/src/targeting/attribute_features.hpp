// Features of user attributes. A category has one indicator. A number has a piecewise linear basis,
// with one feature per knot, so that its effect need not be monotonic. A missing value has none.
#pragma once

#include <vector>

#include "audience/attributes.hpp"
#include "targeting/term.hpp"

namespace adsegment::targeting {

struct AttributeLayout {
  audience::AttributeSchema schema;
  // The keys (see audience::AttributeValue) that have features.
  Dictionary keys;
  // Each key's knots, ascending. An item's index is its feature. A category has the one knot 1.
  RaggedArray<float> knots;

  Index size() const { return knots.items.size(); }
  void validate_fields(const Validator& validator) const;
  // Appends the features of `value` of the key with code `key`, numbered from `first_feature`.
  void append_terms(Code key, float value, Index first_feature, std::vector<Term>& terms) const;

  template <class Self, class Visit>
  static void visit_fields(Self& self, Visit& visit) {
    visit("schema", self.schema);
    visit("keys", self.keys);
    visit("knots", self.knots);
  }
};

// Selects the keys that at least `min_users` users have, and puts the knots at quantiles.
AttributeLayout build_attribute_layout(const audience::Attributes& attributes, Index min_users,
                                       const Context& context);

}  // namespace adsegment::targeting
