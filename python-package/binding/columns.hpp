// Zero-copy conversion of arrays and columns between NumPy and the core.
#pragma once

#include <pybind11/numpy.h>
#include <pybind11/pybind11.h>

#include "adsegment/table/table.hpp"

namespace adsegment::python {

namespace py = pybind11;

// Returns a reference to `object` that any thread may release, with or without the GIL.
inline std::shared_ptr<const void> to_owner(py::object object) {
  return {new py::object(std::move(object)), [](const py::object* reference) {
            const py::gil_scoped_acquire lock;
            delete reference;
          }};
}

// Returns a capsule that owns a copy of `value`.
template <class T>
py::capsule to_capsule(const T& value) {
  return py::capsule(new T(value), [](void* copy) { delete static_cast<T*>(copy); });
}

template <class T>
Array<T> to_array(const py::handle& values) {
  const py::array_t<T, py::array::c_style> array(py::reinterpret_borrow<py::object>(values));
  return {array.data(), array.size(), to_owner(array)};
}

// Returns a read-only view, because `values` may share memory with an object's state.
template <class T>
py::array to_numpy(const Array<T>& values) {
  py::array_t<T> array(values.size(), values.data(), to_capsule(values));
  array.attr("setflags")(py::arg("write") = false);
  return array;
}

inline Array<char> to_bytes(const py::handle& values) {
  return to_array<std::uint8_t>(values).reinterpret<char>();
}
inline py::array to_numpy(const Array<char>& bytes) {
  return to_numpy(bytes.reinterpret<std::uint8_t>());
}

// Returns the class `name` from adsegment._wire, which declares the types that the binding
// exchanges.
inline py::object get_wire_class(const char* name) {
  return py::module_::import("adsegment._wire").attr(name);
}

Column to_column(const py::handle& column);
py::object from_column(const Column& column);
py::object from_table(const Table& table);

}  // namespace adsegment::python
