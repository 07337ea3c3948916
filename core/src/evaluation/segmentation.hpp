#pragma once

#include <tuple>
#include <vector>

#include "evaluation/held_out.hpp"
#include "lda/settings.hpp"

namespace adsegment::evaluation {

struct FoldFit {
  double perplexity = kMissing;
  double token_entropy = kMissing;
  double stability = kMissing;

  static constexpr std::tuple kStoredMembers{&FoldFit::perplexity, &FoldFit::token_entropy,
                                             &FoldFit::stability};
};

// Every fold's segment labels for one k.
struct Segmentation {
  FoldLabels labels;
  // For each fold, the map from its model's labels to the labels common to all folds.
  std::vector<Array<lda::Label>> shared_labels;
  Array<FoldFit> fits;

  // Returns each user's shared label under the model for which the user was held out.
  Array<lda::Label> get_out_of_fold_labels(const Array<Fold>& user_folds) const;

  template <class Self, class Visit>
  static void visit_fields(Self& self, Visit& visit) {
    visit("labels", self.labels);
    visit("shared_labels", self.shared_labels);
    visit("fits", self.fits);
  }

  void validate_fields(const Validator& validator) const {
    validator.check_length("labels.by_fold", std::ssize(labels.by_fold), fits.size(),
                           "the length of `fits`");
    validator.check_length("shared_labels", std::ssize(shared_labels), fits.size(),
                           "the length of `fits`");
    for (Index fold = 0; fold < fits.size(); ++fold) {
      const std::string key = "shared_labels." + std::to_string(fold);
      validator.check_length(key, shared_labels[fold].size(), labels.k + 1, "k + 1");
      validator.check_range(key, shared_labels[fold], 0, labels.k);
    }
  }

  // Checks the dimensions against those of the study or checkpoint that holds this segmentation.
  void validate_shape(const Validator& validator, Index k, Index fold_count,
                      Index user_count) const {
    validator.check_range("labels.k", labels.k, k, k);
    validator.check_length("fits", fits.size(), fold_count, "the fold count");
    for (Index fold = 0; fold < fold_count; ++fold) {
      validator.check_length("labels.by_fold." + std::to_string(fold), labels.by_fold[fold].size(),
                             user_count, "the user count");
    }
  }
};

// Returns the users outside `fold` with at least one token. Throws InputError if there are none.
std::vector<Code> select_training_users(const audience::Corpus& corpus,
                                        const Array<Fold>& user_folds, Index fold);

// Sample size that estimates perplexity to a fraction of a percent.
constexpr Index kMaxPerplexityUsers = 50'000;

struct FoldFitOptions {
  FoldOptions fold_options;
  // If false, topic indices are pooled across folds without matching.
  bool match_topics = true;
  // If true, the corpus is a sample: no labels are computed, and the topics are returned so that
  // the caller can label all users.
  bool is_sample = false;

  template <class Self, class Visit>
  static void visit_fields(Self& self, Visit& visit) {
    visit("folding", self.fold_options);
    visit("match_topics", self.match_topics);
    visit("is_sample", self.is_sample);
  }
};

struct FoldModels {
  Segmentation segmentation;
  std::vector<lda::Topics> topics;

  template <class Self, class Visit>
  static void visit_fields(Self& self, Visit& visit) {
    visit("segmentation", self.segmentation);
    visit("topics", self.topics);
  }
};

// Fits LDA to each fold's training users and labels all users with each model. Uses no click data.
FoldModels fit_fold_models(const audience::Corpus& corpus, const FoldFitOptions& fit_options,
                           const lda::LdaSettings& settings, const Context& context);

// Returns a segmentation that uses `labels` in every fold.
Segmentation make_fixed_segmentation(const Array<lda::Label>& labels, Index k, Index fold_count);

}  // namespace adsegment::evaluation
