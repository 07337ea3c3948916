// The adsegment._core module. Its single function converts the arguments, calls the core and
// converts the result.
#include <pybind11/stl.h>

#include "bindings/common/call.hpp"
#include "bindings/common/snapshot.hpp"
#include "columns.hpp"
#include "host.hpp"

namespace adsegment::python {
namespace {

std::optional<Column> to_optional_column(const py::handle& column) {
  return column.is_none() ? std::nullopt : std::optional(to_column(column));
}

// The result borrows `value`, which the caller's argument dictionary keeps alive.
bindings::Argument to_argument(py::handle value) {
  if (py::isinstance(value, get_wire_class("Column"))) return to_column(value);
  if (py::isinstance(value, get_wire_class("Frame"))) {
    return Frame{value.attr("names").cast<Strings>(), [value](Index i) {
                   const py::gil_scoped_acquire lock;
                   return to_column(value.attr("fetch")(i));
                 }};
  }
  if (py::isinstance(value, get_wire_class("SparseMatrix"))) {
    return SparseMatrix{value.attr("rows").cast<Index>(),
                        value.attr("columns").cast<Index>(),
                        value.attr("by_row").cast<bool>(),
                        to_column(value.attr("starts")),
                        to_column(value.attr("indices")),
                        to_column(value.attr("values")),
                        to_optional_column(value.attr("row_names")),
                        to_optional_column(value.attr("column_names"))};
  }
  serialization::Archive archive;
  for (const auto [key, bytes] : value.attr("arrays").cast<py::dict>())
    archive.arrays[key.cast<std::string>()] = to_bytes(bytes);
  for (const auto [name, owner] : value.attr("owners").cast<py::dict>()) {
    archive.resource_owners[name.cast<std::string>()] =
        *owner.cast<py::capsule>().get_pointer<std::shared_ptr<const void>>();
  }
  if (const py::object snapshot = value.attr("snapshot"); !snapshot.is_none()) {
    archive.is_trusted = bindings::is_unmodified(
        archive, *snapshot.cast<py::capsule>().get_pointer<bindings::Snapshot>());
  }
  return archive;
}

py::object from_result(std::monostate /*empty*/) { return py::none(); }
py::object from_result(const Column& column) { return from_column(column); }
py::object from_result(const bindings::Scalar& scalar) {
  return get_wire_class("Scalar")(from_column(scalar.column));
}
py::object from_result(const Table& table) { return from_table(table); }

py::object from_result(const Matrix& matrix) {
  return get_wire_class("Matrix")(matrix.row_count, to_numpy(matrix.values),
                                  from_column(matrix.column_names));
}

py::object from_result(const bindings::Object& object) {
  const py::dict arrays;
  for (const auto& [key, bytes] : object.state.arrays) arrays[key.c_str()] = to_numpy(bytes);
  const py::dict owners;
  for (const auto& [name, owner] : object.state.resource_owners)
    owners[name.c_str()] = to_capsule(owner);
  const py::dict members;
  for (const auto& [name, member] : object.members) {
    members[name.c_str()] =
        std::visit([](const auto& value) { return from_result(value); }, member);
  }
  const py::object snapshot = bindings::needs_snapshot(object.state)
                                  ? py::object(to_capsule(object.state.arrays))
                                  : py::none();
  return get_wire_class("Object")(serialization::read_archive_kind(object.state),
                                  get_wire_class("State")(arrays, owners, snapshot),
                                  object.description, members);
}

py::object call_core(const std::string& function, const py::dict& values, py::handle callbacks) {
  bindings::Arguments arguments;
  for (const auto [name, value] : values)
    arguments.set(name.cast<std::string>(), to_argument(value));
  PythonHost host(callbacks);
  bindings::Result result;
  {
    const py::gil_scoped_release unlock;
    result = bindings::call(function, arguments, make_services(host));
  }
  return std::visit([](const auto& value) { return from_result(value); }, result);
}

}  // namespace
}  // namespace adsegment::python

PYBIND11_MODULE(_core, module) {
  const auto error =
      pybind11::register_exception<adsegment::InputError>(module, "InputError", PyExc_ValueError);
  error.attr("__module__") = "adsegment";
  error.attr("__doc__") = "A problem with the input. The message says where, and what to do.";
  module.def("call", &adsegment::python::call_core);
}
