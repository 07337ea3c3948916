#include "bindings/common/arguments.hpp"

#include "adsegment/common/error.hpp"
#include "api/validation.hpp"
#include "common/format.hpp"

namespace adsegment::bindings {
namespace {

std::string describe_argument(const Argument& argument) {
  if (const auto* column = std::get_if<Column>(&argument)) return api::describe_column(*column);
  if (const auto* archive = std::get_if<serialization::Archive>(&argument))
    return "an object of kind " + quote_text(serialization::read_archive_kind(*archive));
  return std::holds_alternative<Frame>(argument) ? "a table" : "a sparse matrix";
}

}  // namespace

void Arguments::throw_invalid(const std::string& name, const std::string& expected) const {
  if (!contains(name)) throw InputError("`" + name + "` is missing. Give " + expected + ".");
  api::throw_invalid_argument(name, expected, describe_argument(values_.at(name)));
}

}  // namespace adsegment::bindings
