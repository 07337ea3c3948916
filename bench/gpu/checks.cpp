#include "checks.hpp"

#include <iostream>
#include <string_view>
#include <vector>

#include "common/hash.hpp"
#include "lda/fit.hpp"
#include "lda/scoring.hpp"
#include "workload.hpp"

namespace adsegment::bench {
namespace {

template <class T>
void add_to_hash(std::uint64_t& hash, const Array<T>& values) {
  const std::string_view bytes(reinterpret_cast<const char*>(values.data()),
                               values.size() * sizeof(T));
  hash = combine_hash(hash, hash_bytes(bytes));
}

double compute_agreement(const Array<lda::Label>& left, const Array<lda::Label>& right) {
  Index equal_count = 0;
  for (Index user = 0; user < left.size(); ++user) equal_count += left[user] == right[user] ? 1 : 0;
  return static_cast<double>(equal_count) / static_cast<double>(left.size());
}

}  // namespace

void compare_quality(const audience::Corpus& corpus, const std::string& device, Index k,
                     Index seed_count) {
  const Context cpu_context;
  const Context device_context = make_context(device);
  std::vector<Code> training_users;
  std::vector<Code> test_users;
  for (Code user = 0; user < corpus.users.size(); ++user) {
    (user % 5 == 0 ? test_users : training_users).push_back(user);
  }
  lda::TokenTable table;
  const auto compute_mean_perplexity = [&](const Context& context) {
    double sum = 0;
    lda::LdaSettings settings = make_settings(k);
    for (Index seed = 1; seed <= seed_count; ++seed) {
      settings.seed = seed;
      table =
          build_token_table(fit_topics(corpus, training_users, settings, context).topics, context);
      sum += score_held_out_tokens(table, corpus, {}, test_users, 1, context).compute_perplexity();
    }
    return sum / static_cast<double>(seed_count);
  };
  const double cpu_perplexity = compute_mean_perplexity(cpu_context);
  const double device_perplexity = compute_mean_perplexity(device_context);
  const double agreement = compute_agreement(label_users(table, corpus.documents, cpu_context),
                                             label_users(table, corpus.documents, device_context));
  std::cout << R"({"cpu_perplexity": )" << cpu_perplexity << R"(, "device_perplexity": )"
            << device_perplexity << R"(, "agreement": )" << agreement << "}\n";
}

void hash_results(const audience::Corpus& corpus, const std::string& device, Index k) {
  const Context context = make_context(device);
  std::uint64_t hash = 0;
  for (const auto weighting : {Weighting::kBinary, Weighting::kCount}) {
    lda::LdaSettings settings = make_settings(k);
    settings.weighting = weighting;
    settings.iterations = 5;
    const lda::FitResult fit =
        fit_topics(corpus, audience::get_all_user_codes(corpus), settings, context);
    const lda::Topics topics = update_topics(fit, corpus, settings, context).topics;
    add_to_hash(hash, topics.by_token.items);
    add_to_hash(hash, topics.alpha);
    add_to_hash(
        hash, assign_top_segments(build_token_table(topics, context), corpus.documents, 20, context)
                  .items);
  }
  std::cout << R"({"hash": ")" << std::hex << hash << "\"}\n";
}

}  // namespace adsegment::bench
