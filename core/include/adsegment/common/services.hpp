// Optional services that a host (R, Python or a C++ program) provides to the core. The core calls
// them only from the thread that called the core, and propagates their exceptions.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "adsegment/common/array.hpp"
#include "adsegment/common/resource.hpp"

namespace adsegment {

inline namespace table {
struct Column;
class Table;
}  // namespace table

inline namespace common {

class ProgressObserver {
 public:
  virtual ~ProgressObserver() = default;
  // Receives the completed `fraction` of the work. Throw an exception to cancel the call.
  virtual void report_progress(double fraction) = 0;
};

class MessageSink {
 public:
  virtual ~MessageSink() = default;
  // Receives an informational `message` that is not part of the result.
  virtual void show_message(const std::string& message) = 0;
};

class Tokenizer {
 public:
  virtual ~Tokenizer() = default;
  // Returns the space-separated words of each of `texts`: normalises (NFKC), folds case, normalises
  // again, and takes the first group of each match of the regular expression `pattern`.
  virtual Column find_words(const Column& texts, const std::string& pattern) = 0;
};

class Calendar {
 public:
  virtual ~Calendar() = default;
  // Converts ISO 8601 `texts` to seconds since the Unix epoch, or NaN.
  virtual Column parse_times(const Column& texts) = 0;
  // Returns the UTC offset in seconds of `time_zone` at each of `times`, or NaN if `time_zone` is
  // unknown.
  virtual Column get_utc_offsets(const Column& times, const std::string& time_zone) = 0;
};

class SqlConnection {
 public:
  virtual ~SqlConnection() = default;
  // Runs `sql` in DuckDB, and appends the result of a SELECT statement to `columns`. Returns the
  // database's error message if the statement fails.
  virtual std::optional<std::string> run_query(const std::string& sql,
                                               std::vector<Column>& columns) = 0;
};

class Transcoder {
 public:
  virtual ~Transcoder() = default;
  // Returns the path of a temporary UTF-8 copy of the optionally gzipped text file `path`, or an
  // empty string if the file cannot be decoded as `encoding`. The core removes the copy.
  virtual std::string copy_as_utf8(const std::string& path, const std::string& encoding) = 0;
};

class TemporaryStorage {
 public:
  virtual ~TemporaryStorage() = default;
  // Returns the existing directory in which the core creates its private temporary directories.
  virtual std::string get_temporary_directory() = 0;
};

class Learners {
 public:
  virtual ~Learners() = default;
  // Fits `learner` and stores the model under the key `stage`, replacing any earlier model. For the
  // stage "classifier", `y` is 0 or 1.
  virtual void fit(const std::string& stage, const std::string& learner, const Table& x,
                   const Column& y, int seed) = 0;
  // Returns one prediction per row of `x` from the model stored under `stage`.
  virtual Column predict(const std::string& stage, const Table& x) = 0;
};

// Each method runs the serialised `task` once per partition of the datasets named in `inputs`. A
// task emits serialised records, each addressed to a partition.
class Cluster {
 public:
  using Names = std::vector<std::string>;

  virtual ~Cluster() = default;
  // Returns a dataset in which each record stays in the partition that emitted it.
  virtual Resource map_records(const std::string& task, const Names& inputs) = 0;
  // Returns a dataset of `partition_count` partitions in which each record is in the partition it
  // is addressed to, ordered by source partition.
  virtual Resource shuffle_records(const std::string& task, const Names& inputs,
                                   Index partition_count) = 0;
  // Returns the records in partition order.
  virtual std::vector<std::string> collect_records(const std::string& task,
                                                   const Names& inputs) = 0;
  // Like shuffle_records(), but `task` runs on chunks of the columns `column_indices` of the table
  // that was passed as the argument `table_name`.
  virtual Resource partition_table(const std::string& task, const std::string& table_name,
                                   const std::vector<Index>& column_indices,
                                   Index partition_count) = 0;
};

// Each service may be null, and otherwise must outlive every Context that refers to it.
struct Services {
  ProgressObserver* progress_observer = nullptr;
  MessageSink* message_sink = nullptr;
  Tokenizer* tokenizer = nullptr;
  Calendar* calendar = nullptr;
  SqlConnection* sql_connection = nullptr;
  Transcoder* transcoder = nullptr;
  TemporaryStorage* temporary_storage = nullptr;
  Learners* learners = nullptr;
  Cluster* cluster = nullptr;
};

// Returns the Services whose interfaces `host` implements.
template <class Host>
Services make_services(Host& host) {
  const auto find_service = [&]<class Service>(Service* Services::* /*member*/) -> Service* {
    if constexpr (std::is_base_of_v<Service, Host>) return &host;
    return nullptr;
  };
  return {find_service(&Services::progress_observer),
          find_service(&Services::message_sink),
          find_service(&Services::tokenizer),
          find_service(&Services::calendar),
          find_service(&Services::sql_connection),
          find_service(&Services::transcoder),
          find_service(&Services::temporary_storage),
          find_service(&Services::learners),
          find_service(&Services::cluster)};
}

}  // namespace common
}  // namespace adsegment
