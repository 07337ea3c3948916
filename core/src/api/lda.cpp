#include "adsegment/lda.hpp"

#include "api/call.hpp"
#include "api/inputs.hpp"
#include "api/validation.hpp"
#include "lda/device.hpp"
#include "lda/partitioned_fit.hpp"
#include "lda/segment_names.hpp"
#include "lda/tables.hpp"

namespace adsegment {
namespace {

Table assign_partition_segments(const audience::Audience& users, const lda::LdaModel& model,
                                Index n, const Context& context) {
  return lda::make_membership_table(model, users.corpus, n, context);
}

struct PerplexitySum {
  lda::HeldOutScore score;
  // The number of distinct (user, token) pairs, held out or not.
  Index entry_count = 0;

  PerplexitySum& operator+=(const PerplexitySum& other) {
    score += other.score;
    entry_count += other.entry_count;
    return *this;
  }
};

PerplexitySum sum_perplexity(const audience::Audience& users, const lda::LdaModel& model,
                             std::uint64_t seed, const Context& context) {
  const audience::Corpus& corpus = users.corpus;
  return {lda::score_held_out_tokens(lda::build_token_table(model.topics, context), corpus,
                                     lda::match_tokens(model, corpus),
                                     audience::get_all_user_codes(corpus), seed, context),
          corpus.documents.items.size()};
}

}  // namespace

Index LdaModel::get_k() const { return get_state().topics.size(); }
LdaMethod LdaModel::get_method() const { return get_state().method; }
Weighting LdaModel::get_weighting() const { return get_state().topics.weighting; }
Index LdaModel::get_iteration_count() const { return get_state().iterations; }
Index LdaModel::get_user_count() const { return get_state().training_user_count; }
Index LdaModel::get_token_count() const { return get_state().topics.known_token_count; }
Array<double> LdaModel::get_totals() const { return get_state().topics.totals; }
Array<double> LdaModel::get_alpha() const { return get_state().topics.alpha; }
double LdaModel::get_eta() const { return get_state().topics.eta; }
double LdaModel::get_effective_segment_count() const {
  return lda::compute_effective_segment_count(get_state());
}
Strings LdaModel::format_summary() const { return lda::describe_model(get_state()); }

LdaModel fit_lda(Users x, Index k, const LdaOptions& options, const Context& caller_context) {
  api::validate_value("k", k, kTopicCountRange);
  api::validate_options(options);
  return api::run_call(
      lda::select_device(caller_context, options.device), [&](const Context& context) {
        const auto users = api::read_users("x", std::move(x), {}, context);
        return api::make_handle<LdaModel>(lda::fit_model(users, {options, k}, context));
      });
}

LdaModel update_lda(const LdaModel& model, Users x, const LdaUpdateOptions& options,
                    const Context& caller_context) {
  api::validate_options(options);
  lda::validate_device(model.get_method(), options.device);
  return api::run_call(
      lda::select_device(caller_context, options.device), [&](const Context& context) {
        const lda::LdaModel& state = model.get_state();
        const auto corpus =
            api::read_corpus("x", std::move(x), api::get_model_inputs(state.vocabulary), context);
        const LdaOptions fit_options{.iterations = options.iterations, .seed = options.seed};
        return api::make_handle<LdaModel>(lda::update_model(state, corpus, {fit_options}, context));
      });
}

UserTable assign_segments(const LdaModel& model, Users x, const AssignmentOptions& options,
                          const Context& context) {
  return memberships(model, std::move(x), {.n = 1, .device = options.device}, context);
}

UserTable memberships(const LdaModel& model, Users x, const MembershipOptions& options,
                      const Context& caller_context) {
  api::validate_options(options);
  return api::run_call(
      lda::select_device(caller_context, options.device), [&](const Context& context) {
        const lda::LdaModel& state = model.get_state();
        const auto users =
            api::read_users("x", std::move(x), api::get_model_inputs(state.vocabulary), context);
        return api::to_user_table(
            partition::make_user_table<"api.assign_partition_segments", assign_partition_segments>(
                context, users, state, options.n));
      });
}

Table segment_tokens(const LdaModel& model, const SegmentTokenOptions& options,
                     const Context& caller_context) {
  api::validate_options(options);
  return api::run_call(caller_context, [&](const Context& context) {
    return lda::make_top_token_table(model.get_state(), options.n, options.rank_by, context);
  });
}

LdaModel rename_segments(const LdaModel& model, const Column& names, const RenameOptions& options,
                         const Context& caller_context) {
  return api::run_call(caller_context, [&](const Context& context) {
    std::optional<Field> segments;
    if (options.segments) segments = api::make_argument_field("segments", *options.segments);
    return api::make_handle<LdaModel>(lda::rename_segments(
        model.get_state(), segments, api::make_argument_field("names", names), context));
  });
}

Matrix topic_matrix(const LdaModel& model, const Context& caller_context) {
  return api::run_call(caller_context, [&](const Context& context) {
    const lda::LdaModel& state = model.get_state();
    return Matrix{model.get_k(), lda::compute_topic_probabilities(state.topics, context),
                  state.vocabulary.tokens.to_column()};
  });
}

double perplexity(const LdaModel& model, Users x, const PerplexityOptions& options,
                  const Context& caller_context) {
  api::validate_options(options);
  return api::run_call(caller_context, [&](const Context& context) {
    const lda::LdaModel& state = model.get_state();
    const auto users =
        api::read_users("x", std::move(x), api::get_model_inputs(state.vocabulary), context);
    const auto [score, entry_count] =
        partition::reduce_partitions<"api.sum_perplexity", sum_perplexity>(context, users, state,
                                                                           options.seed);
    if (score.token_count == 0) {
      throw InputError(
          "`x` has too few tokens in the model's vocabulary to hold any out. Give more users.");
    }
    if (score.unseen_token_count > 0) {
      context.show_message("The model has not seen " + format_integer(score.unseen_token_count) +
                           " of the users' " + format_count(entry_count, "token") +
                           ", so perplexity excludes them.");
    }
    return score.compute_perplexity();
  });
}

}  // namespace adsegment
