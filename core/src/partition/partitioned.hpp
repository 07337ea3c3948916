// Runs a function on each partition of users, on any backend. A log in memory is a single
// partition, for which each operation is a direct call.
//
//   Index count_clicks(const ImpressionLog& log, double from, const Context& context);
//   const Index clicks = reduce_partitions<"capping.count_clicks", count_clicks>(context, log,
//   from);
//
// The function, called a step, receives one partition's value for each partitioned argument, and
// the other arguments unchanged. The first argument must be partitioned. Arguments and results must
// be serialisable. A step may be retried or run on another machine, so it must have no side
// effects. A worker finds a step by its name, which must be unique to the function and its argument
// types.
#pragma once

#include <algorithm>
#include <tuple>
#include <utility>

#include "partition/job.hpp"

namespace adsegment::partition {

// One value of type `T` per partition.
template <class T>
struct Partitioned {
  Partitioning partitioning;
  Dataset dataset;
  // The value of the single partition, if `partitioning` is in memory.
  T local_value;

  Partitioned() = default;
  Partitioned(T value) : local_value(std::move(value)) {}
  Partitioned(Partitioning value_partitioning, Dataset stored_dataset)
      : partitioning(value_partitioning), dataset(std::move(stored_dataset)) {}

  void add_to_job(JobBuilder& job) const { job.add_input(dataset); }
  static T from_task_input(TaskInput& task_input) {
    const Records records = task_input.take_input();
    if (records.size() != 1) throw_invalid_state("dataset", "one of its partitions is missing");
    return from_record<T>(records.front());
  }

  template <class Self, class Visit>
  static void visit_fields(Self& self, Visit& visit) {
    visit("spread", self.partitioning);
    if (self.partitioning.is_in_memory()) {
      visit("whole", self.local_value);
    } else {
      visit("stored", self.dataset);
    }
  }

  void validate_fields(const Validator& validator) const {
    if (partitioning.is_in_memory()) return;
    validator.check_range("spread.partitions", partitioning.partition_count, 1,
                          Partitioning::kMaxPartitions);
  }
};

// The output of a shuffle step: (destination partition, value) pairs.
template <class T>
struct ShuffleOutput : std::vector<std::pair<Index, T>> {};

// The values shuffled to each partition, ordered by source partition.
template <class T>
struct ShuffleInput {
  Partitioning partitioning;
  Dataset dataset;
  std::vector<T> local_value;

  void add_to_job(JobBuilder& job) const { job.add_input(dataset); }
  static std::vector<T> from_task_input(TaskInput& task_input) {
    std::vector<T> values;
    for (const serialization::Archive& record : task_input.take_input())
      values.push_back(from_record<T>(record));
    return values;
  }
};

// A vector of sums that is added elementwise, for example with one sum per feature or per fold.
template <class Sum>
struct ElementwiseSum {
  std::vector<Sum> elements;

  // The shorter operand is padded with zeros.
  ElementwiseSum& operator+=(const ElementwiseSum& other) {
    if (elements.size() < other.elements.size()) elements.resize(other.elements.size());
    for (Index i = 0; i < std::ssize(other.elements); ++i) elements[i] += other.elements[i];
    return *this;
  }

  template <class Self, class Visit>
  static void visit_fields(Self& self, Visit& visit) {
    visit("each", self.elements);
  }
};

// A placeholder argument that a step receives as the index of its partition.
struct PartitionIndex {
  Index local_value = 0;

  static void add_to_job(JobBuilder& /*job*/) {}
  static Index from_task_input(TaskInput& task_input) { return task_input.get_partition(); }
};

// A string literal as a template argument.
template <std::size_t kSize>
struct StepName {
  constexpr StepName(const char (&name)[kSize]) { std::copy_n(name, kSize, text); }

  // Returns this name followed by `suffix`.
  template <std::size_t kSuffixSize>
  constexpr StepName<kSize + kSuffixSize - 1> append(const char (&suffix)[kSuffixSize]) const {
    char name[kSize + kSuffixSize - 1] = {};
    std::copy_n(suffix, kSuffixSize, std::copy_n(text, kSize - 1, name));
    return name;
  }

  char text[kSize] = {};
};

namespace steps {

template <class T>
concept IsPartitioned = requires(TaskInput& task_input) { T::from_task_input(task_input); };

template <class T>
decltype(auto) get_local_value(T&& argument) {
  if constexpr (IsPartitioned<std::decay_t<T>>) {
    // NOLINTNEXTLINE(readability-redundant-parentheses): decltype(auto) must deduce a reference.
    return (std::forward<T>(argument).local_value);
  } else {
    return std::forward<T>(argument);
  }
}

template <class T>
void add_job_argument(const T& argument, JobBuilder& job) {
  if constexpr (IsPartitioned<T>) {
    argument.add_to_job(job);
  } else {
    job.add_argument(argument);
  }
}

template <class T>
auto take_step_argument(TaskInput& task_input) {
  if constexpr (IsPartitioned<T>) {
    return T::from_task_input(task_input);
  } else {
    return task_input.take_argument<T>();
  }
}

template <class T>
void emit_result(const T& result, Index partition, const Emit& emit) {
  emit(partition, to_record(result));
}

template <class T>
void emit_result(const ShuffleOutput<T>& shuffle_output, Index /*partition*/, const Emit& emit) {
  for (const auto& [partition, value] : shuffle_output) emit(partition, to_record(value));
}

template <auto kStep, class... Arguments>
void run_step(TaskInput& task_input, const Emit& emit, const Context& context) {
  const auto fan_in = task_input.take_argument<Index>();
  // Braced initialisation evaluates the arguments from left to right.
  const auto result = std::apply(
      [&](auto&&... values) { return kStep(std::forward<decltype(values)>(values)..., context); },
      std::tuple<decltype(take_step_argument<Arguments>(task_input))...>{
          take_step_argument<Arguments>(task_input)...});
  emit_result(result, task_input.get_partition() / fan_in, emit);
}

// Registers the step when the library is loaded.
template <StepName kName, StepFunction kRunStep>
inline const char* const kRegisteredName = register_step(kName.text, kRunStep);

template <class First, class... Rest>
Partitioning get_partitioning(const First& first, const Rest&... /*rest*/) {
  return first.partitioning;
}

// Returns a job that runs `kStep` on `arguments`. The results of every `fan_in` consecutive
// partitions are addressed to one destination partition.
template <StepName kName, auto kStep, class... Arguments>
Job make_job(Index fan_in, const Arguments&... arguments) {
  JobBuilder builder(kRegisteredName<kName, run_step<kStep, Arguments...>>,
                     get_partitioning(arguments...));
  builder.add_argument(fan_in);
  (add_job_argument(arguments, builder), ...);
  return builder.get_job();
}

template <auto kStep, class... Arguments>
using StepResult =
    decltype(kStep(get_local_value(std::declval<Arguments>())..., std::declval<Context>()));

template <class Sum>
Sum sum_partial_results(std::vector<Sum> sums, const Context& /*context*/) {
  for (Index i = 1; i < std::ssize(sums); ++i) sums.front() += sums[i];
  return std::move(sums.front());
}

// A cluster reduces results in a tree, so that no machine holds more than this many at once.
constexpr Index kFanIn = 32;

inline Index get_fan_in(const Partitioning& partitioning) {
  const bool is_cluster = partitioning.backend == Partitioning::Backend::kCluster;
  return is_cluster && partitioning.partition_count > kFanIn ? kFanIn : 1;
}

}  // namespace steps

// Runs `kStep` on each partition of `arguments`, and stores each result in its partition.
template <StepName kName, auto kStep, class... Arguments>
Partitioned<steps::StepResult<kStep, Arguments...>> map_partitions(const Context& context,
                                                                   Arguments&&... arguments) {
  const Partitioning partitioning = steps::get_partitioning(arguments...);
  if (partitioning.is_in_memory())
    return kStep(steps::get_local_value(std::forward<Arguments>(arguments))..., context);
  return {partitioning, steps::make_job<kName, kStep>(1, arguments...).map_records(context)};
}

// Returns the result of `kStep` for each partition. The results must together fit in local memory.
template <StepName kName, auto kStep, class... Arguments>
auto collect_partitions(const Context& context, const Arguments&... arguments) {
  using Value = steps::StepResult<kStep, const Arguments&...>;
  std::vector<Value> results;
  if (steps::get_partitioning(arguments...).is_in_memory()) {
    results.push_back(kStep(steps::get_local_value(arguments)..., context));
  } else {
    steps::make_job<kName, kStep>(1, arguments...)
        .collect_records(
            [&](const serialization::Archive& record) {
              results.push_back(from_record<Value>(record));
            },
            context);
  }
  return results;
}

// Returns the sum, by +=, of the results of `kStep`. The summation order depends only on the
// partition count.
template <StepName kName, auto kStep, class... Arguments>
steps::StepResult<kStep, const Arguments&...> reduce_partitions(const Context& context,
                                                                const Arguments&... arguments) {
  using Sum = steps::StepResult<kStep, const Arguments&...>;
  Partitioning partitioning = steps::get_partitioning(arguments...);
  if (partitioning.is_in_memory()) return kStep(steps::get_local_value(arguments)..., context);
  Job job = steps::make_job<kName, kStep>(steps::get_fan_in(partitioning), arguments...);
  Context job_context = context;
  while (steps::get_fan_in(partitioning) > 1) {
    partitioning.partition_count =
        (partitioning.partition_count + steps::kFanIn - 1) / steps::kFanIn;
    const ShuffleInput<Sum> sums{
        partitioning, job.shuffle_records(partitioning.partition_count, job_context), {}};
    job = steps::make_job<kName.append(".merge"), steps::sum_partial_results<Sum>>(
        steps::get_fan_in(partitioning), sums);
    job_context = context.make_subcontext(0);
  }
  Sum total{};
  bool is_first = true;
  const auto accumulate_record = [&](const serialization::Archive& record) {
    if (std::exchange(is_first, false)) {
      total = from_record<Sum>(record);
    } else {
      total += from_record<Sum>(record);
    }
  };
  job.collect_records(accumulate_record, job_context);
  return total;
}

// Shuffles the ShuffleOutput of `kStep` into `partition_count` partitions. `arguments` must not be
// in memory.
template <StepName kName, auto kStep, class... Arguments>
auto shuffle_partitions(const Context& context, Index partition_count,
                        const Arguments&... arguments) {
  using Value = typename steps::StepResult<kStep, const Arguments&...>::value_type::second_type;
  Partitioning partitioning = steps::get_partitioning(arguments...);
  partitioning.partition_count = partition_count;
  return ShuffleInput<Value>{
      partitioning,
      steps::make_job<kName, kStep>(1, arguments...).shuffle_records(partition_count, context),
      {}};
}

}  // namespace adsegment::partition
