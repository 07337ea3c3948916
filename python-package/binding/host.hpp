// Forwards each service to the method of the same name of an adsegment._host.Host.
#pragma once

#include <pybind11/stl.h>

#include "adsegment/common/services.hpp"
#include "columns.hpp"

namespace adsegment::python {

class PythonHost final : public ProgressObserver,
                         public MessageSink,
                         public Tokenizer,
                         public Calendar,
                         public SqlConnection,
                         public Transcoder,
                         public TemporaryStorage,
                         public Learners,
                         public Cluster {
 public:
  explicit PythonHost(py::handle host) : host_(host) {}

  void report_progress(double fraction) override {
    const py::gil_scoped_acquire lock;
    if (PyErr_CheckSignals() != 0) throw py::error_already_set();
    host_.attr("report_progress")(fraction);
  }
  void show_message(const std::string& message) override {
    const py::gil_scoped_acquire lock;
    host_.attr("show_message")(message);
  }
  Column find_words(const Column& texts, const std::string& pattern) override {
    const py::gil_scoped_acquire lock;
    return to_column(host_.attr("find_words")(from_column(texts), pattern));
  }
  Column parse_times(const Column& texts) override {
    const py::gil_scoped_acquire lock;
    return to_column(host_.attr("parse_times")(from_column(texts)));
  }
  Column get_utc_offsets(const Column& times, const std::string& time_zone) override {
    const py::gil_scoped_acquire lock;
    return to_column(host_.attr("get_utc_offsets")(from_column(times), time_zone));
  }
  std::optional<std::string> run_query(const std::string& sql,
                                       std::vector<Column>& columns) override {
    const py::gil_scoped_acquire lock;
    const py::object result = host_.attr("run_query")(sql);
    if (py::isinstance<py::str>(result)) return result.cast<std::string>();
    for (const py::handle column : result) columns.push_back(to_column(column));
    return std::nullopt;
  }
  std::string copy_as_utf8(const std::string& path, const std::string& encoding) override {
    const py::gil_scoped_acquire lock;
    return host_.attr("copy_as_utf8")(path, encoding).cast<std::string>();
  }
  std::string get_temporary_directory() override {
    const py::gil_scoped_acquire lock;
    return host_.attr("get_temporary_directory")().cast<std::string>();
  }
  void fit(const std::string& stage, const std::string& learner, const Table& x, const Column& y,
           int seed) override {
    const py::gil_scoped_acquire lock;
    host_.attr("learners").attr("fit")(stage, learner, from_table(x), from_column(y), seed);
  }
  Column predict(const std::string& stage, const Table& x) override {
    const py::gil_scoped_acquire lock;
    return to_column(host_.attr("learners").attr("predict")(stage, from_table(x)));
  }
  Resource map_records(const std::string& task, const Names& inputs) override {
    const py::gil_scoped_acquire lock;
    return to_resource(host_.attr("cluster").attr("map_records")(py::bytes(task), inputs));
  }
  Resource shuffle_records(const std::string& task, const Names& inputs,
                           Index partition_count) override {
    const py::gil_scoped_acquire lock;
    return to_resource(
        host_.attr("cluster").attr("shuffle_records")(py::bytes(task), inputs, partition_count));
  }
  std::vector<std::string> collect_records(const std::string& task, const Names& inputs) override {
    const py::gil_scoped_acquire lock;
    return host_.attr("cluster")
        .attr("collect_records")(py::bytes(task), inputs)
        .cast<std::vector<std::string>>();
  }
  Resource partition_table(const std::string& task, const std::string& table_name,
                           const std::vector<Index>& column_indices,
                           Index partition_count) override {
    const py::gil_scoped_acquire lock;
    return to_resource(host_.attr("cluster").attr("partition_table")(
        py::bytes(task), table_name, column_indices, partition_count));
  }

 private:
  static Resource to_resource(const py::object& dataset) {
    return {dataset.attr("name").cast<std::string>(), to_owner(dataset)};
  }

  py::handle host_;
};

}  // namespace adsegment::python
