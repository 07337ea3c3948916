#include "evaluation/checkpoint.hpp"

#include <filesystem>
#include <utility>

#include "adsegment/common/error.hpp"
#include "adsegment/common/version.hpp"
#include "common/path.hpp"
#include "serialization/archive_file.hpp"
#include "serialization/fingerprint.hpp"

namespace adsegment::evaluation {
namespace {

namespace fs = std::filesystem;

struct CheckpointRecord {
  static constexpr const char* kKind = "checkpoint";

  std::uint64_t key = 0;
  FoldModels models;

  template <class Self, class Visit>
  static void visit_fields(Self& self, Visit& visit) {
    visit("key", self.key);
    visit("models", self.models);
  }
};

// Clears the source type of the ids in `corpus`, which does not affect results.
audience::Corpus strip_id_types(audience::Corpus corpus) {
  for (Dictionary* ids : {&corpus.users, &corpus.vocabulary.tokens}) {
    ids->type.clear();
    ids->is_categorical = false;
  }
  return corpus;
}

}  // namespace

Checkpoint::Checkpoint(std::string directory, const audience::Corpus& corpus,
                       const FoldFitOptions& fit_options)
    : directory_(std::move(directory)),
      user_count_(corpus.users.size()),
      token_count_(corpus.vocabulary.tokens.size()),
      fit_options_(fit_options),
      data_key_(serialization::compute_fingerprint(std::string(kVersion), strip_id_types(corpus),
                                                   fit_options)) {
  std::error_code error;
  fs::create_directories(to_path(directory_), error);
  if (error) {
    throw InputError("Cannot create the directory " + quote_text(directory_) + ": " +
                     error.message() + ". Set `checkpoint` to a writable directory.");
  }
}

void Checkpoint::validate_shape(const Validator& validator, const FoldModels& models,
                                Index k) const {
  const Index fold_count = fit_options_.fold_options.fold_count;
  const bool is_sample = fit_options_.is_sample;
  models.segmentation.validate_shape(validator.enter_member("segmentation"), k, fold_count,
                                     is_sample ? 0 : user_count_);
  validator.check_length("topics", std::ssize(models.topics), is_sample ? fold_count : 0,
                         "the model count");
  for (const lda::Topics& topics : models.topics) {
    validator.check_length("topics.alpha", topics.size(), k, "k");
    validator.check_length("topics.counts", topics.by_token.size(), token_count_,
                           "the token count");
  }
}

std::uint64_t Checkpoint::compute_key(const lda::LdaSettings& settings) const {
  return serialization::compute_fingerprint(data_key_, settings);
}

std::string Checkpoint::get_path(const lda::LdaSettings& settings) const {
  const std::string name =
      "k" + std::to_string(settings.k) + "-" + std::to_string(compute_key(settings));
  return to_utf8(to_path(directory_) / (name + ".adseg"));
}

std::optional<FoldModels> Checkpoint::load(const lda::LdaSettings& settings,
                                           const Context& context) const {
  std::error_code ignored_error;
  if (!fs::exists(to_path(get_path(settings)), ignored_error)) return std::nullopt;
  try {
    const auto record = serialization::unpack_object<CheckpointRecord>(
        serialization::load_archive(get_path(settings)));
    const Validator validator(CheckpointRecord::kKind);
    validator.check_condition("key", record.key == compute_key(settings),
                              "differs from the key of the settings");
    validate_shape(validator.enter_member("models"), record.models, settings.k);
    return record.models;
  } catch (const InputError&) {
    context.show_message("The checkpoint " + quote_text(get_path(settings)) +
                         " is corrupt, so k = " + std::to_string(settings.k) +
                         " is computed again.");
    return std::nullopt;
  }
}

void Checkpoint::save(const lda::LdaSettings& settings, const FoldModels& models) const {
  serialization::save_archive(
      serialization::pack_object(CheckpointRecord{compute_key(settings), models}),
      get_path(settings));
}

}  // namespace adsegment::evaluation
