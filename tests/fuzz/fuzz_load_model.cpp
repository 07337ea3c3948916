// A libFuzzer target. Each input must either be rejected with InputError or load as a model that
// every function can use. Random bytes would fail the checksum, so the mutator recomputes it.
#include <cstdlib>
#include <iostream>
#include <iterator>

#include "bindings/caller.hpp"
#include "capping/policy/policy.hpp"
#include "common/random.hpp"
#include "serialization/archive_file.hpp"
#include "targeting/plan.hpp"
#include "temporary_directory.hpp"

extern "C" std::size_t LLVMFuzzerMutate(std::uint8_t* data, std::size_t size, std::size_t max_size);

namespace adsegment {
namespace {

using bindings::ApiCaller;
using bindings::Values;

void check_invariant(bool condition, const char* description) {
  if (condition) return;
  std::cerr << "Invariant violated: " << description << '\n';
  std::abort();
}

// Small seed models of every kind, and an impression log to apply policies to.
struct SeedCorpus {
  SeedCorpus() {
    ApiCaller caller(1);
    const bindings::Object search = caller.call_for_object(
        "simulate_search_log", {{"users", 30}, {"interests", 2}, {"ads", 3}});
    const bindings::Object audience = caller.call_for_object(
        "as_audience", {{"events", get_member_table(search, "events")},
                        {"behaviour", get_member_table(search, "behaviour")}});
    const Table impressions = get_member_table(
        caller.call_for_object("simulate_display_log", {{"users", 60}}), "impressions");
    log = caller.call_for_object("as_impression_log", {{"impressions", impressions}});
    segments =
        Table().add_column("user", Numbers{1, 2, 3}).add_column("segment", Strings{"a", "b", "b"});

    const auto add_model = [&](const char* function, const Values& values) {
      models.push_back(caller.call_for_object(function, values).state);
    };
    for (const char* method : {"gibbs", "online", "variational"})
      add_model("fit_lda", {{"x", audience}, {"k", method[0] == 'g' ? 40 : 3}, {"method", method}});
    add_model("plan_targeting", {{"audience", audience}, {"k", 2}, {"folds", 2}, {"reach", 0.5}});
    add_model("fit_caps",
              bindings::add_prices({{"log", log}, {"method", "static"}, {"per", "day"}}));
    add_model("fit_caps", bindings::add_prices({{"log", log},
                                                {"method", "profit"},
                                                {"features", Strings{"true_ctr", "ad_format"}},
                                                {"segments", segments}}));
  }

  std::vector<serialization::Archive> models;
  bindings::Object log;
  Table segments;
};

const SeedCorpus& get_seed_corpus() {
  static const SeedCorpus corpus;
  return corpus;
}

void check_range(const Column& column, double low, double high, const char* description) {
  for (const double value : to_numbers(column))
    check_invariant(value >= low && value <= high, description);
}

void exercise_topic_model(ApiCaller& caller, const bindings::Object& model) {
  // Uses tokens from the vocabulary of `model`, so that scoring does not discard them as unknown.
  const Table top_tokens = caller.call_for_table("segment_tokens", {{"model", model}, {"n", 6}});
  const Table users =
      Table().add_column("user", top_tokens["segment"]).add_column("token", top_tokens["token"]);
  const Values values{{"model", model}, {"x", users}};
  caller.call_function("topic_matrix", {{"model", model}});
  caller.call_function("as_chart", {{"x", model}, {"type", "tokens"}});
  check_range(caller.call_for_table("assign_segments", values)["segment"], 0, 4'096,
              "segment is in [0, 4096]");
  check_range(caller.call_for_table("memberships", values)["weight"], 0, 1.01,
              "weight is in [0, 1]");
  if (serialization::read_archive_kind(model.state) == targeting::Plan::kKind) {
    const Table scores =
        caller.call_for_table("score_users", {{"plan", model}, {"behaviour", users}});
    check_range(scores["score"], 0, 1, "score is in [0, 1]");
    caller.call_function("as_chart", {{"x", model}, {"x.gains", get_member_table(model, "gains")}});
  } else {
    caller.call_function("update_lda", {{"model", model}, {"x", users}, {"iterations", 1}});
  }
  caller.call_function("perplexity", values);
}

void exercise_policy(ApiCaller& caller, const bindings::Object& policy) {
  const Values inputs{{"log", get_seed_corpus().log}, {"segments", get_seed_corpus().segments}};
  Values prediction = inputs;
  prediction.emplace("policy", policy);
  check_range(caller.call_for_table("predict_caps", prediction)["cap"], 0, capping::kNoCap,
              "cap is non-negative");
  Values replay = bindings::add_prices(inputs);
  replay.emplace("cap", policy);
  caller.call_function("replay_cap", replay);
}

void load_and_exercise_model(std::string_view bytes) {
  static const TemporaryDirectory directory;
  ApiCaller caller(1);
  try {
    const bindings::Object model =
        caller.call_for_object("load_model", {{"path", directory.write_file("model", bytes)}});
    for (const std::string& line : model.description)
      check_invariant(is_valid_text(line), "description is valid text");
    serialization::read_archive_kind(model.state) == capping::Policy::kKind
        ? exercise_policy(caller, model)
        : exercise_topic_model(caller, model);
  } catch (const InputError& error) {
    check_invariant(is_valid_text(error.what()), "error message is valid text");
  }
}

std::string mutate_bytes(std::string bytes, std::size_t max_growth) {
  const std::size_t size = bytes.size();
  bytes.resize(std::max<std::size_t>(size + max_growth, 1));
  bytes.resize(LLVMFuzzerMutate(reinterpret_cast<std::uint8_t*>(bytes.data()), size, bytes.size()));
  return bytes;
}

// Recomputes the topic totals in `archive`. Validation requires the totals to match the counts,
// and would otherwise reject almost every mutation of either array.
void recompute_topic_totals(serialization::Archive& archive) {
  const std::string name = serialization::read_archive_kind(archive) == targeting::Plan::kKind
                               ? "model.topics"
                               : "topics";
  lda::Topics topics;
  serialization::Loader(archive, "")(name, topics);
  const auto is_out_of_range = [&](lda::TopicCount entry) {
    return entry.topic < 0 || entry.topic >= topics.size();
  };
  const RaggedArray<lda::TopicCount>& counts = topics.by_token;
  counts.validate_fields(Validator("topics"));
  if (std::any_of(counts.items.begin(), counts.items.end(), is_out_of_range)) return;
  serialization::Writer(archive, "")(name, lda::recompute_totals(topics));
}

std::string mutate_random_array(serialization::Archive archive, RandomStream& random) {
  if (archive.arrays.empty()) return "";
  Array<char>& array =
      std::next(archive.arrays.begin(), random.draw_index(std::ssize(archive.arrays)))->second;
  // Validation rejects most length changes immediately, so most mutations preserve the length.
  const bool keeps_length = random.draw_index(4) > 0;
  std::string bytes = mutate_bytes({array.begin(), array.end()}, keeps_length ? 0 : 64);
  if (keeps_length && std::ssize(bytes) < array.size())
    bytes.append(array.begin() + bytes.size(), array.end());
  array = std::vector<char>(bytes.begin(), bytes.end());
  try {
    if (random.draw_index(8) > 0) recompute_topic_totals(archive);
  } catch (const InputError&) {
    // `archive` has no loadable topics, so it is serialized without recomputing totals.
    return serialization::to_bytes(archive);
  }
  return serialization::to_bytes(archive);
}

std::string rewrite_checksum(std::string bytes) {
  constexpr std::size_t kWordSize = sizeof(std::uint64_t);
  bytes.resize((std::max(bytes.size(), kWordSize) - 1) / kWordSize * kWordSize);
  const std::uint64_t checksum = hash_bytes(bytes);
  return bytes.append(reinterpret_cast<const char*>(&checksum), kWordSize);
}

std::string generate_next_input(std::string_view bytes, RandomStream random) {
  const Index choice = random.draw_index(100);
  if (choice < 3) return mutate_bytes(std::string(bytes), 8);
  if (choice < 10) return rewrite_checksum(mutate_bytes(std::string(bytes), 64));
  const std::vector<serialization::Archive>& models = get_seed_corpus().models;
  const serialization::Archive& seed_model = models[random.draw_index(std::ssize(models))];
  try {
    return mutate_random_array(choice < 15 ? seed_model : serialization::from_bytes(bytes, ""),
                               random);
  } catch (const InputError&) {
    return mutate_random_array(seed_model, random);
  }
}

}  // namespace
}  // namespace adsegment

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  adsegment::load_and_exercise_model({reinterpret_cast<const char*>(data), size});
  return 0;
}

extern "C" std::size_t LLVMFuzzerCustomMutator(std::uint8_t* data, std::size_t size,
                                               std::size_t max_size, unsigned int seed) {
  char* bytes = reinterpret_cast<char*>(data);
  return adsegment::generate_next_input({bytes, size}, adsegment::RandomStream(seed))
      .copy(bytes, max_size);
}
