#pragma once

#include <cstdint>
#include <optional>
#include <string>

#include "audience/corpus.hpp"
#include "evaluation/segmentation.hpp"

namespace adsegment::evaluation {

// A directory with one file per completed k of a cross-validation. Each file name is a hash of all
// inputs to the segmentation, so files from other data, settings or versions are never loaded.
class Checkpoint {
 public:
  // Creates `directory`. Throws InputError on failure.
  Checkpoint(std::string directory, const audience::Corpus& corpus,
             const FoldFitOptions& fit_options);

  // Returns nullopt if the file for `settings` is missing or corrupt. Reports corruption to `host`.
  std::optional<FoldModels> load(const lda::LdaSettings& settings, const Context& context) const;
  void save(const lda::LdaSettings& settings, const FoldModels& models) const;

 private:
  void validate_shape(const Validator& validator, const FoldModels& models, Index k) const;
  std::uint64_t compute_key(const lda::LdaSettings& settings) const;
  std::string get_path(const lda::LdaSettings& settings) const;

  std::string directory_;
  Index user_count_;
  Index token_count_;
  FoldFitOptions fit_options_;
  std::uint64_t data_key_;
};

}  // namespace adsegment::evaluation
