#include "columns.hpp"

namespace adsegment::python {
namespace {

py::object from_values(const Texts& texts) {
  return get_wire_class("Texts")(to_numpy(texts.offsets), to_numpy(texts.items));
}

template <class T>
py::object from_values(const Array<T>& numbers) {
  return to_numpy(numbers);
}

}  // namespace

Column to_column(const py::handle& column) {
  Column converted;
  const py::object values = column.attr("values");
  if (py::isinstance(values, get_wire_class("Texts"))) {
    converted = Texts{{to_array<Index>(values.attr("starts")), to_bytes(values.attr("data"))}};
  } else if (py::isinstance<py::array_t<std::int32_t>>(values)) {
    converted = to_array<std::int32_t>(values);
  } else if (py::isinstance<py::array_t<std::int64_t>>(values)) {
    converted = to_array<std::int64_t>(values);
  } else {
    converted = to_array<double>(values);
  }
  if (!column.attr("codes").is_none())
    converted.codes = to_array<std::int32_t>(column.attr("codes"));
  converted.type = column.attr("type").cast<std::string>();
  converted.is_categorical = column.attr("categorical").cast<bool>();
  return converted;
}

py::object from_table(const Table& table) {
  const py::dict columns;
  for (const auto& [name, column] : table.get_columns())
    columns[name.c_str()] = from_column(column);
  return get_wire_class("Table")(columns);
}

py::object from_column(const Column& column) {
  return get_wire_class("Column")(
      std::visit([](const auto& values) { return from_values(values); }, column.values),
      column.type, column.codes ? py::object(to_numpy(*column.codes)) : py::none(),
      column.is_categorical);
}

}  // namespace adsegment::python
