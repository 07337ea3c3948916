#include "targeting/features.hpp"

#include <algorithm>
#include <cmath>

#include "common/sequence.hpp"

#include "adsegment/common/interrupt.hpp"
#include "common/ragged_builders.hpp"
#include "lda/gpu/gpu_inference.hpp"

namespace adsegment::targeting {
namespace {

constexpr Index kMaxCommonTokens = 512;
constexpr Index kMinDocumentFrequency = 5;
// Smaller memberships mostly reflect the prior, and are omitted.
constexpr float kMinMembership = 0.02F;
constexpr Index kMaxMemberships = 16;
constexpr Index kTokensPerBlock = 16'384;

double compute_log_distinct_tokens(std::span<const audience::TokenCount> document) {
  return std::log1p(static_cast<double>(std::ssize(document)));
}

double compute_log_repetition(std::span<const audience::TokenCount> document) {
  double total = 0;
  for (const audience::TokenCount entry : document) total += entry.count;
  return std::log1p(total) - compute_log_distinct_tokens(document);
}

Dictionary select_common_tokens(const Dictionary& tokens,
                                const std::vector<Index>& document_frequencies) {
  auto order = make_sequence<Code>(std::ssize(document_frequencies));
  const auto last = order.begin() + std::min(kMaxCommonTokens, std::ssize(order));
  std::partial_sort(order.begin(), last, order.end(), [&](Code a, Code b) {
    return std::pair(document_frequencies[a], b) > std::pair(document_frequencies[b], a);
  });
  Mask keep(document_frequencies.size());
  std::for_each(order.begin(), last, [&](Code token) {
    keep[token] = document_frequencies[token] >= kMinDocumentFrequency ? 1 : 0;
  });
  return filter_dictionary(tokens, keep);
}

// Appends the feature of one of a user's segments to `out`. Segment 0 has weight 1.
void add_membership(std::int32_t segment, float weight, std::vector<Term>& out) {
  if (weight >= kMinMembership)
    out.push_back({FeatureLayout::kFirstSegment + segment, std::sqrt(weight)});
}

// Appends the segment features of `document` to `out`, and returns the user's label.
lda::Label add_memberships(lda::Inference& inference,
                           std::span<const audience::TokenCount> document, std::vector<Term>& out) {
  if (inference.fit(document) == 0) {
    add_membership(0, 1, out);
    return 0;
  }
  const std::span<const lda::Membership> top_memberships =
      inference.get_top_topics(kMaxMemberships);
  for (const auto [topic, weight] : top_memberships) add_membership(topic + 1, weight, out);
  return static_cast<lda::Label>(top_memberships[0].topic + 1);
}

// The same for a user whose segments were inferred on a GPU.
lda::Label add_memberships(std::span<const lda::SegmentAssignment> assignments,
                           std::vector<Term>& out) {
  for (const lda::SegmentAssignment& row : assignments)
    add_membership(row.segment, row.weight, out);
  return static_cast<lda::Label>(assignments[0].segment);
}

}  // namespace

FeatureGroup FeatureLayout::get_group(Index feature) const {
  if (feature == kIntercept || feature >= size()) return kIntercepts;
  if (feature < kFirstSegment) return feature == kAffinity ? kAffinities : kActivity;
  if (feature >= get_first_attribute_index()) return kAttributes;
  if (feature >= get_first_history_index()) return kHistory;
  return is_segment(feature) ? kSegments : kTokens;
}

FeatureLayout build_base_layout(const audience::Audience& audience, Index k, Index min_users,
                                const Context& context) {
  FeatureLayout layout;
  layout.k = k;
  layout.history = fit_history_baselines(audience.history);
  layout.attributes = build_attribute_layout(audience.attributes,
                                             std::max(min_users, kMinDocumentFrequency), context);
  return layout;
}

FeatureLayout add_token_features(FeatureLayout layout, const audience::Corpus& corpus,
                                 const std::vector<Code>& users, const lda::Topics& topics,
                                 const std::vector<Code>& codes) {
  std::vector<Index> document_frequencies(corpus.vocabulary.tokens.size());
  double log_distinct_sum = 0;
  double log_repetition_sum = 0;
  for (const Code user : make_interruptible_range(users)) {
    for (const audience::TokenCount entry : corpus.documents[user])
      ++document_frequencies[entry.token];
    log_distinct_sum += compute_log_distinct_tokens(corpus.documents[user]);
    log_repetition_sum += compute_log_repetition(corpus.documents[user]);
  }
  const auto user_count = static_cast<double>(users.size());
  for (Code token = 0; token < std::ssize(document_frequencies); ++token) {
    if (!topics.is_known_token(codes.empty() ? token : codes[token]))
      document_frequencies[token] = 0;
  }
  layout.common_tokens = select_common_tokens(corpus.vocabulary.tokens, document_frequencies);
  layout.mean_log_distinct_tokens = log_distinct_sum / user_count;
  layout.mean_log_repetition = log_repetition_sum / user_count;
  return layout;
}

const PairFeatures* UserFeatures::find_pair(Index user, Index ad) const {
  if (pairs.size() == 0) return nullptr;
  const auto pair = std::ranges::lower_bound(pairs[user], ad, {}, &PairFeatures::ad);
  return pair != pairs[user].end() && pair->ad == ad ? &*pair : nullptr;
}

UserFeatures compute_user_features(const FeatureLayout& layout, const lda::Topics& topics,
                                   const audience::Audience& users, const std::vector<Code>& codes,
                                   const Dictionary& ads, const Context& context) {
  const audience::Corpus& corpus = users.corpus;
  const HistoryEncoder history(layout.history, users.history);
  const std::vector<Code> attribute_codes =
      layout.attributes.keys.find_codes(users.attributes.values.ids);
  const lda::TokenTable table = lda::build_token_table(topics, context);
  const std::vector<Code> common_codes = layout.common_tokens.find_codes(corpus.vocabulary.tokens);
  const auto first_token_index = static_cast<std::int32_t>(layout.get_first_token_index());
  PerWorker<lda::Inference> inferences(context, [&] { return lda::Inference(table); });
  PerWorker<std::vector<audience::TokenCount>> recode_buffers(
      context, [] { return std::vector<audience::TokenCount>(); });
  Buffer<lda::Label> labels(corpus.documents.size());
  lda::gpu::Accelerator* const accelerator = context.get_accelerator();
  RaggedArray<lda::SegmentAssignment> assignments;
  if (accelerator != nullptr) {
    assignments = lda::gpu::assign_top_segments(table, corpus.documents, codes, kMaxMemberships,
                                                *accelerator, context);
  }

  const auto append_user_terms = [&](Index user, std::vector<Term>& out, int worker) {
    const std::span<const audience::TokenCount> document = corpus.documents[user];
    out.push_back({FeatureLayout::kIntercept, 1});
    out.push_back({FeatureLayout::kLogDistinctTokens,
                   static_cast<float>(compute_log_distinct_tokens(document) -
                                      layout.mean_log_distinct_tokens)});
    out.push_back(
        {FeatureLayout::kLogRepetition,
         static_cast<float>(compute_log_repetition(document) - layout.mean_log_repetition)});
    std::vector<audience::TokenCount>& recoded = recode_buffers[worker];
    recoded.clear();
    for (const auto [token, count] : document) {
      recoded.push_back({codes.empty() ? token : codes[token], count});
      if (common_codes[token] >= 0) out.push_back({first_token_index + common_codes[token], 1});
    }
    labels[user] = accelerator != nullptr ? add_memberships(assignments[user], out)
                                          : add_memberships(inferences[worker], recoded, out);
    if (layout.history.is_present() && history.has_history(user)) {
      auto feature = static_cast<std::int32_t>(layout.get_first_history_index());
      for (const float value : history.compute_user_features(user))
        out.push_back({feature++, value});
    }
    for (const auto [key, value] : users.attributes.values[user]) {
      if (attribute_codes[key] < 0) continue;
      layout.attributes.append_terms(attribute_codes[key], value,
                                     layout.get_first_attribute_index(), out);
    }
  };
  RaggedArray<Term> terms = build_ragged_array<Term>(
      context, corpus.documents.make_blocks(kTokensPerBlock), append_user_terms);
  context.advance_progress(1);
  return {std::move(terms), std::move(labels),
          layout.history.is_present() ? history.compute_pair_features(ads, context)
                                      : RaggedArray<PairFeatures>()};
}

}  // namespace adsegment::targeting
