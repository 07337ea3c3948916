#include "lda/partitioned_fit.hpp"

#include <algorithm>
#include <bit>

#include "adsegment/common/error.hpp"
#include "adsegment/common/interrupt.hpp"
#include "common/hash.hpp"
#include "common/ragged_builders.hpp"
#include "lda/gibbs/gibbs.hpp"
#include "lda/gibbs/state.hpp"

namespace adsegment::lda {
namespace {

// Peak memory per token occurrence of the sample during training.
constexpr Index kBytesPerOccurrence = 48;
constexpr Index kBytesPerOccurrenceWithEvents = 100;
// Additional memory per fold, whose topics are retained until all users are labelled.
constexpr Index kBytesPerOccurrenceAndFold = 6;

// Hash bins are logarithmic, with 2^kBinBits per power of two, so each bin enlarges the sample by
// at most about 3% for any user count.
constexpr int kBinBits = 5;

Index compute_user_bin(const Dictionary& users, Index user, std::uint64_t seed) {
  const std::uint64_t hash = combine_hash(salt_seed(seed, Salt::kSample), users.hash_id(user));
  const int exponent = 63 - std::countl_zero(hash | 1);
  if (exponent < kBinBits) return 0;
  const auto mantissa = static_cast<Index>(hash >> (exponent - kBinBits)) - (1 << kBinBits);
  return (Index{exponent} << kBinBits) + mantissa;
}

struct SampleSize {
  // The number of users with at least one token.
  Index user_count = 0;
  Index occurrence_count = 0;
  Index tokenless_user_count = 0;

  SampleSize& operator+=(const SampleSize& other) {
    return *this = {user_count + other.user_count, occurrence_count + other.occurrence_count,
                    tokenless_user_count + other.tokenless_user_count};
  }
};

partition::ElementwiseSum<SampleSize> compute_bin_sizes(const audience::Audience& audience,
                                                        Weighting weighting, std::uint64_t seed,
                                                        const Context& /*context*/) {
  partition::ElementwiseSum<SampleSize> bins{std::vector<SampleSize>(Index{64} << kBinBits)};
  for (const Index user : make_interruptible_range(audience.get_users().size())) {
    const Index length = gibbs::count_occurrences(audience.corpus.documents[user], weighting);
    bins.elements[compute_user_bin(audience.get_users(), user, seed)] +=
        length > 0 ? SampleSize{1, length, 0} : SampleSize{0, 0, 1};
  }
  return bins;
}

audience::Audience filter_users_by_bin(const audience::Audience& audience, Index last_bin,
                                       std::uint64_t seed, bool includes_events,
                                       const Context& context) {
  Mask keep_mask(audience.get_users().size());
  for (Index user = 0; user < std::ssize(keep_mask); ++user) {
    keep_mask[user] = compute_user_bin(audience.get_users(), user, seed) <= last_bin ? 1 : 0;
  }
  audience::Audience filtered;
  filtered.corpus = audience.corpus;
  if (includes_events) filtered = audience;
  audience::filter_users(filtered, keep_mask, context);
  return filtered;
}

partition::ElementwiseSum<Index> count_partition_segment_sizes(const audience::Audience& audience,
                                                               const LdaModel& model,
                                                               const Context& context) {
  partition::ElementwiseSum<Index> sizes{std::vector<Index>(model.segment_sizes.size())};
  for (const Label label :
       label_corpus(model.topics, model.vocabulary.tokens, audience.corpus, context)) {
    ++sizes.elements[label];
  }
  return sizes;
}

// Throws InputError if the dense token-by-topic matrix of a mini-batch method exceeds half of the
// working memory. A smaller sample barely reduces that matrix.
void validate_dense_topics_memory(const audience::Corpus& sample, const LdaSettings& settings,
                                  Partitioning partitioning) {
  if (settings.method == LdaMethod::kGibbs || partitioning.memory_limit == 0) return;
  const Index bytes = sample.vocabulary.tokens.size() * settings.k * Index{sizeof(float)};
  if (bytes <= partitioning.get_working_memory() / 2) return;
  throw InputError(
      "This method's topics would take " + format_integer(bytes / 1'000'000) +
      R"( MB, too much of `memory_limit`. Raise `memory_limit`, lower `k`, or use method = "gibbs".)");
}

}  // namespace

AudienceSample gather_sample(const partition::Partitioned<audience::Audience>& partitions,
                             const LdaSettings& settings, SampleRequirements requirements,
                             const Context& context) {
  // Adds a margin because fold sizes are equal only in expectation.
  const auto scale_for_folds = [&](Index size) {
    return requirements.fold_count < 2 ? size
                                       : (size + size / 50 + 1'000) * requirements.fold_count /
                                             (requirements.fold_count - 1);
  };
  const Index target_user_count =
      std::max(scale_for_folds(settings.max_users.value_or(0)), requirements.min_user_count);
  const Index target_occurrence_count =
      settings.max_users ? 0 : scale_for_folds(gibbs::kDefaultOccurrences);
  const Index max_occurrences =
      settings.max_users ? gibbs::kMaxOccurrences : 2 * target_occurrence_count;
  const Index bytes_per_occurrence =
      requirements.includes_events
          ? kBytesPerOccurrenceWithEvents
          : kBytesPerOccurrence + requirements.fold_count * kBytesPerOccurrenceAndFold;
  const Index max_occurrences_in_memory =
      partitions.partitioning.memory_limit > 0
          ? partitions.partitioning.get_working_memory() / bytes_per_occurrence
          : max_occurrences;

  const std::vector<SampleSize> bins =
      partition::reduce_partitions<"lda.compute_bin_sizes", compute_bin_sizes>(
          context.make_subcontext(0.5), partitions, settings.weighting, settings.seed)
          .elements;
  SampleSize size;
  Index bin_count = 0;
  const auto is_target_reached = [&] {
    return size.user_count >= target_user_count && size.occurrence_count >= target_occurrence_count;
  };
  const auto compute_cost = [&] { return size.occurrence_count + size.tokenless_user_count; };
  while (bin_count < std::ssize(bins) && !is_target_reached() &&
         compute_cost() < std::min(max_occurrences, max_occurrences_in_memory)) {
    size += bins[bin_count++];
  }
  const bool has_all_users = std::all_of(bins.begin() + bin_count, bins.end(), [](SampleSize bin) {
    return bin.user_count + bin.tokenless_user_count == 0;
  });
  if (!has_all_users && !is_target_reached() && compute_cost() < max_occurrences) {
    context.show_message("To keep within `memory_limit`, a model is learned from " +
                         format_count(size.user_count, "user") + ", fewer than without the limit.");
  }
  AudienceSample sample{
      audience::merge_audiences(
          partition::collect_partitions<"lda.filter_users_by_bin", filter_users_by_bin>(
              context.make_subcontext(0.5), partitions, bin_count - 1, settings.seed,
              requirements.includes_events)),
      has_all_users};
  release_freed_memory();
  validate_dense_topics_memory(sample.audience.corpus, settings, partitions.partitioning);
  return sample;
}

Array<Label> label_corpus(const Topics& topics, const Dictionary& tokens,
                          const audience::Corpus& corpus, const Context& context) {
  // A partition uses a small part of the vocabulary, so the token table covers only its tokens.
  const std::vector<Code> codes = tokens.find_codes(corpus.vocabulary.tokens);
  Topics partition_topics = topics;
  partition_topics.by_token = build_ragged_array<TopicCount>(
      context, make_even_blocks(std::ssize(codes), 8'192),
      [&](Index token, std::vector<TopicCount>& output, int /*worker*/) {
        if (codes[token] < 0) return;
        const std::span<const TopicCount> counts = topics.by_token[codes[token]];
        output.insert(output.end(), counts.begin(), counts.end());
      });
  return label_users(build_token_table(partition_topics, context), corpus.documents, context);
}

LdaModel fit_model(const partition::Partitioned<audience::Audience>& partitions,
                   const LdaSettings& settings, const Context& context) {
  if (partitions.partitioning.is_in_memory())
    return fit_model(partitions.local_value.corpus, settings, context);
  AudienceSample sample = gather_sample(partitions, settings, {}, context.make_subcontext(0.1));
  LdaModel model =
      fit_model(std::exchange(sample.audience, {}).corpus, settings, context.make_subcontext(0.6));
  if (!sample.has_all_users)
    model.segment_sizes = count_segment_sizes(partitions, model, context.make_subcontext(0.3));
  return model;
}

Array<Index> count_segment_sizes(const partition::Partitioned<audience::Audience>& partitions,
                                 const LdaModel& model, const Context& context) {
  return partition::reduce_partitions<"lda.count_partition_segment_sizes",
                                      count_partition_segment_sizes>(context, partitions, model)
      .elements;
}

}  // namespace adsegment::lda
